"""What is to be done to one issue, and which rule says so."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import Field

from triage.assessment import Frozen

RULE_PREFIX = "rule: "  # `Reason.rule` is this and a name for a repository's own rule, and an id for a step
CloseReason = Literal["not planned", "completed", "duplicate"]


class Outcome(StrEnum):
    SKIPPED = "skipped"
    CLOSED = "closed"
    TRANSFERRED = "transferred"
    WAITING = "waiting"  # for the reporter
    REDIRECTED = "redirected"
    REVIEW = "review"
    TRIAGED = "triaged"
    LABELLED = "labelled"  # changed in a way that none of the others describes, such as a release flag alone


class Reason(Frozen):
    rule: str
    text: str
    labels: tuple[str, ...] = ()  # the labels that this reason accounts for
    evidence: str = ""  # words from the issue or a model: escape them wherever they are written

    @property
    def is_from_a_rule(self) -> bool:
        return self.rule.startswith(RULE_PREFIX)


class Plan(Frozen):
    number: int
    outcome: Outcome
    add_labels: tuple[str, ...] = ()
    suggest_labels: tuple[str, ...] = ()  # likely, but left to a person; they are no change to the issue
    templates: tuple[str, ...] = ()
    close: bool = False
    close_reason: CloseReason | None = None
    original: int | None = None  # the issue that this one repeats, by a rule or a command
    deadline: datetime | None = None  # of a close for silence, if the comment names it
    transfer_to: str | None = None
    new_body: str | None = None
    remove_labels: tuple[str, ...] = ()
    assignees: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()  # people or teams to name in the comment, without the @
    issue_type: str | None = None
    asks: tuple[str, ...] = ()  # the templates after which the issue waits for its reporter
    reopen: bool = False
    other_writes: dict[str, str] = {}  # for a kind of write that has no field of its own: its value, by its name
    comment_lists: dict[str, tuple[str, ...]] = {}  # by template: the items listed below it, never a reporter's words
    gravity: float | None = None  # the chance that a maintainer will find it grave, where history has taught that
    scores: dict[str, float] = {}
    related: tuple[int, ...] = ()
    duplicates: tuple[int, ...] = ()  # the related issues that are likely the same one
    reasons: tuple[Reason, ...] = ()
    suggestion_reasons: tuple[Reason, ...] = ()  # one for each of `suggest_labels`
    missing_labels: tuple[str, ...] = Field((), exclude=True)  # left out, because the repository lacks them
    duplicate_advice: tuple[str, ...] = Field((), exclude=True)  # the templates that follow the list of duplicates
    is_flagged: bool = Field(False, exclude=True)  # it adds the review label
    # The hidden marker in our comment records these for later runs.
    ends_wait: bool = Field(False, exclude=True)
    can_be_appealed: bool = Field(False, exclude=True)
    for_maintainer: bool = Field(False, exclude=True)
    orders: tuple[str, ...] = Field((), exclude=True)  # the keys of the orders that the comment answers

    @property
    def changes_issue(self) -> bool:
        return bool(self.add_labels or self.remove_labels or self.issue_type or self.reopen) or self.intervenes

    @property
    def intervenes(self) -> bool:
        """Whether it does something that an issue which is only to be labelled must be spared (A11)."""
        writes = self.templates or self.mentions or self.new_body is not None
        return bool(writes or self.assignees or self.close or self.transfer_to or self.other_writes)
