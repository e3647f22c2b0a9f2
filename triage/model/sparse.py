"""A sparse table of weights, read without scipy."""

from dataclasses import dataclass

import numpy as np

from triage.model.storage import Array, require


@dataclass(frozen=True)
class SparseTable:
    """Compressed rows: row `r` owns `columns[starts[r]:starts[r + 1]]` and the same stretch of `values`."""

    starts: Array
    columns: Array
    values: Array  # one byte each; whoever owns the table knows the scale

    def check(self, height: int, width: int, piece: str) -> None:
        require(self.starts.shape == (height + 1,) and self.columns.shape == self.values.shape, piece)
        require(self.starts.dtype.kind == "i" and self.columns.dtype.kind == "u", piece)
        require(self.starts[0] == 0 and self.starts[-1] == len(self.columns) and np.diff(self.starts).min() >= 0, piece)
        require(self.columns.max(initial=0) < width, piece)

    def product(self, rows: Array, factors: Array, width: int) -> Array:
        """The sum of those rows, each times its factor."""
        cells, lengths = self._cells(rows)
        products = self.values.take(cells) * factors.repeat(lengths)
        return np.bincount(self.columns.take(cells), products, minlength=width).astype(np.float64, copy=False)

    def column(self, rows: Array, column: int) -> Array:
        """Those rows' values in one column."""
        cells, lengths = self._cells(rows)
        hits = np.flatnonzero(self.columns.take(cells) == column)
        values = np.zeros(len(rows))
        values[np.searchsorted(np.cumsum(lengths), hits, side="right")] = self.values[cells[hits]]
        return values

    def _cells(self, rows: Array) -> tuple[Array, Array]:
        """Return the positions of those rows' cells, one row after another, and the length of each row."""
        ends = self.starts[rows + 1]
        lengths = ends - self.starts[rows]
        cells = (ends - lengths.cumsum()).repeat(lengths)
        cells += np.arange(len(cells))
        return cells, lengths
