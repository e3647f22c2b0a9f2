"""Fits the calibration to margins that come from models which had not seen the issue."""

import warnings

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from triage.learn.corrections import HeldOut, fit_corrections
from triage.model.calibration import BINS, SIGNALS, Calibration, rising
from triage.model.storage import Array

_USUAL = np.array([0.2, 5.0, -1.2, -0.8, -0.5, 0.7, 0.5, 0, 0], dtype=np.float32)  # a typical fitted curve
_LEAST_ANSWERS = 10  # of yes and of no, below which a group keeps the typical curve
_OWN_SIGNALS = (0, 2)  # in which a target may differ from its group: the constant and the first bend
_OWN_FREEDOM = 0.4  # how freely it may differ; at 1 it is as free as the shared curve
_HOPELESS = -0.85  # nearly every margin is below this, so only a sample of those is used
_HOPELESS_STRIDE = 10  # the sample has one in this many


def calibrate(table: Array, held_out: HeldOut) -> Calibration:
    """Fit each target's curve and corrections. `table` holds the `signals` of each issue and target."""
    answers, importance, groups = held_out.answers, held_out.importance, held_out.groups
    coefficients = np.tile(_USUAL, (len(groups), 1))
    for group in np.unique(groups):
        own = np.flatnonzero(groups == group)
        given, known = answers.given[:, own], answers.known[:, own]
        if min(given.sum(), (known & ~given).sum()) >= _LEAST_ANSWERS:
            coefficients[own] = _fit_group(table[:, own], given, known, importance)
    corrections, offsets, chances = fit_corrections(np.einsum("its,ts->it", table, rising(coefficients)), held_out)
    coefficients[:, 0] += offsets
    bins = np.minimum(chances * BINS, BINS - 1).astype(int)
    cells = bins + BINS * np.arange(len(groups))
    weights = np.broadcast_to(importance[:, None], cells.shape)
    predicted, right = (
        np.bincount(cells[mask], weights[mask], BINS * len(groups)).reshape(-1, BINS).astype(np.float32)
        for mask in (answers.known, answers.given)
    )
    return Calibration(groups, coefficients, predicted, right, corrections)


def _fit_group(table: Array, given: Array, known: Array, importance: Array) -> Array:
    """Fit one curve for a group of targets. A target departs from it as far as its own history supports."""
    size = given.shape[1]
    hopeless = (table[..., 1] < _HOPELESS) & ~given if size > _HOPELESS_STRIDE else np.zeros_like(given)
    sampled = np.random.default_rng(0).integers(_HOPELESS_STRIDE, size=given.shape) == 0
    rows, columns = np.nonzero(known & (sampled | ~hopeless))
    found = table[rows, columns].astype(np.float64)
    rarity = np.log1p(given.sum(axis=0))
    rarity -= rarity.mean()
    # The usual curve is a signal of its own, so that a short history can do little more than rescale it.
    shared = np.column_stack([found @ _USUAL, found, rarity[columns], rarity[columns] * found[:, 2]])
    own = [
        csr_array((_OWN_FREEDOM * found[:, signal], (np.arange(len(rows)), columns)), shape=(len(rows), size))
        for signal in _OWN_SIGNALS
    ]
    regression = LogisticRegression(fit_intercept=False, solver="newton-cholesky", max_iter=25, tol=1e-6)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the last steps change nothing that matters
        regression.fit(
            hstack([csr_array(shared), *own], format="csr"),
            given[rows, columns],
            sample_weight=importance[rows] * np.where(hopeless[rows, columns], _HOPELESS_STRIDE, 1),
        )
    scale, common, by_rarity, departures = np.split(regression.coef_[0], [1, 1 + SIGNALS, 3 + SIGNALS])
    coefficients: Array = np.tile(scale * _USUAL + common, (size, 1))
    coefficients[:, _OWN_SIGNALS] += np.outer(rarity, by_rarity) + _OWN_FREEDOM * departures.reshape(-1, size).T
    return coefficients
