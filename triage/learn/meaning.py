"""Learns how far the sentence encoder should correct the word model, on issues that neither was fitted to."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from triage.config import Config
from triage.learn.examples import Examples, issue_parts
from triage.learn.fitting import fit
from triage.model import Model
from triage.model.encoder import Encoder
from triage.model.features import Excerpt
from triage.model.meaning import Meaning, log_odds
from triage.model.storage import Array
from triage.model.targets import Group, kind_target
from triage.read.parts import Parts

_MOST_EXAMPLES = 2000  # with more, the word model does as well alone
_LEAST_EXAMPLES = 40  # of one group of labels
_FOLDS = 5
_RIDGE = 1.0  # the penalty on the weights of a vector's dimensions
_LEAST_GAIN = 3.0  # in held-out log-likelihood, which one more coefficient rarely gains by chance
_GROUPS = (Group.AREA, Group.TYPE, Group.KIND)


def learn_meaning(examples: Examples, config: Config, encoder: Encoder | None) -> Meaning | None:
    """None unless the encoder makes the held-out chances of some group of labels clearly better."""
    if encoder is None or not _LEAST_EXAMPLES <= len(examples) <= _MOST_EXAMPLES:
        return None
    parts = [issue_parts(issue, config) for issue in examples.issues]
    by_words = _held_out_odds(examples, parts, config)
    vectors = np.array([encoder.vector(Excerpt.of(each)) for each in parts])
    names, answers = np.array([name.casefold() for name in examples.targets.names]), examples.answers
    learned = []
    for group in _GROUPS:
        columns = (examples.targets.groups == group) & answers.given.any(axis=0)
        rows = answers.known[:, columns].all(axis=1) & ~np.isnan(by_words[:, columns]).any(axis=1)
        if columns.any() and rows.sum() >= _LEAST_EXAMPLES:
            cells = np.ix_(rows, columns)
            if correction := _fit_group(by_words[cells], vectors[rows], answers.given[cells]):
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


def _fit_group(by_words: Array, vectors: Array, given: Array) -> tuple[Array, Array, Array] | None:
    """Each target's trust, weights and offset, or None when the vectors add nothing to the words."""
    if given.all():
        return None
    centre, usual = vectors.mean(axis=0), given.mean(axis=0)
    centred = vectors - centre
    solver = np.linalg.solve(centred.T @ centred + _RIDGE * np.eye(len(centre)), centred.T)
    weights = solver @ (given - usual)
    # Ridge regression has a closed form for what it would have predicted without each issue.
    leverage = np.einsum("ij,ji->i", centred, solver)[:, None] + 1 / len(vectors)
    by_meaning = given - (given - usual - centred @ weights) / (1 - leverage)
    _, alone = _regression([by_words], given)
    (trust, worth, offset), together = _regression([by_words, by_meaning], given)
    if min(trust, worth) <= 0 or together - alone < _LEAST_GAIN:
        return None
    offsets = offset + worth * (usual - centre @ weights)
    return np.full(len(usual), trust), (worth * weights.T).astype(np.float32), offsets


def _regression(signals: list[Array], given: Array) -> tuple[Array, float]:
    """The coefficients, with the constant last, and the log-likelihood that they reach."""
    table, answers = np.column_stack([signal.ravel() for signal in signals]), given.ravel()
    fitted = LogisticRegression(C=100, solver="newton-cholesky").fit(table, answers)
    likelihood = fitted.predict_log_proba(table)[np.arange(len(answers)), answers.astype(int)].sum()
    return np.append(fitted.coef_, fitted.intercept_), float(likelihood)
