"""Closes an issue, reopens it on appeal, or moves it to another repository."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field

from triage.apply.write import Dropped, Planned, Write
from triage.github.errors import Denied, Refused
from triage.github.lookups import Lookups
from triage.github.repository import Repository, describe_repository
from triage.github.snapshot import Did, Entry, Snapshot
from triage.plan import CloseReason


class Close(Write):
    plan_fields = ("close", "close_reason")

    kind: str = "close"
    reason: CloseReason = "not planned"
    original_id: int | None = None  # of a duplicate: GitHub wants the issue's id, and not its number
    pair: tuple[int, int] | None = Field(None, exclude=True)  # the numbers of the duplicate and its original

    @classmethod
    def carrying_out(cls, planned: Planned) -> Iterator[Self]:
        plan = planned.plan
        original = planned.lookups.other_issues.get(plan.original or 0) if plan.close_reason == "duplicate" else None
        if plan.close_reason:
            pair = (plan.number, plan.original) if original and plan.original else None
            yield cls(reason=plan.close_reason, original_id=original.id if original else None, pair=pair)

    def prepare(self, repository: Repository) -> None:
        """The original's own run goes on beside this one, and may just have closed it as a duplicate of this issue."""
        if self.pair and self.pair[0] in repository.originals_of(self.pair[1]):
            raise Dropped

    def send(self, repository: Repository, snapshot: Snapshot) -> None:
        original = {"duplicate_issue_id": self.original_id} if self.original_id else {}
        self.request(repository, "PATCH", state="closed", state_reason=self.reason.replace(" ", "_"), **original)

    def is_done(self, snapshot: Snapshot) -> bool:
        return snapshot.issue.closed

    def explains(self, entry: Entry) -> bool:
        return entry.did is Did.CLOSE

    def reversal(self, entry: Entry) -> tuple[str, Write]:
        return "the close", Reopen()


class Reopen(Write):
    plan_fields = ("reopen",)

    kind: str = "reopen"

    @property
    def reverses_our_work(self) -> bool:
        return True

    @classmethod
    def carrying_out(cls, planned: Planned) -> Iterator[Self]:
        if planned.plan.reopen:
            yield cls()

    def send(self, repository: Repository, snapshot: Snapshot) -> None:
        self.request(repository, "PATCH", state="open")

    def is_done(self, snapshot: Snapshot) -> bool:
        return not snapshot.issue.closed

    def explains(self, entry: Entry) -> bool:
        return entry.did is Did.REOPEN

    def reversal(self, entry: Entry) -> tuple[str, Write]:
        return "the reopening", Close()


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
