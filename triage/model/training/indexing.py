"""Builds the index of related issues."""

import json
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from triage.issue import Issue
from triage.model.duplicates import Finder
from triage.model.encoder import Encoder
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
from triage.model.training.duplicates import own_weights
from triage.model.training.encoding import encode_all
from triage.model.training.matrices import as_table, frequencies, stack

_LONGEST_TITLE = 256  # GitHub's own limit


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
    return replace(index, weights=own_weights(Finder(index, encoder), issues, excerpts))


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
