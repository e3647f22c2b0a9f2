"""Turns margins into chances, and a target precision into each label's cut-off."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from triage.model.features import Hint
from triage.model.storage import Array, require
from triage.model.targets import RIVALS

BINS = 20  # equal ranges of scores, in which a label's record is counted
UNLEARNED_MARGIN = -1.0  # that of a target which no issue had
# What a curve is computed from. Its coefficients have the same order.
INPUTS = ("constant", "margin", "low_bend", "high_bend", "rival", *Hint.__members__)
RISING_HINTS = [hint.name for hint in Hint if hint is not Hint.ARRIVED]  # these never lower a score
_LOW_BEND = -0.6  # the margin at which a curve first bends; it bends again at 0
_SUREST = 0.99  # no history proves more
_GROUP_WORTH = 20  # the record of a label's group counts as this many of the label's own predictions
_LEAST_FORETOLD = 2  # a label is never added until it was given this often with a score of `_FORETELLS` or more
_FORETELLS = 0.3
_LOWEST_CUTOFF = 0.75  # as a share of the target precision, so that a label's easy cases do not pay for wild guesses


def curve(**coefficients: float) -> Array:
    """The coefficients of a curve, from the names of its inputs."""
    return np.array([coefficients.get(name, 0.0) for name in INPUTS], dtype=np.float32)


# Both are rounded from fits to real issues. A fit starts from the first; the second serves a label with no history.
TYPICAL_CURVE = curve(constant=0.2, margin=5, low_bend=-1.2, high_bend=-0.8, rival=-0.5, TITLE=0.7, BODY=0.5, CUE=3)
UNLEARNED_CURVE = curve(constant=-5.5, CLAIM=1.5, TITLE=4.5, BODY=2, CUE=8, KIND=6, DESCRIPTION=4)


@dataclass(frozen=True)
class Calibration:
    """For each target, a curve from its margin to a chance, and its record on issues later than those trained on."""

    groups: Array  # each target's `Group`
    coefficients: Array  # a row for each target, a column for each of `INPUTS`
    predicted: Array  # for each target, how many of those issues' scores fell into each bin
    right: Array  # and how many of them the maintainers gave
    in_use: Array  # what each target's chance is multiplied by: 1, or less where maintainers now give it less

    def __post_init__(self) -> None:
        size = len(self.groups)
        require(self.coefficients.shape == (size, len(INPUTS)), "calibration")
        require(self.predicted.shape == self.right.shape == (size, BINS), "calibration")
        require(self.in_use.shape == (size,) and ((self.in_use >= 0) & (self.in_use <= 1)).all(), "calibration")

    def cutoffs(self, target_precision: float) -> Array:
        """Each target's lowest score from which it was right that often, or infinity if it never was.

        A rare label has few predictions of its own, so it leans on the record of its group. But it needs some
        record of its own, or a reporter could set any label by naming it.
        """
        scores = np.arange(100) / 100
        share_above = np.clip(np.arange(1, BINS + 1)[:, None] - BINS * scores, 0, 1)  # of each bin, for each score
        predicted, right = self.predicted @ share_above, self.right @ share_above
        same_group = self.groups[:, None] == self.groups
        of_group = (same_group @ right) / (same_group @ predicted + 1)  # one assumed miss keeps luck from counting
        record = (right + _GROUP_WORTH * of_group) / (predicted + _GROUP_WORTH)
        is_enough = (record >= target_precision) & (scores >= _LOWEST_CUTOFF * target_precision)
        is_enough &= right[:, [round(100 * _FORETELLS)]] >= _LEAST_FORETOLD
        cutoffs: Array = np.where(is_enough, scores, np.inf).min(axis=1)
        return cutoffs


def curve_inputs(margins: Array, hints: Array, groups: Array) -> Array:
    """Compute `INPUTS` for one issue or many. The last axis of `margins` is the targets; the result has one more."""
    table = np.empty((*margins.shape, len(INPUTS)), dtype=np.float32)
    table[..., -len(Hint) :] = hints
    rivals, arrived = np.full(margins.shape, -1.0), hints[..., Hint.ARRIVED] > 0
    competing = np.where(arrived, -1, margins)
    for members in _rival_groups(groups.astype(np.uint8).tobytes()):
        own = competing[..., members]
        top = np.partition(own, -2, axis=-1)
        rivals[..., members] = np.where(own == top[..., -1:], top[..., -2:-1], top[..., -1:])
        if arrived.any():  # an issue that came with one label of a group is less likely to be given another
            table[..., members, INPUTS.index(Hint.ARRIVED.name)] = arrived[..., members].any(axis=-1, keepdims=True)
    # The two bends let the curve be steep where nearly every margin lies, and flatter above.
    bends = np.maximum(margins - _LOW_BEND, 0), np.maximum(margins, 0)
    table[..., 0] = 1
    for place, column in enumerate((margins, *bends, np.minimum(np.maximum(rivals, -1), 1)), start=1):
        table[..., place] = column
    return table


@lru_cache(maxsize=8)
def _rival_groups(groups: bytes) -> list[Array]:
    """The places of the targets that compete, group by group."""
    places = (np.flatnonzero(np.frombuffer(groups, np.uint8) == group) for group in RIVALS)
    return [members for members in places if len(members) > 1]


def chances(inputs: Array, coefficients: Array) -> Array:
    capped: Array = np.minimum(logistic(np.einsum("...ts,ts->...t", inputs, coefficients)), _SUREST)
    return capped


def rising(coefficients: Array) -> Array:
    """Flatten any falling stretch of the curves, so that a higher margin or a stronger hint never lowers a score."""
    constant, margin, low_bend, high_bend, rival, *hints, arrived = coefficients.T
    margin = np.maximum(margin, 0)
    low_bend = np.maximum(low_bend, -margin)
    high_bend = np.maximum(high_bend, -margin - low_bend)
    columns = constant, margin, low_bend, high_bend, rival, *np.maximum(hints, 0), arrived
    return np.column_stack(columns).astype(np.float32)


def log_odds(chances: Array | float, least: float) -> Array:
    """The inverse of `logistic`, for chances that are first kept at least `least` away from 0 and 1."""
    bounded = np.clip(chances, least, 1 - least)
    odds: Array = np.log(bounded / (1 - bounded))
    return odds


def logistic(values: Array) -> Array:
    result: Array = 1 / (1 + np.exp(np.minimum(-values, 30)))
    return result
