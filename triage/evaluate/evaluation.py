"""The result of a replay, and its wording, which the log, the terminal and the HTML page share."""

from typing import Literal

from triage.assessment import Frozen
from triage.evaluate.comparison import Subject
from triage.evaluate.figures import LabelFigures, Miss, Spending
from triage.evaluate.gravity import BuriedIssue, TradeOff
from triage.evaluate.section import Section
from triage.evaluate.shares import Mean, Point, Share

_MEANINGS = {
    "precision": "labels added that the maintainers also gave",
    "stated": "the mean score of those labels, which should be close to their precision",
    "recall": "areas and types that the maintainers added, and the plan adds too",
    "offered": "the same, counting the plan's suggestions",
    "suggested": "suggestions an issue",
    "review": "flagged for review, of those that no other team takes",
    "buried": "grave to the maintainers, yet not flagged for review",
    "cited3": "the issue that maintainers pointed to is among the first three related ones",
    "named": "called a likely duplicate",
    "confirmed": "of those, the maintainers pointed to the same issue",
    "top1": "the best-scored {subject} is one of the maintainers'",
    "queue": "the best-scored queue is the maintainers'",
    "type": "the best-scored type is the maintainers', where they gave one",
    "routed": "the plan adds {placing}",
    "right": "of those routed, the plan agrees with the maintainers",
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
    unlabelled: int = 0  # nobody gave these a label, so they say little of what is right
    seen: int = 0  # test issues that the local model had learned from
    subject: Subject
    figures: dict[str, Share | Mean]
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
            f"{name:<20}{share.value_text}  ({f'{share.interval_text}; {share.count_text}'.lstrip('; ')})  {meaning}"
            for name, share, meaning in self.explained_figures()
        )
        return [self.summary(), *([self.conclusion()] if self.issues else []), *rows, *self.notes()]

    def summary(self) -> str:
        if not self.issues:
            return (
                "There is nothing to evaluate yet: no issue to test on has a label from a person. "
                "The bot works without history. Evaluate again once some issues are labelled."
            )
        with_model = f" ({self.language_model})" if self.language_model else ""
        text = f"Replayed {_issues(self.issues)} of {self.project} with the {self.classifier} classifier{with_model}"
        return f"{text}, trained on the {self.trained_on:,} before them." if self.trained_on else f"{text}."

    def conclusion(self) -> str:
        """The result in one plain sentence."""
        precision, recall, review = (self.figures[name].value for name in ("precision", "recall", "review"))
        labels = (
            f"Maintainers agreed with {precision:.0%} of the labels that the bot would have added"
            if precision is not None
            else "The bot would have added no label that maintainers judged"
        )
        found = "" if recall is None else f"; it found {recall:.0%} of those that they added"
        return f"{labels}{found}, and it flagged {review or 0:.0%} of the issues for review."

    def explained_figures(self) -> list[tuple[str, Share | Mean, str]]:
        """Each figure that applies to this repository, with its name and its meaning."""
        placing = "an area" if self.subject == "area" else "a type"
        words = {"subject": self.subject, "placing": f"a queue or {placing}" if "queue" in self.curves else placing}
        idle = () if self.figures["ejected"].value else ("ejected", "wrongly_closed", "wrongly_transferred")
        return [
            (name.replace("_", " "), self.figures[name], meaning.format_map(words))
            for name, meaning in _MEANINGS.items()
            if name in self.figures and self.figures[name].total and name not in idle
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
            notes.append(f"No person added a label to {_issues(self.unlabelled)}.")
        if spent := self.spending:
            notes.append(
                f"Language model: {spent.requests:,} requests, {spent.input_tokens:,} tokens in and "
                f"{spent.output_tokens:,} out, ${spent.dollars:.4f} at the configured prices "
                f"(${1000 * spent.dollars / self.issues:.2f} a thousand issues)."
            )
        return notes


def _issues(count: int) -> str:
    return f"{count:,} issue{'s' * (count != 1)}"
