"""Fits each target's curve, and counts its record, on issues later than those that the weights had seen."""

import warnings

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.sparse import csr_array, hstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from triage.model.features import hint_tables
from triage.model.scorer import (
    BINS,
    INPUTS,
    RISING_HINTS,
    TYPICAL_CURVE,
    Calibration,
    chances,
    curve_inputs,
    logistic,
    rising,
)
from triage.model.storage import Array
from triage.model.training.examples import Answers, Examples

_RECENCY = 1.5  # the newest of the later issues counts e^1.5 times as much as the first
_LEAST_ANSWERS = 10  # a target's margin is judged only with this many answers of yes, and as many of no
# How freely a target may differ from its group. At 1, a few issues can move it.
_OWN_FREEDOM = {"constant": 0.15, "low_bend": 0.3, "TITLE": 0.7, "BODY": 0.5, "CUE": 0.8}
_NEEDED_FREEDOM = 0.3  # a target that the playbook needs, whatever maintainers do, keeps this share of that freedom
_BY_RARITY = ("constant", "low_bend", "TITLE")  # the inputs whose worth depends on how often a label is used
_HOPELESS = -0.85  # nearly every margin is below this, so only a sample of those is used
_HOPELESS_STRIDE = 10  # the sample has one in this many
_LEAST_AUC = 0.6  # below it, history has taught little more than guessing
_ODDS_OF_A_FALL = 0.003  # the odds, at any one issue, that maintainers begin to give a label less often
_DEEP_FALL = 0.2  # a label that keeps more than this share of its use is only drifting, not being retired
_SPARE_USES = 0.3  # added both to the uses found and to those expected, so that no share is 0
_SPARE_CORRECTIONS = 5  # likewise for the bot's own uses, so that one removal changes little
_SAME_TIME = 100  # this many neighbouring issues count as being of the same time


def calibrate(examples: Examples, rows: Array, margins: Array) -> tuple[Calibration, Array]:
    """Return the calibration, and the scores that its curves give these rows of the examples.

    Each row's margins must come from weights that were learned before that issue arrived.
    """
    answers, groups = examples.answers[rows], examples.targets.groups
    importance = examples.importance[rows] * np.exp(np.linspace(0, _RECENCY, len(rows)))
    # People take off a bot's wrong labels and do not confirm its right ones, so neither can shape a curve.
    shares = _peoples_share(answers)
    weights = (answers.is_known & ~answers.taken_off) * importance[:, None] * shares
    weights *= shares.sum(axis=0) / (importance @ shares)  # an issue that people judged now averages 1
    columns = {name: column for column, name in enumerate(examples.targets.names)}
    features = [examples.features[row] for row in rows]
    hints = hint_tables(features, columns)
    inputs = curve_inputs(margins, hints, groups)
    coefficients, uses = np.tile(TYPICAL_CURVE, (len(groups), 1)), examples.answers.given.sum(axis=0)
    for group in np.unique(groups):
        own = np.flatnonzero(groups == group)
        freedom = np.array([*_OWN_FREEDOM.values()]) * (1 if group in examples.targets.habits else _NEEDED_FREEDOM)
        coefficients[own] = _fit_rising(inputs[:, own], answers.given[:, own], weights[:, own], uses[own], freedom)
    scores = chances(inputs, coefficients)
    cells = (scores * BINS).astype(int) + BINS * np.arange(len(groups))
    predicted, right = (
        np.bincount(cells.ravel(), counts.ravel(), BINS * len(groups)).reshape(-1, BINS).astype(np.float32)
        for counts in (weights, weights * answers.given)
    )
    in_use = np.where(np.isin(groups, examples.targets.habits), _share_in_use(scores, answers), 1)
    standing = _share_left_standing(scores, answers, importance).astype(np.float32)
    in_use = np.minimum(in_use, standing).astype(np.float32)
    return Calibration(groups, coefficients, predicted, right * standing[:, None], in_use), scores


def is_predictable(margins: Array, given: Array, is_known: Array) -> bool:
    """Whether one target's margins foretell the answers better than a guess would."""
    margins, given = margins[is_known], given[is_known]
    is_enough = min(given.sum(), (~given).sum()) >= _LEAST_ANSWERS
    return bool(is_enough and roc_auc_score(given, margins) >= _LEAST_AUC)


def _peoples_share(answers: Answers) -> Array:
    """For each issue and target, the share of the target's uses at about that time that were people's.

    Where a bot has taken a label over, the issues that are left to people are no fair sample, so they count for less.
    """
    by_people, by_bots = (
        uniform_filter1d(uses.astype(np.float32), _SAME_TIME, axis=0) * _SAME_TIME
        for uses in (answers.given, answers.left_on)
    )
    shares: Array = (by_people + _SPARE_USES) / (by_people + by_bots + _SPARE_USES)
    return shares


def _share_left_standing(scores: Array, answers: Answers, importance: Array) -> Array:
    """For each target, the bot's uses that stayed as a share of those that its scores promised, or 1 if enough did.

    A label that stayed may still be wrong, so this can lower a score and never raise one.
    """
    weights = importance / importance.max()
    promised = weights @ (scores * (answers.left_on | answers.taken_off))
    shares: Array = np.minimum((weights @ answers.left_on + _SPARE_CORRECTIONS) / (promised + _SPARE_CORRECTIONS), 1)
    return shares


def _share_in_use(scores: Array, answers: Answers) -> Array:
    """For each target, its uses lately as a share of those that its scores foretold. It is near 0 once it is retired.

    Every stretch of the newest issues is tried, and "lately" is the one in which the lack of uses is least likely to be
    an accident. A bot's label that people left on counts as a use.
    """
    uses = np.cumsum((answers.given | answers.left_on)[::-1], axis=0)
    expected = np.cumsum((scores * (answers.is_known | answers.left_on))[::-1], axis=0)
    shares = (uses + _SPARE_USES) / (expected + _SPARE_USES)
    shares[shares > _DEEP_FALL] = 1
    evidence = uses * np.log(shares) + (1 - shares) * expected  # the log-likelihood ratio of two Poisson rates
    stretch = evidence.argmax(axis=0), np.arange(scores.shape[1])
    in_use: Array = 1 - logistic(evidence[stretch] + np.log(_ODDS_OF_A_FALL)) * (1 - shares[stretch])
    return in_use


def _fit_rising(inputs: Array, given: Array, weights: Array, uses: Array, freedom: Array) -> Array:
    """Fit a group's curves, and fit them again without any hint that would count against its own target."""
    is_used = np.ones(len(INPUTS), dtype=bool)
    while True:
        coefficients = _fit_group(inputs * is_used, given, weights, uses, freedom) * is_used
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


def _fit_group(inputs: Array, given: Array, weights: Array, uses: Array, freedom: Array) -> Array:
    """Fit one curve for a group of targets. A target departs from it as far as its own history supports."""
    size = given.shape[1]
    hopeless = (inputs[..., INPUTS.index("margin")] < _HOPELESS) & ~given & (size > _HOPELESS_STRIDE)
    sampled = np.random.default_rng(0).integers(_HOPELESS_STRIDE, size=given.shape) == 0
    rows, columns = np.nonzero((weights > 0) & (sampled | ~hopeless))
    if given[rows, columns].all() or not given[rows, columns].any():
        return np.tile(TYPICAL_CURVE, (size, 1))
    found = inputs[rows, columns].astype(np.float64)
    rarity = np.log(uses) - np.average(np.log(uses), weights=uses)
    by_rarity, own = ([INPUTS.index(name) for name in names] for names in (_BY_RARITY, _OWN_FREEDOM))
    # The typical curve is an input of its own, so that a short history can do little more than rescale it.
    shared = np.column_stack([found @ TYPICAL_CURVE, found, rarity[columns, None] * found[:, by_rarity]])
    cells = np.arange(len(rows)), columns
    departures = [csr_array((values, cells), shape=(len(rows), size)) for values in (freedom * found[:, own]).T]
    regression = LogisticRegression(fit_intercept=False, solver="newton-cholesky", max_iter=25, tol=1e-6)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the last steps hardly matter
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
