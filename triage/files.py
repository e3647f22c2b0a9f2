"""Text files as people save them (gzip, a byte-order mark, UTF-16 or UTF-32), and writes that lose nothing."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TextIO

from triage.errors import InputError

STANDARD_INPUT = Path("-")
MAX_DOCUMENT_CHARACTERS = 256_000_000  # held in memory at once; JSON Lines are streamed, and may be longer

_BYTE_ORDER_MARKS = (  # UTF-32's mark begins with UTF-16's, so it goes first
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def display_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Stream a file, or standard input for `-`, with every line ending read as a line feed."""
    name = display_name(path)
    try:
        with ExitStack() as stack:
            raw = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb"))
            stream = stack.enter_context(io.BufferedReader(raw))  # type: ignore[type-var]
            if stream.peek(2).startswith(b"\x1f\x8b"):
                stream = stack.enter_context(io.BufferedReader(gzip.GzipFile(fileobj=stream)))  # type: ignore[arg-type]
            yield stack.enter_context(io.TextIOWrapper(stream, encoding=_encoding(stream.peek(4)[:4])))
    except UnicodeError as error:
        if getattr(error, "reason", "") in ("unexpected end of data", "truncated data"):
            raise InputError(f"{name} is cut short in the middle of a character. Copy or export it again.") from None
        raise InputError(f"{name} is not UTF-8 or UTF-16 text ({error}). Save it as UTF-8.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file ({error}). Copy or export it again.") from None
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot read {name}: {error.strerror}. Check the path.") from None


def read_text(path: Path, limit: int = MAX_DOCUMENT_CHARACTERS) -> str:
    with open_text(path) as stream:
        text = stream.read(limit + 1)
    if len(text) > limit:
        raise InputError(f"{display_name(path)} is longer than the limit of {limit:,} characters. Split it.")
    return text


def parse_yaml(text: str, name: str) -> Any:
    """Every value stays text, so that a choice such as `No` or `1.10` is read as it was written."""
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{name} is not valid YAML ({' '.join(str(error).split())}).") from None


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, so that an interrupted write leaves the old one whole."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


def _encoding(head: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    if head[1:2] == b"\0":
        return "utf-16-le"
    return "utf-16-be" if head[:1] == b"\0" else "utf-8-sig"
