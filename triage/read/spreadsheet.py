"""Issues from CSV, and the names under which columns and JSON keys give an issue's fields."""

import ast
import csv
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import islice, zip_longest
from typing import IO, Any

from triage.support.errors import InputError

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
    bot_labels automated_labels removed_labels is_pinned"""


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


_SEPARATORS = ",;\t|"
_LINES_SEARCHED = 20  # for the row that names the columns
_LONGEST_HEADER = 5000  # characters
_LONGEST_CELL = 2**28
_LONGEST_LIST = 100_000  # characters
_LISTS = ("labels", "assignees", "opening_labels", "bot_labels", "automated_labels", "removed_labels")
_NO_VALUE = frozenset({"", "null", "none", "nan", "n/a", "#n/a", "na", "-", "false"})
_WITHOUT_HEADER = re.compile(r'sep=.$|"?\d+"?[,;\t]".*"[,;\t]')
_WHOLE_NUMBER = re.compile(r"[#']?(\d{1,3}(?:[,.' \u00a0\u202f]\d{3}){1,5}|\d{1,18})(?:[.,]0{1,2})?")


def looks_like_csv(first_line: str) -> bool:
    """Recognise CSV by its first line, for a file whose name does not say, such as standard input."""
    fields = _fields_in(first_line)
    return ("title" in fields and len(fields - {None}) > 1) or _WITHOUT_HEADER.match(first_line) is not None


def read_csv(lines: IO[str], name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each row as a record, after the words that locate it."""
    numbered = enumerate(islice(lines, _LINES_SEARCHED), start=1)
    start, header = next(((number, line) for number, line in numbered if "title" in _fields_in(line)), (0, ""))
    if not header:
        raise InputError(
            f"{name} has no row that names the columns. Begin it with one such as number,title,body,labels."
        )
    has_columns = any(mark in header for mark in _SEPARATORS)
    separator = csv.Sniffer().sniff(header[:_LONGEST_HEADER], _SEPARATORS).delimiter if has_columns else ","
    csv.field_size_limit(_LONGEST_CELL)
    headings = next(csv.reader([header], delimiter=separator, skipinitialspace=True))
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    place = f"{name}, line {start + 1}"
    try:
        for cells in rows:
            if any(cell.strip() for cell in cells[len(headings) :]):
                advice = f"Put quotes around text with {separator!r}."
                raise InputError(f"{place} has more cells than there are columns. {advice}")
            if any(cell.strip() for cell in cells) and [*map(field_named, cells)] != [*map(field_named, headings)]:
                yield place, _record(headings, cells, place)
            place = f"{name}, line {start + rows.line_num + 1}"
    except csv.Error as error:
        raise InputError(f"{place}: the row is cut short or has a stray quote ({error}). Mend or remove it.") from None


def _fields_in(line: str) -> set[str | None]:
    return set(map(field_named, re.split(f"[{_SEPARATORS}]", line[:_LONGEST_HEADER])))


def _record(headings: list[str], cells: list[str], place: str) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for heading, cell in zip_longest(headings, map(str.strip, cells), fillvalue=""):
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
    return [name.strip() for name in re.split(f"[{separators}]", cell)]


def _moment(cell: str, place: str) -> datetime:
    """A date is read in both orders and with two defaults, so that 03/04/2026 and a date with no year are refused."""
    from dateutil.parser import parse

    # Nobody puts the day right after a year, or the month first among dots.
    day_first = (not re.match(r"\d{4}", cell), re.match(r"\d\d?\.", cell) is not None)
    defaults = (datetime.fromisoformat("2000-01-01T00:00Z"), datetime.fromisoformat("2004-03-03T00:00Z"))
    with suppress(ValueError, OverflowError):
        first, second = (
            parse(cell[:60], default=default, dayfirst=order, tzinfos=lambda _, offset: offset or 0)
            for order, default in zip(day_first, defaults, strict=True)
        )
        if first == second:
            return first
    raise InputError(f"{place}: {cell[:40]!r} is not a date that can be read in only one way. Write it as YYYY-MM-DD.")
