"""Builds the index of related issues."""

import json
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from triage.config import Config
from triage.issue import Issue
from triage.learn.duplicates import own_ranking
from triage.learn.encoding import Progress, encode_all, silent
from triage.learn.examples import read_excerpt
from triage.learn.history import oldest_first
from triage.learn.matrices import as_table, frequencies, stack
from triage.model.duplicates import Finder
from triage.model.encoder import Encoder
from triage.model.features import Terms, Vocabulary
from triage.model.index import BLOCKS, LEVELS, Index, error_key, in_vocabulary, storable, word_vector

_LONGEST_TITLE = 256  # GitHub's own limit


def build_index(
    issues: Sequence[Issue], config: Config, encoder: Encoder | None = None, progress: Progress = silent
) -> Index | None:
    """Index the issues. Returns None when no issue has a word."""
    issues = list({issue.number: issue for issue in oldest_first(issues)}.values())
    excerpts = [read_excerpt(issue, config) for issue in issues]
    terms = [Terms.of(excerpt, BLOCKS) for excerpt in excerpts]
    keys, counts = frequencies(terms)
    if not len(keys):
        return None
    vocabulary = Vocabulary(keys, np.log((len(issues) + 1) / counts).astype(np.float16))
    weights = stack((in_vocabulary(*word_vector(each, vocabulary), vocabulary) for each in terms), len(keys))
    del terms
    weights.data = np.rint(weights.data * LEVELS).astype(np.uint8)
    entries = [json.dumps([issue.title[:_LONGEST_TITLE], issue.labels]).encode() for issue in issues]
    closed = np.array([issue.closed for issue in issues])
    opened = [int(issue.created_at.timestamp()) for issue in issues if issue.created_at]
    index = Index(
        numbers=np.array([storable(issue.number) for issue in issues], dtype=np.int64),
        vocabulary=vocabulary,
        postings=as_table(weights.T.tocsr()),
        entries=np.frombuffer(b"".join(entries), dtype=np.uint8),
        entry_starts=np.cumsum([0, *map(len, entries)], dtype=np.int64),
        errors=np.array([error_key(excerpt) for excerpt in excerpts], dtype=np.uint32),
        originals=np.array([storable(issue.duplicate_of or 0) for issue in issues], dtype=np.int64),
        closed=closed if closed.any() else None,
        newest=np.array(max(opened)) if opened else None,
        vectors=encode_all(excerpts, encoder, progress) if encoder else None,
    )
    return replace(index, ranking=own_ranking(Finder(index, encoder), issues, config))
