"""The playbook's steps, in their order."""

from collections.abc import Callable
from dataclasses import replace

from triage.decide import duplicates, escalation, intake, labelling, routing, rules, waiting
from triage.decide.case import Case
from triage.decide.draft import Draft
from triage.decide.duty import Duty, has_priority_from_a_person
from triage.decide.guard import guard, guard_issue
from triage.plan import Plan

STEPS: tuple[Callable[[Case, Draft], Draft], ...] = (
    waiting.appeal,  # W3
    waiting.unanswered_request,  # W2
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
    home = case.assessment.transfer
    if home and home.value.casefold() == case.issue.repository.name.casefold():  # it is there already
        case = replace(case, assessment=case.assessment.model_copy(update={"transfer": None}))
    if case.duty is Duty.RELEASE_CHECK:
        plan = guard_issue(case.issue, case.config, escalation.flag_for_release(case, Draft()))
    else:
        plan = guard(case, _replacing_outdated_labels(case))
    gravity = round(case.assessment.gravity.confidence, 4) if case.assessment.gravity else None
    related = tuple(other.number for other in case.related)
    suggested = labelling.suggestions(case, plan)
    return plan.model_copy(
        update={
            "suggest_labels": tuple(reason.labels[0] for reason in suggested),
            "suggestion_reasons": suggested,
            "scores": case.assessment.scores,
            "related": related,
            "duplicates": duplicates.likely_duplicates(case),
            "gravity": gravity,
        }
    )


def _replacing_outdated_labels(case: Case) -> Draft:
    """Plan as if the labels from a form field's earlier answer were gone, and take off those that do not return."""
    issue = case.issue
    outdated = rules.outdated_labels(case, Draft(), issue.history.changed_fields) if case.playbook.rules else ()
    if outdated:
        remaining = tuple(name for name in issue.labels if name not in outdated)
        case = replace(case, facts=replace(case.facts, issue=replace(issue, labels=remaining)))
    draft = _rules_again(case, outdated) if case.duty is Duty.FIELD_CHANGED else _full_pass(case)
    for name in outdated:
        if case.config.canonical(name) not in draft.labels:
            draft = draft.unlabel("A4", f"The reporter changed the answer that gave `{name}`, so it comes off.", name)
    return draft


def _rules_again(case: Case, outdated: tuple[str, ...]) -> Draft:
    """Run only the rules that depend on a changed field. An issue that is marked triaged is not asked for more."""
    draft = rules.apply_rules(case, Draft(), case.issue.history.changed_fields)
    if case.issue.has_label(case.playbook.labels.triaged):
        draft = draft.keep(lambda action: not action.asks)
    if any(map(case.config.is_area, outdated)) and not draft.requests:
        draft = labelling.missing_area(case, draft)
    return _release_flag_by_itself(case, draft)


def _full_pass(case: Case) -> Draft:
    draft = _own_rules(case, _run_steps(case))
    rule_asks = any(action.asks for action in draft.actions) and not case.labels_only  # the answer may name the area
    if not (draft.stopped or rule_asks):
        draft = labelling.missing_area(case, draft)  # after the rules, since an area from a rule is certain
    return duplicates.name_duplicates(case, _mark_triaged(case, draft))


def _run_steps(case: Case) -> Draft:
    draft = Draft()
    for step in STEPS:
        draft = step(case, draft)
        if draft.stopped:
            break
    stays_here = not (draft.close or draft.transfer_to or draft.redirected)
    return _release_flag_by_itself(case, draft) if draft.stopped and stays_here else draft


def _release_flag_by_itself(case: Case, draft: Draft) -> Draft:
    """Add the flag for a person's priority label (5b), which the next run would otherwise owe."""
    return escalation.flag_for_release(case, draft) if has_priority_from_a_person(case.issue, case.playbook) else draft


def _own_rules(case: Case, draft: Draft) -> Draft:
    """Apply the repository's rules. A closed issue gets only their labels, and a transferred one gets nothing."""
    ruled = rules.apply_rules(case, draft)
    if ruled.transfer_to:
        return draft
    return ruled.keep(lambda action: action.only_labels or action in draft.actions) if ruled.close else ruled


def _mark_triaged(case: Case, draft: Draft) -> Draft:
    """Add `triaged` unless the issue leaves this queue, is flagged or waits (7, and the last point of 3d)."""
    names, issue, distributed = case.playbook.labels, case.issue, case.playbook.distributed
    flagged = draft.needs_review or issue.has_or_lost_label(names.review)
    waits = draft.unreproduced or (draft.requests and not case.labels_only)
    if names.triaged is None or flagged or waits:
        return draft
    if distributed and distributed.queue in draft.labels:
        certain = draft.label("3d", "The distributed team's sub-queue is certain.", names.triaged)
        return certain if distributed.second_level else draft
    return draft if draft.stopped else draft.label("7", "Triage is complete.", names.triaged)
