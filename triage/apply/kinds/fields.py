"""The writes that change an issue's own fields: its labels, body, assignees, type, state and repository."""

from collections.abc import Iterator
from typing import Self
from urllib.parse import quote

from pydantic import Field

from triage.apply.write import Dropped, Planned, Write
from triage.assessment import MORE_LIKELY_THAN_NOT
from triage.github.errors import Denied, Refused
from triage.github.lookups import Lookups
from triage.github.repository import Repository, describe_repository
from triage.github.snapshot import Did, Entry, Snapshot
from triage.plan import CloseReason, Plan, Reason
from triage.support.names import Names

TRANSFER = """mutation Transfer($issue: ID!, $target: ID!) {
  transferIssue(input: {issueId: $issue, repositoryId: $target}) { issue { url } }
}"""


class AddLabels(Write):
    plan_fields = ("add_labels",)

    kind: str = "labels"
    labels: tuple[str, ...]
    # Suggested labels travel in the same request. They change nothing, so the record leaves them out.
    suggestions: tuple[dict[str, str | bool], ...] = Field((), exclude=True)

    @classmethod
    def carrying_out(cls, planned: Planned) -> Iterator[Self]:
        plan = planned.plan
        lacking = tuple(name for name in plan.add_labels if not planned.snapshot.issue.has_label(name))
        unsent = (each for each in plan.suggestion_reasons if planned.lookups.may_suggest(plan.number, *each.labels))
        suggestions = tuple(_suggestion(reason, plan) for reason in unsent)
        if lacking or suggestions:
            yield cls(labels=lacking, suggestions=suggestions)

    def is_allowed(self, snapshot: Snapshot) -> bool:
        return not (self.labels and self.is_done(snapshot))

    def send(self, repository: Repository, snapshot: Snapshot) -> None:
        self.request(repository, "POST", "/labels", labels=[*self.labels, *self.suggestions])

    def note_answer(self, lookups: Lookups) -> None:
        if self.suggestions:
            lookups.suggested[self.issue] |= self._suggested

    @property
    def _suggested(self) -> list[str]:
        return [str(suggestion["name"]) for suggestion in self.suggestions]

    def learn_from(self, refusal: Refused, lookups: Lookups) -> bool:
        """GitHub refuses an archived label. A look-up by name does not show that one is, so all labels are listed."""
        if type(refusal) is not Refused:
            return False
        lookups.spellings.update({name: None for name, label in lookups.labels.items() if label.archived})
        archived = [name for name in self.labels if not lookups.usable_label(name)]
        for name in archived:
            lookups.refusals[self.kind, name] = f"The label {name!r} is archived, so it was left out."
        if self.suggestions and not archived and all(map(lookups.usable_label, self._suggested)):
            lookups.sends_suggestions = False  # the labels must not fail for the sake of a suggestion
        return bool(archived or self.suggestions)

    def is_done(self, snapshot: Snapshot) -> bool:
        return all(map(snapshot.issue.has_label, self.labels))

    def explains(self, entry: Entry) -> bool:
        return entry.did is Did.LABEL and any(map(entry.is_about, self.labels))

    def reversal(self, entry: Entry) -> tuple[str, Write]:
        name = next(filter(entry.is_about, self.labels))
        return f"label {name}", RemoveLabel(label=name)


def _suggestion(reason: Reason, plan: Plan) -> dict[str, str | bool]:
    """The reason's evidence is left out, since it holds the reporter's words and GitHub may render them."""
    (name,) = reason.labels
    confidence = "medium" if plan.scores.get(name, 0) >= MORE_LIKELY_THAN_NOT else "low"
    return {"name": name, "suggest": True, "rationale": reason.text, "confidence": confidence}


class RemoveLabel(Write):
    plan_fields = ("remove_labels",)

    kind: str = "unlabel"
    label: str
    was_ours: bool = True  # we had put the label on; records before version 3 took off no other

    @property
    def reverses_our_work(self) -> bool:
        return self.was_ours

    @classmethod
    def carrying_out(cls, planned: Planned) -> Iterator[Self]:
        for name in planned.plan.remove_labels:
            yield cls(label=name, was_ours=name in planned.ledger.our_labels)

    def send(self, repository: Repository, snapshot: Snapshot) -> None:
        self.request(repository, "DELETE", f"/labels/{quote(self.label, safe='')}")

    def is_done(self, snapshot: Snapshot) -> bool:
        return not snapshot.issue.has_label(self.label)

    def explains(self, entry: Entry) -> bool:
        return entry.did is Did.UNLABEL and entry.is_about(self.label)

    def reversal(self, entry: Entry) -> tuple[str, Write]:
        return f"the removal of label {self.label}", AddLabels(labels=(self.label,))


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
            why = f"GitHub did not assign {name}, who may lack access. See `triage doctor`."
            lookups.refusals[self.kind, name] = why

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


class Close(Write):
    plan_fields = ("close", "close_reason")

    kind: str = "close"
    reason: CloseReason = "not planned"
    original_id: int | None = None  # to close a duplicate, GitHub wants its original's id, and not the number
    pair: tuple[int, int] | None = Field(None, exclude=True)  # the numbers of the duplicate and its original

    @classmethod
    def carrying_out(cls, planned: Planned) -> Iterator[Self]:
        plan, ids = planned.plan, planned.lookups.ids
        if plan.close_reason == "duplicate" and plan.original and plan.original in ids:
            yield cls(reason="duplicate", original_id=ids[plan.original], pair=(plan.number, plan.original))
        elif plan.close_reason:
            yield cls(reason=plan.close_reason)

    def prepare(self, repository: Repository) -> None:
        """Check the original once more, since its own run may just have closed it as a duplicate of this issue."""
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
