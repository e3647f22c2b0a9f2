"""Closes an issue, and reopens it on appeal."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field

from triage.apply.write import Dropped, Planned, Write
from triage.github.repository import Repository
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
