"""The model file: a NumPy `.npz` archive of plain arrays, named `piece.field`."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from triage.errors import TriageError

FORMAT_VERSION = 1
_MOST_BYTES = 2_000_000_000
_CURE = "Run `triage learn` to make a new one."

Array = NDArray[Any]
Piece = TypeVar("Piece")


class ModelError(TriageError):
    """A model file is missing, damaged or of a newer format."""


def pack(pieces: Mapping[str, Any]) -> bytes:
    """Dataclasses of arrays as one archive. It is not compressed, so that it loads at once."""
    arrays = {
        f"{name}.{field.name}": getattr(piece, field.name)
        for name, piece in pieces.items()
        if piece is not None
        for field in fields(piece)
    }
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, format_version=np.array(FORMAT_VERSION), **arrays)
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
    except FileNotFoundError:
        raise ModelError(f"There is no model file at {path}. Check the path, or run `triage learn`.") from None
    except (IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise ModelError(f"Cannot read the model file {path}: {error.strerror}. Check the path.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError) as error:
        raise damaged(path, error) from None


def unpack(arrays: Mapping[str, Array], name: str, shape: type[Piece]) -> Piece | None:
    """The piece stored under a name, if there is one."""
    own = {key.partition(".")[2]: array for key, array in arrays.items() if key.startswith(f"{name}.")}
    return shape(**own) if own else None


def damaged(path: Path, cause: Exception) -> ModelError:
    return ModelError(f"{path} is damaged or is not a model file ({cause}). {_CURE}")


def _read_array(archive: zipfile.ZipFile, name: str) -> Array:
    # Reading the whole member is what makes zipfile verify its checksum.
    array: Array = np.lib.format.read_array(io.BytesIO(archive.read(name)), allow_pickle=False)
    return array
