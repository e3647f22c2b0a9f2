"""What `learn` did, in words."""

from dataclasses import dataclass
from pathlib import Path

from triage.learn.measuring import FIGURES, Measure

_SHORT_HISTORY = 300


@dataclass(frozen=True)
class TimeSplit:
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
        """Plain text."""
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
                "and from general evidence.",
                f"Wrote {self.path}{index}.",
            ]
        caution = (
            "That is too little history for sure figures: the model leans on the labels' descriptions and keywords "
            "and on general evidence, and leaves many issues to a person."
        )
        return [
            *([caution] if self.labelled < _SHORT_HISTORY else []),
            f"Learned {self.labels_learned:,} of {self.labels:,} labels from all of them.",
            f"Wrote {self.path}{index}.",
        ]
