"""Reads files within stated limits of size and nesting, and writes them whole or not at all."""

import gzip
import io
import json
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from triage.support.errors import InputError

STANDARD_INPUT = Path("-")
MEGABYTE = 1_000_000
MOST_LEVELS = 32  # of nesting, in any JSON, TOML or YAML
_MOST_VALUES = 10_000_000  # in one document; each takes up to 100 bytes of memory, however short it is in the file
GZIP_START = b"\x1f\x8b"


def display_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


@contextmanager
def open_bytes(path: Path, limit: int) -> Iterator[IO[bytes]]:
    """Open an unpacked copy of a file, or of standard input for `-`, so that one too large is refused at once."""
    name = display_name(path)
    with SpooledTemporaryFile(16 * MEGABYTE) as copy:
        try:
            with io.BufferedReader(sys.stdin.buffer if path == STANDARD_INPUT else path.open("rb")) as file:  # type: ignore[type-var]
                source = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_START) else file
                while chunk := source.read(MEGABYTE):
                    copy.write(chunk)
                    check_size(copy.tell(), limit, name)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{name} is a damaged gzip file ({error}). Copy or export it again.") from None
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror}. Check the path.") from None
        copy.seek(0)
        try:
            yield copy
        except UnicodeError as error:
            if getattr(error, "reason", "") in ("unexpected end of data", "truncated data"):
                raise InputError(f"{name} is cut short in the middle of a character. Copy it again.") from None
            raise InputError(f"{name} is not UTF-8 or UTF-16 text ({error}). Save it as UTF-8.") from None


def check_size(size: int, limit: int, name: str) -> None:
    if size > limit:
        raise InputError(f"{name} is larger than the limit of {limit / MEGABYTE:,g} MB. Split or shorten it.")


def read_text(path: Path, limit: int) -> str:
    """Text in UTF-8, UTF-16 or UTF-32, with every line ending read as a line feed."""
    with open_bytes(path, limit) as stream:
        content = stream.read()
        return io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content)).read()


def parse(text: str | bytes, name: str, loads: Callable[[Any], Any] = json.loads) -> Any:
    """Refuse what has too many values or is nested too deeply. The caller describes a mistake of syntax."""
    check_values(text, name)
    try:
        value = loads(text)
    except RecursionError:
        raise too_deep(name) from None
    check_depth(value, name)
    return value


def count_values(text: str | bytes) -> int:
    """Estimate how many values a document holds without parsing it, by counting its commas and opening brackets."""
    return sum(map(text.count, ",[{")) if isinstance(text, str) else sum(map(text.count, b",[{"))


def check_values(text: str | bytes, name: str) -> None:
    if len(text) > _MOST_VALUES and count_values(text) > _MOST_VALUES:
        raise InputError(f"{name} has more values than the limit of {_MOST_VALUES:,}. Split or shorten it.")


def check_depth(value: Any, name: str) -> None:
    level = [value]
    for _ in range(MOST_LEVELS):
        # YAML may name one list many times over, so each is visited once.
        nests = {id(each): each for each in level if each and isinstance(each, dict | list | tuple)}
        if not nests:
            return
        level = [item for each in nests.values() for item in (each.values() if isinstance(each, dict) else each)]
    raise too_deep(name)


def too_deep(name: str) -> InputError:
    return InputError(f"{name} is too deeply nested. The limit is {MOST_LEVELS} levels.")


def parse_yaml(text: str, name: str) -> Any:
    """Every value stays text, so that a choice such as `No` or `1.10` is read as it was written."""
    import yaml

    try:
        return parse(text, name, lambda text: yaml.load(text, yaml.BaseLoader))
    except yaml.YAMLError as error:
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
