"""What `learn` did, in words."""

from dataclasses import dataclass
from pathlib import Path

from triage.learn.measuring import FIGURES, Measure

_SHORT_HISTORY = 300  # labelled issues, below which the report adds a caution


@dataclass(frozen=True)
class TimeSplit:
    """How a model that was trained on the older issues did on the newest, beside an untrained one."""

    trained_on: int
    tested_on: int
    learned: Measure
    untrained: Measure


@dataclass(frozen=True)
class LearningReport:
    path: Path
    issues: int
    labelled: int
    labels: int
    labels_learned: int  # 0 when the model falls back on descriptions
    indexed: int
    split: TimeSplit | None
    kept_current: bool
    notes: tuple[str, ...]

    def lines(self) -> list[str]:
        """Describe the outcome in lines of plain text."""
        return [
            f"Read {self.issues:,} issues, of which people labelled {self.labelled:,}.",
            *self._figures(),
            *self.notes,
            *self._outcome(),
        ]

    def _figures(self) -> list[str]:
        split = self.split
        if split is None or not split.learned.hits:
            return []
        lines = [f"Trained on the older {split.trained_on:,} and tested on the newest {split.tested_on:,}:"]
        for group in split.learned.hits:
            (share, count), (plain, _) = split.learned.share(group), split.untrained.share(group)
            lines.append(
                f"- the {FIGURES[group]} is right for {share:.1%} of {count:,} issues "
                f"({plain:.1%} by the labels' descriptions alone)"
            )
        return lines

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
        caution = (
            f"With only {self.labelled:,} labelled issues there is too little history for sure figures. The model "
            "leans on the labels' descriptions and keywords and on general cues, and leaves many issues to a person."
        )
        return [
            *([caution] if self.labelled < _SHORT_HISTORY else []),
            f"Learned {self.labels_learned:,} of {self.labels:,} labels from the whole history.",
            f"Wrote {self.path}{index}.",
        ]
