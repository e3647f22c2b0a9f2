"""What `learn` did, in words."""

from dataclasses import dataclass
from pathlib import Path

from triage.model.training.new_labels import NewLabels

_SHORT_HISTORY = 300  # labelled issues, below which the report adds a caution
_MOST_NAMED = 20  # labels in one line


@dataclass(frozen=True)
class LearningReport:
    path: Path
    issues: int
    labelled: int
    labels: int
    labels_learned: int  # 0 when the model falls back on descriptions
    labels_trusted: int  # of those, the ones whose record reaches `certainty.target_precision`
    indexed: int
    figures: dict[str, tuple[float, int]]  # by the sort of guess: the share that was right, and of how many issues
    new_labels: NewLabels
    kept_current: bool
    notes: tuple[str, ...]

    def lines(self) -> list[str]:
        """Describe the outcome in lines of plain text."""
        figures = [
            f"- the {name} is right for {share:.1%} of {count:,} issues"
            for name, (share, count) in self.figures.items()
        ]
        return [
            f"Read {self.issues:,} issues, of which people labelled {self.labelled:,}.",
            *(["Each of the newer issues was scored by what the ones before it teach:", *figures] if figures else []),
            *self._new_labels(),
            *self.notes,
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
        if not self.labels_learned:
            return [
                "There is too little history to learn labels from, so they come from their descriptions and keywords "
                "and from general cues.",
                f"Wrote {self.path}{index}.",
            ]
        caution = f"With only {self.labelled:,} labelled issues there is too little history for sure figures."
        return [
            *([caution] if self.labelled < _SHORT_HISTORY else []),
            f"Learned {self.labels_learned:,} of {self.labels:,} labels from the whole history. The bot may add "
            f"{self.labels_trusted:,} of them by their scores, and only suggests the rest.",
            f"Wrote {self.path}{index}.",
        ]


def _listed(names: list[str]) -> str:
    rest = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(f"`{name}`" for name in names[:_MOST_NAMED]) + rest
