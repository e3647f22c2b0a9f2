"""Learns the chance that maintainers point to a candidate, from the citations and duplicates in a history."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from triage.cores import on_every_core
from triage.issue import Issue
from triage.model.duplicates import Finder
from triage.model.features import Excerpt
from triage.model.storage import Array
from triage.read.references import cited_issues

_LEAST_POINTERS = 30  # to a shortlisted issue, below which a repository keeps the bundled weights
_MOST_POINTING = 1500  # the newest issues with a pointer that are searched for
_MOST_OTHERS = 1000  # and the sample of the issues between them, which stands for all of those
_FREEDOM = 1.0  # how far a repository's own weights may leave the bundled ones


@dataclass(frozen=True)
class Search:
    """One issue's candidates, and which of them the maintainers pointed to."""

    evidence: Array
    is_pointed_to: Array
    stands_for: float  # this many issues


def searches(finder: Finder, issues: Sequence[Issue], excerpts: Sequence[Excerpt]) -> list[Search]:
    """Shortlist the candidates of issues with a pointer and of those without, since the chance is one among all."""
    pointing = [place for place, issue in enumerate(issues) if issue.pointed_to][-_MOST_POINTING:]
    others = [place for place in range(min(pointing, default=len(issues)), len(issues)) if not issues[place].pointed_to]
    stride = len(others) // _MOST_OTHERS + 1
    originals = {issue.number: issue.duplicate_of for issue in issues}

    def search(place: int) -> Search:
        issue, listed = issues[place], finder.shortlist(issues[place], excerpts[place])
        wanted = {*issue.pointed_to, *map(originals.get, issue.pointed_to)}
        named = cited_issues(issue.body)
        rows = [row for row, other in enumerate(listed.issues) if other.number not in named]
        is_pointed_to = np.array([listed.issues[row].number in wanted for row in rows], dtype=bool)
        return Search(listed.evidence[rows], is_pointed_to, 1 if issue.pointed_to else stride)

    return list(on_every_core(search, sorted([*pointing, *others[::stride]])))


def own_weights(finder: Finder, issues: Sequence[Issue], excerpts: Sequence[Excerpt]) -> Array | None:
    """The weights for this repository, if its history has enough pointers."""
    if sum(bool(issue.pointed_to) for issue in issues) < _LEAST_POINTERS:
        return None
    found = searches(finder, issues, excerpts)
    answers = np.concatenate([search.is_pointed_to for search in found])
    return (
        fit_weights(found, finder.weights, _FREEDOM)
        if min(answers.sum(), (~answers).sum()) >= _LEAST_POINTERS
        else None
    )


def fit_weights(found: Sequence[Search], usual: Array, freedom: float) -> Array:
    """A logistic regression. The usual weights are an input of their own, so that few pointers only rescale them."""
    evidence = np.concatenate([search.evidence for search in found])
    regression = LogisticRegression(solver="newton-cholesky").fit(
        np.column_stack([evidence @ usual[:-1], freedom * evidence]),
        np.concatenate([search.is_pointed_to for search in found]),
        np.concatenate([np.full(len(search.evidence), search.stands_for) for search in found]),
    )
    scale, *departures = regression.coef_[0]
    weights: Array = np.append(scale * usual[:-1] + freedom * np.array(departures), regression.intercept_).round(3)
    return weights
