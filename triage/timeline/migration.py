"""What earlier releases left on issues, and its meaning today. No other module knows those forms."""

from collections.abc import Iterator, Sequence
from typing import Any

from triage.config.templates import REQUESTS
from triage.github.snapshot import ONE_REQUEST, Did, Entry
from triage.issue import State


def migrated_marker(fields: dict[str, Any], text_digest: str) -> dict[str, Any]:
    """Versions 1 and 2 name no state and have no digest, and version 1 does not list its requests."""
    if fields.get("format_version", 1) not in (1, 2):
        return fields
    asks = fields.get("asks") or [template for template in fields.get("templates", ()) if template in REQUESTS]
    state = State.CLOSED_BY_US if fields.get("close") else State.WAITING if asks else None
    return fields | {"format_version": 3, "asks": asks, "state": state, "text": text_digest}


def first_release_undos(timeline: Sequence[Entry], signature: str) -> Iterator[tuple[Entry, Entry]]:
    """The first and last entry of each. It took the signature off, then on and off again within a moment."""
    marks = [entry for entry in timeline if entry.label == signature]
    for first, on, off in zip(marks, marks[1:], marks[2:], strict=False):
        if on.did is Did.LABEL and first.actor == on.actor == off.actor and off.at - on.at <= ONE_REQUEST:
            yield first, off
