"""Turns margins into probabilities, and a target precision into each label's cut-off."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from triage.model.corrections import Corrections
from triage.model.keywords import Mentions, logistic
from triage.model.storage import Array, require

BINS = 20  # equal ranges of scores, in which held-out predictions are counted
SIGNALS = 9  # the inputs of a curve, which `signals` lists
_LOW_BEND = -0.6  # the margin at which a curve first bends; it bends again at 0
_MIDDLES = (np.arange(BINS) + 0.5) / BINS
_ASSUMED_PER_BIN = 2.0  # perfectly calibrated predictions that every curve starts with


@dataclass(frozen=True)
class Calibration:
    """For each target, a curve from its margin to a probability, and how often each probability came true."""

    groups: Array  # each target's `Group`
    coefficients: Array  # a row for each target, a column for each signal
    predicted: Array  # for each target, how many held-out scores fell into each bin
    right: Array  # and how many of those the maintainers gave
    corrections: Corrections | None = None  # a file of format 1 has none

    def __post_init__(self) -> None:
        size = len(self.groups)
        require(self.coefficients.shape == (size, SIGNALS), "calibration")
        require(self.predicted.shape == self.right.shape == (size, BINS), "calibration")
        if self.corrections:
            self.corrections.check(self.groups)

    def probabilities(self, margins: Array, mentions: Mentions, has_body: bool) -> Array:
        log_odds = (signals(margins, mentions, np.array(has_body), self.groups) * self._rising).sum(axis=-1)
        return (
            self.corrections.apply(log_odds, mentions.claimed, self.groups) if self.corrections else logistic(log_odds)
        )

    @cached_property
    def _rising(self) -> Array:
        return rising(self.coefficients)


def rising(coefficients: Array) -> Array:
    """Flatten any falling stretch of the curves, so that a higher margin or a mention never lowers a score."""
    constant, margin, low_bend, high_bend, rival, title, body, with_body, bend_with_body = coefficients.T
    margin = np.maximum(margin, 0)
    low_bend = np.maximum(low_bend, -margin)
    high_bend = np.maximum(high_bend, -margin - low_bend)
    bend_with_body = np.maximum(bend_with_body, -margin - low_bend - np.minimum(high_bend, 0))
    title, body = np.maximum(title, 0), np.maximum(body, 0)
    return np.column_stack([constant, margin, low_bend, high_bend, rival, title, body, with_body, bend_with_body])


def signals(margins: Array, mentions: Mentions, has_body: Array, groups: Array) -> Array:
    """Compute the inputs of the curves, for one issue or many.

    The last axis of `margins` is the targets. The result has one more axis, for the inputs.
    """
    rivals = np.full_like(margins, -1)
    for group in np.flatnonzero(np.bincount(groups) > 1):
        members = np.flatnonzero(groups == group)
        own = margins[..., members]
        top = np.partition(own, -2, axis=-1)
        best, second = top[..., -1:], top[..., -2:-1]
        rivals[..., members] = np.where(own == best, second, best)
    # The two bends let the curve be steep where nearly every margin lies, and flatter above.
    bends = np.maximum(margins - _LOW_BEND, 0), np.maximum(margins, 0)
    with_body = has_body[..., None], bends[0] * has_body[..., None]
    columns = (1, margins, *bends, rivals.clip(-1, 1), mentions.title, mentions.body, *with_body)
    table = np.empty((*margins.shape, SIGNALS), dtype=margins.dtype)
    for place, column in enumerate(columns):
        table[..., place] = column
    return table


def lowest_cutoff(target_precision: float, predicted: Array | float = 0.0, right: Array | float = 0.0) -> float:
    """The lowest score from which a label's held-out predictions, taken together, reach the target.

    A rare label has few of those, so its curve stays near the assumed one. A label's easy cases must not pay for
    wild guesses, so no cut-off is below half the target.
    """
    counts = np.cumsum((predicted + np.full(BINS, _ASSUMED_PER_BIN))[::-1])[::-1]
    hits = np.cumsum((right + _ASSUMED_PER_BIN * _MIDDLES)[::-1])[::-1]
    reached = np.flatnonzero(hits / counts >= target_precision - 1e-9)
    return max(float(reached[0]) / BINS, target_precision / 2) if len(reached) else 1.0
