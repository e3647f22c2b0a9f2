"""Adds and suggests a plan's labels in one request, and takes off a label."""

from collections.abc import Iterator
from typing import Self
from urllib.parse import quote

from pydantic import Field

from triage.apply.write import Planned, Write
from triage.github.errors import Refused
from triage.github.lookups import Lookups
from triage.github.repository import Repository
from triage.github.snapshot import Did, Entry, Snapshot
from triage.plan import Plan, Reason

_MORE_LIKELY_THAN_NOT = 0.5


class AddLabels(Write):
    plan_fields = ("add_labels",)

    kind: str = "labels"
    labels: tuple[str, ...]
    # These travel in the same request. They change nothing, so the record leaves them out.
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
        if known := lookups.suggested.get(self.issue):
            lookups.suggested[self.issue] = known._replace(ever=known.ever | self._suggested)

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
    confidence = "medium" if plan.scores.get(name, 0) >= _MORE_LIKELY_THAN_NOT else "low"
    return {"name": name, "suggest": True, "rationale": reason.text, "confidence": confidence}


class RemoveLabel(Write):
    plan_fields = ("remove_labels",)

    kind: str = "unlabel"
    label: str
    was_ours: bool = True  # before version 3 of the record, it always was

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
