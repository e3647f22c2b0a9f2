"""Sets an issue's own fields: its body, its assignees and its issue type."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field

from triage.apply.write import Dropped, Planned, Write
from triage.github.errors import Refused
from triage.github.lookups import Lookups
from triage.github.repository import Repository
from triage.github.snapshot import Did, Entry, Snapshot
from triage.support.names import Names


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


class Assign(Write):
    plan_fields = ("assignees",)

    kind: str = "assign"
    assignees: tuple[str, ...]
    dropped: tuple[str, ...] = Field((), exclude=True)

    @classmethod
    def carrying_out(cls, planned: Planned) -> Iterator[Self]:
        if planned.plan.assignees:
            yield cls(assignees=planned.plan.assignees)

    def send(self, repository: Repository, snapshot: Snapshot) -> None:
        """GitHub leaves out, without an error, anyone whom it cannot assign."""
        answer = self.request(repository, "POST", "/assignees", assignees=self.assignees)
        taken = Names(user["login"] for user in answer.get("assignees") or ())
        self.dropped = tuple(name for name in self.assignees if name not in taken)
        self.assignees = tuple(name for name in self.assignees if name not in self.dropped)
        if not self.assignees:
            raise Dropped

    def note_answer(self, lookups: Lookups) -> None:
        for name in self.dropped:
            lookups.refusals[self.kind, name] = (
                f"GitHub did not assign {name}, who may lack access. See `triage doctor`."
            )

    def learn_from(self, refusal: Refused, lookups: Lookups) -> bool:
        self.note_answer(lookups)
        return isinstance(refusal, Dropped)

    def is_done(self, snapshot: Snapshot) -> bool:
        return bool(snapshot.issue.assignees)

    def explains(self, entry: Entry) -> bool:
        return entry.did is Did.ASSIGN and entry.account in Names(self.assignees)

    def reversal(self, entry: Entry) -> tuple[str, Write]:
        return f"the assignment of {entry.account}", Unassign(login=entry.account)


class Unassign(Write):
    kind: str = "unassign"
    login: str

    def send(self, repository: Repository, snapshot: Snapshot) -> None:
        self.request(repository, "DELETE", "/assignees", assignees=[self.login])

    def is_done(self, snapshot: Snapshot) -> bool:
        return self.login not in snapshot.issue.assignees

    def explains(self, entry: Entry) -> bool:
        return entry.did is Did.UNASSIGN and entry.account == self.login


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
