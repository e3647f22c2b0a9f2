"""Learns which issues people find grave, and which they ask to have reproduced."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from triage.config import Config
from triage.config.labels import matches
from triage.issue import Issue
from triage.learn.examples import Examples, read_excerpt
from triage.learn.matrices import body_weights, common_terms, stack
from triage.model.features import Vocabulary
from triage.model.resemblance import Resemblance, describe, log_odds_of_any
from triage.model.storage import Array

_LEAST_USES = 20  # issues with a label, and without it, before anything is learned about it
_LEAST_AUC = 0.6  # on held-out issues; below it, history has taught little more than guessing
_MOST_ISSUES = 40_000  # the newest, which bounds the time that learning takes
_MOST_TERMS = 60_000  # in the vocabulary; the commonest are kept
_FOLDS = 4  # of the cross-validation that calibrates the chance


@dataclass(frozen=True)
class _Described:
    """The issues as a matrix, with a row for each."""

    issues: Sequence[Issue]
    vocabulary: Vocabulary
    signals: Array
    matrix: csr_array
    has_body: Array


def learn_resemblances(examples: Examples, config: Config) -> list[Resemblance | None]:
    """Learn `labels.grave` and then `labels.needs_reproduction`. One that history cannot teach is None."""
    examples = examples.only(np.arange(len(examples))[-_MOST_ISSUES:])
    wanted = config.playbook.labels.grave, config.playbook.labels.needs_reproduction
    answers = [_answers(examples.issues, patterns) for patterns in wanted]
    described = _describe_all(examples, config) if any(given.size for given in answers) else None
    return [
        _fit(described, given, patterns) if described and given.size else None
        for given, patterns in zip(answers, wanted, strict=True)
    ]


def _answers(issues: Sequence[Issue], patterns: Sequence[str]) -> Array:
    """Mark which of the labels each issue has, or return no columns if there are too few examples.

    If any of the labels is too rare to learn by itself, one column stands for them all.
    """
    found = [[any(matches(name, [each]) for name in issue.labels) for each in patterns] for issue in issues]
    given: Array = np.array(found, dtype=bool).reshape(len(issues), len(patterns))
    given = given[:, given.any(axis=0)]
    if (given.sum(axis=0) < _LEAST_USES).any():
        given = np.asarray(given.any(axis=1, keepdims=True))
    is_enough = _LEAST_USES <= given.any(axis=1).sum() <= len(issues) - _LEAST_USES
    return given if is_enough else given[:, :0]


def _describe_all(examples: Examples, config: Config) -> _Described | None:
    vocabulary = common_terms(examples.terms, _MOST_TERMS)
    if vocabulary is None:
        return None
    excerpts = [read_excerpt(issue, config) for issue in examples.issues]
    signals = sorted({str(name) for found in examples.signals for name in found})
    vectors = [
        describe(excerpt, terms, [found.get(name, 0.0) for name in signals], vocabulary)
        for excerpt, terms, found in zip(excerpts, examples.terms, examples.signals, strict=True)
    ]
    last_trait = int(vectors[0][0][-1])  # every vector ends with the same traits
    matrix = stack(vectors, width=last_trait + 1)
    matrix.sum_duplicates()
    has_body = np.array([bool(excerpt.body.strip()) for excerpt in excerpts])
    return _Described(examples.issues, vocabulary, np.array(signals, dtype=str), matrix, has_body)


def _fit(described: _Described, given: Array, patterns: Sequence[str]) -> Resemblance | None:
    """Fit and calibrate the model. Returns None if it does little better than guessing on held-out issues."""
    # Where the bot put such a label on and nobody took it off, people's own view is not known.
    guessed = [issue.history.our_labels - issue.history.removed_labels for issue in described.issues]
    is_any = np.asarray(given.any(axis=1))
    known = is_any | np.array([not any(matches(name, patterns) for name in names) for names in guessed])
    matrix, given, is_any, has_body = described.matrix[known], given[known], is_any[known], described.has_body[known]
    if (~is_any).sum() < _LEAST_USES:
        return None
    importance = body_weights(has_body)
    folds = np.empty(len(is_any), dtype=int)
    folds[np.lexsort(given.T)] = np.arange(len(is_any)) % _FOLDS  # each fold gets its share of each label
    held_out = np.zeros(len(is_any))
    for fold in range(_FOLDS):
        weights, bias = _regressions(matrix[folds != fold], given[folds != fold], importance[folds != fold])
        held_out[folds == fold] = log_odds_of_any(matrix[folds == fold] @ weights + bias)
    if roc_auc_score(is_any, held_out) < _LEAST_AUC:
        return None
    calibrated = LogisticRegression().fit(np.column_stack([held_out, has_body]), is_any)
    (slope, for_body), (constant,) = calibrated.coef_[0], calibrated.intercept_
    weights, bias = _regressions(matrix, given, importance)
    calibration = np.array([slope, constant, constant + for_body], dtype=np.float32)
    return Resemblance(described.vocabulary, described.signals, weights.astype(np.float16), bias, calibration)


def _regressions(matrix: csr_array, given: Array, importance: Array) -> tuple[Array, Array]:
    """The weights, with a column for each label, and the biases."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the last steps change nothing that matters
        fitted = [
            LogisticRegression(solver="liblinear", dual=True, random_state=0).fit(matrix, column, importance)
            for column in given.T
        ]
    biases = np.array([each.intercept_[0] for each in fitted], dtype=np.float32)
    return np.column_stack([each.coef_[0] for each in fitted]), biases
