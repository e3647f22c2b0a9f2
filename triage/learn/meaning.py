"""Learns how far the sentence encoder should correct the word model, on issues that neither was fitted to."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize

from triage.config import Config
from triage.learn.examples import Examples, issue_parts
from triage.learn.fitting import fit
from triage.model import Model
from triage.model.encoder import Encoder
from triage.model.features import Excerpt
from triage.model.keywords import logistic
from triage.model.meaning import Meaning, log_odds, views
from triage.model.storage import Array
from triage.model.targets import Group, kind_target
from triage.read.parts import Parts

_MOST_EXAMPLES = 2000  # with more, the word model does as well alone
_LEAST_EXAMPLES = 40  # issues that a group of labels needs before it is corrected
_FOLDS = 5  # word models, each of which leaves out its share of the issues
_PENALTIES = (1.0, 0.5)  # on the weights of each of the two views
_PULL = 0.005  # a penalty that keeps the coefficients finite when the answers can be told apart perfectly
_LEAST_GAIN = 3.0  # in held-out log-likelihood, which two more coefficients rarely gain by chance
_GROUPS = (Group.AREA, Group.TYPE, Group.KIND)


def learn_meaning(examples: Examples, config: Config, encoder: Encoder | None) -> Meaning | None:
    """Learn the encoder's corrections. Returns None unless they clearly improve some group of labels."""
    if encoder is None or not _LEAST_EXAMPLES <= len(examples) <= _MOST_EXAMPLES:
        return None
    parts = [issue_parts(issue, config) for issue in examples.issues]
    by_words = _held_out_odds(examples, parts, config)
    tables = [np.array(view) for view in zip(*(views(encoder, Excerpt.of(each)) for each in parts), strict=True)]
    names, answers = np.array([name.casefold() for name in examples.targets.names]), examples.answers
    learned = []
    for group in _GROUPS:
        columns = (examples.targets.groups == group) & answers.given.any(axis=0)
        rows = answers.known[:, columns].all(axis=1) & ~np.isnan(by_words[:, columns]).any(axis=1)
        if columns.any() and rows.sum() >= _LEAST_EXAMPLES:
            cells = np.ix_(rows, columns)
            if correction := _fit_group(by_words[cells], [table[rows] for table in tables], answers.given[cells]):
                learned.append((names[columns], *correction))
    if not learned:
        return None
    return Meaning(np.array(encoder.identity), *map(np.concatenate, zip(*learned, strict=True)))


def _held_out_odds(examples: Examples, parts: list[Parts], config: Config) -> Array:
    """The word model's log-odds for each issue and target, from a model that has not seen the issue."""
    odds = np.full(examples.answers.given.shape, np.nan)
    folds = np.arange(len(examples)) % _FOLDS
    for fold in range(_FOLDS):
        model = Model(fit(examples.only(np.flatnonzero(folds != fold)), config), config=config)
        for row in np.flatnonzero(folds == fold) if model.learned else ():
            prediction = model.predict(parts[row])
            chances = prediction.scores | {kind_target(kind): chance for kind, chance in prediction.kinds.items()}
            odds[row] = log_odds(np.array([chances.get(name, 0.0) for name in examples.targets.names]))
    return odds


def _fit_group(by_words: Array, tables: list[Array], given: Array) -> tuple[Array, Array, Array] | None:
    """Each target's trust, weights and offset, or None when the views add nothing to the words."""
    if given.all():
        return None
    fits = [_Ridge.of(table, given, penalty) for table, penalty in zip(tables, _PENALTIES, strict=True)]
    _, alone = _regression([by_words], given)
    (trust, *worths, offset), together = _regression([by_words, *(each.held_out for each in fits)], given)
    if together - alone < _LEAST_GAIN:
        return None
    weights = np.hstack([worth * each.weights for worth, each in zip(worths, fits, strict=True)])
    offsets = offset + sum(worth * each.offsets for worth, each in zip(worths, fits, strict=True))
    return np.full(len(offsets), trust), weights.astype(np.float16), offsets


@dataclass(frozen=True)
class _Ridge:
    """A ridge regression of the answers on one view."""

    weights: Array  # a row for each target
    offsets: Array
    held_out: Array  # what it would have predicted for each issue without learning from that issue

    @classmethod
    def of(cls, vectors: Array, given: Array, penalty: float) -> Self:
        # Adding 1 to every product stands for a constant input, whose weight is the offset.
        inverse = np.linalg.inv(vectors @ vectors.T + 1 + penalty * np.eye(len(vectors)))
        by_issue = inverse @ given
        return cls(by_issue.T @ vectors, by_issue.sum(axis=0), given - by_issue / np.diag(inverse)[:, None])


def _regression(signals: list[Array], given: Array) -> tuple[Array, float]:
    """The coefficients, with the constant last, and the log-likelihood that they reach.

    No signal may count against its own verdict, which held-out predictions of mere noise would seem to reward.
    """
    table = np.column_stack([*(signal.ravel() for signal in signals), np.ones(given.size)])
    answers = given.ravel()

    def loss_and_slope(coefficients: Array) -> tuple[float, Array]:
        odds = table @ coefficients
        loss = np.logaddexp(0, odds).sum() - odds @ answers + _PULL * coefficients @ coefficients
        return loss, (logistic(odds) - answers) @ table + 2 * _PULL * coefficients

    bounds = [*[(0, None)] * len(signals), (None, None)]
    fitted = minimize(loss_and_slope, np.ones(table.shape[1]), jac=True, method="L-BFGS-B", bounds=bounds)
    return fitted.x, -float(fitted.fun)
