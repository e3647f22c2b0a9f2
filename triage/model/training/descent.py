"""How weights are fitted: for all the labels at once, and for a single risk."""

import warnings

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from triage.model.storage import Array

_RATE = 1.7  # the size of the first steps
_DAMPING = 100.0  # keeps a rare term's first steps small, which is what regularises
_LAST_RATE = 0.05  # as a share of the first
_PASSES = 3  # over the issues; more would learn the accidents of what maintainers happened to label
_LEAST_STEPS = 100  # for which a short history is passed over more often
_LOG_ODDS_A_MARGIN = 4  # about the slope of the typical curve


def descend(matrix: csr_array, goals: Array, importance: Array, rows: Array, weights: Array, bias: Array) -> None:
    """Improve `weights` in place on those rows: AdaGrad on the squared hinge loss, with one rate a term.

    A goal is the margin to reach: 1 for a yes and -1 for a no, both of which may be passed, or NaN for no answer.

    scikit-learn's solver fits one target at a time and cannot leave out single answers. This one is as accurate and
    several times as fast, and its time is linear in the number of issues.
    """
    random = np.random.default_rng(len(rows))
    size = int(np.clip(len(rows) // 64, 32, 256))
    passes = min(max(_PASSES, _LEAST_STEPS * size // len(rows)), 4 * _PASSES)
    order = np.concatenate([random.permutation(rows) for _ in range(passes)])
    squares = np.full(len(weights), _DAMPING, dtype=np.float32)
    for start in range(0, len(order), size):
        chosen = order[start : start + size]
        terms, batch = _narrowed(matrix[chosen])
        current = weights[terms]
        goal = goals[chosen].astype(np.float32)
        shortfall = goal - (batch @ current + bias)
        shortfall[np.isnan(goal) | ((np.abs(goal) == 1) & (goal * shortfall < 0))] = 0
        step = batch.T @ (shortfall * importance[chosen, None])
        squares[terms] += np.einsum("ij,ij->i", step, step)
        step *= (_RATE * (1 - (1 - _LAST_RATE) * start / len(order)) / np.sqrt(squares[terms]))[:, None]
        step += current
        weights[terms] = step


def regress(matrix: csr_array, given: Array, importance: Array) -> tuple[Array, float]:
    """The weights and the bias of a logistic regression, which ranks grave issues better than the hinge loss does."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the last steps change nothing that matters
        fitted = LogisticRegression(solver="liblinear", dual=True, random_state=0).fit(matrix, given, importance)
    return fitted.coef_[0] / _LOG_ODDS_A_MARGIN, fitted.intercept_[0] / _LOG_ODDS_A_MARGIN


def _narrowed(batch: csr_array) -> tuple[Array, csr_array]:
    """The columns in use, and the batch with those alone."""
    terms, columns = np.unique(batch.indices, return_inverse=True)
    return terms, csr_array((batch.data, columns, batch.indptr), shape=(batch.shape[0], len(terms)))
