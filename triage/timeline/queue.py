"""Reads the queue's issue: what we wrote into it, and which of its boxes people have ticked since.

GitHub keeps each revision of a body with its editor. Ticks are read from those revisions and not from the present
body, so a tick still counts after we have written over it, and it is known whose tick it was.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from triage.github.snapshot import Did, Entry, Snapshot
from triage.issue import QUEUE_OPENING, Box, Tick, is_bot
from triage.support.errors import refuse_newer_format
from triage.support.patterns import regex
from triage.timeline.ledger import WORKFLOW_ACCOUNT, People
from triage.timeline.marker import digest, hidden_json

_MARKER = regex(re.escape(QUEUE_OPENING) + r"(\{[^\n>]*\}) -->")
_BOX = regex(r" *- \[(?P<tick>[ xX])\] (?P<words>.* <!-- (?P<box>\{[^>]*\}) -->)")
_REVISIONS_READ = 100  # a snapshot holds this many revisions of a body, and GitHub keeps no more

SameAs = Mapping[int, Mapping[int, float]]  # by issue: a language model's confidence in each older one that it named


class _QueueMarker(BaseModel):
    format_version: Literal[4]
    text: str  # a digest of the rest of the body, as we wrote it
    revision: int = 0  # it grows with each of our writes, which tells them from an edit that restores our text
    same_as: dict[int, dict[int, float]] = {}


class _BoxLine(NamedTuple):
    """A box as a reader sees it. One that has been reworded, or moved to another entry, is not the same."""

    entry: str
    words: str
    box: Box


def box_line(words: str, box: Box) -> str:
    return f"  - [ ] {words} <!-- {hidden_json(box)} -->"


def queue_body(text: str, same_as: SameAs) -> str:
    marker = _QueueMarker.model_validate({"format_version": 4, "text": digest(text), "same_as": same_as})
    return f"{QUEUE_OPENING}{hidden_json(marker)} -->\n\n{text}"


@dataclass(frozen=True)
class Queue:
    snapshot: Snapshot

    def is_ours(self, people: People) -> bool:
        """Whether this bot or a maintainer opened it, since anyone can open an issue that looks like the queue."""
        author = self.snapshot.issue.author
        if author in (WORKFLOW_ACCOUNT, people.our_account):
            return True
        return bool(author) and not is_bot(author) and people.is_maintainer(author)

    @property
    def has_our_text(self) -> bool:
        """Whether we wrote any of the revisions that GitHub still has. Without one, no tick can be read."""
        return bool(self._our_markers)

    @property
    def was_closed_by_a_bot(self) -> bool:
        closes = [entry for entry in self.snapshot.timeline if entry.did is Did.CLOSE]
        return any(is_bot(entry.actor) for entry in closes[-1:])

    @property
    def same_as(self) -> SameAs:
        """What a language model has said of the listed issues, which spares asking it again."""
        return self._our_markers[-1].same_as if self._our_markers else {}

    def rewritten(self, body: str) -> str | None:
        """The body to write in place of the present one, or None if that says the same already."""
        marker, present = _read_marker(body), self.snapshot.issue.body
        assert marker
        if (marker.same_as, _text(body).split()) == (self.same_as, _text(present).split()) and _read_marker(present):
            return None
        latest = max((each.revision for each in self._our_markers), default=0)
        return f"{QUEUE_OPENING}{hidden_json(marker.model_copy(update={'revision': latest + 1}))} -->{_text(body)}"

    def ticks(self) -> list[Tick]:
        """Every tick that nobody has taken back, oldest first, on the boxes that we wrote."""
        written: dict[int, set[_BoxLine]] = {}  # the boxes in each revision of ours, by its number
        # A tick on a page that is out of date brings an older body back, so ticks too are kept by revision.
        ticked: dict[int, set[_BoxLine]] = {}
        found: dict[Box, Tick] = {}
        for revision in self._revisions:
            marker, boxes = _read_marker(revision.body), dict(_boxes(revision.body))
            if marker and marker.revision in written:
                before = ticked[marker.revision]
                now = ticked[marker.revision] = {line for line in written[marker.revision] if boxes.get(line)}
                new = [line.box for line in boxes if line in now and line not in before]
                # Whoever ticks a box on a page that is out of date does not mean to take back another's tick.
                for box in found.keys() & {line.box for line in before - now}:
                    if not new or found[box].by == revision.actor:
                        del found[box]
                found |= {box: Tick(box, revision.actor, revision.at) for box in new}
            elif marker and self._as_we_wrote_it(revision):
                written[marker.revision], ticked[marker.revision] = set(boxes), set()
        return sorted(found.values(), key=lambda tick: tick.at)

    @cached_property
    def _revisions(self) -> list[Entry]:
        issue, edits = self.snapshot.issue, [entry for entry in self.snapshot.timeline if entry.did is Did.EDIT]
        if len(edits) + 1 >= _REVISIONS_READ:  # the opening text is lost, and the oldest one read may be anyone's
            return edits
        opened_with = edits[0].earlier_body if edits else issue.body
        return [Entry(Did.EDIT, issue.author, issue.created_at or self.snapshot.updated_at, body=opened_with), *edits]

    @cached_property
    def _our_markers(self) -> list[_QueueMarker]:
        """The marker of each revision that we wrote, oldest first."""
        return [marker for marker in map(self._as_we_wrote_it, self._revisions) if marker]

    def _as_we_wrote_it(self, revision: Entry) -> _QueueMarker | None:
        """The revision's marker, if we wrote it. The digest tells that from a tick by a personal token's owner."""
        marker, text = _read_marker(revision.body), _text(revision.body)
        is_ours = revision.actor == self.snapshot.issue.author and marker and marker.text == digest(text)
        return marker if is_ours else None


def _text(body: str) -> str:
    return _MARKER.sub("", body, count=1)


def _read_marker(body: str) -> _QueueMarker | None:
    found = _MARKER.search(body)
    try:
        fields = json.loads(found[1]) if found else {}
        refuse_newer_format(fields, "The queue's issue", readable=4)
        return _QueueMarker.model_validate(fields)
    except (ValueError, RecursionError):
        return None


def _boxes(body: str) -> Iterator[tuple[_BoxLine, bool]]:
    """Each box, and whether it is ticked."""
    entry = ""
    for line in map(str.rstrip, body.split("\n")):
        if found := _BOX.fullmatch(line):
            with suppress(ValidationError):
                yield _BoxLine(entry, found["words"], Box.model_validate_json(found["box"])), found["tick"] != " "
        elif line.startswith("- "):
            entry = line
