"""Reads the raw records in a file of issues: JSON in any arrangement, CSV or Markdown.

A file that is too large, or holds too many values, is refused before those are built in memory.
"""

import ast
import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import lru_cache, partial
from itertools import count, islice
from pathlib import Path
from typing import IO, Any

from triage.support.errors import InputError
from triage.support.files import (
    MEGABYTE,
    check_depth,
    check_size,
    check_values,
    count_values,
    display_name,
    open_bytes,
    parse,
    too_deep,
)
from triage.support.patterns import regex

Records = Iterator[tuple[str, dict[str, Any]]]  # each record comes with its place, such as "issues.jsonl, line 3"

LARGEST_FILE = 1000 * MEGABYTE  # of JSON Lines, which are streamed
_LARGEST_DOCUMENT = 256 * MEGABYTE  # of any other JSON, which is held in memory at once
_LARGEST_ISSUE = 4 * MEGABYTE  # as a row of CSV or a Markdown file
MOST_ISSUES = 500_000  # in one file
# Real issues have dozens of characters for each JSON value. A much denser file would fill the memory when parsed.
_VALUES_IN_ANY_FILE, _LEAST_CHARACTERS_A_VALUE = 1_000_000, 8
_HEAD = 10_000  # bytes that show a file's format
# What Excel and Notepad write, in the most common locales. Fewer candidates make fewer wrong guesses.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252", "cp1251", "gb18030", "cp932", "cp949")
_JSON_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson"})
_CSV_SUFFIXES = frozenset({".csv", ".tsv"})
_JSON_START = regex(r"\s*(\{|\[\s*([\[{\]]|$))")
_BETWEEN_VALUES = regex(r"[\s\ufeff]*")
_ONE_LINE_RECORD = regex(r'\{[^\n]+\n\s*\{"')  # a record that begins on one line, with the next record below it
# What `gh issue list` and `gh issue view` print into a pipe, and what the first shows on a terminal.
_GH_PLAIN_TEXT = regex(
    r"\d+\t(?:OPEN|CLOSED)\t|title:\t|Showing \d+ of \d+ .*issues? in |ID +TITLE +LABELS|#\d+  .*  .* ago$", re.M
)

_SEPARATORS = ",;\t|"
_LINES_SEARCHED = 20  # for the row that names the columns
_LONGEST_HEADER = 5000  # characters
_LONGEST_LIST = 100_000  # characters
_LISTS = ("labels", "assignees", "opening_labels", "bot_labels", "automated_labels", "removed_labels")
_NO_VALUE = frozenset({"", "null", "none", "nan", "n/a", "#n/a", "na", "-", "false"})
_WITHOUT_HEADER = regex(r'sep=.$|"?\d+"?[,;\t]".*"[,;\t]')
_WHOLE_NUMBER = regex(r"[#']?(\d{1,3}(?:[,.' \u00a0\u202f]\d{3}){1,5}|\d{1,18})(?:[.,]0{1,2})?")

# The other names of each field, as a JSON key or a column.
# Where a record has several names for one field, the first in this table counts.
_OTHER_NAMES = {
    "number": ("iid",),
    "id": ("issue key", "issue", "no", "#"),  # this may be the number, or something else
    "title": ("summary",),
    "body": ("description", "body text", "text", "content", "details", "message", "body html"),
    "labels": ("label", "label names", "tags"),
    "created_at": ("created", "created date"),
    "author": ("user", "author login", "user login"),
    "assignees": ("assignee",),
    "issue_type": ("type",),
    "state": ("status",),
    "closed": ("is closed",),
    "locked": ("is locked",),
    "pull_request": ("is pull request", "is pr"),
    "html_url": ("url",),
    "repository": ("repo",),
}
_UNDER_ONE_NAME = """
    author_association state_reason closed_at comments duplicate_of cited opening_title opening_labels
    bot_labels automated_labels removed_labels is_pinned lapsed"""


def read_records(path: Path, *, may_be_empty: bool = False) -> Records:
    """Yield each record in a file. `may_be_empty` allows the export of a repository that has no issues."""
    name, suffixes = display_name(path), {suffix.lower() for suffix in path.suffixes}
    with open_bytes(path, LARGEST_FILE) as stream:
        head = stream.read(_HEAD)
        encoding = json.detect_encoding(head)
        start = head.decode(encoding, "ignore").strip()
        stream.seek(0)
        if not start and len(head) < _HEAD:
            if not may_be_empty:
                raise InputError(f"{name} is empty. Give it an issue as JSON, CSV or Markdown.")
        elif _GH_PLAIN_TEXT.match(start):
            raise InputError(
                f"{name} is the plain text that `gh issue` prints, which is meant for people to read. "
                "Run it again with `--json number,title,body,labels`."
            )
        elif _JSON_START.match(start) or suffixes & _JSON_SUFFIXES:
            for found, record in enumerate(_json_records(io.TextIOWrapper(stream, encoding), name), start=1):
                _check_count(found, name)
                yield record
        elif suffixes & _CSV_SUFFIXES or _looks_like_csv(start.splitlines()[0] if start else ""):
            yield from _csv_records(_as_text(stream, name), name)
        else:
            number = re.match(r"\d{1,9}(?!\d)", path.name)  # 123-a-bug.md
            yield name, {"number": number and number[0]} | _markdown_record(_as_text(stream, name), name)


def _as_text(stream: IO[bytes], name: str) -> IO[str]:
    """Decode a spreadsheet or a note. Unlike JSON, it may be saved in the code page of its author's Windows."""
    import chardet

    head = stream.read(_HEAD)
    stream.seek(0)
    chunks = iter(partial(stream.read, MEGABYTE), b"")
    sample = next((chunk for chunk in chunks if not chunk.isascii()), head)  # ASCII is alike in every code page
    stream.seek(0)
    best, *others = chardet.detect_all(sample, ignore_threshold=True, max_bytes=MEGABYTE, include_encodings=_ENCODINGS)
    encoding = best["encoding"] or "utf-8"
    rivals = [each for each in others if 2 * each["confidence"] > best["confidence"]]
    if rivals and not encoding.lower().startswith(("utf", "ascii", "windows-1252")):  # these are far the commonest
        raise InputError(f"{name} may be in {encoding} or in {rivals[0]['encoding']}. Save it as UTF-8.")
    return io.TextIOWrapper(stream, encoding)


def _check_count(found: int, name: str) -> None:
    if found > MOST_ISSUES:
        raise InputError(f"{name} has more issues, rows or lines of JSON, than the limit of {MOST_ISSUES:,}. Split it.")


def _json_records(text: IO[str], name: str) -> Records:
    """Stream JSON Lines. From the first line that is not a whole value, read the rest as indented documents."""
    line_count = _survey(text, name)
    for number, line in enumerate(iter(partial(text.readline, _LARGEST_DOCUMENT + 1), ""), start=1):
        place = f"{name}, line {number}"
        check_size(len(line), _LARGEST_DOCUMENT, place)
        if line.isspace() and number <= MOST_ISSUES:
            continue
        try:
            value = parse(line, place)
        except ValueError:
            line += text.read(_LARGEST_DOCUMENT + 1 - len(line))
            check_size(len(line), _LARGEST_DOCUMENT, f"The JSON document in {name}")
            yield from _documents(line, name, number)
            return
        _check_count(line_count, name)
        yield from _records(value, place)


def _survey(text: IO[str], name: str) -> int:
    """Count the lines of a JSON file, and refuse it as soon as it is seen to be a mass of tiny values."""
    lines = values = size = 0
    while chunk := text.read(MEGABYTE):
        lines, values, size = lines + chunk.count("\n"), values + count_values(chunk), size + len(chunk)
        if values > _VALUES_IN_ANY_FILE + size / _LEAST_CHARACTERS_A_VALUE:
            raise InputError(f"{name} holds over a million tiny values, and too little text to be a file of issues.")
    text.seek(0)
    return lines


def _documents(text: str, name: str, line: int) -> Records:
    """Read JSON values that follow one another, in a text that begins at that line of the file."""
    check_values(text, name)
    decoder, end, counted, documents = json.JSONDecoder(strict=False), 0, 0, count(1)
    while (gap := _BETWEEN_VALUES.match(text, end)) and (start := gap.end()) < len(text):
        _check_count(next(documents), name)
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except RecursionError:
            raise too_deep(name) from None
        except json.JSONDecodeError as error:
            ends_early = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
            runs_on = "\n" in text[start : error.pos] and _ONE_LINE_RECORD.match(text, start)
            if ends_early or runs_on:
                raise InputError(
                    f"{name}, line {line}: the record that begins here is cut short. "
                    "Remove it, or copy or export the file again."
                ) from None
            line += text.count("\n", start, error.pos)
            raise InputError(
                f"{name}, line {line}, column {error.colno}: not valid JSON ({error.msg}). Mend or remove that record."
            ) from None
        except ValueError as error:
            raise InputError(f"{name}, line {line}: not valid JSON ({error}). Mend or remove that record.") from None
        check_depth(value, f"{name}, line {line}")
        yield from _records(value, f"{name}, line {line}")


def _records(value: Any, place: str) -> Records:
    """Yield the records in a value: an object, a list of them, or an object that wraps such a list."""
    if isinstance(value, dict) and "title" not in value:
        value = next((value[key] for key in ("items", "issues") if isinstance(value.get(key), list)), value)
    if isinstance(value, dict):
        yield place, value
    elif isinstance(value, list):
        _check_count(len(value), place)
        for position, item in enumerate(value, start=1):
            yield from _records(item, f"{place}, item {position}")
    else:
        raise InputError(f"{place} is not an issue: expected an object with a title. Mend or remove it.")


def _markdown_record(file: IO[str], name: str) -> dict[str, Any]:
    """Read one issue, whose title is the first line or is given in front matter."""
    text = file.read(_LARGEST_ISSUE + 1)
    check_size(len(text), _LARGEST_ISSUE, name)
    first_line, _, rest = text.lstrip().partition("\n")
    if "\0" in text:
        raise InputError(f"{name} is not a text file. Give an issue as JSON, CSV or Markdown.")
    if first_line.strip() == "---":
        header, _, body = rest.partition("\n---")
        pairs = (line.partition(":") for line in header.splitlines())
        fields = {key.strip().lower(): value.strip().strip("\"'") for key, _, value in pairs}
        if "title" not in fields:
            first_line, _, body = body.strip().partition("\n")
            fields["title"] = first_line.lstrip("# ")
        labels = [label.strip(" \"'") for label in fields.get("labels", "").strip("[]").split(",")]
        return fields | {"labels": labels, "body": body.strip()}
    return {"title": first_line.strip().lstrip("#").strip(), "body": re.sub(r"\A=+\n", "", rest).strip()}


def _looks_like_csv(first_line: str) -> bool:
    """Recognise CSV by its first line, for a file whose name does not say, such as standard input."""
    fields = _fields_in(first_line)
    return ("title" in fields and len(fields - {None}) > 1) or _WITHOUT_HEADER.match(first_line) is not None


def _csv_records(text: IO[str], name: str) -> Records:
    lines = iter(partial(text.readline, _LARGEST_ISSUE + 1), "")
    numbered = enumerate(islice(lines, _LINES_SEARCHED), start=1)
    start, header = next(((number, line) for number, line in numbered if "title" in _fields_in(line)), (0, ""))
    if not header:
        raise InputError(
            f"{name} has no row that names the columns. Begin it with one such as number,title,body,labels."
        )
    has_columns = any(mark in header for mark in _SEPARATORS)
    separator = csv.Sniffer().sniff(header[:_LONGEST_HEADER], _SEPARATORS).delimiter if has_columns else ","
    csv.field_size_limit(_LARGEST_ISSUE)
    headings = next(csv.reader([header], delimiter=separator, skipinitialspace=True))
    fields = [*map(field_named, headings)]
    # A quick first pass refuses a file with too many rows before any of them is worked on.
    for number, _ in enumerate(_rows(lines, separator, name, start), start=1):
        _check_count(number, name)
    text.seek(0)
    for place, cells in _rows(islice(text, start, None), separator, name, start):
        if any(cell.strip() for cell in cells[len(headings) :]):
            raise InputError(
                f"{place} has more cells than there are columns. Put quotes around text with {separator!r}."
            )
        if any(cell.strip() for cell in cells) and [*map(field_named, cells)] != fields:  # the header may be repeated
            yield place, _csv_record(headings, cells, place)


def _rows(lines: Iterable[str], separator: str, name: str, header_line: int) -> Iterator[tuple[str, list[str]]]:
    """Yield the cells of each row below the header, after the words that locate the row."""
    place, size = f"{name}, line {header_line + 1}", 0

    def measured(line: str) -> str:
        nonlocal size
        size += len(line)
        check_size(size, _LARGEST_ISSUE, f"{place}: the row")
        return line

    rows = csv.reader(map(measured, lines), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in rows:
            yield place, cells
            place, size = f"{name}, line {header_line + rows.line_num + 1}", 0
    except csv.Error as error:
        raise InputError(f"{place}: the row is cut short or has a stray quote ({error}). Mend or remove it.") from None


def _fields_in(line: str) -> set[str | None]:
    return set(map(field_named, re.split(f"[{_SEPARATORS}]", line[:_LONGEST_HEADER])))


def _csv_record(headings: list[str], cells: list[str], place: str) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for heading, cell in zip(headings, map(str.strip, cells), strict=False):
        field = field_named(heading)
        if field in _LISTS and cell.lower() not in _NO_VALUE:  # some trackers export a column for each label
            row[field] = [*row.get(field, ()), *names_in(cell)]
        elif field in ("title", "body") or (cell.lower() not in _NO_VALUE and field != "comments"):
            row[heading] = row.get(heading) or cell
    record = with_usual_keys(row)
    if not record.get("title"):
        raise InputError(f"{place} has no title, so it is not an issue. Mend or remove it.")
    for key in record.keys() & {"number", "id", "duplicate_of"}:
        if number := _WHOLE_NUMBER.fullmatch(record[key]):
            record[key] = int(re.sub(r"\D", "", number[1]))
    if re.search(r"\d{4}", record.get("closed", "")):  # that column may tell when, and not whether
        record["closed_at"] = record.pop("closed")
    return record | {key: _moment(record[key], place) for key in record.keys() & {"created_at", "closed_at"}}


def names_in(cell: str, separators: str = ",;|\n") -> Any:
    """Split a cell of names: `a, b`, `a; b`, one on each line, or a list as JSON or Python writes it."""
    if cell.startswith("[") and cell.endswith("]") and len(cell) < _LONGEST_LIST:
        for read in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return list(read(cell))
    return [name.strip() for name in re.split(f"[{separators}]", cell.replace("\N{NO-BREAK SPACE}", " "))]


def _moment(cell: str, place: str) -> datetime:
    """Read a date twice, in both orders and with two defaults, so that 03/04/2026 or one with no year is refused."""
    from dateutil import parser

    # Nobody puts the day right after a year, or the month first among dots.
    day_first = (not re.match(r"\d{4}", cell), re.match(r"\d\d?\.", cell) is not None)
    defaults = (datetime.fromisoformat("2000-01-01T00:00Z"), datetime.fromisoformat("2004-03-03T00:00Z"))
    with suppress(ValueError, OverflowError):
        first, second = (
            parser.parse(cell[:60], default=default, dayfirst=order, tzinfos=lambda _, offset: offset or 0)
            for order, default in zip(day_first, defaults, strict=True)
        )
        if first == second:
            return first
    raise InputError(f"{place}: {cell[:40]!r} is not a date that can be read in only one way. Write it as YYYY-MM-DD.")


@lru_cache(maxsize=1000)
def _plain(name: str) -> str:
    """Make one name of `createdAt`, `created_at` and `Created At`."""
    return re.sub(r"""[\s_."'\ufeff-]""", "", name[:60].lower())


_FIELDS = {
    _plain(prefix + name): (field, 2 * rank + bool(prefix))
    for field in (*_OTHER_NAMES, *_UNDER_ONE_NAME.split())
    for rank, name in enumerate((field, *_OTHER_NAMES.get(field, ())))
    for prefix in ("", "issue")
}


def field_named(name: str) -> str | None:
    return _FIELDS.get(_plain(name), (None, 0))[0]


def with_usual_keys(record: Mapping[str, Any]) -> dict[str, Any]:
    """The record with each field under its usual name. A key that names no field stays as it is."""

    def preference(name: str) -> tuple[bool, int]:
        return record[name] not in (None, ""), -_FIELDS.get(_plain(name), ("", 0))[1]

    fields = {field_named(name) or name: record[name] for name in sorted(record, key=preference)}
    # A summary stands for a missing title. Beside a title, it stands for a missing body.
    summary = next((value for name, value in record.items() if _plain(name) == "summary"), None)
    return {"body": summary} | fields if summary and summary != fields["title"] else fields
