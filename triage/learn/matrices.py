"""Many issues as sparse matrices, by the very code that reads one issue for a prediction."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array

from triage.model.features import Terms
from triage.model.sparse import Table
from triage.model.storage import Array

_CHUNK = 20_000  # issues counted at a time, which bounds the memory


def frequencies(issues: Sequence[Terms]) -> tuple[Array, Array]:
    """Every key in ascending order, and the number of issues that have it."""
    keys: Array = np.zeros(0, dtype=np.uint32)
    counts: Array = np.zeros(0)
    for start in range(0, len(issues), _CHUNK):
        found = np.concatenate(
            [np.unique(terms.keys, return_counts=True)[0] for terms in issues[start : start + _CHUNK]]
        )
        new_keys, new_counts = np.unique(found, return_counts=True)
        keys, places = np.unique(np.concatenate([keys, new_keys]), return_inverse=True)
        counts = np.bincount(places, np.concatenate([counts, new_counts]))
    return keys, counts


def stack(vectors: Iterable[tuple[Array, Array]], width: int) -> csr_array:
    columns, values = [np.zeros(0, dtype=np.int32)], [np.zeros(0, dtype=np.float32)]
    for places, numbers in vectors:
        columns.append(places.astype(np.int32))
        values.append(numbers)
    starts = np.cumsum(list(map(len, columns)), dtype=np.int32)
    return csr_array((np.concatenate(values), np.concatenate(columns), starts), shape=(len(starts) - 1, width))


def as_table(matrix: csr_array) -> Table:
    columns = matrix.indices.astype(np.min_scalar_type(matrix.shape[1]))
    return Table(matrix.indptr.astype(np.int32), columns, matrix.data)
