"""What `learn` did, in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from triage.model.scorer import LEAST_HISTORY, SHORT_HISTORY
from triage.model.training.run import NewLabels

_MOST_NAMED = 20  # labels in one line


@dataclass(frozen=True)
class LearningReport:
    path: Path
    issues: int
    handled: int  # maintainers added a label to these, or closed them
    labelled: int  # of those, the ones that they added a label to
    labels: int
    labels_learned: int  # 0 when the model falls back on descriptions
    labels_trusted: int  # of those, the ones whose record reaches `certainty.target_precision`
    issue_types: tuple[str, ...]  # those that were learned
    indexed: int
    figures: dict[str, tuple[float, int]]  # by the sort of guess: the share that was right, and of how many issues
    new_labels: NewLabels
    kept_current: bool
    notes: tuple[str, ...]
    measuring: tuple[str, ...] = ()  # what was asked of a language model, and what that cost

    @property
    def handling(self) -> str:
        return f"Maintainers labelled {self.labelled:,} of them, and closed {self.handled - self.labelled:,} more."

    def lines(self) -> list[str]:
        """Describe the outcome in lines of plain text."""
        figures = [
            f"- the best-scored {name} was the maintainers' for {share:.1%} of the {count:,} issues that they gave one"
            for name, (share, count) in self.figures.items()
        ]
        return [
            f"Read {self.issues:,} issues. {self.handling}",
            *(["Each of the newer issues was scored by what the ones before it teach:", *figures] if figures else []),
            *self._new_labels(),
            *self.notes,
            *self.measuring,
            *self._outcome(),
        ]

    def _new_labels(self) -> list[str]:
        areas, others = (_listed(names) for names in self.new_labels)
        taken_up = f"Took up the new areas {areas}. To keep one out, list it in labels.forbidden."
        left_out = f"These new labels are not learned: {others}. List each in labels.json, or in labels.forbidden."
        return [*([taken_up] if areas and not self.kept_current else []), *([left_out] if others else [])]

    def _outcome(self) -> list[str]:
        index = f", with an index of {self.indexed:,} issues" if self.indexed else ""
        if self.kept_current:
            return [f"Kept the current model in {self.path}{index}. `triage learn --force` replaces it."]
        types = [f"Learned the issue types {_listed(self.issue_types)}."] if self.issue_types else []
        return [*self._labels(), *types, f"Wrote {self.path}{index}."]

    def _labels(self) -> list[str]:
        if not self.labels_learned and self.handled < LEAST_HISTORY:
            return [
                "There is too little history to learn labels from, so they come from their descriptions and keywords "
                "and from general cues."
            ]
        if not self.labels_learned:
            return ["Maintainers do without the labels that the bot may add, so it adds none by its score."]
        caution = f"With only {self.handled:,} handled issues there is too little history for sure figures."
        return [
            *([caution] if self.handled < SHORT_HISTORY else []),
            f"Learned {self.labels_learned:,} of {self.labels:,} labels from the whole history. The bot may add "
            f"{self.labels_trusted:,} of them by their scores, and only suggests the rest.",
        ]


def _listed(names: Sequence[str]) -> str:
    rest = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(f"`{name}`" for name in names[:_MOST_NAMED]) + rest
