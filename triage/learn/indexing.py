"""Builds the index of related issues."""

import json
from collections.abc import Sequence

import numpy as np

from triage.config import Config
from triage.issue import Issue
from triage.learn.examples import read_excerpt
from triage.learn.history import oldest_first
from triage.learn.matrices import as_table, frequencies, stack
from triage.model.features import Terms, Vocabulary
from triage.model.index import BLOCKS, LEVELS, Index, index_vector, storable

_LONGEST_TITLE = 256  # GitHub's own limit


def build_index(issues: Sequence[Issue], config: Config) -> Index | None:
    """None when no issue has a word."""
    issues = list({issue.number: issue for issue in oldest_first(issues)}.values())
    terms = [Terms.of(read_excerpt(issue, config), BLOCKS) for issue in issues]
    keys, counts = frequencies(terms)
    if not len(keys):
        return None
    rarity = np.log((len(issues) + 1) / counts).astype(np.float16)
    vocabulary = Vocabulary(keys, rarity)
    vectors = stack((index_vector(each, vocabulary) for each in terms), len(keys))
    del terms
    vectors.data = np.rint(vectors.data * LEVELS).astype(np.uint8)
    entries = [json.dumps([issue.title[:_LONGEST_TITLE], issue.labels]).encode() for issue in issues]
    return Index(
        numbers=np.array([storable(issue.number) for issue in issues], dtype=np.int64),
        vocabulary=vocabulary,
        postings=as_table(vectors.T.tocsr()),
        entries=np.frombuffer(b"".join(entries), dtype=np.uint8),
        entry_starts=np.cumsum([0, *map(len, entries)], dtype=np.int64),
    )
