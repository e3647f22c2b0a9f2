"""Issues from files: a webhook event, REST or `gh` output, an array, JSON Lines or Markdown."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, TextIO

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, Field, ValidationError, model_validator

from triage.errors import InputError, describe_invalid
from triage.files import MAX_DOCUMENT_CHARACTERS, display_name, open_text
from triage.issue import Comment, History, Issue, is_bot

MAX_BODY_CHARACTERS = 1_000_000  # GitHub's own limit is 65,536
MAINTAINER_ASSOCIATIONS = frozenset({"OWNER", "MEMBER", "COLLABORATOR"})
_JSON_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson"})
_JSON_START = re.compile(r"\s*(\{|\[\s*([\[{\]]|$))")
_BETWEEN_VALUES = re.compile(r"[\s\ufeff]*")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def _text(value: Any) -> Any:
    if isinstance(value, str):
        return _LONE_SURROGATE.sub("\ufffd", value)
    return "" if value is None else str(value) if isinstance(value, int | float) else value


def _login(user: Any) -> Any:
    return _text(user.get("login") if isinstance(user, dict) else user)


def _items(value: Any) -> Any:
    """A list, also when GraphQL wraps it or REST gives only its length."""
    if isinstance(value, dict):
        return value.get("nodes", [])
    return [] if value is None or isinstance(value, int) else value


def _label_names(value: Any) -> Any:
    labels = value.split(",") if isinstance(value, str) else _items(value)
    if not isinstance(labels, list):
        return labels
    names = (_fold_keys(label).get("name", label) if isinstance(label, dict) else label for label in labels)
    return [name.strip() if isinstance(name, str) else name for name in names if name]


def _fold_keys(record: dict[str, Any]) -> dict[str, Any]:
    """`createdAt`, `created_at` and `Created At` are one key."""
    return {key.lower().replace("_", "").replace(" ", ""): value for key, value in record.items()}


Text = Annotated[str, BeforeValidator(_text)]
Moment = Annotated[
    datetime | None,
    BeforeValidator(lambda value: value or None),
    AfterValidator(lambda moment: moment.replace(tzinfo=moment.tzinfo or UTC) if moment else None),
]


class _Post(BaseModel):
    body: Text = ""
    author: Annotated[str, BeforeValidator(_login)] = Field("", validation_alias=AliasChoices("user", "author"))
    authorassociation: Text = ""
    createdat: Moment = None

    @model_validator(mode="before")
    @classmethod
    def _any_key_spelling(cls, record: Any) -> Any:
        return _fold_keys(record) if isinstance(record, dict) else {"body": record}

    @property
    def by_maintainer(self) -> bool:
        return self.authorassociation.upper() in MAINTAINER_ASSOCIATIONS


class _IssueRecord(_Post):
    number: Annotated[int, Field(ge=0)] | None = None
    title: Text
    labels: Annotated[tuple[str, ...], BeforeValidator(_label_names)] = ()
    comments: Annotated[tuple[_Post, ...], BeforeValidator(_items)] = ()
    state: Text = ""
    statereason: Text = ""
    locked: bool | None = None
    pullrequest: Any = None
    url: Text = Field("", validation_alias=AliasChoices("htmlurl", "url"))


def read_issues(path: Path) -> Iterator[Issue]:
    """Every issue in a file, streamed. One without a number is numbered by its position."""
    for position, (place, record) in enumerate(read_records(path), start=1):
        yield parse_issue(record, place, default_number=position)


def read_records(path: Path, *, may_be_empty: bool = False) -> Iterator[tuple[str, dict[str, Any]]]:
    """Every raw record in a file, with its place in words."""
    name = display_name(path)
    with open_text(path) as stream:
        lines = _numbered_lines(stream, name)
        first = next(((number, line) for number, line in lines if line.strip()), None)
        if first is None and may_be_empty:  # the export of a repository with no issues
            return
        if first is None:
            raise InputError(f"{name} is empty. Give it an issue as JSON or Markdown.")
        if _JSON_START.match(first[1]) or _JSON_SUFFIXES.intersection(map(str.lower, path.suffixes)):
            for place, value in _json_values(chain([first], lines), name):
                yield from _records(value, place)
        else:
            number = re.match(r"\d{1,9}(?!\d)", path.name)  # 123-a-bug.md
            yield name, {"number": number and number[0]} | _markdown_record(first[1], _rest(lines, name), name)


def parse_issue(record: dict[str, Any], place: str, default_number: int = 1) -> Issue:
    """An issue from its REST, `gh` or export form, or from the webhook event that holds it."""
    event = record if "title" not in record else {}
    inner = event.get("issue") or event.get("pull_request") or record
    try:
        raw = _IssueRecord.model_validate(inner)
    except ValidationError as error:
        raise InputError(f"{place} is not an issue ({describe_invalid(error)}). Mend or remove it.") from None
    if len(raw.body) + len(raw.title) > MAX_BODY_CHARACTERS:
        raise InputError(f"{place}: the issue is longer than the limit of {MAX_BODY_CHARACTERS:,} characters. Trim it.")
    changes = event.get("changes")
    return Issue(
        number=default_number if raw.number is None else raw.number,
        title=raw.title,
        body=raw.body,
        labels=raw.labels,
        author=raw.author,
        by_maintainer=raw.by_maintainer,
        closed=raw.state.strip().lower() in ("closed", "merged"),
        locked=bool(raw.locked),
        is_pull_request=raw.pullrequest not in (None, False) or "/pull/" in raw.url,
        created_at=raw.createdat,
        url=raw.url,
        comments=tuple(
            Comment(post.author, post.body, post.createdat, post.by_maintainer, by_bot=is_bot(post.author))
            for post in raw.comments
        ),
        history=History(
            reopened=raw.statereason.lower() == "reopened" or event.get("action") == "reopened",
            transferred_in=isinstance(changes, dict) and "old_issue" in changes,
        ),
    )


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
    """Line by line while each line is a value; from the first that is not, the rest as documents in a row."""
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
        raise InputError(f"{name} is not a text file. Give an issue as JSON or Markdown.")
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
