"""Makes an `Issue` of a record in any shape: a webhook event, REST, GraphQL or `gh` output, or a row of an export."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError, model_validator

from triage.issue import Comment, History, Issue, is_bot
from triage.read.records import field_named, names_in, read_records, with_usual_keys
from triage.support.errors import InputError, describe_invalid
from triage.support.patterns import regex

MAX_BODY_CHARACTERS = 1_000_000  # GitHub's own limit is 65,536
MAINTAINER_ASSOCIATIONS = frozenset({"OWNER", "MEMBER", "COLLABORATOR"})
_LAST_NUMBER = regex(r"(?:^|[#/]|^[A-Z]+-)(\d{1,9})(?:\.0)?$")
_PROSE = r"\s*(?:\S+\s+){4}\S|.{0,20}[\u3040-\ud7af]{8}"  # five words, or East Asian text without spaces
_CLOSED_STATES = ("closed", "merged", "done", "completed", "resolved", "fixed", "not planned", "duplicate")
_OPEN_STATES = ("open", "opened", "reopened", "new", "todo", "to do", "backlog", "ready", "in progress", "in review")
_LONE_SURROGATE = regex("[\ud800-\udfff]")


def _text(value: Any) -> Any:
    if isinstance(value, str):
        return _LONE_SURROGATE.sub("\ufffd", value)
    return "" if value is None else str(value) if isinstance(value, int | float) else value


def _login(user: Any) -> Any:
    """Read a user's login, with `[bot]` after that of any bot. `gh` writes an app as `app/name`."""
    fields = user if isinstance(user, dict) else {"login": user}
    login = _text(fields.get("login"))
    if not isinstance(login, str) or not login or is_bot(login):
        return login
    is_automated = "Bot" in (fields.get("type"), fields.get("__typename")) or fields.get("is_bot") is True
    return f"{login.removeprefix('app/')}[bot]" if is_automated or login.startswith("app/") else login


def _logins(value: Any) -> list[str]:
    """Read the assignees' logins unchanged, and pass over anything that is not a login."""
    users = value.replace(",", " ").split() if isinstance(value, str) else _items(value)
    if not isinstance(users, list):
        return []
    logins = (user.get("login") if isinstance(user, dict) else user for user in users)
    return [_text(login) for login in logins if login and isinstance(login, str)]


def _type_name(value: Any) -> str | None:
    name = value.get("name") if isinstance(value, dict) else value
    return _text(name).strip() or None if isinstance(name, str) else None


def _issue_number(value: Any) -> int | None:
    """Read an issue's number from a number, `#12`, an address or an object that has a number."""
    number = _LAST_NUMBER.search(str(value.get("number") if isinstance(value, dict) else value).strip())
    return int(number[1]) if number else None


def _issue_numbers(value: Any) -> list[int]:
    named = value if isinstance(value, list) else str(value).replace(",", " ").split()
    return list(filter(None, map(_issue_number, named)))


def _items(value: Any) -> Any:
    """Unwrap a list from GraphQL's `nodes` or `edges`. Where there is only a count, the list is empty."""
    if isinstance(value, dict) and isinstance(value.get("edges"), list):
        return [edge.get("node") if isinstance(edge, dict) else edge for edge in value["edges"]]
    if isinstance(value, dict):
        return value.get("nodes", [] if value.keys() <= {"totalCount", "pageInfo"} else value)
    return [] if value is None or isinstance(value, int) else value


def _label_names(value: Any) -> Any:
    labels = names_in(value, ",") if isinstance(value, str) else _items(value)
    if not isinstance(labels, list):
        return labels
    names = (label.get("name", label.get("Name", label)) if isinstance(label, dict) else label for label in labels)
    return [name.strip() if isinstance(name, str) else name for name in names if name]


def _is_closed(state: Any) -> bool | None:
    words = str(state or "").strip().lower().replace("_", " ")
    if words and words not in (*_OPEN_STATES, *_CLOSED_STATES):
        raise ValueError(f"a state or status of {words[:40]!r} could mean open or closed; write one of those")
    return words in _CLOSED_STATES if words else None


Text = Annotated[str, BeforeValidator(_text)]
LabelNames = Annotated[tuple[str, ...], BeforeValidator(_label_names)]
TypeName = Annotated[str | None, BeforeValidator(_type_name)]
Moment = Annotated[
    datetime | None,
    BeforeValidator(lambda value: value or None),
    AfterValidator(lambda moment: moment.replace(tzinfo=moment.tzinfo or UTC) if moment else None),
]


class _Post(BaseModel):
    """What an issue and a comment have in common."""

    body: Text = ""
    author: Annotated[str, BeforeValidator(_login)] = ""
    author_association: Text = ""
    created_at: Moment = None

    @model_validator(mode="before")
    @classmethod
    def _under_any_name(cls, record: Any) -> Any:
        fields = with_usual_keys(record) if isinstance(record, dict) else {"body": record}
        for key, value in () if "body" in fields else fields.items():
            is_text = isinstance(value, str) and re.match(_PROSE, value)
            holds_text = key == "fields" and isinstance(value, dict) and "body" in with_usual_keys(value)  # as in Jira
            if (is_text or holds_text) and not field_named(key):
                raise ValueError(f"it has no body, but text under {key[:40]!r}; name that body, or add an empty body")
        return fields

    @property
    def by_maintainer(self) -> bool:
        return self.author_association.upper() in MAINTAINER_ASSOCIATIONS


class _IssueRecord(_Post):
    number: Annotated[int, Field(ge=0)] | None = None
    id: Annotated[int | None, BeforeValidator(_issue_number)] = None
    title: Text
    labels: LabelNames = ()
    comments: Annotated[tuple[_Post, ...], BeforeValidator(_items)] = ()
    state: Annotated[bool | None, BeforeValidator(_is_closed)] = None
    closed: bool | None = None
    state_reason: Text = ""
    is_pinned: Any = None
    locked: bool | None = None
    pull_request: Any = None
    html_url: Text = ""
    assignees: Annotated[tuple[str, ...], BeforeValidator(_logins)] = ()
    issue_type: TypeName = None
    duplicate_of: Annotated[int | None, BeforeValidator(_issue_number)] = None
    cited: Annotated[tuple[int, ...], BeforeValidator(_issue_numbers)] = ()
    closed_at: Moment = None
    opening_title: Text = ""
    opening_type: TypeName = None
    bot_type: TypeName = None
    removed_type: TypeName = None
    opening_labels: LabelNames = ()


def read_issues(path: Path) -> Iterator[Issue]:
    """Every issue in a file, streamed. One without a number is numbered by its position."""
    for position, (place, record) in enumerate(read_records(path), start=1):
        yield parse_issue(record, place, default_number=position)


def parse_issue(record: dict[str, Any], place: str, default_number: int = 1) -> Issue:
    """An issue from its REST, `gh` or export form, or from the webhook event that holds it."""
    event = record if "title" not in record else {}
    inner = next((event[key] for key in ("issue", "pull_request") if isinstance(event.get(key), dict)), record)
    try:
        raw = _IssueRecord.model_validate(inner)
    except ValidationError as error:
        raise InputError(f"{place} is not an issue ({describe_invalid(error)}). Mend or remove it.") from None
    if len(raw.body) + len(raw.title) > MAX_BODY_CHARACTERS:
        raise InputError(f"{place}: the issue is longer than the limit of {MAX_BODY_CHARACTERS:,} characters. Trim it.")
    changes = event.get("changes")
    return Issue(
        number=(raw.id or default_number) if raw.number is None else raw.number,
        title=raw.title,
        body=raw.body,
        labels=raw.labels,
        author=raw.author,
        by_maintainer=raw.by_maintainer,
        closed=next(each for each in (raw.state, raw.closed, bool(raw.closed_at)) if each is not None),
        locked=bool(raw.locked),
        is_pull_request=raw.pull_request not in (None, False)
        or inner is event.get("pull_request")
        or "/pull/" in raw.html_url,
        created_at=raw.created_at,
        url=raw.html_url,
        comments=tuple(
            Comment(post.author, post.body, post.created_at, post.by_maintainer, by_bot=is_bot(post.author))
            for post in raw.comments
        ),
        history=History(
            reopened=raw.state_reason.lower() == "reopened" or event.get("action") == "reopened",
            transferred_in=isinstance(changes, dict) and "old_issue" in changes,
            bots_type=raw.bot_type,
            removed_type=raw.removed_type,
        ),
        assignees=raw.assignees,
        issue_type=raw.issue_type or raw.bot_type,
        opening_title=raw.opening_title or None,
        opening_labels=raw.opening_labels,
        opening_type=raw.opening_type,
        closed_at=raw.closed_at,
        close_reason=raw.state_reason.lower().replace("reopened", ""),
        is_pinned=raw.is_pinned is True,
        duplicate_of=raw.duplicate_of,
        cited=raw.cited,
    )
