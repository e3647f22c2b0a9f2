"""Turns a guarded draft into a plan, leaving out what is there already and what a person has taken back."""

from collections.abc import Iterable

from triage.config.playbook import Playbook
from triage.decide.draft import Action, Draft
from triage.issue import Issue
from triage.plan import Outcome, Plan, Reason


def seal(issue: Issue, playbook: Playbook, draft: Draft) -> Plan:
    """Repeat nothing (A6), overrule nobody (A4), and mark any change as the bot's (6). The last reason is step 6's."""
    names, history = playbook.labels, issue.history
    draft = draft.keep(lambda action: not action.remove_labels or any(_ours_to_remove(issue, action.remove_labels)))
    reasons = list(dict.fromkeys(_reason(action, issue, names.review) for action in draft.actions))
    mentions = (name for action in draft.actions for name in action.mentions if not history.comment_deleted)
    plan = Plan(
        number=issue.number,
        outcome=Outcome.SKIPPED,
        add_labels=_unique(label for reason in reasons for label in reason.labels),
        remove_labels=_unique(name for each in draft.actions for name in _ours_to_remove(issue, each.remove_labels)),
        templates=tuple(template for template in draft.templates if template not in history.templates_sent),
        asks=tuple(template for template in draft.requests if template not in history.templates_sent),
        close=draft.close,
        reopen=draft.reopen,
        transfer_to=draft.transfer_to,
        new_body=draft.new_body,
        assignees=_assignees(issue, draft),
        mentions=_unique(name for name in mentions if name.casefold() not in history.mentioned),
        issue_type=_issue_type(issue, draft),
        other_writes=dict(action.other_write for action in draft.actions if action.other_write),
        comment_lists={each.template: each.listed for each in draft.actions if each.template and each.listed},
    )
    if not plan.changes_issue:
        return plan.model_copy(update={"reasons": (*reasons, Reason(rule="6", text="Nothing is left to change."))})
    # The marker is listed even when it is there, since after any change it must be.
    marker = () if issue.lost_label(names.marker) else (issue.repository.spelling(names.marker) or names.marker,)
    return plan.model_copy(
        update={
            "outcome": _outcome(draft, plan, names.triaged),
            "add_labels": _unique((*plan.add_labels, *marker)),
            "reasons": (*reasons, Reason(rule="6", text="The bot changed this issue.", labels=marker)),
        }
    )


def refuse_transfer(plan: Plan, issue: Issue, playbook: Playbook, why: str) -> Plan:
    """The plan for an issue that GitHub will not transfer: a person has to move it (2)."""
    text = f"GitHub refused the transfer to {plan.transfer_to}; a person has to move the issue."
    flagged = seal(issue, playbook, Draft(tuple(map(Action, plan.reasons[:-1]))).review("2", text, why))
    changes = {name: getattr(flagged, name) for name in ("transfer_to", "outcome", "add_labels", "reasons")}
    return plan.model_copy(update=changes)


def _reason(action: Action, issue: Issue, review_label: str) -> Reason:
    """The action's reason with the labels that it really adds, or the reason why a person's choice stands."""
    history, wanted = issue.history, (review_label,) if action.review else action.reason.labels
    if removed := [label for label in wanted if issue.lost_label(label)]:
        return Reason(rule="A4", text=f"A person took {', '.join(removed)} off, so it stays off.")
    if action.assignees and (issue.assignees or history.assignees_changed):
        return Reason(rule="A4", text="The issue has or had an assignee, so nobody is assigned.")
    if action.issue_type and (issue.issue_type or history.type_changed):
        return Reason(rule="A4", text="The issue has or had a type, so none is set.")
    labels = tuple(issue.repository.spelling(label) or label for label in wanted if not issue.has_label(label))
    return action.reason.model_copy(update={"labels": labels})


def _ours_to_remove(issue: Issue, labels: Iterable[str]) -> list[str]:
    return [name for name in labels if issue.has_label(name) and name.casefold() in issue.history.our_labels]


def _assignees(issue: Issue, draft: Draft) -> tuple[str, ...]:
    """Those of the first action that names someone whom GitHub has not refused."""
    if issue.assignees or issue.history.assignees_changed:
        return ()
    refused = issue.repository.refusals
    choices = (tuple(name for name in each.assignees if ("assign", name) not in refused) for each in draft.actions)
    return next(filter(None, choices), ())


def _issue_type(issue: Issue, draft: Draft) -> str | None:
    if issue.issue_type or issue.history.type_changed:
        return None
    named = (action.issue_type for action in draft.actions if action.issue_type)
    return next((name for name in named if ("type", name) not in issue.repository.refusals), None)


def _outcome(draft: Draft, plan: Plan, triaged_label: str | None) -> Outcome:
    ranked = (
        (plan.close, Outcome.CLOSED),
        (plan.transfer_to, Outcome.TRANSFERRED),
        (draft.redirected, Outcome.REDIRECTED),
        (plan.asks, Outcome.WAITING),
        (draft.needs_review, Outcome.REVIEW),
        (triaged_label and triaged_label.casefold() in map(str.casefold, plan.add_labels), Outcome.TRIAGED),
    )
    return next((outcome for holds, outcome in ranked if holds), Outcome.LABELLED)


def _unique(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
