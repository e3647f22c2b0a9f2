"""What follows our requests and our closes: the waiting label, silence (W2) and the appeal (W3)."""

from dataclasses import replace

from triage.config.labels import matches
from triage.decide.case import Case
from triage.decide.draft import Draft
from triage.decide.duty import Duty, days_to_answer, may_close_for_silence

CLOSE_UNANSWERED = "close_unanswered"  # the template of a close after `waiting.close_after_days`


def appeal(case: Case, draft: Draft) -> Draft:
    """Hand a contested close to a person, and reopen the issue if nobody has yet (W3)."""
    if case.duty is not Duty.APPEALED:
        return draft
    if case.issue.closed:
        reopened = draft.doubt("The reporter replied to our close, so the issue is reopened for a person.", rule="W3")
        return replace(reopened, reopen=True)
    return draft.doubt("The issue was reopened after our close, so a person decides.", rule="W3")


def unanswered_request(case: Case, draft: Draft) -> Draft:
    """Hand the issue to a person when our request has expired or been deleted, or close it if so configured (W2)."""
    issue, request = case.issue, case.issue.history.request
    if case.duty is not Duty.UNANSWERED:
        return draft
    if request and request.deleted:
        return draft.give_up_asking("W2", "A person deleted our comment, so a person decides what the issue needs.")
    silence = f"Our request has gone unanswered for {days_to_answer(issue, case.playbook)} days"
    gravity = case.assessment.gravity
    is_grave = case.escalations or (gravity and gravity.confidence >= case.playbook.certainty.grave)
    if may_close_for_silence(issue, case.playbook) and not is_grave:
        return replace(draft.comment("W2", f"{silence}, so the issue is closed.", CLOSE_UNANSWERED), close=True).stop()
    return draft.give_up_asking("W2", f"{silence}.")


def waiting_label(case: Case, draft: Draft) -> Draft:
    """Put `waiting.label` on with a new request, and take it off with the answer."""
    label = case.playbook.waiting.label
    if label is None:
        return draft
    if set(draft.requests) - case.issue.history.templates_sent and not _leaves_our_reach(case, draft):
        return draft.label("W1", "The issue now waits for its reporter.", label)
    if case.duty in (Duty.ANSWERED, Duty.APPEALED):
        return draft.unlabel("W1", f"The wait is over, so `{label}` comes off.", label)
    return draft


def _leaves_our_reach(case: Case, draft: Draft) -> bool:
    """Whether the issue goes where no later run acts on it (0), so that nothing would take the waiting label off."""
    compiler = case.playbook.compiler
    queues = (name for name in draft.labels if matches(name, case.playbook.labels.routed))
    return draft.transfer_to is not None or any(compiler is None or name != compiler.queue for name in queues)
