"""Turns many issues into sparse matrices, by the same code that reads one issue for a prediction."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array

from triage.model.features import Terms, Vocabulary
from triage.model.sparse import SparseTable
from triage.model.storage import Array

_CHUNK = 20_000  # issues counted at a time, which bounds the memory
_BODY_WEIGHT = 3  # of an issue with a body among issues that mostly have none
_RARITY_POWER = 0.6  # softens the inverse document frequency


def frequencies(issues: Sequence[Terms]) -> tuple[Array, Array]:
    """Every key in ascending order, and the number of issues that have it."""
    keys: Array = np.zeros(0, dtype=np.uint32)
    counts: Array = np.zeros(0)
    for start in range(0, len(issues), _CHUNK):
        # Asking for the counts makes numpy sort, which is faster here than its hashing.
        chunk = issues[start : start + _CHUNK]
        found = np.concatenate([np.unique(terms.keys, return_counts=True)[0] for terms in chunk])
        new_keys, new_counts = np.unique(found, return_counts=True)
        keys, places = np.unique(np.concatenate([keys, new_keys]), return_inverse=True)
        counts = np.bincount(places, np.concatenate([counts, new_counts]))
    return keys, counts


def most_used(counts: Array, least: int, most: int) -> Array:
    """Return, in ascending order, the places of up to `most` of the highest counts that reach `least`."""
    return np.sort(np.argsort(-counts, kind="stable")[: min(most, int((counts >= least).sum()))])


def common_terms(issues: Sequence[Terms], most: int) -> Vocabulary | None:
    """Make a vocabulary of the commonest terms. Returns None when no two issues share a term."""
    keys, counts = frequencies(issues)
    kept = most_used(counts, 2, most)
    rarity = (np.log(len(issues) / counts[kept]) + 1) ** _RARITY_POWER
    return Vocabulary(keys[kept], rarity.astype(np.float16)) if len(kept) else None


def body_weights(has_body: Array) -> Array:
    """Where most issues have only a title, those with a body count for more, because new issues will have one."""
    return np.where(has_body & (has_body.mean() < 0.5), _BODY_WEIGHT, 1.0)


def stack(vectors: Iterable[tuple[Array, Array]], width: int) -> csr_array:
    columns, values = [np.zeros(0, dtype=np.int32)], [np.zeros(0, dtype=np.float32)]
    for places, numbers in vectors:
        columns.append(places.astype(np.int32))
        values.append(numbers)
    starts = np.cumsum(list(map(len, columns)), dtype=np.int32)
    return csr_array((np.concatenate(values), np.concatenate(columns), starts), shape=(len(starts) - 1, width))


def as_table(matrix: csr_array) -> SparseTable:
    columns = matrix.indices.astype(np.min_scalar_type(matrix.shape[1]))
    return SparseTable(matrix.indptr.astype(np.int32), columns, matrix.data)
