"""The raw records in a file of issues: JSON in any arrangement, CSV or Markdown."""

import io
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from triage.read.spreadsheet import looks_like_csv, read_csv
from triage.support.errors import InputError
from triage.support.files import MEGABYTE, check_size, display_name, open_bytes, parse

LARGEST_FILE = 1000 * MEGABYTE  # of JSON Lines, which are streamed
_LARGEST_DOCUMENT = 256 * MEGABYTE  # any other is held in memory at once
MOST_ISSUES = 500_000  # in one file
_HEAD = 10_000  # bytes that show a file's format
# What Excel and Notepad write, in the most common locales. Fewer candidates make fewer wrong guesses.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252", "cp1251", "gb18030", "cp932", "cp949")
_JSON_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson"})
_CSV_SUFFIXES = frozenset({".csv", ".tsv"})
_JSON_START = re.compile(r"\s*(\{|\[\s*([\[{\]]|$))")
_BETWEEN_VALUES = re.compile(r"[\s\ufeff]*")
_ONE_LINE_RECORD = re.compile(r'\{[^\n]+\n\s*\{"')  # a record that begins on one line, with the next record below it
# What `gh issue list` and `gh issue view` print into a pipe, and what the first shows on a terminal.
_GH_PLAIN_TEXT = re.compile(
    r"\d+\t(?:OPEN|CLOSED)\t|title:\t|Showing \d+ of \d+ .*issues? in |ID +TITLE +LABELS|#\d+  .*  .* ago$", re.M
)


Records = Iterator[tuple[str, dict[str, Any]]]  # each after the words that locate it, such as "issues.jsonl, line 3"


def read_records(path: Path, *, may_be_empty: bool = False) -> Records:
    name, suffixes = display_name(path), {suffix.lower() for suffix in path.suffixes}
    with open_bytes(path, LARGEST_FILE) as stream:
        head = stream.read(_HEAD)
        encoding = json.detect_encoding(head)
        start = head.decode(encoding, "ignore").strip()
        stream.seek(0)
        if not start and len(head) < _HEAD:
            if not may_be_empty:  # as the export of a repository with no issues is
                raise InputError(f"{name} is empty. Give it an issue as JSON, CSV or Markdown.")
        elif _GH_PLAIN_TEXT.match(start):
            raise InputError(
                f"{name} is the plain text that `gh issue` prints, which is meant for people to read. "
                "Run it again with `--json number,title,body,labels`."
            )
        elif _JSON_START.match(start) or suffixes & _JSON_SUFFIXES:
            yield from _json_records(io.TextIOWrapper(stream, encoding), name)
        elif suffixes & _CSV_SUFFIXES or looks_like_csv(start.splitlines()[0] if start else ""):
            yield from _all_of(read_csv(_as_text(stream, name), name), name)
        else:
            number = re.match(r"\d{1,9}(?!\d)", path.name)  # 123-a-bug.md
            yield name, {"number": number and number[0]} | _markdown_record(_as_text(stream, name).read(), name)


def _as_text(stream: IO[bytes], name: str) -> IO[str]:
    """Unlike JSON, a spreadsheet or a note may be saved in the code page of its author's Windows."""
    import chardet

    content = stream.read(_LARGEST_DOCUMENT + 1)
    check_size(len(content), _LARGEST_DOCUMENT, name)
    best, *others = chardet.detect_all(
        content, ignore_threshold=True, max_bytes=len(content), include_encodings=_ENCODINGS
    )
    encoding = best["encoding"] or "utf-8"
    rivals = [each for each in others if 2 * each["confidence"] > best["confidence"]]
    if rivals and not encoding.lower().startswith(("utf", "ascii", "windows-1252")):  # these are far the commonest
        raise InputError(f"{name} may be in {encoding} or in {rivals[0]['encoding']}. Save it as UTF-8.")
    return io.TextIOWrapper(io.BytesIO(content), encoding)


def _all_of(records: Records, name: str) -> Records:
    listed = list(islice(records, MOST_ISSUES + 1))
    _check_count(len(listed), name)
    return iter(listed)


def _check_count(count: int, name: str) -> None:
    if count > MOST_ISSUES:
        raise InputError(f"{name} has more issues, or lines of JSON, than the limit of {MOST_ISSUES:,}. Split it.")


def _json_records(text: IO[str], name: str) -> Records:
    """Stream JSON Lines. From the first line that is not a whole value, read the rest as indented documents."""
    line_count = sum(chunk.count("\n") for chunk in iter(partial(text.read, MEGABYTE), ""))
    text.seek(0)
    for number, line in enumerate(iter(partial(text.readline, _LARGEST_DOCUMENT + 1), ""), start=1):
        place = f"{name}, line {number}"
        check_size(len(line), _LARGEST_DOCUMENT, place)
        try:
            value = [] if line.isspace() and number <= MOST_ISSUES else parse(line, place)
        except ValueError:
            line += text.read(_LARGEST_DOCUMENT + 1)
            check_size(len(line), _LARGEST_DOCUMENT, f"The JSON document in {name}")
            yield from _all_of(_documents(line, name, number), name)
            return
        _check_count(0 if line.isspace() else line_count, name)
        yield from _all_of(_records(value, place), name)


def _documents(text: str, name: str, line: int) -> Records:
    decoder, end, counted = json.JSONDecoder(strict=False), 0, 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and (start := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = parse(text, f"{name}, line {line}", partial(decoder.raw_decode, idx=start))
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
        yield from _records(value, f"{name}, line {line}")


def _records(value: Any, place: str) -> Records:
    if isinstance(value, dict) and "title" not in value:
        value = next((value[key] for key in ("items", "issues") if isinstance(value.get(key), list)), value)
    if isinstance(value, dict):
        yield place, value
    elif isinstance(value, list):
        for position, item in enumerate(value, start=1):
            yield from _records(item, f"{place}, item {position}")
    else:
        raise InputError(f"{place} is not an issue: expected an object with a title. Mend or remove it.")


def _markdown_record(text: str, name: str) -> dict[str, Any]:
    """The first line is the title, as a heading or not. Front matter may give it instead."""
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
