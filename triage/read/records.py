"""The raw records in a file of issues: JSON in any arrangement, CSV or Markdown."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from triage.errors import InputError
from triage.files import MAX_DOCUMENT_CHARACTERS, display_name, open_text
from triage.read.spreadsheet import looks_like_csv, read_csv

_JSON_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson"})
_CSV_SUFFIXES = frozenset({".csv", ".tsv"})
_JSON_START = re.compile(r"\s*(\{|\[\s*([\[{\]]|$))")
_BETWEEN_VALUES = re.compile(r"[\s\ufeff]*")
_ONE_LINE_RECORD = re.compile(r'\{[^\n]+\n\s*\{"')  # a record that begins on one line, with the next record below it
# What `gh issue list` and `gh issue view` print into a pipe, and what the first shows on a terminal.
_GH_PLAIN_TEXT = re.compile(
    r"\d+\t(?:OPEN|CLOSED)\t|title:\t|Showing \d+ of \d+ .*issues? in |ID +TITLE +LABELS|#\d+  .*  .* ago$"
)


def read_records(path: Path, *, may_be_empty: bool = False) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield every raw record in a file, after the words that locate it, such as "issues.jsonl, line 3"."""
    name = display_name(path)
    with open_text(path) as stream:
        lines = _numbered_lines(stream, name)
        first = next(((number, line) for number, line in lines if line.strip()), None)
        if first is None and may_be_empty:  # the export of a repository with no issues
            return
        if first is None:
            raise InputError(f"{name} is empty. Give it an issue as JSON, CSV or Markdown.")
        suffixes = {suffix.lower() for suffix in path.suffixes}
        starts_as_json = _JSON_START.match(first[1]) is not None
        if _GH_PLAIN_TEXT.match(first[1]):
            raise InputError(
                f"{name} is the plain text that `gh issue` prints, which is meant for people to read. "
                "Run it again with `--json number,title,body,labels`."
            )
        if not starts_as_json and (suffixes & _CSV_SUFFIXES or looks_like_csv(first[1])):
            yield from read_csv(chain([first], lines), name)
        elif starts_as_json or suffixes & _JSON_SUFFIXES:
            for place, value in _json_values(chain([first], lines), name):
                yield from _records(value, place)
        else:
            number = re.match(r"\d{1,9}(?!\d)", path.name)  # 123-a-bug.md
            yield name, {"number": number and number[0]} | _markdown_record(first[1], _rest(lines, name), name)


def _numbered_lines(stream: TextIO, name: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(lambda: stream.readline(MAX_DOCUMENT_CHARACTERS + 1), ""), start=1):
        if len(line) > MAX_DOCUMENT_CHARACTERS:
            raise _too_long(name)
        yield number, line


def _rest(lines: Iterator[tuple[int, str]], name: str) -> str:
    pieces, size = [], 0
    for _, line in lines:
        size += len(line)
        if size > MAX_DOCUMENT_CHARACTERS:
            raise _too_long(name)
        pieces.append(line)
    return "".join(pieces)


def _too_long(name: str) -> InputError:
    return InputError(f"{name} holds a document of over {MAX_DOCUMENT_CHARACTERS:,} characters. Use JSON Lines.")


def _json_values(lines: Iterator[tuple[int, str]], name: str) -> Iterator[tuple[str, Any]]:
    """Stream JSON Lines. From the first line that is not a whole value, read the rest as indented documents."""
    for number, line in lines:
        if not line.strip():
            continue
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            yield from _documents(line + _rest(lines, name), name, number)
            return
        yield f"{name}, line {number}", value


def _documents(text: str, name: str, line: int) -> Iterator[tuple[str, Any]]:
    decoder, end, counted = json.JSONDecoder(strict=False), 0, 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and (start := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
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
        except (ValueError, RecursionError):
            raise InputError(f"{name}, line {line}: too deeply nested or too large to be an issue.") from None
        yield f"{name}, line {line}", value


def _records(value: Any, place: str) -> Iterator[tuple[str, dict[str, Any]]]:
    if isinstance(value, dict) and "title" not in value:
        value = next((value[key] for key in ("items", "issues") if isinstance(value.get(key), list)), value)
    if isinstance(value, dict):
        yield place, value
    elif isinstance(value, list):
        for position, item in enumerate(value, start=1):
            yield from _records(item, f"{place}, item {position}")
    else:
        raise InputError(f"{place} is not an issue: expected an object with a title. Mend or remove it.")


def _markdown_record(first_line: str, rest: str, name: str) -> dict[str, Any]:
    """The first line is the title, as a heading or not. Front matter may give it instead."""
    if "\0" in first_line or "\0" in rest:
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
