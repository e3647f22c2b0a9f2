"""The result of a replay, and its wording, which the log, the terminal and the HTML page share."""

from typing import Literal

from triage.assessment import Frozen
from triage.evaluate.comparison import Subject
from triage.evaluate.figures import LabelFigures, Miss, Spending
from triage.evaluate.shares import Point, Share

_MEANINGS = {
    "top1": "the best-scored {subject} is one of the maintainers'",
    "queue": "the best-scored queue is theirs",
    "type": "the best-scored type is theirs, where they gave one",
    "routed": "the plan adds {placing}",
    "right": "of those, the plan agrees with them",
    "precision": "added {subject}s that they also gave",
    "ejected": "closed or transferred",
    "wrongly_closed": "closed, and not a question to them",
    "wrongly_transferred": "transferred, though they kept it",
}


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

    def lines(self) -> list[str]:
        """The headline figures as plain text. Warnings are left out: `evaluate` has passed them on already."""
        rows = (
            f"{name:<20}{share.value_text}  ({share.interval_text}; {share.count_text})  {meaning}"
            for name, share, meaning in self.explained_figures()
        )
        return [self.summary(), *rows, *self.notes()]

    def summary(self) -> str:
        with_model = f" ({self.language_model})" if self.language_model else ""
        text = f"Replayed {_issues(self.issues)} of {self.project} with the {self.classifier} classifier{with_model}"
        return f"{text}, trained on the {self.trained_on:,} before them." if self.trained_on else f"{text}."

    def explained_figures(self) -> list[tuple[str, Share, str]]:
        """Those that apply to this repository and these issues."""
        placing = "an area" if self.subject == "area" else "a type"
        words = {"subject": self.subject, "placing": f"a queue or {placing}" if "queue" in self.curves else placing}
        return [
            (name.replace("_", " "), share, _MEANINGS[name].format_map(words))
            for name, share in self.figures.items()
            if share.total
        ]

    def curve_title(self, name: str) -> str:
        return f"Best-scored {self.subject if name == 'top1' else name}"

    def notes(self) -> list[str]:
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
