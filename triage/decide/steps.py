"""The playbook, in its order."""

from collections.abc import Callable

from triage.config.playbook import Playbook
from triage.decide import duplicates, escalation, intake, labelling, routing, rules
from triage.decide.case import Case
from triage.decide.draft import Action, Draft
from triage.decide.duty import Duty, has_priority_from_a_person
from triage.decide.guard import guard, seal
from triage.issue import Issue
from triage.plan import Plan

STEPS: tuple[Callable[[Case, Draft], Draft], ...] = (
    intake.unanswered_request,  # W2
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
    labelling.missing_area,  # 2.5b
    escalation.flag_for_review,  # 5a
    escalation.flag_for_release,  # 5b, 5c
)


def decide(case: Case) -> Plan:
    if case.duty is Duty.RELEASE_CHECK:
        plan = seal(case.issue, case.playbook, escalation.flag_for_release(case, Draft()))
    else:
        plan = guard(
            case, duplicates.name_duplicates(case, _mark_triaged(case, rules.apply_rules(case, _run_steps(case))))
        )
    gravity = round(case.assessment.gravity.confidence, 4) if case.assessment.gravity else None
    related = tuple(other.number for other in case.related)
    return plan.model_copy(
        update={
            "scores": case.assessment.scores,
            "related": related,
            "duplicates": duplicates.likely_duplicates(case),
            "gravity": gravity,
        }
    )


def refuse_transfer(plan: Plan, issue: Issue, playbook: Playbook, why: str) -> Plan:
    """Rule 2, when GitHub will not move the issue: a person has to."""
    done = tuple(Action(reason) for reason in plan.reasons if reason.rule != "6")
    draft = Draft(done).review("2", f"GitHub refused the transfer to {plan.transfer_to}; a person has to move it.", why)
    flagged = seal(issue, playbook, draft)
    changes = {
        "transfer_to": None,
        "outcome": flagged.outcome,
        "add_labels": flagged.add_labels,
        "reasons": flagged.reasons,
    }
    return plan.model_copy(update=changes)


def _run_steps(case: Case) -> Draft:
    draft = Draft()
    for step in STEPS:
        draft = step(case, draft)
        if draft.stopped:
            break
    stays_here = not (draft.close or draft.transfer_to or draft.redirected)
    if draft.stopped and stays_here and has_priority_from_a_person(case.issue, case.playbook):
        return escalation.flag_for_release(case, draft)  # 5b by itself, which the next run would otherwise owe
    return draft


def _mark_triaged(case: Case, draft: Draft) -> Draft:
    """7, and the last point of 3d."""
    names, issue, distributed = case.playbook.labels, case.issue, case.playbook.distributed
    flagged = draft.needs_review or issue.has_or_lost_label(names.review)
    waits = draft.unreproduced or draft.requests
    if names.triaged is None or flagged or waits:
        return draft
    if distributed and distributed.queue in draft.labels:
        return draft.label("3d", "The sub-queue is certain.", names.triaged) if distributed.second_level else draft
    return draft if draft.stopped else draft.label("7", "Triage is complete.", names.triaged)
