"""Rules an issue out by what an event's payload or a sweep's listing shows, which spares reading its timeline.

These tests may let through an issue that needs nothing, but must never rule out one that is owed something. GitHub
keeps only one waiting run for an issue and cancels it when another event comes, so an event that needs nothing itself
may have to stand in for an earlier one.
"""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from triage.config import Config
from triage.config.labels import tick_label
from triage.config.playbook import Playbook
from triage.config.templates import OPENING, WARNING
from triage.github.snapshot import login_of
from triage.issue import Issue, State, is_bot
from triage.live.selection import Event, Result, RunReport, max_age
from triage.pipeline import skipped
from triage.read.issues import MAINTAINER_ASSOCIATIONS, parse_issue
from triage.read.links import find_downloads, redacted
from triage.read.references import read_commands
from triage.read.standing import lacks_release_flag, left_to_people, queues_of, untouchable
from triage.support.errors import InputError
from triage.support.names import same_name
from triage.timeline.history import Trigger
from triage.timeline.marker import read_marker

QUIET_TIME = timedelta(minutes=15)  # an issue updated more recently is left to its own event's run
_ACTIONS = {
    "issues": {"opened", "reopened", "edited", "labeled", "unlocked"},
    "issue_comment": {"created", "deleted"},
}


class Signs(NamedTuple):
    """What may have happened to an issue, as far as can be seen."""

    has_comments: bool  # so one of them may be our request
    has_edit: bool  # a recent edit may have changed a form's answer or added a link
    has_order: bool  # a maintainer may have added a label or written a command that a rule names
    has_reply: bool  # the reporter may have written since the issue was closed


def may_hold_an_order(playbook: Playbook, labels: Collection[str], has_comments: bool) -> bool:
    conditions = (rule.when for rule in playbook.rules if rule.when)
    return any((each.command and has_comments) or any(map(each.names, labels)) for each in conditions)


def may_be_owed(issue: Issue, playbook: Playbook, signs: Signs, has_release: bool) -> bool:
    """False only if no timeline that fits these labels and signs could call for any work."""
    names, is_signed = playbook.labels, issue.has_label(playbook.labels.signature)
    if issue.is_pull_request or issue.is_queue or issue.locked:
        return False
    if issue.has_label(tick_label(names.signature)):
        return True
    if issue.closed:  # for whatever reason, since the rule that closed it may be gone
        return is_signed and signs.has_reply
    if signs.has_order or issue.has_label(playbook.waiting.label):
        return True
    if has_release and lacks_release_flag(issue, playbook):
        return True
    may_wait = is_signed and signs.has_comments
    if may_wait and (playbook.waiting.close_after_days or any(rule.ask and rule.is_order for rule in playbook.rules)):
        return True  # a maintainer's wait, and the appeal that may follow it, go on whatever the labels are
    queues = queues_of(issue, playbook)
    if queues - [playbook.compiler.queue if playbook.compiler and is_signed else None]:
        return False
    if issue.has_label(names.triaged):
        return is_signed and signs.has_edit and not queues
    return not (is_signed and issue.has_label(names.review)) or may_wait or signs.has_edit


def skip_event(event: Event, config: Config, *, has_release: bool, now: datetime) -> RunReport | None:
    """The whole report for an event that can lead to nothing. It needs no request, no model and no release number."""
    reason = reason_to_ignore(event, config.playbook, has_release, now)
    return RunReport([Result(skipped(event_issue(event), reason))]) if reason else None


def event_issue(event: Event) -> Issue:
    if not isinstance(_part(event.payload, "issue").get("number"), int):
        raise InputError(f"The {event.name} event names no issue. Give an issue number, or run a sweep.")
    return parse_issue({**event.payload, "issue": {"title": "", **event.payload["issue"]}}, f"The {event.name} event")


def reason_to_ignore(event: Event, playbook: Playbook, has_release: bool, now: datetime) -> str | None:
    """Why the event can lead to nothing, or None if the issue has to be read."""
    issue, action = event_issue(event), _action(event)
    if not untouchable(issue) and _may_have_displaced_an_order(event, issue, playbook):
        return None
    if action not in _ACTIONS.get(event.name, ()) or (action == "deleted" and OPENING not in _comment(event)):
        return "Nothing follows from this kind of event."
    if action in ("edited", "created") and (is_bot(_sender(event)) or _is_our_own(event, issue, playbook)):
        return "The event comes from a bot's change or our own."
    is_members = _part(event.payload, "comment").get("author_association") in MAINTAINER_ASSOCIATIONS
    has_order = _may_be_an_order(event, playbook)
    if not has_order and (action == "labeled" or (action == "created" and is_members and not is_reporters(event))):
        # A form's labels start runs of their own, which can displace the run for the issue's opening.
        stands_in = not issue.has_label(playbook.labels.signature) and now - (issue.created_at or now) < QUIET_TIME
        if not (stands_in or (has_release and lacks_release_flag(issue, playbook))):
            return f"No rule names this {'label' if action == 'labeled' else 'comment'}."
    reads_edit = any(rule.fields for rule in playbook.rules) or find_downloads(issue.body, playbook.downloads)
    signs = Signs(
        has_comments=action == "deleted" or _has_other_comments(event),
        has_edit=action == "edited" and bool(reads_edit),
        has_order=has_order,
        has_reply=action in ("created", "edited") and is_reporters(event),
    )
    if may_be_owed(issue, playbook, signs, has_release):
        return None
    return untouchable(issue) or left_to_people(issue, playbook) or "An earlier run finished with the issue."


def is_reporters(event: Event) -> bool:
    return _sender(event) == event_issue(event).author


def trigger_of(event: Event, playbook: Playbook, now: datetime) -> Trigger:
    """On an issue that is too old for a sweep, only its reporter or its reopening starts a first pass (0)."""
    is_any_age = _action(event) in ("opened", "reopened") or is_reporters(event)
    priority = playbook.release.priority_label if playbook.release else None
    return Trigger(
        is_opening=_action(event) == "opened",
        too_old_before=None if is_any_age else now - max_age(event.max_age_days),
        request_was_deleted=_deletes_our_request(event),
        raises_priority=same_name(_added_label(event), priority),
        arrived_by_transfer=event_issue(event).history.transferred_in,
    )


def _deletes_our_request(event: Event) -> bool:
    marker = read_marker(_comment(event), was_edited=True) if _action(event) == "deleted" else None
    states = [each.state for each in marker.passes if each.state] if marker else []
    return states[-1:] == [State.WAITING] or (marker is not None and not states and WARNING in marker.templates)


def _may_be_an_order(event: Event, playbook: Playbook) -> bool:
    """Only a look-up can tell whether the sender is a maintainer, since GitHub shows private members as outsiders."""
    rules = [rule for rule in playbook.rules if rule.is_order]
    words = read_commands(_comment(event), "") if rules and _action(event) == "created" else ()
    label = _added_label(event)
    return any(rule.obeys(label=label) or any(rule.obeys(command=word) for word in words) for rule in rules)


def _may_have_displaced_an_order(event: Event, issue: Issue, playbook: Playbook) -> bool:
    """Whether this event may have cancelled the run for an order. Its own label or comment does not count."""
    if event.name not in _ACTIONS or _action(event) == "opened":
        return False
    added = _part(event.payload, "label").get("name") if _action(event) == "labeled" else None
    return may_hold_an_order(playbook, [name for name in issue.labels if name != added], _has_other_comments(event))


def _has_other_comments(event: Event) -> bool:
    the_events_own = 1 if _action(event) == "created" else 0
    return _part(event.payload, "issue").get("comments") != the_events_own


def _is_our_own(event: Event, issue: Issue, playbook: Playbook) -> bool:
    """Whether we caused the event. Under a personal token, our comment or edit comes from a person's account."""
    if is_reporters(event):
        return False
    if event.name == "issue_comment":
        return _comment(event).startswith(OPENING)
    before = _part(_part(event.payload, "changes"), "body").get("from")
    return isinstance(before, str) and before != issue.body and redacted(before, playbook.downloads) == issue.body


def _added_label(event: Event) -> str:
    """The label that a person has just added."""
    is_added = _action(event) == "labeled" and not is_bot(_sender(event))
    return str(_part(event.payload, "label").get("name")) if is_added else ""


def _action(event: Event) -> str:
    return str(event.payload.get("action", "opened"))


def _comment(event: Event) -> str:
    return str(_part(event.payload, "comment").get("body"))


def _sender(event: Event) -> str:
    return login_of(_part(event.payload, "sender"))


def _part(payload: dict[str, Any], key: str) -> dict[str, Any]:
    value = payload.get(key)
    return value if isinstance(value, dict) else {}
