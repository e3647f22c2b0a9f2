"""Fits the scorer's weights, for all the labels at once."""

import warnings
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, hstack, vstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from triage.model.encoder import Encoder
from triage.model.features import BODY_SHARES, SHARES, TITLE_SHARES, Hint, Vocabulary, hint_tables
from triage.model.featuriser import MENTION_SIZES, mention_trait
from triage.model.model import title_key
from triage.model.scorer import LEAST_HISTORY, EmbeddingWeights, Learned, LinearModel
from triage.model.storage import Array
from triage.model.targets import RISKS
from triage.model.training.calibrating import calibrate, is_predictable
from triage.model.training.examples import Examples, as_table, common_terms, most_used, stack
from triage.support.parallel import in_batches

# How the weights are found.
_RATE = 1.7  # the size of the first steps
_DAMPING = 100.0  # keeps a rare term's first steps small, which is what regularises
_LAST_RATE = 0.05  # the size of the last steps, as a share of the first
_PASSES = 3  # passes over the issues; more would learn the accidents of what maintainers happened to label
_LEAST_STEPS = 100  # a short history gets more passes, to come near this many steps
_LOG_ODDS_A_MARGIN = 4  # the log-odds that a margin of 1 is worth, about the slope of the typical curve

_MOST_TARGETS = 600  # the labels that are learned; the most used are kept
_MOST_TERMS = 80_000  # the terms in the vocabulary; the commonest are kept
_MOST_TRAITS = 1000  # the traits that are learned; the commonest are kept
_MOST_WEIGHTS = 1_200_000  # the terms' weights that are stored; with the vocabulary they fit into 5 MB
_MOST_CALIBRATED = 10_000  # the curves are fitted to this many of the newest issues
_FIRST_PERIOD = 1 / 4  # the share of the history that only teaches, since nothing came before it
_PERIODS = 6  # the rest is cut into these, and each is scored by weights that know only what came before it
_MOST_WITH_EMBEDDING = 10_000  # issues; from a longer history, the words learn as much without the encoder
_EMBEDDING_SIZE = 0.6  # the length of the encoder's vector, beside a vector of terms of length one
_FEW_CLAIMS = 10  # from this many titles with a label's keyword on, the learned weights speak for it alone
_SPARE_CLAIMS = 1  # below that, its keyword is trusted until it has been wrong this much more often than right


@dataclass(frozen=True)
class Fit:
    learned: Learned
    later_rows: Array  # the examples on which it was calibrated
    later_scores: Array  # their scores, with a column for each of the examples' targets


def fit(examples: Examples, encoder: Encoder | None = None) -> Fit | None:
    """Learn the scorer. Returns None when there is too little to learn from."""
    columns = most_used(examples.answers.given.sum(axis=0), 1, _MOST_TARGETS)
    vocabulary = common_terms([each.terms for each in examples.features], _MOST_TERMS)
    if len(examples) < LEAST_HISTORY or not len(columns) or vocabulary is None:
        return None
    all_examples, examples = examples, _with_targets(examples, columns)
    matrix = _Matrix(examples, vocabulary, encoder if len(examples) <= _MOST_WITH_EMBEDDING else None)
    rows, margins = _later_margins(examples, matrix)
    calibration, scores = calibrate(examples, rows, margins)
    answers, is_kept = examples.answers[rows], np.ones(len(columns), dtype=bool)
    # A chance of gravity that is little better than a guess would flag issues at random.
    for risk in np.flatnonzero(np.isin(calibration.groups, RISKS)):
        is_kept[risk] = is_predictable(margins[:, risk], answers.given[:, risk], answers.is_known[:, risk])
    kept = np.flatnonzero(is_kept)
    later_scores = np.zeros((len(rows), len(all_examples.targets.names)), dtype=np.float32)
    later_scores[:, columns] = scores * calibration.in_use
    learned = Learned(
        matrix.as_linear(*matrix.train(len(examples)), kept),
        replace(calibration, **{name: table[kept] for name, table in vars(calibration).items()}),
        _trusts_claims(examples)[kept],
        seen=np.unique(np.array([title_key(title) for title in examples.titles], dtype=np.uint32)),
        measured=np.zeros(2),  # `Training` fills this in
    )
    return Fit(learned, rows, later_scores) if len(kept) else None


def _with_targets(examples: Examples, columns: Array) -> Examples:
    names = tuple(examples.targets.names[column] for column in columns)
    targets = replace(examples.targets, names=names, groups=examples.targets.groups[columns])
    return replace(examples, targets=targets, answers=examples.answers[:, columns])


def _later_margins(examples: Examples, matrix: "_Matrix") -> tuple[Array, Array]:
    """The rows of the newest issues, and the margins that a model of their own period would have given them."""
    rows = np.arange(_first_later_row(examples), len(examples))
    margins = np.zeros((len(rows), len(examples.targets.names)), dtype=np.float32)
    for start, end in pairwise(np.unique(np.linspace(0, len(rows), _PERIODS + 1).astype(int))):
        weights, bias = matrix.train(rows[start])
        margins[start:end] = matrix.rows[rows[start:end]] @ weights + bias
        matrix.hold(rows[start:end], margins[start:end])
    return rows, margins


def _first_later_row(examples: Examples) -> int:
    """Where calibration starts. It reaches back to before a bot's first label, to see how people judged alone."""
    usual = max(int(_FIRST_PERIOD * len(examples)), len(examples) - _MOST_CALIBRATED)
    first_by_a_bot = min(np.flatnonzero(examples.answers.left_on.any(axis=1)), default=2 * usual)
    earliest = max(int(_FIRST_PERIOD * usual), len(examples) - 2 * _MOST_CALIBRATED, 1)
    return int(np.clip(first_by_a_bot // 2, earliest, usual))


def _trusts_claims(examples: Examples) -> Array:
    """For each target, whether too few titles had its keyword to learn from, and those were mostly right."""
    columns = {name: column for column, name in enumerate(examples.targets.names)}
    claimed = np.concatenate(
        [hint_tables(each, columns)[..., Hint.CLAIM] > 0 for each in in_batches(examples.features)]
    )
    claimed &= examples.answers.is_known
    claims, right = claimed.sum(axis=0), (claimed & examples.answers.given).sum(axis=0)
    trusts: Array = (claims < _FEW_CLAIMS) & (claims - right <= right // 2 + _SPARE_CLAIMS)
    return trusts


class _Matrix:
    """The examples as one sparse matrix. Its columns are the terms, the traits and the encoder's dimensions."""

    def __init__(self, examples: Examples, vocabulary: Vocabulary, encoder: Encoder | None) -> None:
        self._examples, self._vocabulary, self._encoder = examples, vocabulary, encoder
        uses = Counter(name for each in examples.features for name in each.traits)
        own = [mention_trait(name) for name in examples.targets.names]
        common = [name for name in sorted(uses, key=lambda name: (-uses[name], name)) if uses[name] > 1]
        self._traits = {name: place for place, name in enumerate(dict.fromkeys([*own, *common[:_MOST_TRAITS]]))}
        self._embeddings = np.array([each.embedding if encoder else () for each in examples.features], dtype=np.float32)
        self._centre = self._embeddings.mean(axis=0)
        # Where most issues have only a title, each one with a body gets two more rows: its title, and its body.
        everything = np.arange(len(examples))
        with_body = np.flatnonzero([each.has_body for each in examples.features])
        halved = with_body if len(with_body) < len(examples) / 2 else with_body[:0]
        views = (everything, SHARES, None), (halved, TITLE_SHARES, Hint.TITLE), (halved, BODY_SHARES, Hint.BODY)
        self.rows = vstack([self._view(*view) for view in views], format="csr")
        self._sources = np.concatenate([everything, halved, halved])
        self._importance = examples.importance[self._sources]
        self._importance[len(examples) :] /= 2
        answers = examples.answers
        self._goals = np.where(answers.is_known, 2 * answers.given - 1, np.nan).astype(np.float16)

    def hold(self, rows: Array, margins: Array) -> None:
        """Make the bot's labels that people left on keep the margins that they had when the issues arrived.

        As a yes, such a label would confirm itself. As no answer, it would wither, since only the noes would be left to
        learn from. For the same reason its margin is lifted by as much as the label's removals will pull it down.
        """
        answers = self._examples.answers[rows]
        lift = answers.taken_off.sum(axis=0) / np.maximum(answers.left_on.sum(axis=0), 1)
        held = np.clip(margins + lift * np.maximum(margins + 1, 0), -1, 1)
        self._goals[rows] = np.where(answers.left_on, held, self._goals[rows])

    def train(self, end: int) -> tuple[Array, Array]:
        """The weights and the bias that the examples before this one teach."""
        answers, importance = self._examples.answers[:end], self._examples.importance[:end]
        shares = (importance @ answers.given) / (importance @ answers.is_known + 1)
        bias = (2 * shares - 1).astype(np.float32)
        weights = np.zeros((self.rows.shape[1], len(bias)), dtype=np.float32)
        np.fill_diagonal(weights[len(self._vocabulary.keys) :], 1)  # until history says otherwise, a name speaks for it
        rows = np.flatnonzero(self._sources < end)
        _descend(self.rows, self._goals[self._sources], self._importance, rows, weights, bias)
        for column in np.flatnonzero(np.isin(self._examples.targets.groups, RISKS)):
            given, counted = answers.given[:, column], importance * answers.is_known[:, column]
            if 0 < counted @ given < counted.sum():
                weights[:, column], bias[column] = _regress(self.rows[:end], given, counted)
        return weights, bias

    def as_linear(self, weights: Array, bias: Array, kept: Array) -> LinearModel:
        sizes = np.cumsum([len(self._vocabulary.keys), len(self._traits)])
        of_terms, of_traits, of_embedding = np.split(weights, sizes)
        np.fill_diagonal(of_traits, np.maximum(of_traits.diagonal(), 0))  # naming a label never counts against it
        steps, scale = _quantised(of_terms[:, kept])
        embedding = None
        if self._encoder:
            identity = np.array(self._encoder.identity)
            embedding = EmbeddingWeights(identity, self._centre, _EMBEDDING_SIZE * of_embedding[:, kept])
        targets, traits = np.array(self._examples.targets.names)[kept], np.array(list(self._traits))
        trait_weights = of_traits[:, kept].astype(np.float16)
        return LinearModel(
            targets, self._vocabulary, as_table(steps), scale, traits, trait_weights, bias[kept], embedding
        )

    def _view(self, chosen: Array, shares: Array, only_mentions: Hint | None) -> csr_array:
        """Make these examples' rows. A row for a title or a body alone has no traits but the labels that it names."""
        features = [self._examples.features[row] for row in chosen]
        traits = [each.traits for each in features]
        if only_mentions is not None:
            size = MENTION_SIZES[only_mentions]
            traits = [
                {
                    mention_trait(name): size * value
                    for (name, hint), value in each.hints.items()
                    if hint is only_mentions
                }
                for each in features
            ]
        known = ({self._traits[name]: each[name] for name in each if name in self._traits} for each in traits)
        blocks = [
            stack((self._vocabulary.weigh(each.terms, shares) for each in features), len(self._vocabulary.keys)),
            stack(((np.array([*each]), np.array([*each.values()])) for each in known), len(self._traits)),
            csr_array(_EMBEDDING_SIZE * (self._embeddings[chosen] - self._centre) * (only_mentions is None)),
        ]
        return hstack(blocks, format="csr", dtype=np.float32)


def _descend(matrix: csr_array, goals: Array, importance: Array, rows: Array, weights: Array, bias: Array) -> None:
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
        batch = matrix[chosen]
        terms, columns = np.unique(batch.indices, return_inverse=True)  # only the terms in use are worked on
        batch = csr_array((batch.data, columns, batch.indptr), shape=(len(chosen), len(terms)))
        current = weights[terms]
        goal = goals[chosen].astype(np.float32)
        shortfall = goal - (batch @ current + bias)
        shortfall[np.isnan(goal) | ((np.abs(goal) == 1) & (goal * shortfall < 0))] = 0
        step = batch.T @ (shortfall * importance[chosen, None])
        squares[terms] += np.einsum("ij,ij->i", step, step)
        step *= (_RATE * (1 - (1 - _LAST_RATE) * start / len(order)) / np.sqrt(squares[terms]))[:, None]
        step += current
        weights[terms] = step


def _regress(matrix: csr_array, given: Array, importance: Array) -> tuple[Array, float]:
    """The weights and the bias of a logistic regression, which ranks grave issues better than the hinge loss does."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the last steps hardly matter
        fitted = LogisticRegression(solver="liblinear", dual=True, random_state=0).fit(matrix, given, importance)
    return fitted.coef_[0] / _LOG_ODDS_A_MARGIN, fitted.intercept_[0] / _LOG_ODDS_A_MARGIN


def _quantised(weights: Array) -> tuple[csr_array, Array]:
    """The largest weights, one byte each, and the size of one step."""
    sizes = np.abs(weights)
    scale = np.array(max(sizes.max(initial=0), 1e-6) / 127, dtype=np.float32)
    least = np.partition(sizes, -_MOST_WEIGHTS, axis=None)[-_MOST_WEIGHTS] if sizes.size > _MOST_WEIGHTS else 0
    return csr_array(np.rint(weights * (sizes > least) / scale).astype(np.int8)), scale
