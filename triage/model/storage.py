"""The model file: a NumPy `.npz` archive of plain arrays, and the sparse tables among them."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray

from triage.support.errors import TriageError

FORMAT_VERSION = 4
_MOST_BYTES = 2_000_000_000  # a model file that unpacks to more is refused
# The endings of the arrays that hold text.
_NAMES = ("linear.targets", "correction.targets", "traits", "encoder", "new_labels", "curves.names")
# The endings of the arrays that have no dimension or two. All others have one.
_DIMENSIONS = {
    0: ("scale", "encoder", "newest", "handled"),
    2: (
        *("_weights", "embedding.weights", "correction.weights", "coefficients", "predicted", "right"),
        *("vectors.values", "curves.unnamed", "curves.named"),
    ),
}

Array = NDArray[Any]
Piece = TypeVar("Piece")


class ModelError(TriageError):
    """A model file is missing, damaged or of a newer format."""


def pack(pieces: Mapping[str, Any]) -> bytes:
    """Write dataclasses of arrays as one archive. It is not compressed, so that it loads at once."""
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, format_version=np.array(FORMAT_VERSION), **dict(_flatten("", pieces)))
    return archive.getvalue()


def read_arrays(path: Path) -> dict[str, Array]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise ValueError(f"it unpacks to more than {_MOST_BYTES:,} bytes")
            version = int(_read_array(archive, "format_version.npy"))
            if version > FORMAT_VERSION:
                raise ModelError(
                    f"{path} has model format {version}, and this release reads {FORMAT_VERSION}. Upgrade the action."
                )
            return {name.removesuffix(".npy"): _read_array(archive, name) for name in archive.namelist()}
    except ModelError:
        raise
    except FileNotFoundError:
        raise ModelError(f"There is no model file at {path}. Check the path, or run `triage learn`.") from None
    except (IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise ModelError(f"Cannot read the model file {path}: {error.strerror}. Check the path.") from None
    except Exception as error:  # zipfile and numpy have a dozen kinds of error for damaged bytes
        raise damaged(path, error) from None


def unpack(arrays: Mapping[str, Array], shape: type[Piece], prefix: str = "") -> Piece:
    """Rebuild a dataclass, with those inside it. A field with a default may be absent, as it is from an older file."""
    members: dict[str, Any] = {}
    hints = get_type_hints(shape)
    for field in fields(shape):  # type: ignore[arg-type]
        path, hint = prefix + field.name, hints[field.name]
        inner = next((kind for kind in (hint, *get_args(hint)) if is_dataclass(kind) and isinstance(kind, type)), None)
        is_stored = path in arrays or any(name.startswith(f"{path}.") for name in arrays)
        if is_stored or (field.default is MISSING and field.default_factory is MISSING):
            members[field.name] = unpack(arrays, inner, f"{path}.") if inner else _checked(arrays[path], path)
    return shape(**members)


def require(holds: object, piece: str) -> None:
    """Raise unless a piece's arrays agree, so that a bad file fails on loading and not later, on an issue."""
    if not holds:
        raise ValueError(f"the arrays of its {piece} do not agree")


def damaged(path: Path, cause: Exception) -> ModelError:
    return ModelError(f"{path} is damaged or is not a model file ({cause}). Run `triage learn` to make a new one.")


def _checked(array: Array, name: str) -> Array:
    dimensions = next((count for count, endings in _DIMENSIONS.items() if name.endswith(endings)), 1)
    is_of_its_kind = array.dtype.kind == "U" if name.endswith(_NAMES) else np.isfinite(array).all()
    if array.ndim != dimensions or not is_of_its_kind:
        raise ValueError(f"its array {name} has the wrong shape or values")
    return array


def _flatten(prefix: str, members: Mapping[str, Any]) -> Iterator[tuple[str, Array]]:
    for name, member in members.items():
        if is_dataclass(member):
            yield from _flatten(f"{prefix}{name}.", {each.name: getattr(member, each.name) for each in fields(member)})
        elif member is not None:
            yield f"{prefix}{name}", member


def _read_array(archive: zipfile.ZipFile, name: str) -> Array:
    # Reading the whole member is what makes zipfile verify its checksum.
    array: Array = np.lib.format.read_array(io.BytesIO(archive.read(name)), allow_pickle=False)
    return array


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
