"""Closes an issue as not planned, and reopens it on appeal."""

from collections.abc import Iterator
from typing import Self

from triage.apply.write import Planned, Write
from triage.github.repository import Repository
from triage.github.snapshot import Did, Entry, Snapshot


class Close(Write):
    plan_fields = ("close",)

    kind: str = "close"

    @classmethod
    def carrying_out(cls, planned: Planned) -> Iterator[Self]:
        if planned.plan.close:
            yield cls()

    def send(self, repository: Repository, snapshot: Snapshot) -> None:
        self.request(repository, "PATCH", state="closed", state_reason="not_planned")

    def is_done(self, snapshot: Snapshot) -> bool:
        return snapshot.issue.closed

    def explains(self, entry: Entry) -> bool:
        return entry.did is Did.CLOSE

    def reversal(self, entry: Entry) -> tuple[str, Write]:
        return "the close", Reopen()


class Reopen(Write):
    plan_fields = ("reopen",)
    reverses_our_work = True

    kind: str = "reopen"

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
