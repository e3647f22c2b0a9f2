"""Assigns the people whom a rule names, when nobody is assigned."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field

from triage.apply.write import Dropped, Planned, Write
from triage.github.errors import Refused
from triage.github.lookups import Lookups
from triage.github.repository import Repository
from triage.github.snapshot import Did, Entry, Snapshot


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
        taken = {user["login"].casefold() for user in answer.get("assignees") or ()}
        self.dropped = tuple(name for name in self.assignees if name.casefold() not in taken)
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
        return entry.did is Did.ASSIGN and entry.account.casefold() in map(str.casefold, self.assignees)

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
