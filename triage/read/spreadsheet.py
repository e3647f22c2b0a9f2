"""Issues from CSV, as scripts and spreadsheets save it: any common separator, a caption on top, blank rows."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain, islice
from typing import Any

from triage.errors import InputError
from triage.files import MAX_DOCUMENT_CHARACTERS

_SEPARATORS = ",;\t|"
_LINES_SEARCHED = 20  # for the row that names the columns
_LONGEST_HEADER = 5000  # characters
_COLUMNS = {  # each key of a record, with its spellings in lower case and without spaces or punctuation
    "number": ("number", "issuenumber", "issue", "issueid", "no", "#"),
    "title": ("title", "issuetitle", "summary"),
    "body": ("body", "issuebody", "description"),
    "labels": ("labels", "label", "labelnames"),
    "created_at": ("createdat", "created", "createddate", "issuecreatedat"),
    "author": ("author", "user", "authorlogin", "userlogin"),
    "author_association": ("authorassociation",),
    "assignees": ("assignees", "assignee"),
    "issue_type": ("issuetype", "type"),
    "duplicate_of": ("duplicateof",),
    "state": ("state",),
    "state_reason": ("statereason",),
    "url": ("htmlurl", "url"),
    "repository": ("repository", "repo"),
    "pull_request": ("pullrequest",),
    "bot_labels": ("botlabels",),
    "removed_labels": ("removedlabels",),
}
_KEYS = {spelling: key for key, spellings in _COLUMNS.items() for spelling in spellings}
_LISTS = ("labels", "assignees", "bot_labels", "removed_labels")
_NO_VALUE = frozenset({"", "null", "none", "nan", "n/a", "#n/a", "na", "-", "false"})
_WITHOUT_HEADER = re.compile(r'sep=.$|"?\d+"?[,;\t]".*"[,;\t]')
_WHOLE_NUMBER = re.compile(r"[#']?(\d{1,3}(?:[,.' \u00a0\u202f]\d{3})+|\d+)(?:[.,]0{1,2})?")
_LOCAL_DATE = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2(\d{4})\b")
_OTHER_DATE_FORMATS = ("%Y/%m/%d", "%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y")


def looks_like_csv(first_line: str) -> bool:
    """Recognise CSV by its first line, for a file whose name does not say, such as standard input."""
    keys = _header(first_line)[1]
    return len(set(keys) - {""}) > 1 or _WITHOUT_HEADER.match(first_line) is not None


def read_csv(lines: Iterator[tuple[int, str]], name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each row as a record, after the words that locate it."""
    headers = ((number, *_header(line)) for number, line in islice(lines, _LINES_SEARCHED))
    header_line, separator, keys = next((header for header in headers if header[2]), (0, "", []))
    if not keys:
        raise InputError(
            f"{name} has no row that names the columns. Begin it with one such as number,title,body,labels."
        )
    csv.field_size_limit(MAX_DOCUMENT_CHARACTERS)
    rows = csv.reader((line for _, line in lines), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        place = f"{name}, line {header_line + rows.line_num + 1}"
        try:
            cells = next(rows, None)
        except csv.Error as error:
            raise InputError(
                f"{place}: the row is cut short or has a stray quote ({error}). Mend or remove it."
            ) from None
        if cells is None:
            return
        if any(cell.strip() for cell in cells[len(keys) :]):
            raise InputError(
                f"{place} has more cells than there are columns. Put quotes around text with {separator!r}."
            )
        if any(cell.strip() for cell in cells) and [_key(cell) for cell in cells] != keys:
            yield place, _record(keys, cells, place)


def _header(line: str) -> tuple[str, list[str]]:
    """Return the separator and each column's key, or no keys if the line names no title column.

    A column that is not read has the empty key.
    """
    for separator in _SEPARATORS:
        keys = [_key(cell) for cell in line[:_LONGEST_HEADER].split(separator)]
        if "title" in keys:
            return separator, keys
    return "", []


def _key(heading: str) -> str:
    return _KEYS.get(re.sub(r"""[\s_."'\ufeff-]""", "", heading[:60].lower()), "")


def _record(keys: list[str], cells: list[str], place: str) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, cell in zip(keys, chain(cells, [""] * len(keys)), strict=False):
        is_text = key in ("title", "body")
        if key and not record.get(key) and (is_text or cell.strip().lower() not in _NO_VALUE):
            record[key] = cell.strip()
    if not record["title"]:
        raise InputError(f"{place} has no title, so it is not an issue. Mend or remove it.")
    for key in record.keys() & _LISTS:
        record[key] = _names(record[key])
    for key in record.keys() & {"number", "duplicate_of"}:
        if number := _WHOLE_NUMBER.fullmatch(record[key]):
            record[key] = int(re.sub(r"\D", "", number[1]))
    if "created_at" in record:
        record["created_at"] = _moment(record["created_at"], place)
    return record


def _names(cell: str) -> Any:
    """Split a cell of names: `a, b`, `a; b`, one on each line, or a list as JSON or Python writes it."""
    if cell.startswith("[") and cell.endswith("]"):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
        if cell.startswith("['"):
            return [name.strip("'\" ") for name in cell[1:-1].split(", ")]
    return [name.strip() for name in re.split(r"[,;|\n]", cell)]


def _moment(cell: str, place: str) -> datetime:
    """Read a date. One such as 03/04/2026, which could be in March or April, is refused."""
    with suppress(ValueError):
        return datetime.fromisoformat(cell.removesuffix(" UTC"))
    with suppress(ValueError):
        if local := _LOCAL_DATE.match(cell):
            first, second, year = int(local[1]), int(local[3]), int(local[4])
            if local[2] == "." or first > 12 or first == second:
                return datetime(year, second, first, tzinfo=UTC)
            if second > 12:
                return datetime(year, first, second, tzinfo=UTC)
    for spelling in _OTHER_DATE_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(re.sub(r",? \d{1,2}:\d\d.*", "", cell), spelling).replace(tzinfo=UTC)
    raise InputError(f"{place}: {cell[:40]!r} is not a date that can be read in only one way. Write it as YYYY-MM-DD.")
