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
        """Estimate for each candidate the chance that it is the original."""
        return logistic(self.signals(evidence) @ np.array(self.chance) - _SCARCITY_COST * scarcity)

    def signals(self, evidence: Array) -> Array:
        """Add a constant and each candidate's lead over the others to the evidence.

        The lead matters because an issue that resembles many others equally is seldom a duplicate of any.
        """
        odds = np.exp(evidence @ np.array(self.ranking) - _UNSEEN_RIVAL)
        lead = np.log(odds / (1 + odds.sum() - odds))
        return np.column_stack([evidence, lead, np.ones(len(evidence))])


WITH_ENCODER = Weights(
    ranking=(13.15, 6.87, -0.85, 1.61, -0.09, 0.23, -1.17, -1.85, 1.89, 10.48),
    chance=(-0.17, 1.04, -0.7, 0.64, -0.56, -0.07, 0.08, 0.17, 0.15, 0.64, 0.73, -1.2),
)
WORDS_ALONE = Weights(
    ranking=(16.04, 0.0, 2.29, 1.49, -0.39, 0.04, -1.13, -1.8, 2.06, 12.43),
    chance=(-2.01, 0.0, -0.8, 0.56, -0.32, 0.03, 0.15, 0.46, -0.04, -1.53, 0.89, 0.79),
)
