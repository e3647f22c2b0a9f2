"""Fits the label model's weights and their calibration to the labelled issues."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from triage.config import Config
from triage.learn.answers import Answers
from triage.learn.calibrating import calibrate
from triage.learn.corrections import HeldOut
from triage.learn.descent import descend
from triage.learn.examples import Examples
from triage.learn.matrices import as_table, body_weights, common_terms, most_used, stack
from triage.model.calibration import signals
from triage.model.features import BODY, BODY_SHARES, SHARES, TITLE_SHARES, Vocabulary
from triage.model.linear import BODY_MENTION, TITLE_MENTION, Linear, mention_values
from triage.model.model import Learned, title_key
from triage.model.storage import Array
from triage.model.targets import Group

_LEAST_EXAMPLES = 40  # labelled issues, below which nothing is learned
_FOLDS = 5  # models, each of which leaves out its share of the issues
_MOST_TARGETS = 600  # the labels that are learned; the most used are kept
_MOST_TERMS = 80_000  # in the vocabulary; the commonest are kept
_MOST_WEIGHTS = 1_200_000  # that are stored; with the vocabulary they fit into 5 MB
_MOST_CALIBRATED = 16_000  # issues that calibration learns from; the newest are kept
_RECENCY = 1.4  # the newest issue counts e^1.4, or four, times as much as the first
_LONG_HISTORY = 10_000  # issues; a shorter history needs its old issues, so recency counts for less
_MACHINE_FILED = 0.4  # the weight of an issue that CI opened, since those are many and alike
_SKEW_CORRECTION = 0.6  # how far the queues of issues with code are weighted towards those of all issues


@dataclass(frozen=True)
class _Rows:
    """What is fitted: a row for each example, in order, and then some for halves of them."""

    matrix: csr_array  # a column a term, and then one for the mention of each target
    sources: Array  # each row's example
    answers: Answers
    importance: Array


def fit(examples: Examples, config: Config) -> Learned | None:
    """Learn the label model. Returns None when there is too little to learn from."""
    columns = most_used(examples.answers.given.sum(axis=0), 1, _MOST_TARGETS)
    vocabulary = common_terms(examples.terms, _MOST_TERMS)
    if len(examples) < _LEAST_EXAMPLES or not len(columns) or vocabulary is None:
        return None
    importance = _importance(examples, config)
    rows = _rows(examples, columns, vocabulary, importance)
    answers = examples.answers[:, columns]
    bias = (2 * (answers.given.sum(axis=0) + 0.5) / (answers.known.sum(axis=0) + 1) - 1).astype(np.float32)
    weights, margins = _cross_fit(rows, bias, len(examples))
    newest = slice(-_MOST_CALIBRATED, None)
    groups = examples.targets.groups[columns]
    named = examples.named(newest, columns)
    table = signals(margins[newest], named, examples.having(*BODY)[newest], groups)
    names = np.array(examples.targets.names)[columns]
    held_out = HeldOut(names, groups, answers[newest], importance[newest], examples.hints[newest], named.claimed)
    calibration = calibrate(table, held_out)
    term_weights, mention_weights = np.split(weights, [len(vocabulary.keys)])
    steps, scale = _quantised(term_weights)
    # Naming a label never counts against it.
    np.fill_diagonal(mention_weights, np.maximum(mention_weights.diagonal(), 0))
    linear = Linear(names, vocabulary, as_table(steps), scale, mention_weights.astype(np.float16), bias)
    seen = np.unique(np.array([title_key(issue.title) for issue in examples.issues], dtype=np.uint32))
    return Learned(linear, calibration, seen, measured=np.zeros(2))


def _importance(examples: Examples, config: Config) -> Array:
    """Weigh each issue for training. The use of labels drifts, so newer issues count for more."""
    numbers = np.array([issue.number for issue in examples.issues], dtype=float)
    newness = (numbers - numbers[0]) / max(numbers[-1] - numbers[0], 1)
    newness *= min(len(examples) / _LONG_HISTORY, 1)
    machine_filed = [issue.title.startswith(config.playbook.project.protected_titles) for issue in examples.issues]
    weights = np.exp(_RECENCY * newness) * np.where(machine_filed, _MACHINE_FILED, 1)
    weights *= _against_skew(examples, weights)
    weights *= body_weights(examples.having(*BODY))
    return np.asarray(weights / weights.mean(), dtype=np.float32)


def _against_skew(examples: Examples, weights: Array) -> Array:
    """Reweigh the issues with code so that their queues are spread more like those of all issues.

    If a history kept scripts mainly for one queue, a model would otherwise send every script there.
    """
    queues = examples.answers.given[:, examples.targets.groups == Group.QUEUE]
    with_code = examples.having("code", "errors")
    if not (queues.any() and with_code.any()):
        return np.ones(len(examples))
    queue = queues.argmax(axis=1)
    overall = np.bincount(queue, weights) / weights.sum()
    there = (np.bincount(queue, weights * with_code) + 3) / (weights @ with_code)
    return np.where(with_code, (overall / there)[queue] ** _SKEW_CORRECTION, 1)


def _rows(examples: Examples, columns: Array, vocabulary: Vocabulary, importance: Array) -> _Rows:
    """Build the training matrix.

    Where most issues have only a title, each one with a body appears twice more: as its title and as its body.
    """

    def view(chosen: Array, shares: Array, mentions: Array) -> csr_array:
        vectors = (vocabulary.weigh(examples.terms[row], shares) for row in chosen)
        return hstack([stack(vectors, len(vocabulary.keys)), csr_array(mentions)], format="csr", dtype=np.float32)

    everything = np.arange(len(examples))
    views, sources = [view(everything, SHARES, mention_values(examples.named(everything, columns)))], [everything]
    with_body = np.flatnonzero(examples.having(*BODY))
    if 0 < len(with_body) < len(examples) / 2:
        named = examples.named(with_body, columns)
        views.append(view(with_body, TITLE_SHARES, TITLE_MENTION * named.title))
        views.append(view(with_body, BODY_SHARES, BODY_MENTION * named.body))
        sources += [with_body, with_body]
    source = np.concatenate(sources)
    weights = importance[source]
    weights[len(examples) :] /= 2
    return _Rows(vstack(views, format="csr"), source, examples.answers[:, columns][source], weights)


def _cross_fit(rows: _Rows, bias: Array, examples: int) -> tuple[Array, Array]:
    """The mean of several models' weights, and each example's margins by the model that left it out."""
    folds = np.random.default_rng(0).permutation(examples) % _FOLDS
    mean = np.zeros((rows.matrix.shape[1], len(bias)), dtype=np.float32)
    margins = np.zeros((examples, len(bias)), dtype=np.float32)
    for fold in range(_FOLDS):
        weights = np.zeros_like(mean)
        np.fill_diagonal(weights[-len(bias) :], 1)  # until history says otherwise, naming a label speaks for it
        descend(rows.matrix, rows.answers, rows.importance, np.flatnonzero(folds[rows.sources] != fold), weights, bias)
        held_out = np.flatnonzero(folds == fold)
        margins[held_out] = rows.matrix[held_out] @ weights + bias
        mean += weights
    mean /= _FOLDS
    return mean, margins


def _quantised(weights: Array) -> tuple[csr_array, Array]:
    """The largest weights, one byte each, and the size of one step."""
    sizes = np.abs(weights)
    scale = np.array(max(sizes.max(), 1e-6) / 127, dtype=np.float32)
    least = np.partition(sizes, -_MOST_WEIGHTS, axis=None)[-_MOST_WEIGHTS] if sizes.size > _MOST_WEIGHTS else 0
    return csr_array(np.rint(weights * (sizes > least) / scale).astype(np.int8)), scale
