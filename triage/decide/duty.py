"""Step 0 and the waiting rules: what an issue is still owed, judged without a classifier."""

from datetime import datetime, timedelta
from enum import Enum, auto

from triage.config.labels import matches
from triage.config.playbook import Playbook
from triage.issue import Issue
from triage.plan import Reason
from triage.read.versions import Release


class Duty(Enum):
    FIRST_PASS = auto()
    ANSWERED = auto()  # W1
    UNANSWERED = auto()  # W2
    RELEASE_CHECK = auto()  # 5b by itself


def owed(issue: Issue, playbook: Playbook, release: Release | None, now: datetime) -> Duty | Reason:
    """The pass to make, or the reason to leave the issue alone."""
    if out_of_bounds := _out_of_bounds(issue, playbook):
        return Reason(rule="0", text=out_of_bounds)
    labels, request = playbook.labels, issue.history.request
    if issue.has_label(labels.triaged):
        rest = Reason(rule="0", text="It is already triaged.")
    elif request and request.answered:
        return Duty.ANSWERED
    elif request and now - request.sent_at >= timedelta(days=playbook.waiting.days):
        return Duty.UNANSWERED
    elif request:
        rest = Reason(rule="W1", text="It waits for its reporter.")
    elif issue.history.finished or (issue.has_label(labels.marker) and issue.has_label(labels.review)):
        rest = Reason(rule="0", text="An earlier run finished with it.")
    else:
        return Duty.FIRST_PASS
    return Duty.RELEASE_CHECK if release and _lacks_release_flag(issue, playbook) else rest


def has_priority_from_a_person(issue: Issue, playbook: Playbook) -> bool:
    label = playbook.release.priority_label if playbook.release else None
    return label is not None and issue.has_label(label) and label.casefold() not in issue.history.automated_labels


def _out_of_bounds(issue: Issue, playbook: Playbook) -> str | None:
    if issue.is_pull_request:
        return "It is a pull request."
    if issue.closed or issue.locked:
        return "It is closed." if issue.closed else "It is locked."
    routed = {label.casefold() for label in issue.labels if matches(label, playbook.labels.routed)}
    if playbook.compiler and issue.history.request:
        routed -= issue.history.our_labels & {playbook.compiler.queue.casefold()}
    return "It is already in a team's queue." if routed else None


def _lacks_release_flag(issue: Issue, playbook: Playbook) -> bool:
    if playbook.release is None or not has_priority_from_a_person(issue, playbook):
        return False
    flag = playbook.release.label
    routed = any(matches(label, playbook.labels.routed) for label in issue.labels)
    is_request = any(map(issue.has_label, playbook.labels.kinds.get("feature", ())))  # 5c, without a classifier
    return not (routed or is_request or issue.has_or_lost_label(flag))
