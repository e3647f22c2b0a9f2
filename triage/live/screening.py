"""Rules an issue out by what a listing or an event shows of it, which spares reading its timeline."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta

from triage.config.labels import tick_label
from triage.config.playbook import Playbook
from triage.issue import Issue
from triage.read.standing import lacks_release_flag, queues_of

QUIET_TIME = timedelta(minutes=15)  # an issue updated more recently is left to its own event's run


@dataclass(frozen=True)
class Signs:
    """What may have happened to an issue, as far as can be seen."""

    has_comments: bool  # one of which may be ours
    has_edit: bool  # a recent one, that may have changed an answer or added a link
    has_order: bool
    has_reply: bool  # by the reporter, since it was closed
    close_reason: str


def may_hold_an_order(playbook: Playbook, labels: Collection[str], has_comments: bool) -> bool:
    conditions = (rule.when for rule in playbook.rules if rule.when)
    return any((each.command and has_comments) or any(map(each.names, labels)) for each in conditions)


def may_be_owed(issue: Issue, playbook: Playbook, signs: Signs, has_release: bool) -> bool:
    names, is_signed = playbook.labels, issue.has_label(playbook.labels.signature)
    if issue.is_pull_request or issue.locked:
        return False
    if issue.has_label(tick_label(names.signature)):
        return True
    if issue.closed:
        ours = {"not planned", *(rule.close for rule in playbook.pass_rules)}
        return is_signed and signs.has_reply and signs.close_reason.lower().replace("_", " ") in ours
    if signs.has_order or issue.has_label(playbook.waiting.label):
        return True
    if has_release and lacks_release_flag(issue, playbook):
        return True
    may_wait = is_signed and signs.has_comments
    if may_wait and (playbook.waiting.close_after_days or any(rule.ask and rule.is_order for rule in playbook.rules)):
        return True  # a maintainer's wait, and the appeal that may follow it, go on whatever the labels are
    queues = queues_of(issue, playbook)
    if queues - ({playbook.compiler.queue.casefold()} if playbook.compiler and is_signed else set()):
        return False
    if issue.has_label(names.triaged):
        return is_signed and signs.has_edit and not queues
    return not (is_signed and issue.has_label(names.review)) or may_wait or signs.has_edit
