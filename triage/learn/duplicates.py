"""Learns what each piece of evidence for a duplicate is worth, from the duplicates that a history records."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from triage.config import Config
from triage.issue import Issue
from triage.learn.examples import issue_parts
from triage.model.duplicates import Finder
from triage.model.duplicates.finder import MOST_RELATED
from triage.model.duplicates.weights import Weights
from triage.model.storage import Array

_LEAST_DUPLICATES = 100  # recorded ones, below which a repository gets no ranking of its own
_MOST_DUPLICATES = 1500  # the newest are used
_FOLDS = 3  # of the cross-validation that compares the two rankings
_PULL = 0.05  # the penalty for leaving the weights that a fit starts from
_CLEAR_GAIN = 1.0  # in standard errors: what a repository's own ranking must gain over the general one


@dataclass(frozen=True)
class Search:
    """One issue's candidates, and which of them the history records as its original."""

    evidence: Array
    is_original: Array
    is_duplicate: bool

    def finds_original(self, ranking: Array) -> bool:
        return bool(self.is_original[np.argsort(-self.evidence @ ranking)[:MOST_RELATED]].any())


def has_older_original(issue: Issue) -> bool:
    return 0 < (issue.duplicate_of or 0) < issue.number


def searches(finder: Finder, issues: Iterable[Issue], config: Config) -> list[Search]:
    """Shortlist the candidates of each issue, and mark its recorded original among them."""
    found = []
    for issue in issues:
        listed = finder.shortlist(issue_parts(issue, config), issue.number)
        is_original = np.array([other.number == issue.duplicate_of for other in listed.issues], dtype=bool)
        found.append(Search(listed.evidence, is_original, has_older_original(issue)))
    return found


def own_ranking(finder: Finder, issues: Sequence[Issue], config: Config) -> Array | None:
    """Weights for this repository, if they clearly beat the general ones on duplicates that they were not fitted to."""
    duplicates = list(filter(has_older_original, issues))[-_MOST_DUPLICATES:]
    if len(duplicates) < _LEAST_DUPLICATES:
        return None
    found = [search for search in searches(finder, duplicates, config) if search.is_original.any()]
    if len(found) < _LEAST_DUPLICATES:
        return None
    general = np.array(finder.weights.ranking)
    gains: list[int] = []
    for fold in np.array_split(np.arange(len(found)), _FOLDS):
        ranking = fit_ranking(found[: fold[0]] + found[fold[-1] + 1 :], general)
        gains += (found[place].finds_original(ranking) - found[place].finds_original(general) for place in fold)
    return fit_ranking(found, general) if sum(gains) > _CLEAR_GAIN * np.sqrt(np.count_nonzero(gains)) else None


def fit_ranking(found: Sequence[Search], start: Array) -> Array:
    """The weights under which each recorded original is likeliest to be picked from its shortlist."""
    found = [search for search in found if search.is_original.any()]
    evidence = np.concatenate([search.evidence for search in found])
    is_original = np.concatenate([search.is_original for search in found])
    owners = np.repeat(np.arange(len(found)), [len(search.evidence) for search in found])

    def loss_and_slope(weights: Array) -> tuple[float, Array]:
        odds = np.exp(evidence @ weights)
        chances = odds / np.bincount(owners, odds)[owners]
        loss = _PULL * np.sum((weights - start) ** 2) - np.log(chances[is_original]).sum()
        return loss, 2 * _PULL * (weights - start) + (chances - is_original) @ evidence

    fitted: Array = minimize(loss_and_slope, start, jac=True, method="L-BFGS-B").x
    return fitted.round(2)


def fit_weights(found: Sequence[Search], others_count: float) -> Weights:
    """General weights. An issue with no recorded original counts for less than one, since it may well have one."""
    ranking = fit_ranking(found, np.zeros(found[0].evidence.shape[1]))
    weights = Weights(tuple(ranking.tolist()), chance=())
    signals, answers, counts = [], [], []
    for search in found:
        best = np.argsort(-search.evidence @ ranking)[:MOST_RELATED]
        signals.append(weights.signals(search.evidence)[best])
        answers.append(search.is_original[best])
        counts.append(np.full(len(best), 1 if search.is_duplicate else others_count))
    regression = LogisticRegression(C=10, fit_intercept=False, solver="newton-cholesky")
    regression.fit(np.concatenate(signals), np.concatenate(answers), np.concatenate(counts))
    return Weights(weights.ranking, tuple(regression.coef_[0].round(2).tolist()))
