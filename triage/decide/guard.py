"""The guard that every plan passes: rules A1 to A7 and A11 hold whatever a classifier said or a step did."""

from dataclasses import replace

from triage.config import templates
from triage.config.playbook import Playbook
from triage.decide.case import Case
from triage.decide.draft import Action, Draft
from triage.decide.intake import external_files
from triage.issue import Issue
from triage.plan import Outcome, Plan, Reason

_CLOSING_COMMENTS = ((templates.FORUM,), (templates.NUMERICS,))


def guard(case: Case, draft: Draft) -> Plan:
    if blocked := _blocked_label(case, draft):
        draft = external_files(case, Draft()).review("A3", "A proposed label is unknown or forbidden.", blocked)
    if case.labels_only:
        quiet = tuple(action for action in draft.actions if action.template is None)
        draft = replace(draft, actions=quiet, close=False, transfer_to=None, new_body=None)
    said_before = case.issue.history.templates_sent.intersection(draft.templates)
    if draft.close and (said_before or not case.may_remove or draft.templates not in _CLOSING_COMMENTS):
        draft = Draft().review("A7", "Closing it is for a person to do.")
    return seal(case.issue, case.playbook, draft)


def seal(issue: Issue, playbook: Playbook, draft: Draft) -> Plan:
    """Leave out what is there already or was taken off (A4, A6), and mark any change as the bot's (6)."""
    names = playbook.labels
    reasons = [_reason(action, issue, names.review) for action in draft.actions]
    plan = Plan(
        number=issue.number,
        outcome=Outcome.SKIPPED,
        add_labels=tuple(dict.fromkeys(label for reason in reasons for label in reason.labels)),
        templates=tuple(template for template in draft.templates if template not in issue.history.templates_sent),
        close=draft.close,
        transfer_to=draft.transfer_to,
        new_body=draft.new_body,
        assignees=() if issue.assignees else next((each.assignees for each in draft.actions if each.assignees), ()),
        mentions=tuple(dict.fromkeys(name for action in draft.actions for name in action.mentions)),
        issue_type=None if issue.issue_type else next(filter(None, (each.issue_type for each in draft.actions)), None),
        comment_lists={each.template: each.listed for each in draft.actions if each.template and each.listed},
        reasons=tuple(reasons),
    )
    if not plan.changes_issue:
        return plan.model_copy(update={"reasons": (*reasons, Reason(rule="6", text="Nothing is left to change."))})
    # The marker is listed even when it is there, since after any change it must be.
    marker = () if issue.lost_label(names.marker) else (names.marker,)
    return plan.model_copy(
        update={
            "outcome": _outcome(draft, plan, names.triaged),
            "add_labels": (*plan.add_labels, *marker),
            "reasons": (*reasons, Reason(rule="6", text="The bot changed this issue.", labels=marker)),
        }
    )


def _blocked_label(case: Case, draft: Draft) -> str | None:
    found, config = case.assessment, case.config
    choices = (*found.labels, found.queue, found.sub_queue)
    proposed = [config.canonical(choice.value) for choice in choices if choice and choice.value is not None]
    blocked = (name for name in (*proposed, *draft.labels) if config.label(name) is None or config.is_forbidden(name))
    return next((name or "(an empty name)" for name in blocked), None)


def _reason(action: Action, issue: Issue, review_label: str) -> Reason:
    wanted = (review_label,) if action.review else action.reason.labels
    update: dict[str, object] = {"labels": tuple(label for label in wanted if not issue.has_or_lost_label(label))}
    if removed := [label for label in wanted if issue.lost_label(label)]:
        update |= {"rule": "A4", "text": f"A person took {', '.join(removed)} off, so it stays off."}
    return action.reason.model_copy(update=update)


def _outcome(draft: Draft, plan: Plan, triaged_label: str | None) -> Outcome:
    ranked = (
        (plan.close, Outcome.CLOSED),
        (plan.transfer_to, Outcome.TRANSFERRED),
        (draft.redirected, Outcome.REDIRECTED),
        (set(draft.requests).intersection(plan.templates), Outcome.WAITING),
        (draft.needs_review, Outcome.REVIEW),
        (triaged_label in plan.add_labels, Outcome.TRIAGED),
    )
    return next((outcome for holds, outcome in ranked if holds), Outcome.LABELLED)
