"""Whether an issue is the bot's to work on, going by its labels and by who has taken part (0, A4, A11)."""

from datetime import timedelta

from triage.config import Config
from triage.config.labels import matches, name_in_words
from triage.config.playbook import Playbook
from triage.issue import Issue
from triage.support.names import Names
from triage.support.patterns import regex

RECENT = timedelta(days=2)  # an older order or edit starts nothing, so that a new rule does not replay history
_VERDICT = regex(r"(?:(?:closed?|resolution|status|triage|[rs]) )?(?:invalid|won ?t ?fix|duplicate)")


def untouchable(issue: Issue) -> str | None:
    """Why not even a maintainer's order is carried out on the issue (0), if that is so."""
    if issue.is_pull_request:
        return "This is a pull request."
    if issue.is_queue:
        return "This is the triage queue."
    if issue.locked:
        return "The issue is locked."
    return "The issue is closed." if issue.closed and not issue.history.closed_by_us else None


def queues_of(issue: Issue, playbook: Playbook) -> Names:
    """Its labels that `labels.leave_alone` names, each of which puts it in a team's queue."""
    return Names(label for label in issue.labels if matches(label, playbook.labels.leave_alone))


def is_in_a_queue(issue: Issue, playbook: Playbook) -> bool:
    """Whether a team's queue has it (0). A compiler label of ours does not count during our own wait or close."""
    history, queues = issue.history, queues_of(issue, playbook)
    if playbook.compiler and (history.wait or history.closed_by_us):
        queues -= history.our_labels & {playbook.compiler.queue}
    return bool(queues)


def left_to_people(issue: Issue, playbook: Playbook) -> str | None:
    """Why step 0 keeps the playbook's steps away from the issue, if it does."""
    if is_in_a_queue(issue, playbook):
        return "The issue is already in a team's queue."
    return "The issue is already triaged." if issue.has_label(playbook.labels.triaged) else None


def is_protected(issue: Issue, playbook: Playbook) -> bool:
    """Whether the issue is only labelled, because a maintainer opened it or commented, or CI reads it (A11)."""
    return is_the_projects_own(issue, playbook) or any(comment.by_maintainer for comment in issue.comments)


def verdict_on(issue: Issue, playbook: Playbook) -> str | None:
    """The label with which a person has called the issue invalid, a duplicate or the like (A4)."""
    ruling = (
        name
        for name in issue.peoples_labels
        if _VERDICT.fullmatch(name_in_words(name)) or matches(name, playbook.labels.verdicts)
    )
    return next(ruling, None)


def overrules_chosen_type(label: str, issue: Issue, config: Config) -> bool:
    """Whether the label would go against the issue type that a person set, or replace a maintainer's type (A4)."""
    is_chosen = any(config.canonical(name) in config.types for name in issue.maintainers_labels)
    return config.contradicts(label, issue.peoples_type) or (is_chosen and label in config.types)


def is_the_projects_own(issue: Issue, playbook: Playbook) -> bool:
    """Whether a maintainer opened it, or its title is one that `project.protected_titles` names."""
    return issue.by_maintainer or f"{issue.title.lstrip()} ".startswith(playbook.project.protected_titles)


def has_priority_from_a_person(issue: Issue, playbook: Playbook) -> bool:
    label = playbook.release.priority_label if playbook.release else None
    return label is not None and issue.has_label(label) and label not in issue.history.automated_labels


def lacks_release_flag(issue: Issue, playbook: Playbook) -> bool:
    """Whether a person gave the issue priority, and the release manager's label is still to be added (5b)."""
    if playbook.release is None or not has_priority_from_a_person(issue, playbook):
        return False
    is_request = any(map(issue.has_label, playbook.labels.kinds.get("feature", ())))  # a request is never flagged
    is_settled = issue.has_or_lost_label(playbook.release.label) or verdict_on(issue, playbook)
    return not (queues_of(issue, playbook) or is_request or is_settled)
