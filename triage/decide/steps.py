"""The playbook, in its order."""

from collections.abc import Callable

from triage.config import templates
from triage.config.playbook import Playbook
from triage.decide import escalation, intake, labelling, routing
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
        plan = guard(case, _name_duplicates(case, _mark_triaged(case, _run_steps(case))))
    related = tuple(other.number for other in case.related)
    return plan.model_copy(
        update={"scores": case.assessment.scores, "related": related, "duplicates": _duplicates(case)}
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
    waits = draft.unreproduced or templates.REQUESTS.intersection(draft.templates)
    if names.triaged is None or flagged or waits:
        return draft
    if distributed and distributed.queue in draft.labels:
        return draft.label("3d", "The sub-queue is certain.", names.triaged) if distributed.second_level else draft
    return draft if draft.stopped else draft.label("7", "Triage is complete.", names.triaged)


def _duplicates(case: Case) -> tuple[int, ...]:
    least = max(case.playbook.related.duplicate_similarity, 0.01)
    return tuple(other.number for other in case.related if other.similarity >= least)


def _name_duplicates(case: Case, draft: Draft) -> Draft:
    if not (case.playbook.related.comment and _duplicates(case)) or draft.stopped or len(draft.templates) > 1:
        return draft
    return draft.comment("A10", "Likely duplicates are named, as the configuration asks.", templates.DUPLICATE)
