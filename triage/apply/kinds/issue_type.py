"""Sets GitHub's issue type, when the issue has none."""

from collections.abc import Iterator
from typing import Self

from triage.apply.write import Dropped, Planned, Write
from triage.github.errors import Refused
from triage.github.lookups import Lookups
from triage.github.repository import Repository
from triage.github.snapshot import Did, Entry, Snapshot


class SetType(Write):
    plan_fields = ("issue_type",)

    kind: str = "type"
    issue_type: str | None  # None clears it, for an undo

    @classmethod
    def carrying_out(cls, planned: Planned) -> Iterator[Self]:
        if planned.plan.issue_type:
            yield cls(issue_type=planned.plan.issue_type)

    def send(self, repository: Repository, snapshot: Snapshot) -> None:
        """GitHub may drop a type that it does not know without an error."""
        if not self.request(repository, "PATCH", type=self.issue_type).get("type") and self.issue_type:
            raise Dropped

    def learn_from(self, refusal: Refused, lookups: Lookups) -> bool:
        if self.issue_type is None or type(refusal) not in (Refused, Dropped):
            return False
        lookups.refusals[self.kind, self.issue_type] = (
            f"GitHub did not set the issue type {self.issue_type}, which the repository may lack. See `triage doctor`."
        )
        return True

    def is_done(self, snapshot: Snapshot) -> bool:
        return bool(snapshot.issue.issue_type) == bool(self.issue_type)

    def explains(self, entry: Entry) -> bool:
        return entry.did is (Did.ADD_TYPE if self.issue_type else Did.REMOVE_TYPE)

    def reversal(self, entry: Entry) -> tuple[str, Write]:
        return f"the type {self.issue_type}", SetType(issue_type=None)
