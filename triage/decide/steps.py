"""The playbook's steps, in their order."""

from collections.abc import Callable
from dataclasses import replace

from triage.config.templates import WARNING
from triage.decide import duplicates, escalation, intake, labelling, routing, rules, waiting
from triage.decide.case import WHOLE_PASSES, Case, Duty
from triage.decide.draft import Draft
from triage.decide.guard import guard, restrain
from triage.decide.orders import obey, obey_ticks
from triage.decide.resume import resume
from triage.plan import Plan
from triage.read.standing import has_priority_from_a_person, left_to_people
from triage.support.names import same_name

STEPS: tuple[Callable[[Case, Draft], Draft], ...] = (
    intake.spam_or_unreadable,  # A8
    intake.usage_question,  # 1a
    intake.unclear_kind,  # 1b
    intake.external_files,  # 1.5
    intake.no_reproduction,  # 1.55
    intake.edge_cases,  # 1.6
    routing.transfer,  # 2
    routing.uncertain_queue,  # A8
    routing.compiler_queue,  # 2.5a, 3c
    routing.redirect,  # 3a, then 3d
    routing.distributed_triage,  # 3d after 3c
    labelling.label,  # 4, 2.5c
    escalation.flag_for_review,  # 5a
    escalation.flag_for_release,  # 5b, 5c
)


def decide(case: Case) -> Plan:
    """The plan for a classified issue."""
    if case.duty is Duty.TICKED:
        return guard(case, obey_ticks(case))
    home = case.assessment.transfer
    if home and same_name(home.value, case.issue.repository.name):  # it is there already
        case = replace(case, assessment=case.assessment.model_copy(update={"transfer": None}))
    own_pass = _whole_pass(case) if case.duty in WHOLE_PASSES else _smaller_duties(case)
    draft = obey(case, restrain(case, own_pass))
    plan = guard(case, waiting.stated_deadline(case, waiting.waiting_label(case, draft)))
    gravity = round(case.assessment.gravity.confidence, 4) if case.assessment.gravity else None
    related = tuple(other.number for other in case.related)
    suggested = labelling.suggestions(case, plan)
    return plan.model_copy(
        update={
            "suggest_labels": tuple(reason.labels[0] for reason in suggested),
            "suggestion_reasons": suggested,
            "scores": case.assessment.scores,
            "related": related,
            "duplicates": (plan.original,) if plan.original else duplicates.likely_duplicates(case),
            "duplicate_advice": duplicates.advice(case),
            "ends_wait": _ends_wait(case) and WARNING not in plan.templates,
            "gravity": gravity,
        }
    )


def _ends_wait(case: Case) -> bool:
    """Whether our marker is to record the end of the wait.

    If people have taken the issue over, it is not triaged again, but an answer still takes the waiting label off.
    """
    wait = case.issue.history.wait
    if wait and wait.template and wait.answered and left_to_people(case.issue, case.playbook):
        return bool(wait.labels) or case.issue.has_label(case.playbook.waiting.label)
    return case.duty in (Duty.ANSWERED, Duty.UNANSWERED)


def _whole_pass(case: Case) -> Draft:
    """A first pass, or the one that follows an answer, silence or an appeal."""
    draft = waiting.unanswered_request(case, waiting.appeal(case, Draft()))  # W2, W3
    return draft if draft.stopped else rules.replacing_outdated_labels(case, lambda case: _triage(case, draft))


def _smaller_duties(case: Case) -> Draft:
    """Finish an interrupted run, follow the reporter's edit and check the release, as far as each is owed."""
    resumed = resume(case) if Duty.RESUME in case.duty else Draft(for_maintainer=case.duty is Duty.ORDERED)
    if resumed.close or resumed.transfer_to:
        return resumed
    draft = resumed
    if Duty.EDITED in case.duty:
        draft = rules.replacing_outdated_labels(case, lambda case: rules.rules_of_new_answers(case, resumed))
        draft = intake.links_edited_in(case, draft) if rules.has_new_links(case.issue, case.config) else draft
    return escalation.flag_for_release(case, draft) if Duty.RELEASE_CHECK in case.duty else draft


def _triage(case: Case, draft: Draft) -> Draft:
    draft = rules.close_by_rule(case, _own_rules(case, _run_steps(case, draft)))
    # While a rule asks the reporter for more, nobody is called about a missing area, since the answer may name one.
    rule_asks = any(each.asks and each.reason.is_from_a_rule for each in draft.actions) and not case.labels_only
    if not (draft.stopped or rule_asks):
        draft = labelling.missing_area(case, draft)  # after the rules, since an area from a rule is certain
    if not draft.stopped:
        draft = labelling.issue_type(case, draft)
    return duplicates.name_duplicates(case, _mark_triaged(case, draft))


def _run_steps(case: Case, draft: Draft) -> Draft:
    for step in STEPS:
        draft = step(case, draft)
        if draft.stopped:
            break
    stays_here = not (draft.close or draft.transfer_to or draft.redirected)
    # A person's priority label earns the release flag (5b) even when an earlier step has stopped the others.
    if draft.stopped and stays_here and has_priority_from_a_person(case.issue, case.playbook):
        return escalation.flag_for_release(case, draft)
    return draft


def _own_rules(case: Case, draft: Draft) -> Draft:
    """Apply the repository's rules. A closed issue gets only their labels, and a transferred one gets nothing."""
    ruled = rules.apply_rules(case, draft, case.playbook.pass_rules)
    if ruled.transfer_to:
        return draft
    return ruled.keep(lambda action: action.only_labels or action in draft.actions) if ruled.close else ruled


def _mark_triaged(case: Case, draft: Draft) -> Draft:
    """Add `triaged` unless the issue leaves this queue, is flagged or waits (7, and the last point of 3d)."""
    names, issue, distributed = case.playbook.labels, case.issue, case.playbook.distributed
    flagged = draft.needs_review or issue.has_or_lost_label(names.review)
    is_unanswered = issue.history.wait and not issue.history.wait.answered
    waits = draft.already_asked or is_unanswered or (draft.requests and not case.labels_only)
    if names.triaged is None or flagged or waits or case.is_in_hand:
        return draft
    if distributed and distributed.queue in draft.labels:
        certain = draft.label("3d", "The distributed team's sub-queue is certain.", names.triaged)
        return certain if distributed.second_level else draft
    return draft if draft.stopped else draft.label("7", "Triage is complete.", names.triaged)
