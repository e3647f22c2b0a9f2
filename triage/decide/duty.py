"""Step 0 and the waiting rules: what an issue is still owed, judged without a classifier."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from enum import Enum, auto

from triage.config.labels import matches
from triage.config.playbook import Playbook
from triage.issue import History, Issue, Request
from triage.plan import Reason
from triage.read.versions import Release


class Duty(Enum):
    FIRST_PASS = auto()
    ANSWERED = auto()  # our request has been answered (W1)
    UNANSWERED = auto()  # our request has expired or been deleted (W2)
    RELEASE_CHECK = auto()  # a person has raised its priority (5b by itself)
    APPEALED = auto()  # our close has been contested (W3)
    FIELD_CHANGED = auto()  # the reporter has changed a form field that a rule reads


def owed(issue: Issue, playbook: Playbook, release: Release | None, now: datetime) -> Duty | Reason:
    """The pass to make, or the reason to leave the issue alone."""
    if why := out_of_bounds(issue, playbook):
        return Reason(rule="0", text=why)
    labels, history, request = playbook.labels, issue.history, issue.history.request
    if labels.triaged and issue.has_label(labels.triaged):
        if history.changed_fields and labels.triaged.casefold() in history.our_labels:
            return Duty.FIELD_CHANGED
        rest = Reason(rule="0", text="The issue is already triaged.")
    elif history.appealed:
        return Duty.APPEALED
    elif request and request.answered:
        return Duty.ANSWERED
    elif request and (request.deleted or now - request.sent_at >= timedelta(days=days_to_answer(issue, playbook))):
        return Duty.UNANSWERED
    elif request:
        rest = Reason(rule="W1", text="The issue is waiting for its reporter.")
    elif history.finished or (issue.has_label(labels.marker) and issue.has_label(labels.review)):
        if history.changed_fields:
            return Duty.FIELD_CHANGED
        rest = Reason(rule="0", text="An earlier run finished with the issue.")
    else:
        return Duty.FIRST_PASS
    return Duty.RELEASE_CHECK if release and _lacks_release_flag(issue, playbook) else rest


def assuming_unfinished(issue: Issue, playbook: Playbook, has_comments: bool = True) -> Issue:
    """The issue with the history that would leave the most to do, to rule it out before its timeline is read."""
    may_wait = has_comments or not issue.has_label(playbook.labels.review)  # a deleted request leads only to review
    history = History(
        our_labels=frozenset(map(str.casefold, issue.labels)),
        request=Request("", datetime.min.replace(tzinfo=UTC), answered=True) if may_wait else None,
        appealed=has_comments and issue.has_label(playbook.labels.marker),
        changed_fields=frozenset(name for rule in playbook.rules for name in rule.fields),
    )
    return replace(issue, history=history)


def out_of_bounds(issue: Issue, playbook: Playbook) -> str | None:
    """Why the bot may not touch the issue at all (0), if that is so."""
    history = issue.history
    if issue.is_pull_request:
        return "This is a pull request."
    if issue.locked:
        return "The issue is locked."
    if issue.closed and (not history.appealed or issue.has_label(playbook.labels.triaged)):
        return "The issue is closed."
    routed = {label.casefold() for label in issue.labels if matches(label, playbook.labels.routed)}
    if playbook.compiler and (history.request or history.appealed):
        routed -= history.our_labels & {playbook.compiler.queue.casefold()}
    return "The issue is already in a team's queue." if routed else None


def is_protected(issue: Issue, playbook: Playbook) -> bool:
    """Whether the issue is only labelled, because a maintainer opened it or commented, or CI reads it (A11)."""
    involved = issue.by_maintainer or any(comment.by_maintainer for comment in issue.comments)
    return involved or f"{issue.title.lstrip()} ".startswith(playbook.project.protected_titles)


def may_close_for_silence(issue: Issue, playbook: Playbook) -> bool:
    """Whether `waiting.close_after_days` applies. Any sign that a person wants to keep the issue rules it out."""
    names, waiting, history = playbook.labels, playbook.waiting, issue.history
    is_kept = (
        history.reopened
        or history.comment_deleted
        or (history.assigned_by_a_person and issue.assignees)
        or is_protected(issue, playbook)
        or issue.has_or_lost_label(names.review)
        or any(matches(label, (*names.forbidden, *names.grave)) for label in issue.labels)
        or (waiting.label is not None and issue.lost_label(waiting.label))
    )
    return waiting.close_after_days is not None and not is_kept


def days_to_answer(issue: Issue, playbook: Playbook) -> int:
    closing = playbook.waiting.close_after_days
    return closing if closing and may_close_for_silence(issue, playbook) else playbook.waiting.days


def has_priority_from_a_person(issue: Issue, playbook: Playbook) -> bool:
    label = playbook.release.priority_label if playbook.release else None
    return label is not None and issue.has_label(label) and label.casefold() not in issue.history.automated_labels


def _lacks_release_flag(issue: Issue, playbook: Playbook) -> bool:
    if playbook.release is None or not has_priority_from_a_person(issue, playbook):
        return False
    flag = playbook.release.label
    routed = any(matches(label, playbook.labels.routed) for label in issue.labels)
    is_request = any(map(issue.has_label, playbook.labels.kinds.get("feature", ())))  # 5c, without a classifier
    return not (routed or is_request or issue.has_or_lost_label(flag))
