"""When a wait has gone on for too long, and whether that may close the issue (W2)."""

from datetime import datetime, timedelta

from triage.config.labels import matches
from triage.config.playbook import Playbook
from triage.decide.duty import is_protected, is_the_projects_own, verdict_on
from triage.issue import Issue, Wait

NOTICE = timedelta(days=7)  # the least time between a warning and the close


def is_silent(issue: Issue, playbook: Playbook, now: datetime) -> bool:
    """Whether it is time to warn the reporter, to close the issue or to call a person."""
    wait = issue.history.wait
    if wait is None or wait.answered:
        return False
    if may_close_for_silence(issue, playbook):
        earliest = earliest_close(wait, playbook)
        return now >= (max(earliest, wait.deadline) if wait.deadline else earliest - NOTICE)
    # Unless it is our own request, the review label is all that shows that the wait has been followed up.
    is_ours = wait.template and not wait.by_maintainer
    if not is_ours and (issue.has_or_lost_label(playbook.labels.review) or verdict_on(issue, playbook)):
        return False
    return wait.deleted or now >= _time_to_flag(wait, playbook)


def first_follow_up(wait: Wait, playbook: Playbook) -> datetime:
    """Nothing is done about silence before this."""
    flag = _time_to_flag(wait, playbook)
    return min(flag, earliest_close(wait, playbook) - NOTICE) if playbook.waiting.close_after_days else flag


def _time_to_flag(wait: Wait, playbook: Playbook) -> datetime:
    return wait.since + timedelta(days=playbook.waiting.days)


def earliest_close(wait: Wait, playbook: Playbook) -> datetime:
    return wait.since + time_to_answer(playbook)


def time_to_answer(playbook: Playbook) -> timedelta:
    return timedelta(days=playbook.waiting.close_after_days or playbook.waiting.days)


def may_close_for_silence(issue: Issue, playbook: Playbook) -> bool:
    """Whether `waiting.close_after_days` applies. Any sign that a person wants to keep the issue rules it out."""
    names, history, wait = playbook.labels, issue.history, issue.history.wait
    if wait is None or playbook.waiting.close_after_days is None:
        return False
    is_grave = any(matches(label, names.grave) for label in issue.labels)
    is_kept = wait.has_interest or wait.deleted or history.reopened or issue.is_planned or is_grave
    # A maintainer who starts a wait knows what was said and done before it.
    was_taken_up = not wait.by_maintainer and (
        is_protected(issue, playbook)
        or history.maintainers_labels
        or (history.assigned_by_a_person and issue.assignees)
        or issue.lost_label(names.review)
    )
    return not (is_kept or was_taken_up or issue.has_label(names.review) or is_the_projects_own(issue, playbook))
