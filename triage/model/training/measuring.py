"""How often a model's best guesses are the maintainers'."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from triage.model.storage import Array
from triage.model.targets import Group
from triage.model.training.examples import Examples

FIGURES = {
    Group.AREA: "area",
    Group.QUEUE: "queue",
    Group.TYPE: "type label",
    Group.ISSUE_TYPE: "issue type",
    Group.OTHER: "label",
}
_DOUBT = 2.0  # standard errors by which a figure must fall before the fall is believed
_NEGLIGIBLE = 0.01  # a fall of this size or less is ignored


@dataclass(frozen=True)
class Measure:
    """Whether a model's best guess was right, for each group of labels and each issue."""

    hits: dict[Group, Array]  # for each issue 1, 0, or NaN when the maintainers gave nothing of that group

    @classmethod
    def of(cls, scores: Array, examples: Examples, rows: Array) -> Self:
        """Compare the best of these examples' scores in each group of labels with the maintainers' labels."""
        answers, hits = examples.answers[rows], dict[Group, Array]()
        for group in FIGURES:
            own = examples.targets.groups == group
            given = answers.given[:, own]
            if own.sum() > 1 and given.any() and not (group == Group.OTHER and hits):
                best = np.where(answers.is_known[:, own], scores[:, own], -1).argmax(axis=1)
                hits[group] = np.where(given.any(axis=1), given[np.arange(len(best)), best], np.nan)
        return cls(hits)

    @property
    def by_issue(self) -> Array:
        """Each issue's share of right guesses, for the issues that have any to judge."""
        table = np.array(list(self.hits.values()))
        shares: Array = np.nanmean(table[:, ~np.isnan(table).all(axis=0)], axis=0) if self.hits else np.zeros(0)
        return shares

    @property
    def overall(self) -> float:
        return float(self.by_issue.mean()) if self.hits else 0.0

    def share(self, group: Group) -> tuple[float, int]:
        judged = self.hits[group][~np.isnan(self.hits[group])]
        return float(judged.mean()), len(judged)

    def is_worse_than_recorded(self, share: float, issues: float) -> bool:
        """Whether it is below a figure from other issues, by more than chance explains."""
        count = len(self.by_issue)
        if not (count and issues):
            return False
        pooled = (share * issues + self.overall * count) / (issues + count)
        return _is_real(share - self.overall, pooled * (1 - pooled) * (1 / issues + 1 / count))


def squared_errors(scores: Array, examples: Examples, rows: Array) -> Array:
    """How far each issue's scores were from what maintainers gave (the Brier score). A retired label counts here."""
    answers = examples.answers[rows]
    errors: Array = ((scores - answers.given) ** 2 * answers.is_known).sum(axis=1)
    return errors


def is_worse(errors: Array, other_errors: Array) -> bool:
    """Whether the first are greater on the same issues, by more than chance explains."""
    losses = errors - other_errors
    return _is_real(losses.mean(), losses.var() / len(losses))


def _is_real(fall: float, variance: float) -> bool:
    return bool(fall > max(_NEGLIGIBLE, _DOUBT * np.sqrt(variance)))
