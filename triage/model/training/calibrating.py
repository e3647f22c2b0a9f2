"""Fits each target's curve, and counts its record, on issues later than those that the weights had seen."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from triage.model.calibration import (
    BINS,
    INPUTS,
    RISING_HINTS,
    TYPICAL_CURVE,
    Calibration,
    chances,
    curve_inputs,
    rising,
)
from triage.model.features import Hint
from triage.model.storage import Array
from triage.model.targets import Group
from triage.model.training.answers import Answers
from triage.model.training.examples import Examples

_RECENCY = 1.5  # the newest of the later issues counts e^1.5 times as much as the first
_LEAST_ANSWERS = 10  # of yes and of no, below which a group keeps the typical curve
_OWN_FREEDOM = {
    "constant": 0.05,
    "low_bend": 0.2,
    "CUE": 0.5,
}  # how freely a target may differ from its group; 1 is wholly
_BY_RARITY = ("constant", "low_bend", "TITLE")  # the inputs whose worth depends on how often a label is used
_HOPELESS = -0.85  # nearly every margin is below this, so only a sample of those is used
_HOPELESS_STRIDE = 10  # the sample has one in this many
_LEAST_USES = 5  # among the later issues, to judge whether the text tells an area
_LEAST_HITS = 0.25  # the share of an area's best-scored issues that must have been given it
_LEAST_AUC = 0.6  # below it, history has taught little more than guessing


@dataclass(frozen=True)
class LaterIssues:
    """The newest examples, with margins from weights that were learned before each arrived."""

    examples: Examples
    rows: Array
    margins: Array

    @cached_property
    def answers(self) -> Answers:
        return self.examples.answers[self.rows]

    @cached_property
    def importance(self) -> Array:
        weights = self.examples.importance[self.rows] * np.exp(np.linspace(0, _RECENCY, len(self.rows)))
        return np.asarray(weights * len(weights) / (weights.sum() or 1))


def calibrate(later: LaterIssues) -> tuple[Calibration, Array]:
    """Return the calibration, and the later issues' scores under it."""
    examples, answers = later.examples, later.answers
    is_no_area = np.array([_only_looks_like_an_area(later, column) for column in range(later.margins.shape[1])])
    groups = np.where(is_no_area, Group.OTHER, examples.targets.groups).astype(np.uint8)
    weights = np.where(is_no_area, answers.was_open, answers.weight) * later.importance[:, None]
    columns = {name: column for column, name in enumerate(examples.targets.names)}
    features = [examples.features[row] for row in later.rows]
    hints = np.array([each.hint_table(columns) for each in features]).reshape(*later.margins.shape, len(Hint))
    inputs = curve_inputs(later.margins, hints, groups)
    coefficients, uses = np.tile(TYPICAL_CURVE, (len(groups), 1)), examples.answers.given.sum(axis=0)
    for group in np.unique(groups):
        own = np.flatnonzero(groups == group)
        given, counted = answers.given[:, own], weights[:, own]
        if min(given.sum(), np.count_nonzero(counted[~given])) >= _LEAST_ANSWERS:
            coefficients[own] = _fit_rising(inputs[:, own], given, counted, uses[own])
    scores = chances(inputs, coefficients)
    # A second type is never added, so an issue that came with one says nothing of how good added types are.
    weights[:, groups == Group.TYPE] *= inputs[:, groups == Group.TYPE, INPUTS.index(Hint.ARRIVED.name)] == 0
    cells = (scores * BINS).astype(int) + BINS * np.arange(len(groups))
    predicted, right = (
        np.bincount(cells.ravel(), counts.ravel(), BINS * len(groups)).reshape(-1, BINS).astype(np.float32)
        for counts in (weights, weights * answers.given)
    )
    return Calibration(groups, coefficients, predicted, right), scores


def is_predictable(later: LaterIssues, column: int) -> bool:
    """Whether the later issues show that a target's margin is better than a guess."""
    counted = later.answers.weight[:, column] > 0
    given = later.answers.given[counted, column]
    is_enough = min(given.sum(), (~given).sum()) >= _LEAST_ANSWERS
    return bool(is_enough and roc_auc_score(given, later.margins[counted, column]) >= _LEAST_AUC)


def _only_looks_like_an_area(later: LaterIssues, column: int) -> bool:
    """Whether the issues that score best for an area seldom got it, and mostly got no area at all.

    An area's score supposes that some area is given. For a label such as `wish`, which no text foretells, that would
    give a high score to every issue that has no other.
    """
    rows = np.flatnonzero(later.answers.was_open[:, column])
    given, weight = later.answers.given[rows, column], later.answers.weight[rows, column]
    if later.examples.targets.groups[column] != Group.AREA or given.sum() < _LEAST_USES:
        return False
    best = np.argsort(-later.margins[rows, column], kind="stable")[: given.sum()]
    hits, with_area = np.average([given[best], weight[best] == 1], axis=1, weights=later.importance[rows[best]])
    return bool(hits < _LEAST_HITS and with_area < 1 / 2)


def _fit_rising(inputs: Array, given: Array, weights: Array, uses: Array) -> Array:
    """Fit a group's curves, and fit them again without any hint that would count against its own target."""
    is_used = np.ones(len(INPUTS), dtype=bool)
    while True:
        coefficients = _fit_group(inputs * is_used, given, weights, uses) * is_used
        is_perverse = (np.average(coefficients, axis=0, weights=uses) < 0) & np.isin(INPUTS, RISING_HINTS)
        if not is_perverse.any():
            return _flattened(coefficients, inputs, weights)
        is_used &= ~is_perverse


def _flattened(coefficients: Array, inputs: Array, weights: Array) -> Array:
    """Make the curves rise, and shift each so that its mean score stays about the same."""
    flat, scores = rising(coefficients), chances(inputs, coefficients)
    sensitivity, lift = weights * scores * (1 - scores), np.einsum("its,ts->it", inputs, flat - coefficients)
    flat[:, INPUTS.index("constant")] -= (sensitivity * lift).sum(axis=0) / (sensitivity.sum(axis=0) + 1e-9)
    return flat


def _fit_group(inputs: Array, given: Array, weights: Array, uses: Array) -> Array:
    """Fit one curve for a group of targets. A target departs from it as far as its own history supports."""
    size = given.shape[1]
    hopeless = (inputs[..., INPUTS.index("margin")] < _HOPELESS) & ~given & (size > _HOPELESS_STRIDE)
    sampled = np.random.default_rng(0).integers(_HOPELESS_STRIDE, size=given.shape) == 0
    rows, columns = np.nonzero((weights > 0) & (sampled | ~hopeless))
    found = inputs[rows, columns].astype(np.float64)
    rarity = np.log(uses) - np.average(np.log(uses), weights=uses)
    by_rarity, own = [INPUTS.index(name) for name in _BY_RARITY], [INPUTS.index(name) for name in _OWN_FREEDOM]
    freedom = np.array([*_OWN_FREEDOM.values()])
    # The typical curve is an input of its own, so that a short history can do little more than rescale it.
    shared = np.column_stack([found @ TYPICAL_CURVE, found, rarity[columns, None] * found[:, by_rarity]])
    cells = np.arange(len(rows)), columns
    departures = [csr_array((values, cells), shape=(len(rows), size)) for values in (freedom * found[:, own]).T]
    regression = LogisticRegression(fit_intercept=False, solver="newton-cholesky", max_iter=25, tol=1e-6)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the last steps change nothing that matters
        regression.fit(
            hstack([csr_array(shared), *departures], format="csr"),
            given[rows, columns],
            sample_weight=weights[rows, columns] * np.where(hopeless[rows, columns], _HOPELESS_STRIDE, 1),
        )
    scale, common, of_rarity, of_targets = np.split(regression.coef_[0], np.cumsum([1, len(INPUTS), len(by_rarity)]))
    coefficients: Array = np.tile(scale * TYPICAL_CURVE + common, (size, 1))
    coefficients[:, by_rarity] += np.outer(rarity, of_rarity)
    coefficients[:, own] += freedom * of_targets.reshape(-1, size).T
    return coefficients
