"""Gives each target a chance, in two steps.

`LinearModel` gives it a margin, a raw score that is above 0 where the target seems to apply. The target's curve in
`Calibration` then turns that margin and the issue's hints into the chance that maintainers give it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from triage.model.features import SHARES, Features, Hint, Vocabulary, hint_tables
from triage.model.storage import Array, SparseTable, require
from triage.model.targets import ISSUE_TYPE, RIVALS, Targets
from triage.support.names import ByName

BINS = 20  # a label's record counts its right and wrong predictions in this many equal ranges of scores
UNLEARNED_MARGIN = -1.0  # the margin of a target that no issue of the history had
# What a curve is computed from. Its coefficients have the same order.
INPUTS = ("constant", "margin", "low_bend", "high_bend", "rival", *Hint.__members__)
RISING_HINTS = [hint.name for hint in Hint if hint is not Hint.ARRIVED]  # these never lower a score
_LOW_BEND = -0.6  # the margin at which a curve first bends; it bends again at 0
SUREST = 0.99  # the highest chance, since no history proves more
_GROUP_WORTH = 20  # the record of a label's group counts as this many of the label's own predictions
_LEAST_FORETOLD = 2  # a label gets a cut-off only once maintainers have given it this often
_FORETELLS = 0.3  # to an issue for which it had at least this score
_LOWEST_CUTOFF = 0.75  # no cut-off is below this share of the target, or sure cases would make up for wild guesses

LEAST_HISTORY = 40  # handled issues, below which nothing is learned
SHORT_HISTORY = 300  # handled issues, below which a label that none of them got may well be given to the next


def curve(**coefficients: float) -> Array:
    """The coefficients of a curve, from the names of its inputs."""
    return np.array([coefficients.get(name, 0.0) for name in INPUTS], dtype=np.float32)


# Both are rounded from fits to real issues. A fit starts from the first; the second serves a label with no history.
TYPICAL_CURVE = curve(constant=0.2, margin=5, low_bend=-1.2, high_bend=-0.8, rival=-0.5, TITLE=0.7, BODY=0.5, CUE=3)
UNLEARNED_CURVE = curve(constant=-5.5, CLAIM=1.5, TITLE=4.5, BODY=2, CUE=8, KIND=6, DESCRIPTION=4)


@dataclass(frozen=True)
class EmbeddingWeights:
    """The weights of the sentence encoder's vector."""

    encoder: Array  # the `identity` of the encoder that they were learned with
    centre: Array  # the vector of an average issue, which adds nothing to any margin
    weights: Array  # a row for each dimension, a column for each target


@dataclass(frozen=True)
class LinearModel:
    targets: Array  # their names
    vocabulary: Vocabulary
    weights: SparseTable  # a row for each term, a column for each target
    scale: Array  # what the one-byte weights are multiplied by
    traits: Array  # their names
    trait_weights: Array  # a row for each trait, a column for each target
    bias: Array
    embedding: EmbeddingWeights | None = None

    def __post_init__(self) -> None:
        size = len(self.targets)
        self.weights.check(len(self.vocabulary.keys), size, "weights")
        require(self.trait_weights.shape == (len(self.traits), size) and self.bias.shape == (size,), "weights")
        require(not self.embedding or self.embedding.weights.shape == (*self.embedding.centre.shape, size), "weights")

    @cached_property
    def columns(self) -> ByName[int]:
        """Each target's column, by its name."""
        return ByName({name: column for column, name in enumerate(self.targets.tolist())})

    def margins(self, features: Features) -> Array:
        from_terms = self.weights.product(*self.vocabulary.weigh(features.terms, SHARES), len(self.targets))
        traits = {self._trait_rows[name]: value for name, value in features.traits.items() if name in self._trait_rows}
        margins: Array = from_terms * self.scale + np.array([*traits.values()]) @ self.trait_weights[[*traits]]
        if self.embedding and features.embedding is not None:
            margins += (features.embedding - self.embedding.centre) @ self.embedding.weights
        margins += self.bias
        return margins

    @cached_property
    def _trait_rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.traits.tolist())}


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


@dataclass(frozen=True)
class Learned:
    """What a history has taught, as a model file stores it."""

    linear: LinearModel
    calibration: Calibration
    trusts_claims: Array  # for each target, whether its keyword in a title is enough to add it
    seen: Array  # hashes of the titles learned from
    measured: Array  # the share of right first guesses on later issues and the number of those issues, or zeros

    def __post_init__(self) -> None:
        require(self.calibration.groups.shape == self.trusts_claims.shape == self.linear.targets.shape, "targets")
        require(self.measured.shape == (2,), "targets")

    @property
    def issue_types(self) -> list[str]:
        return [name.removeprefix(ISSUE_TYPE) for name in self.linear.targets.tolist() if name.startswith(ISSUE_TYPE)]


class Scorer:
    """Scores a list of targets. One that history has not taught is scored by its hints, and has no cut-off."""

    def __init__(self, learned: Learned | None, targets: Targets, handled: int = 0) -> None:
        """`handled` is the number of issues in the history that maintainers dealt with."""
        self._learned = learned
        self._places = {name: place for place, name in enumerate(targets.names)}
        known = learned.linear.columns if learned else {}
        self.taught = {name: known[name] for name in targets.names if name in known}
        self.issue_types = [name for name in self.taught if name.startswith(ISSUE_TYPE)]  # as targets
        self._taught_places = np.array([self._places[name] for name in self.taught], dtype=np.intp)
        self._columns = np.array([*self.taught.values()], dtype=np.intp)
        self._groups, self._coefficients = targets.groups.copy(), np.tile(UNLEARNED_CURVE, (len(targets.names), 1))
        self.handled = handled
        # The longer that maintainers have done without a label, the less likely they are to give it now.
        self._in_use = np.full(len(targets.names), SHORT_HISTORY / (SHORT_HISTORY + handled))
        if learned:
            self._in_use[self._taught_places] = learned.calibration.in_use[self._columns]
            self._groups[self._taught_places] = learned.calibration.groups[self._columns]
            self._coefficients[self._taught_places] = learned.calibration.coefficients[self._columns]

    def score(self, batch: Sequence[Features]) -> list[dict[str, float]]:
        """For each issue, each target's chance."""
        margins = np.full((len(batch), len(self._places)), UNLEARNED_MARGIN)
        if self._learned:
            for row, features in zip(margins, batch, strict=True):
                row[self._taught_places] = self._learned.linear.margins(features)[self._columns]
        inputs = curve_inputs(margins, hint_tables(batch, self._places), self._groups)
        scores = self._in_use * chances(inputs, self._coefficients)
        return [dict(zip(self._places, row, strict=True)) for row in scores.round(4).tolist()]

    def in_use(self, target: str) -> float:
        """The most that the target can score: 1, or less where maintainers now give it less."""
        return float(self._in_use[self._places[target]])

    def share_given(self, target: str) -> float:
        """The share of the issues in its record that maintainers gave the target, or 0 if it has no record."""
        if not self._learned or target not in self.taught:
            return 0.0
        record, column = self._learned.calibration, self.taught[target]
        return float(record.right[column].sum() / max(record.predicted[column].sum(), 1))

    def cutoffs(self, target_precision: float) -> dict[str, float]:
        """The score from which each taught target was right that often."""
        cutoffs = self._learned.calibration.cutoffs(target_precision).tolist() if self._learned else []
        return {name: cutoffs[column] for name, column in self.taught.items()}

    def trusts_claim(self, label: str) -> bool:
        """Whether the label's keyword in a title is enough, since history has little to say against it."""
        return not self._learned or label not in self.taught or bool(self._learned.trusts_claims[self.taught[label]])


def curve_inputs(margins: Array, hints: Array, groups: Array) -> Array:
    """Compute `INPUTS` for each issue and target. The result has one axis more than `margins`."""
    table = np.empty((*margins.shape, len(INPUTS)), dtype=np.float32)
    table[..., -len(Hint) :] = hints
    rivals, arrived = np.full(margins.shape, -1.0), hints[..., Hint.ARRIVED] > 0
    competing = np.where(arrived, -1, margins)
    for members in (places for group in RIVALS if len(places := np.flatnonzero(groups == group)) > 1):
        own = competing[..., members]
        top = np.partition(own, -2, axis=-1)
        rivals[..., members] = np.where(own == top[..., -1:], top[..., -2:-1], top[..., -1:])
        # An issue that came with one label of a group is less likely to be given another.
        table[..., members, INPUTS.index(Hint.ARRIVED.name)] = arrived[..., members].any(axis=-1, keepdims=True)
    # The two bends let the curve be steep where nearly every margin lies, and flatter above.
    bends = np.maximum(margins - _LOW_BEND, 0), np.maximum(margins, 0)
    table[..., 0] = 1
    for place, column in enumerate((margins, *bends, np.minimum(np.maximum(rivals, -1), 1)), start=1):
        table[..., place] = column
    return table


def chances(inputs: Array, coefficients: Array) -> Array:
    capped: Array = np.minimum(logistic(np.einsum("...ts,ts->...t", inputs, coefficients)), SUREST)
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
