"""A plan in the making. Each step returns a new one."""

from dataclasses import dataclass, replace
from typing import Self

from triage.config.templates import REQUESTS
from triage.plan import Reason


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


@dataclass(frozen=True)
class Draft:
    actions: tuple[Action, ...] = ()
    new_body: str | None = None
    close: bool = False
    transfer_to: str | None = None
    redirected: bool = False
    in_doubt: bool = False  # A8: no closing, transferring or redirecting
    unreproduced: bool = False  # W1, W2: asking again is no use
    stopped: bool = False

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(label for action in self.actions for label in action.reason.labels))

    @property
    def templates(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(action.template for action in self.actions if action.template))

    @property
    def requests(self) -> tuple[str, ...]:
        """The templates after which the issue waits for its reporter."""
        asking = (action for action in self.actions if action.asks or action.template in REQUESTS)
        return tuple(dict.fromkeys(action.template for action in asking if action.template))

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

    def review(self, rule: str, text: str, evidence: str = "") -> Self:
        return self.add(Action(Reason(rule=rule, text=text, evidence=evidence), review=True))

    def doubt(self, text: str, evidence: str = "", rule: str = "A8") -> Self:
        return replace(self.review(rule, text, evidence), in_doubt=True)

    def without(self, *rules: str) -> Self:
        return replace(self, actions=tuple(action for action in self.actions if action.reason.rule not in rules))

    def stop(self) -> Self:
        return replace(self, stopped=True)

    def add(self, action: Action) -> Self:
        return replace(self, actions=(*self.actions, action))
