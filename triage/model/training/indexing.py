"""Builds the index of related issues, and learns the chance that maintainers point to each candidate."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from triage.issue import Issue
from triage.model.duplicates import Finder
from triage.model.encoder import Encoder, encode_all
from triage.model.features import Excerpt, Terms, Vocabulary
from triage.model.index import (
    BLOCKS,
    LEVELS,
    STILL_OPEN,
    Index,
    Pointers,
    Records,
    error_key,
    final_originals,
    in_vocabulary,
    places_of,
    storable,
    word_vector,
)
from triage.model.storage import Array
from triage.model.training.examples import as_table, frequencies, stack
from triage.read.references import cited_issues
from triage.support.parallel import on_every_core

_LEAST_POINTERS = 30  # with fewer pointers to shortlisted issues, a repository keeps the bundled weights
_MOST_POINTING = 1500  # the newest issues with a pointer that are searched for
_MOST_OTHERS = 1000  # and the sample of the issues between them, which stands for all of those
_FREEDOM = 1.0  # how far a repository's own weights may leave the bundled ones

_LONGEST_TITLE = 256  # GitHub's own limit


@dataclass(frozen=True)
class Search:
    """One issue's candidates, and which of them the maintainers pointed to."""

    evidence: Array
    is_pointed_to: Array
    stands_for: float  # the number of issues that it represents in the sample


def build_index(issues: Sequence[Issue], excerpts: Sequence[Excerpt], encoder: Encoder | None) -> Index | None:
    """Index the issues, which come oldest first and each with its excerpt. Returns None when none has a word."""
    places = {issue.number: place for place, issue in enumerate(issues)}.values()
    issues, excerpts = [issues[place] for place in places], [excerpts[place] for place in places]
    terms = [Terms.of(excerpt, BLOCKS) for excerpt in excerpts]
    keys, counts = frequencies(terms)
    if not len(keys):
        return None
    vocabulary = Vocabulary(keys, np.log((len(issues) + 1) / counts).astype(np.float16))
    weights = stack((in_vocabulary(*word_vector(each, vocabulary), vocabulary) for each in terms), len(keys))
    del terms
    weights.data = np.rint(weights.data * LEVELS).astype(np.uint8)
    entries = [json.dumps([issue.title[:_LONGEST_TITLE], issue.labels]).encode() for issue in issues]
    opened = [int(issue.created_at.timestamp()) for issue in issues if issue.created_at]
    index = Index(
        numbers=np.array([storable(issue.number) for issue in issues], dtype=np.int64),
        vocabulary=vocabulary,
        postings=as_table(weights.T.tocsr()),
        entries=np.frombuffer(b"".join(entries), dtype=np.uint8),
        entry_starts=np.cumsum([0, *map(len, entries)], dtype=np.int64),
        records=_records(issues, excerpts),
        newest=np.array(max(opened)) if opened else None,
        vectors=encode_all(excerpts, encoder) if encoder else None,
    )
    index = replace(index, pointers=_pointers(issues, index, weights))
    return replace(index, weights=_own_weights(Finder(index, encoder), issues, excerpts))


def _records(issues: Sequence[Issue], excerpts: Sequence[Excerpt]) -> Records:
    numbers = np.array([storable(issue.number) for issue in issues], dtype=np.int64)
    opened = np.maximum.accumulate([issue.created_at.timestamp() if issue.created_at else 0 for issue in issues])
    # An issue whose closing has no date is taken to have closed last, so that no replay learns of it too early.
    closings = [issue.closed_at.timestamp() if issue.closed_at else np.inf for issue in issues]
    last_before_closing = numbers[np.maximum(np.searchsorted(opened, closings) - 1, 0)]
    return Records(
        errors=np.array([error_key(excerpt) for excerpt in excerpts], dtype=np.uint32),
        originals=np.array([storable(issue.duplicate_of or 0) for issue in issues], dtype=np.int64),
        open_until=np.where([issue.closed for issue in issues], last_before_closing, STILL_OPEN),
        by_maintainer=np.array([issue.by_maintainer for issue in issues], dtype=bool),
    )


def _pointers(issues: Sequence[Issue], index: Index, words: csr_array) -> Pointers:
    """The pointers among the indexed issues. One to a duplicate counts for that duplicate's original."""
    finals = final_originals(index.numbers, index.records.originals)
    pairs = []
    for source, issue in enumerate(issues):
        named = places_of(np.array([storable(number) for number in issue.pointed_to], dtype=np.int64), index.numbers)
        pairs += [(source, target) for target in sorted(set(finals[named[named >= 0]].tolist()) - {source})]

    def alone(place: int) -> tuple[csr_array, Array]:
        embedding = index.vectors.centred(index.vectors.values[place]) if index.vectors else np.zeros(1)
        return words[[place]].astype(float) / LEVELS, embedding

    sums: dict[int, tuple[csr_array, Array]] = {}
    lengths = []
    for source, target in pairs:
        (own_words, own_embedding), (more_words, more_embedding) = sums.get(target) or alone(target), alone(source)
        sums[target] = own_words + more_words, own_embedding + more_embedding
        lengths.append([np.linalg.norm(sums[target][0].data), np.linalg.norm(sums[target][1])])
    sources, targets = index.numbers[np.array(pairs, dtype=int).reshape(-1, 2).T]
    return Pointers(sources, targets, *np.maximum(np.reshape(lengths, (-1, 2)), 1).astype(np.float32).T)


def _own_weights(finder: Finder, issues: Sequence[Issue], excerpts: Sequence[Excerpt]) -> Array | None:
    """The weights for this repository, if its history has enough pointers."""
    if sum(bool(issue.pointed_to) for issue in issues) < _LEAST_POINTERS:
        return None
    found = searches(finder, issues, excerpts)
    answers = np.concatenate([search.is_pointed_to for search in found])
    is_enough = min(answers.sum(), (~answers).sum()) >= _LEAST_POINTERS
    return fit_weights(found, finder.weights, _FREEDOM) if is_enough else None


def searches(finder: Finder, issues: Sequence[Issue], excerpts: Sequence[Excerpt]) -> list[Search]:
    """Shortlist the candidates of issues with a pointer and of those without, since the chance is one among all."""
    pointing = [place for place, issue in enumerate(issues) if issue.pointed_to][-_MOST_POINTING:]
    others = [place for place in range(min(pointing, default=len(issues)), len(issues)) if not issues[place].pointed_to]
    stride = len(others) // _MOST_OTHERS + 1
    originals = {issue.number: issue.duplicate_of for issue in issues}

    def search(place: int) -> Search:
        issue = issues[place]
        listed, evidence = finder.shortlist(issue, excerpts[place])
        wanted = {*issue.pointed_to, *map(originals.get, issue.pointed_to)}
        named = cited_issues(issue.body)
        rows = [row for row, other in enumerate(listed) if other.number not in named]
        is_pointed_to = np.array([listed[row].number in wanted for row in rows], dtype=bool)
        return Search(evidence[rows], is_pointed_to, 1 if issue.pointed_to else stride)

    return list(on_every_core(lambda batch: map(search, batch), sorted([*pointing, *others[::stride]])))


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
