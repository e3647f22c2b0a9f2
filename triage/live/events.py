"""Tells from a webhook's payload alone whether its issue is worth reading."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from triage.apply.fit import redacted
from triage.decide import Duty
from triage.errors import InputError
from triage.github.history import at_its_most_owed
from triage.github.marker import OPENING
from triage.issue import History, Issue, is_bot
from triage.live.selection import Event
from triage.pipeline import Pipeline
from triage.plan import Reason
from triage.read.issues import parse_issue

_ACTIONS = {
    "issues": {"opened", "reopened", "edited", "labeled", "unlocked"},
    "issue_comment": {"created"},
}
_OURS = "The event comes from a bot's change or our own."


def event_issue(event: Event) -> Issue:
    if not isinstance(_part(event.payload, "issue").get("number"), int):
        raise InputError(f"The {event.name} event names no issue. Give an issue number, or run a sweep.")
    return parse_issue({**event.payload, "issue": {"title": "", **event.payload["issue"]}}, f"The {event.name} event")


def reason_to_ignore(event: Event, issue: Issue, pipeline: Pipeline, now: datetime) -> str | Reason | None:
    """Any other event gets the whole reconciliation, since the runner may have dropped an earlier one in its favour."""
    action = event.payload.get("action", "opened")
    if action not in _ACTIONS.get(event.name, ()):
        return "Nothing follows from this kind of event."
    is_marked = issue.has_label(pipeline.config.playbook.labels.marker)
    owed = pipeline.owed(at_its_most_owed(issue) if is_marked else issue, now)
    if isinstance(owed, Reason):
        return owed
    if action == "labeled":
        # The run for the priority label itself may have been dropped in favour of this one.
        flag_is_owed = raises_priority(event, pipeline) or pipeline.owed(_as_finished(issue), now) is Duty.RELEASE_CHECK
        return "Nothing follows from this label." if is_marked and not flag_is_owed else None
    if action not in ("edited", "created"):
        return None
    return _OURS if is_bot(_sender(event)) or _is_our_own(event, issue, pipeline) else None


def raises_priority(event: Event, pipeline: Pipeline) -> bool:
    settings, label = pipeline.config.playbook.release, str(_part(event.payload, "label").get("name"))
    if settings is None or settings.priority_label is None or event.payload.get("action") != "labeled":
        return False
    return label.casefold() == settings.priority_label.casefold() and not is_bot(_sender(event))


def _as_finished(issue: Issue) -> Issue:
    return replace(issue, history=History(finished=True))


def _is_our_own(event: Event, issue: Issue, pipeline: Pipeline) -> bool:
    """Under a personal token, our comment and our edit come from a person. It is never the reporter (A11)."""
    if _sender(event) == issue.author:
        return False
    if event.name == "issue_comment":
        return str(_part(event.payload, "comment").get("body")).startswith(OPENING)
    before = _part(_part(event.payload, "changes"), "body").get("from")
    settings = pipeline.config.playbook.downloads
    return isinstance(before, str) and before != issue.body and redacted(before, settings) == issue.body


def _sender(event: Event) -> str:
    return str(_part(event.payload, "sender").get("login", ""))


def _part(payload: dict[str, Any], key: str) -> dict[str, Any]:
    value = payload.get(key)
    return value if isinstance(value, dict) else {}
