"""What the bot does about a wait for the reporter, and about an appeal against a close.

`triage.timeline.wait` reads the wait from the issue. An answer has the issue triaged again and takes the waiting label
off (W1). Silence calls a person, or, with `waiting.close_after_days`, brings a warning and then a close (W2).
"""

from dataclasses import replace
from datetime import datetime, timedelta

from triage.config import templates
from triage.config.labels import matches
from triage.config.playbook import NOTICE, Playbook
from triage.decide.case import Case, Duty
from triage.decide.draft import Action, Draft
from triage.issue import Issue
from triage.plan import Reason
from triage.read.standing import is_protected, is_the_projects_own, left_to_people, verdict_on


def is_silent(issue: Issue, playbook: Playbook, now: datetime) -> bool:
    """Whether it is time to warn the reporter, to close the issue or to call a person."""
    wait = issue.history.wait
    if wait is None or wait.answered:
        return False
    if may_close_for_silence(issue, playbook):
        earliest = wait.since + playbook.waiting.time_to_answer
        return now >= (max(earliest, wait.deadline) if wait.deadline else earliest - NOTICE)
    # The end of our own request is recorded in its marker. For anyone else's wait, only the review label shows that a
    # person has been called already.
    is_ours = wait.template and not wait.by_maintainer
    if not is_ours and (issue.has_or_lost_label(playbook.labels.review) or verdict_on(issue, playbook)):
        return False
    return wait.deleted or now >= wait.since + timedelta(days=playbook.waiting.days)


def may_close_for_silence(issue: Issue, playbook: Playbook) -> bool:
    """Whether `waiting.close_after_days` applies. Any sign that a person wants to keep the issue rules it out."""
    names, history, wait = playbook.labels, issue.history, issue.history.wait
    if wait is None or playbook.waiting.close_after_days is None:
        return False
    is_grave = any(matches(label, names.grave) for label in issue.labels)
    may_be_planned = issue.is_planned or issue.hides_pull_requests
    has_no_appeal = issue.lost_label(names.signature)  # a reply to our close is found by that label
    is_kept = wait.has_interest or wait.deleted or history.reopened or may_be_planned or is_grave or has_no_appeal
    # What maintainers did before the wait keeps the issue open too, unless one of them began the wait knowing that.
    was_labelled = history.maintainers_labels or issue.lost_label(names.review)
    was_taken_up = not wait.by_maintainer and (was_labelled or issue.has_owner or is_protected(issue, playbook))
    return not (is_kept or was_taken_up or issue.has_label(names.review) or is_the_projects_own(issue, playbook))


def unanswered_request(case: Case, draft: Draft) -> Draft:
    """Hand an issue whose wait has run out to a person, or warn and then close it if so configured (W2)."""
    wait = case.issue.history.wait
    if case.duty is not Duty.UNANSWERED or wait is None:
        return draft
    silence = f"The issue has waited {(case.now - wait.since).days} days for its reporter"
    draft = replace(draft, for_maintainer=wait.by_maintainer)
    if wait.deleted:
        text = "A person deleted our request, so a person decides what the issue needs."
        return replace(draft.give_up_asking("W2", text), stopped=wait.by_maintainer)
    if not may_close_for_silence(case.issue, case.playbook) or (case.looks_grave and not wait.by_maintainer):
        return replace(draft.give_up_asking("W2", f"{silence}."), stopped=wait.by_maintainer)
    if wait.deadline is None:
        warning = Reason(rule="W2", text=f"{silence}, who is told the day on which it will be closed.")
        return draft.add(Action(warning, template=templates.WARNING, repeatable=True)).stop()
    closing = Reason(rule="W2", text=f"{silence}, who was warned, so it is closed.")
    draft = draft.add(Action(closing, template=templates.UNANSWERED, repeatable=True))
    return replace(draft, close="not planned").stop()


def waiting_label(case: Case, draft: Draft) -> Draft:
    """Put `waiting.label` on with a new request, and take it off with the answer, whoever put it on."""
    label, wait = case.playbook.waiting.label, case.issue.history.wait
    if _asks(case, draft) and not _leaves_our_reach(case, draft):
        return draft.label("W1", "The issue now waits for its reporter.", label) if label else draft
    if wait and (wait.answered or case.duty is Duty.APPEALED):
        draft = draft.keep(lambda action: bool(action.order) or label not in action.reason.labels)
        for name in wait.labels:
            draft = draft.unlabel("W1", f"The wait is over, so `{name}` comes off.", name)
    return draft


def stated_deadline(case: Case, draft: Draft) -> Draft:
    """Choose the day of a close for silence, if the comment names one. A warning gives at least a week's notice."""
    texts = (case.config.templates[key].comment for key in draft.templates if key in case.config.templates)
    if templates.WARNING not in draft.templates and not any(templates.DEADLINE in text for text in texts):
        return draft
    wait = case.issue.history.wait
    if wait is None or _asks(case, draft):
        return replace(draft, deadline=case.now + case.playbook.waiting.time_to_answer)
    earliest = max(wait.since + case.playbook.waiting.time_to_answer, case.now + NOTICE)
    return replace(draft, deadline=wait.deadline or earliest)


def appeal(case: Case, draft: Draft) -> Draft:
    """Hand a contested close to a person, and reopen the issue if nobody has yet (W3)."""
    if case.duty is not Duty.APPEALED:
        return draft
    how = "The reporter replied to our close" if case.issue.closed else "The issue was reopened after our close"
    draft = replace(draft.doubt(f"{how}, so it is open for a person to decide.", rule="W3"), reopen=case.issue.closed)
    return draft.stop() if left_to_people(case.issue, case.playbook) else draft


def _asks(case: Case, draft: Draft) -> bool:
    return any(action.asks and action.is_unsaid(case.issue.history) for action in draft.actions)


def _leaves_our_reach(case: Case, draft: Draft) -> bool:
    """Whether the issue goes to another repository or team, where we could never take the label off again (0)."""
    compiler = case.playbook.compiler
    queues = (name for name in draft.labels if matches(name, case.playbook.labels.leave_alone))
    return draft.transfer_to is not None or any(compiler is None or name != compiler.queue for name in queues)
