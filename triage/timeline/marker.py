"""The hidden line in our comments. It records our passes, so that any run knows the state and can finish the work."""

import json
import re
from hashlib import sha256
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict

from triage.config.templates import OPENING, REQUESTS
from triage.issue import State
from triage.plan import Outcome
from triage.support.errors import refuse_newer_format
from triage.support.names import same_name
from triage.support.patterns import regex

_MARKER = regex(re.escape(OPENING) + r"(\{[^\n>]*\}) -->")


class Pass(BaseModel):
    """One run's plan for an issue, written down before it is carried out."""

    model_config = ConfigDict(frozen=True, extra="ignore")

    run: str = ""
    outcome: Outcome
    templates: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    redact: bool = False
    close: bool = False  # it closes the issue in a way that can be appealed
    transfer_to: str | None = None
    seen: int | None = None  # how many entries the timeline had when the plan was made
    asks: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()
    remove_labels: tuple[str, ...] = ()
    assignees: tuple[str, ...] = ()
    issue_type: str | None = None
    other_writes: dict[str, str] = {}
    at: AwareDatetime | None = None  # when a follow-up was made; the first pass has the comment's own time
    state: State | None = None  # the state that it leaves the issue in; None if that stays the same
    waiting_label: str | None = None  # what `waiting.label` was at the time
    deadline: AwareDatetime | None = None
    orders: tuple[str, ...] = ()
    for_maintainer: bool = False


class Marker(Pass):
    """The pass that posted the comment, and the later ones that had no comment of their own."""

    format_version: Literal[3]
    repository: str
    issue: int
    node_id: str = ""  # still the same after the repository is renamed
    text: str = ""  # a digest of the rest of the comment, as we wrote it
    follow_ups: tuple[Pass, ...] = ()

    @property
    def passes(self) -> tuple[Pass, ...]:
        return (self, *self.follow_ups)

    def above(self, text: str) -> str:
        """The whole comment: this marker, and then the text."""
        return f"{OPENING}{hidden_json(self)} -->\n\n{text}"

    def belongs_to(self, repository: str, number: int, node_id: str) -> bool:
        """Whether it was written for this issue. A comment travels with a transferred issue, but its plan must not."""
        return self.issue == number and (same_name(self.repository, repository) or self.node_id == node_id)


def hidden_json(fields: BaseModel) -> str:
    """JSON to put into an HTML comment. Neither `>` nor `--` may stand in it, since they could end the comment."""
    return fields.model_dump_json(exclude_defaults=True).replace(">", r"\u003e").replace("--", r"-\u002d")


def read_marker(comment: str, was_edited: bool = False) -> Marker | None:
    """The comment's marker. It must open a comment that was never edited, so that a quoted marker does not count."""
    found = _MARKER.search(comment) if was_edited else _MARKER.match(comment)
    try:
        fields = json.loads(found[1]) if found else {}
        refuse_newer_format(fields, "Our comment there", readable=3)
        return Marker.model_validate(_migrated(fields, "" if was_edited else digest(visible_text(comment))))
    except (ValueError, TypeError, RecursionError):
        return None


def _migrated(fields: dict[str, Any], text_digest: str) -> dict[str, Any]:
    """Bring a marker of version 1 or 2 up to date. They name no state, and version 1 does not list its requests."""
    if fields.get("format_version", 1) not in (1, 2):
        return fields
    asks = fields.get("asks") or [template for template in fields.get("templates", ()) if template in REQUESTS]
    state = State.CLOSED_BY_US if fields.get("close") else State.WAITING if asks else None
    return fields | {"format_version": 3, "asks": asks, "state": state, "text": text_digest}


def visible_text(comment: str) -> str:
    return _MARKER.sub("", comment, count=1).lstrip("\r\n")


def digest(text: str) -> str:
    return sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:8]
