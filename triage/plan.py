"""What is to be done to one issue, and which rule says so."""

from enum import StrEnum

from triage.assessment import Frozen


class Outcome(StrEnum):
    SKIPPED = "skipped"
    CLOSED = "closed"
    TRANSFERRED = "transferred"
    WAITING = "waiting"  # for the reporter
    REDIRECTED = "redirected"
    REVIEW = "review"
    TRIAGED = "triaged"
    LABELLED = "labelled"  # 5b by itself, or a pass whose closing label a person has removed


class Reason(Frozen):
    rule: str
    text: str
    labels: tuple[str, ...] = ()  # the labels that this reason accounts for
    evidence: str = ""  # words from the issue or a model: escape them wherever they are written


class Plan(Frozen):
    number: int
    outcome: Outcome
    add_labels: tuple[str, ...] = ()
    templates: tuple[str, ...] = ()
    close: bool = False
    transfer_to: str | None = None
    new_body: str | None = None
    scores: dict[str, float] = {}
    related: tuple[int, ...] = ()
    duplicates: tuple[int, ...] = ()  # the related issues that are likely the same one
    reasons: tuple[Reason, ...] = ()

    @property
    def changes_issue(self) -> bool:
        return bool(self.add_labels or self.templates or self.close or self.transfer_to or self.new_body is not None)
