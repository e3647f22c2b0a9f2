"""The result of a replay, and its wording, which the log, the terminal and the HTML page share."""

from typing import Literal

from triage.assessment import Frozen
from triage.evaluate.comparison import Subject
from triage.evaluate.figures import LabelFigures, Miss, Spending
from triage.evaluate.gravity import BuriedIssue, TradeOff
from triage.evaluate.section import Section
from triage.evaluate.shares import Point, Share

_MEANINGS = {
    "buried": "grave to the maintainers, yet not flagged for review",
    "review": "flagged for review, of those that no other team takes",
    "top1": "the best-scored {subject} is one of the maintainers'",
    "queue": "the best-scored queue is the maintainers'",
    "type": "the best-scored type is the maintainers', where they gave one",
    "routed": "the plan adds {placing}",
    "right": "of those routed, the plan agrees with the maintainers",
    "precision": "added {subject}s that the maintainers also gave",
    "ejected": "closed or transferred",
    "wrongly_closed": "closed, though the maintainers did not call it a question",
    "wrongly_transferred": "transferred, though the maintainers kept it",
}
_ROUND_SETTINGS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0)  # the values of `certainty.grave` that the tables show


class Evaluation(Frozen):
    format_version: Literal[1] = 1
    project: str
    classifier: str
    language_model: str | None = None
    issues: int
    trained_on: int | None = None  # the older issues that a fresh model learned from
    unlabelled: int = 0  # left out, as nothing says what is right for them
    seen: int = 0  # test issues that the local model had learned from
    subject: Subject
    figures: dict[str, Share]
    outcomes: dict[str, int]
    spending: Spending | None = None
    labels: tuple[LabelFigures, ...]
    curves: dict[str, tuple[Point, ...]]
    misses: tuple[Miss, ...]
    warnings: tuple[str, ...] = ()
    buried_issues: tuple[BuriedIssue, ...] = ()
    trade_offs: tuple[TradeOff, ...] = ()
    sections: tuple[Section, ...] = ()

    def lines(self) -> list[str]:
        """The headline figures as plain text. Warnings are left out: `evaluate` has passed them on already."""
        rows = (
            f"{name:<20}{share.value_text}  ({share.interval_text}; {share.count_text})  {meaning}"
            for name, share, meaning in self.explained_figures()
        )
        return [self.summary(), *rows, *self.notes()]

    def summary(self) -> str:
        if not self.issues:
            return (
                "There is nothing to evaluate yet: no issue to test on has a label from a person. "
                "The bot works without history. Evaluate again once some issues are labelled."
            )
        with_model = f" ({self.language_model})" if self.language_model else ""
        text = f"Replayed {_issues(self.issues)} of {self.project} with the {self.classifier} classifier{with_model}"
        return f"{text}, trained on the {self.trained_on:,} before them." if self.trained_on else f"{text}."

    def explained_figures(self) -> list[tuple[str, Share, str]]:
        """Each figure that has something to count, with its name and its meaning."""
        placing = "an area" if self.subject == "area" else "a type"
        words = {"subject": self.subject, "placing": f"a queue or {placing}" if "queue" in self.curves else placing}
        return [
            (name.replace("_", " "), share, _MEANINGS[name].format_map(words))
            for name, share in self.figures.items()
            if share.total
        ]

    def main_trade_offs(self) -> list[TradeOff]:
        """The current setting of `certainty.grave`, and a few round ones."""
        return [point for point in self.trade_offs if point.is_current or point.setting in _ROUND_SETTINGS]

    def curve_title(self, name: str) -> str:
        return f"Best-scored {self.subject if name == 'top1' else name}"

    def notes(self) -> list[str]:
        if not self.issues:
            return []
        notes = [f"Outcomes: {', '.join(f'{count:,} {name}' for name, count in self.outcomes.items())}."]
        if self.unlabelled:
            notes.append(f"Left out: {_issues(self.unlabelled)} with no label from a person.")
        if spent := self.spending:
            notes.append(
                f"Language model: {spent.requests:,} requests, {spent.input_tokens:,} tokens in and "
                f"{spent.output_tokens:,} out, ${spent.dollars:.4f} at the configured prices "
                f"(${1000 * spent.dollars / self.issues:.2f} a thousand issues)."
            )
        return notes


def _issues(count: int) -> str:
    return f"{count:,} issue{'s' * (count != 1)}"
