"""Moves an issue to another repository. Only a person can move it back."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field

from triage.apply.write import Planned, Write
from triage.github.errors import Denied, Refused
from triage.github.lookups import Lookups
from triage.github.repository import Repository, describe_repository
from triage.github.snapshot import Did, Entry, Snapshot

TRANSFER = """mutation Transfer($issue: ID!, $target: ID!) {
  transferIssue(input: {issueId: $issue, repositoryId: $target}) { issue { url } }
}"""


class TransferIssue(Write):
    plan_fields = ("transfer_to",)

    kind: str = "transfer"
    target: str
    target_id: str = Field("", exclude=True)

    @classmethod
    def carrying_out(cls, planned: Planned) -> Iterator[Self]:
        if planned.plan.transfer_to:
            yield cls(target=planned.plan.transfer_to)

    def prepare(self, repository: Repository) -> None:
        self.target_id = describe_repository(repository.transfer_client, self.target)["id"]

    def send(self, repository: Repository, snapshot: Snapshot) -> None:
        repository.transfer_client.mutate(TRANSFER, issue=snapshot.node_id, target=self.target_id)

    def learn_from(self, refusal: Refused, lookups: Lookups) -> bool:
        cure = f"A transfer to {self.target} takes a valid transfer token with write access to both repositories."
        lookups.refusals[self.kind, self.target] = cure if isinstance(refusal, Denied) else str(refusal)
        return True

    def explains(self, entry: Entry) -> bool:
        return entry.did is Did.TRANSFER
