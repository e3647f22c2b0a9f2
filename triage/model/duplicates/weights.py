"""What each piece of evidence is worth. `benchmarks/duplicates.py` fits these numbers to rust-lang/rust's history."""

from dataclasses import dataclass

import numpy as np

from triage.model.keywords import logistic
from triage.model.storage import Array

_UNSEEN_RIVAL = 9.5  # the usual score of a candidate's rivals together, so that a lone one does not win by default
_SCARCITY_COST = 2.5  # in log-odds; without it, about one issue in 15 is a likely duplicate of a lone candidate


@dataclass(frozen=True)
class Weights:
    ranking: tuple[float, ...]  # one for each entry of `EVIDENCE`
    chance: tuple[float, ...]  # the same, then one for the lead over the other candidates, then a constant

    def chances(self, evidence: Array, scarcity: float = 0.0) -> Array:
        return logistic(self.signals(evidence) @ np.array(self.chance) - _SCARCITY_COST * scarcity)

    def signals(self, evidence: Array) -> Array:
        """The evidence, with each candidate's lead: an issue that resembles many alike is a duplicate of none."""
        odds = np.exp(evidence @ np.array(self.ranking) - _UNSEEN_RIVAL)
        lead = np.log(odds / (1 + odds.sum() - odds))
        return np.column_stack([evidence, lead, np.ones(len(evidence))])


WITH_ENCODER = Weights(
    ranking=(13.16, 7.06, -0.93, 1.76, -0.18, 0.22, -1.16, -1.99, 1.86, 10.47),
    chance=(-0.37, 0.91, -0.66, 0.62, -0.47, -0.03, 0.08, 0.33, 0.19, 0.39, 0.74, -1.05),
)
WORDS_ALONE = Weights(
    ranking=(16.24, 0.0, 2.4, 1.45, -0.45, 0.08, -1.11, -1.91, 2.03, 12.83),
    chance=(-2.09, 0.0, -0.77, 0.61, -0.32, 0.07, 0.17, 0.58, -0.03, -1.48, 0.88, 0.75),
)
