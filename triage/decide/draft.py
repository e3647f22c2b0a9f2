"""A plan in the making. Each step returns a new one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from triage.issue import History
from triage.plan import CloseReason, Reason

TYPE_RULE = "4b"  # the step that chooses a type, as opposed to a repository's rule that sets one
_ONLY_IN_THIS_QUEUE = ("1.6b", "W1", "W2")  # the steps that label an edge case, or flag in place of another request


@dataclass(frozen=True)
class Action:
    """What one rule asks for, with its reason."""

    reason: Reason
    template: str | None = None
    listed: tuple[str, ...] = ()  # items to list below the template
    asks: bool = False  # the template is a request, so the issue then waits for its reporter
    review: bool = False  # stands for the review label, whatever it is called
    assignees: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()
    issue_type: str | None = None
    remove_labels: tuple[str, ...] = ()
    other_write: tuple[str, str] | None = None  # the name of a kind of write, and its value
    original: int | None = None  # the issue that this one repeats
    order: str = ""  # the key of the maintainer's order that it carries out
    repeatable: bool = False  # it may do again what we have done before, such as post its template

    @property
    def only_labels(self) -> bool:
        """Whether it only labels or flags the issue. An issue type that the classifier chose counts as a label."""
        sets_type = self.issue_type and self.reason.rule != TYPE_RULE
        return not (self.template or self.assignees or self.mentions or sets_type or self.other_write)

    def labels(self, review_label: str) -> tuple[str, ...]:
        """The labels that it puts on, given what the review label is called."""
        return (review_label,) if self.review else self.reason.labels

    def is_unsaid(self, history: History) -> bool:
        """Whether its comment may be posted. Each template is posted only once on an issue (A6)."""
        return self.repeatable or not history.may_have_posted(self.template or "")


@dataclass(frozen=True)
class Draft:
    """The actions that the steps have asked for so far, and what they have settled about the issue."""

    actions: tuple[Action, ...] = ()
    new_body: str | None = None
    close: CloseReason | None = None
    is_final: bool = False  # a maintainer ordered the close, so it cannot be appealed
    deadline: datetime | None = None
    for_maintainer: bool = False  # it follows up only their order or their wait, so A11 does not hold it back
    reopen: bool = False
    transfer_to: str | None = None
    redirected: bool = False
    in_doubt: bool = False  # no step may close, transfer or redirect the issue (A8)
    already_asked: bool = False  # the reporter has been asked already, so no step asks again (W1, W2)
    stopped: bool = False  # no later step runs

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(label for action in self.actions for label in action.reason.labels))

    @property
    def templates(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(action.template for action in self.actions if action.template))

    @property
    def requests(self) -> tuple[str, ...]:
        """The templates after which the issue waits for its reporter."""
        return tuple(dict.fromkeys(action.template for action in self.actions if action.template and action.asks))

    @property
    def needs_review(self) -> bool:
        return any(action.review for action in self.actions)

    def note(self, rule: str, text: str, evidence: str = "") -> Self:
        return self.add(Action(Reason(rule=rule, text=text, evidence=evidence)))

    def label(self, rule: str, text: str, label: str, evidence: str = "") -> Self:
        if label in self.labels:
            return self
        return self.add(Action(Reason(rule=rule, text=text, labels=(label,), evidence=evidence)))

    def comment(self, rule: str, text: str, template: str, evidence: str = "") -> Self:
        return self.add(Action(Reason(rule=rule, text=text, evidence=evidence), template=template))

    def ask(self, rule: str, text: str, template: str, evidence: str = "") -> Self:
        return self.add(Action(Reason(rule=rule, text=text, evidence=evidence), template=template, asks=True))

    def review(self, rule: str, text: str, evidence: str = "") -> Self:
        return self.add(Action(Reason(rule=rule, text=text, evidence=evidence), review=True))

    def doubt(self, text: str, evidence: str = "", rule: str = "A8") -> Self:
        """Flag the issue for review, and keep later steps from sending it anywhere."""
        return replace(self.review(rule, text, evidence), in_doubt=True)

    def give_up_asking(self, rule: str, text: str, evidence: str = "") -> Self:
        """Flag the issue in place of another request, and keep later steps from asking."""
        return replace(self.review(rule, text, evidence), already_asked=True)

    def write(self, rule: str, text: str, kind: str, value: str = "") -> Self:
        """Ask for a kind of write that has no field of its own in a plan."""
        return self.add(Action(Reason(rule=rule, text=text), other_write=(kind, value)))

    def unlabel(self, rule: str, text: str, label: str) -> Self:
        return self.add(Action(Reason(rule=rule, text=text), remove_labels=(label,)))

    def handed_over(self) -> Self:
        """Drop the actions that make no sense once another team or repository takes the issue."""
        return self.keep(lambda action: action.reason.rule not in _ONLY_IN_THIS_QUEUE)

    def keep(self, is_wanted: Callable[[Action], bool]) -> Self:
        return replace(self, actions=tuple(filter(is_wanted, self.actions)))

    def without_labels(self, *names: str | None) -> Self:
        return self.keep(lambda action: not set(action.reason.labels).intersection(names))

    def stop(self) -> Self:
        return replace(self, stopped=True)

    def add(self, action: Action) -> Self:
        return replace(self, actions=(*self.actions, action))
