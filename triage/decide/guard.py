"""The guard that every plan passes: rules A1 to A7 and A11 hold whatever a classifier said or a step did."""

from dataclasses import replace

from triage.config import Config, templates
from triage.decide.case import Case
from triage.decide.draft import Draft
from triage.decide.duty import Duty, is_protected, may_close_for_silence
from triage.decide.intake import external_files
from triage.decide.redaction import LONGEST_BODY, redacted
from triage.decide.seal import refuse_transfer, seal
from triage.decide.waiting import CLOSE_UNANSWERED, waiting_label
from triage.issue import Issue
from triage.plan import Plan


def guard(case: Case, draft: Draft) -> Plan:
    """Turn the draft of a classified issue into a plan that keeps the rules."""
    if blocked := _blocked_label(case, draft):
        links_only = external_files(case, Draft(reopen=draft.reopen))
        draft = links_only.review("A3", "A proposed label is unknown or forbidden, so a person decides.", blocked)
    if case.labels_only:
        draft = _only_labels(draft)
    if draft.close and not _may_close(case, draft):
        draft = Draft().review("A7", "Only a person may close this issue.")
    return guard_issue(case.issue, case.config, waiting_label(case, draft))


def guard_issue(issue: Issue, config: Config, draft: Draft) -> Plan:
    """The part of the guard that needs no classifier, which resumed plans pass too."""
    if is_protected(issue, config.playbook):
        draft = _only_labels(draft)
    if draft.new_body is not None and issue.history.link_restored:
        draft = replace(draft, new_body=None).note("A4", "A maintainer put a link back, so the body stays as it is.")
    if draft.new_body is not None and len(draft.new_body) > LONGEST_BODY:
        draft = replace(draft, new_body=redacted(issue.body, config.playbook.downloads))
    draft = _without_missing_labels(issue, config, draft)
    if (draft.needs_review or issue.has_label(config.playbook.labels.review)) and not draft.close:
        # A reporter is not told about rounding while a person is asked whether it is a bug (1.6b).
        draft = draft.keep(lambda action: action.template != templates.NUMERICS)
    plan = seal(issue, config.playbook, draft)
    refusal = issue.repository.refusals.get(("transfer", plan.transfer_to or ""))
    return refuse_transfer(plan, issue, config.playbook, refusal) if refusal else plan


def _blocked_label(case: Case, draft: Draft) -> str | None:
    """The first label, of the classifier's or the draft's, that is not in the catalogue (A1) or is forbidden (A2)."""
    found, config = case.assessment, case.config
    # Step 3d leaves off a sub-queue that the playbook knows and `labels.json` lacks, so naming one is no fault.
    known = case.playbook.distributed.sub_queues if case.playbook.distributed else {}
    sub_queue = found.sub_queue if found.sub_queue and found.sub_queue.value not in known else None
    choices = () if case.duty is Duty.FIELD_CHANGED else (*found.labels, found.queue, sub_queue)
    proposed = [config.canonical(choice.value) for choice in choices if choice and choice.value is not None]
    blocked = (name for name in (*proposed, *draft.labels) if config.label(name) is None or config.is_forbidden(name))
    return next((name or "(an empty name)" for name in blocked), None)


def _only_labels(draft: Draft) -> Draft:
    kept = replace(draft.keep(lambda action: action.only_labels), close=False, transfer_to=None, new_body=None)
    return (
        draft if kept == draft else kept.note("A11", "This issue is only labelled, so all other changes are left out.")
    )


def _may_close(case: Case, draft: Draft) -> bool:
    """Only a usage question, expected numerics or configured silence closes, each with its own new comment (A7)."""
    if draft.templates == (CLOSE_UNANSWERED,):
        return case.duty is Duty.UNANSWERED and may_close_for_silence(case.issue, case.playbook)
    said_before = case.issue.history.templates_sent.intersection(draft.templates)
    return case.may_remove and not said_before and draft.templates in ((templates.FORUM,), (templates.NUMERICS,))


def _without_missing_labels(issue: Issue, config: Config, draft: Draft) -> Draft:
    """Leave out the labels that the repository lacks, and flag an issue that thereby loses its queue or only area."""
    missing = [name for name in draft.labels if not issue.repository.spelling(name)]
    if not missing:
        return draft
    draft = draft.without_labels(*missing).note("A1", f"The repository has no usable label {', '.join(missing)}.")
    lacks_area = config.playbook.labels.triaged and not any(map(config.is_area, (*draft.labels, *issue.labels)))
    lost_its_place = any(map(config.queue_of, missing)) or (lacks_area and any(map(config.is_area, missing)))
    if not lost_its_place or draft.close or draft.transfer_to:
        return draft
    draft = replace(draft.without_labels(config.playbook.labels.triaged), redirected=False)
    return draft.review("A8", "Without that label the issue has no queue or area, so a person decides.")
