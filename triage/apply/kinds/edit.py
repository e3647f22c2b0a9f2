"""Replaces the body, to remove its download links."""

from collections.abc import Iterator
from typing import Self

from triage.apply.write import Planned, Write
from triage.github.repository import Repository
from triage.github.snapshot import Did, Entry, Snapshot


class EditBody(Write):
    plan_fields = ("new_body",)

    kind: str = "body"
    old_body: str
    new_body: str

    @classmethod
    def carrying_out(cls, planned: Planned) -> Iterator[Self]:
        old, new = planned.snapshot.issue.body, planned.plan.new_body
        if new is not None and new != old:
            yield cls(old_body=old, new_body=new)

    def is_allowed(self, snapshot: Snapshot) -> bool:
        return snapshot.issue.body == self.old_body

    def send(self, repository: Repository, snapshot: Snapshot) -> None:
        self.request(repository, "PATCH", body=self.new_body)

    def is_done(self, snapshot: Snapshot) -> bool:
        return snapshot.issue.body == self.new_body

    def explains(self, entry: Entry) -> bool:
        return entry.did is Did.EDIT and entry.body == self.new_body

    def reversal(self, entry: Entry) -> tuple[str, Write]:
        return "the edit of the body", EditBody(old_body=self.new_body, new_body=self.old_body)
