"""Corrects the labels' scores by what history says each cue, each queue and a keyword in the title are worth."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from triage.model.keywords import logistic
from triage.model.storage import Array, require
from triage.model.targets import Group


@dataclass(frozen=True)
class Corrections:
    cue_keys: Array  # the hash of each pair of a label and a cue that history has seen often enough
    cue_gains: Array  # by how much its stated weight is multiplied; never negative
    queue_shifts: Array  # what being in a queue (row) adds to a target's log-odds (column)
    claim_chances: Array  # a target's least score when the title has its keyword or tag; 0 if that is common

    def check(self, groups: Array) -> None:
        require(self.cue_keys.ndim == 1 and self.cue_keys.shape == self.cue_gains.shape, "cues")
        require(self.queue_shifts.shape == ((groups == Group.QUEUE).sum(), len(groups)), "queues")
        require(self.claim_chances.shape == groups.shape, "keywords")

    @cached_property
    def gains(self) -> dict[int, float]:
        return dict(zip(self.cue_keys.tolist(), self.cue_gains.tolist(), strict=True))

    def apply(self, log_odds: Array, claimed: Array, groups: Array) -> Array:
        """The probabilities before the cues, for one issue or for many. The last axis is the targets."""
        queues = logistic(log_odds[..., groups == Group.QUEUE])
        chances: Array = np.maximum(logistic(log_odds + queues @ self.queue_shifts), claimed * self.claim_chances)
        return chances
