"""Fits the curve from a language model's confidence in a label to the chance that maintainers give it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from triage.config import Config
from triage.issue import Issue
from triage.model.opinion import OpinionCurve, revisable
from triage.model.scorer import BINS, Scorer
from triage.model.storage import Array
from triage.read.history import as_arrived

_FOLDS = 5
_TRUSTING = (0.0, 1.0, 0.0, 0.0, 1.0)  # with no prior, the fit starts from taking each classifier at its word
_NO_FALLING = ((None, None), (0, None), (None, None), (0, None), (0, None))
_PRIOR_SPREAD = 0.5  # how far a weight is expected to lie from the prior's
_PRIOR_RECORD = 50  # the prior's record counts as this many named labels


def rows_of(
    issue: Issue, config: Config, scorer: Scorer, chances: Mapping[str, float], named: Mapping[str, float]
) -> Iterator[tuple[float, ...]]:
    """A row for each label that a handled issue could have been given.

    It holds the issue's number, the three inputs of `OpinionCurve.chances`, whether it is a queue, and the answer.
    """
    arrived = as_arrived(issue)
    for name in revisable(config):
        if not arrived.has_label(name):
            inputs = chances[name], scorer.in_use(name), named.get(name, 0)
            yield issue.number, *inputs, bool(config.queue_of(name)), issue.has_label(name)


def fit(rows: Array, prior: OpinionCurve | None = None) -> OpinionCurve:
    """The curve, with a record in which each issue is scored by a curve that was fitted without it.

    Both are shrunk towards the prior, which then speaks for the confidences that these rows seldom hold.
    """
    number, _, _, confidence, is_queue, given = rows.T
    scores, folds = np.zeros(len(rows)), number % _FOLDS
    for fold in range(_FOLDS):
        scores[folds == fold] = fit_weights(rows[folds != fold], prior).chances(*rows[folds == fold, 1:4].T)
    counted = (confidence > 0) & (is_queue == 0)  # no cut-off decides a queue
    record = np.array([np.histogram(scores[each], BINS, (0, 1))[0] for each in (counted, counted & (given > 0))])
    if prior:
        record = record + np.array([prior.predicted, prior.right]) * _PRIOR_RECORD / sum(prior.predicted)
    predicted, right = record.tolist()
    return replace(fit_weights(rows, prior), predicted=predicted, right=right)


def fit_weights(rows: Array, prior: OpinionCurve | None = None) -> OpinionCurve:
    """A curve with no record, fitted to rows like those of `rows_of`."""
    start = np.array([*prior.unnamed, *prior.named] if prior else _TRUSTING)

    def curve(weights: Array) -> OpinionCurve:
        return OpinionCurve(weights[:2].tolist(), weights[2:].tolist())

    def loss(weights: Array) -> float:
        chances = curve(weights).chances(*rows[:, 1:4].T)
        straying = np.square((weights - start) / _PRIOR_SPREAD).sum() / 2 if prior else 0
        return float(straying - np.log(np.where(rows[:, -1], chances, 1 - chances) + 1e-9).sum())

    return curve(minimize(loss, start, method="L-BFGS-B", bounds=_NO_FALLING).x.round(2))
