"""Tells from a webhook's payload alone whether its issue is worth reading."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from triage.config import Config
from triage.config.playbook import Playbook
from triage.decide import Duty, owed
from triage.decide.duty import assuming_unfinished
from triage.decide.redaction import redacted
from triage.errors import InputError
from triage.github.marker import OPENING
from triage.github.snapshot import login_of
from triage.issue import History, Issue, is_bot
from triage.live.results import Result, RunReport, skipped
from triage.live.selection import Event
from triage.plan import Reason
from triage.read.issues import parse_issue
from triage.read.versions import Release

_ACTIONS = {
    "issues": {"opened", "reopened", "edited", "labeled", "unlocked"},
    "issue_comment": {"created", "deleted"},
}


def skip_event(event: Event, config: Config, *, has_release: bool, now: datetime) -> RunReport | None:
    """The whole report for an event that can lead to nothing. It needs no request, no model and no release number."""
    reason = reason_to_ignore(event, config.playbook, Release(0, 0) if has_release else None, now)
    return RunReport([Result(skipped(event_issue(event), reason))]) if reason else None


def event_issue(event: Event) -> Issue:
    if not isinstance(_part(event.payload, "issue").get("number"), int):
        raise InputError(f"The {event.name} event names no issue. Give an issue number, or run a sweep.")
    return parse_issue({**event.payload, "issue": {"title": "", **event.payload["issue"]}}, f"The {event.name} event")


def reason_to_ignore(event: Event, playbook: Playbook, release: Release | None, now: datetime) -> str | Reason | None:
    """Any event that passes gets all that is owed, since the runner may have dropped an earlier one in its favour."""
    issue, action = event_issue(event), event.payload.get("action", "opened")
    if action not in _ACTIONS.get(event.name, ()) or (action == "deleted" and not _has_marker(event)):
        return "Nothing follows from this kind of event."
    is_marked = issue.has_label(playbook.labels.marker)
    duty = owed(_at_most(event, issue, playbook) if is_marked else issue, playbook, release, now)
    if isinstance(duty, Reason):
        return duty
    if action == "labeled":
        # The run for the priority label itself may have been dropped in favour of this one.
        finished = replace(issue, history=History(finished=True))
        flag_is_owed = raises_priority(event, playbook) or owed(finished, playbook, release, now) is Duty.RELEASE_CHECK
        return "Nothing follows from this label." if is_marked and not flag_is_owed else None
    if action in ("edited", "created") and (is_bot(_sender(event)) or _is_our_own(event, issue, playbook)):
        return "The event comes from a bot's change or our own."
    return None


def raises_priority(event: Event, playbook: Playbook) -> bool:
    """Whether a person has just added the priority label (5b)."""
    settings, label = playbook.release, str(_part(event.payload, "label").get("name"))
    if settings is None or settings.priority_label is None or event.payload.get("action") != "labeled":
        return False
    return label.casefold() == settings.priority_label.casefold() and not is_bot(_sender(event))


def _at_most(event: Event, issue: Issue, playbook: Playbook) -> Issue:
    """The issue with the most that this event could leave to do: only a reply appeals, only an edit changes a field."""
    action = event.payload.get("action")
    had_comments = action == "deleted" or _part(event.payload, "issue").get("comments") != int(action == "created")
    most = assuming_unfinished(issue, playbook, had_comments).history
    is_reply = event.name == "issue_comment" and _sender(event) == issue.author
    may_appeal = is_reply and _part(event.payload, "issue").get("state_reason") == "not_planned"
    fields = most.changed_fields if action == "edited" else frozenset()
    return replace(issue, history=replace(most, appealed=may_appeal, changed_fields=fields))


def _is_our_own(event: Event, issue: Issue, playbook: Playbook) -> bool:
    """Under a personal token, our comment and our edit come from a person. It is never the reporter (A11)."""
    if _sender(event) == issue.author:
        return False
    if event.name == "issue_comment":
        return _has_marker(event)
    before = _part(_part(event.payload, "changes"), "body").get("from")
    return isinstance(before, str) and before != issue.body and redacted(before, playbook.downloads) == issue.body


def _has_marker(event: Event) -> bool:
    return str(_part(event.payload, "comment").get("body")).startswith(OPENING)


def _sender(event: Event) -> str:
    return login_of(_part(event.payload, "sender"))


def _part(payload: dict[str, Any], key: str) -> dict[str, Any]:
    value = payload.get(key)
    return value if isinstance(value, dict) else {}
