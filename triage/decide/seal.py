"""Turns a guarded draft into a plan, leaving out what is there already and what a person has taken back."""

from collections.abc import Iterable

from triage.config.playbook import Playbook
from triage.decide.draft import Action, Draft
from triage.issue import History, Issue
from triage.plan import Outcome, Plan, Reason


def seal(issue: Issue, playbook: Playbook, draft: Draft) -> Plan:
    """Repeat nothing (A6), overrule nobody (A4), and mark any change as the bot's (6). The last reason is step 6's."""
    names, history = playbook.labels, issue.history
    draft = draft.keep(lambda action: not action.remove_labels or any(map(issue.has_label, action.remove_labels)))
    reasons = list(dict.fromkeys(_reason(action, issue, names.review) for action in draft.actions))
    posting = [each for each in draft.actions if each.template and _is_unsaid(each, history)]
    mentioning = [each for each in draft.actions if each.mentions and _is_unsaid(each, history)]
    plan = Plan(
        number=issue.number,
        outcome=Outcome.SKIPPED,
        add_labels=_unique(label for reason in reasons for label in reason.labels),
        remove_labels=_unique(name for each in draft.actions for name in each.remove_labels if issue.has_label(name)),
        templates=_unique(each.template or "" for each in posting),
        asks=_unique(each.template or "" for each in posting if each.asks),
        close=draft.close is not None,
        close_reason=draft.close,
        original=next((each.original for each in reversed(draft.actions) if each.original), None),
        deadline=draft.deadline,
        reopen=draft.reopen,
        transfer_to=draft.transfer_to,
        new_body=draft.new_body,
        assignees=_assignees(issue, draft),
        mentions=_unique(
            name
            for each in mentioning
            for name in each.mentions
            if each.repeatable or name.casefold() not in history.mentioned
        ),
        issue_type=_issue_type(issue, draft),
        other_writes=dict(action.other_write for action in draft.actions if action.other_write),
        comment_lists={each.template: each.listed for each in draft.actions if each.template and each.listed},
        is_flagged=draft.needs_review and not issue.has_or_lost_label(names.review),
        can_be_appealed=draft.close is not None and not draft.is_final,
        for_maintainer=draft.for_maintainer,
        orders=_unique(each.order for each in (*posting, *mentioning) if each.order),
    )
    if not plan.changes_issue:
        return plan.model_copy(update={"reasons": (*reasons, Reason(rule="6", text="Nothing is left to change."))})
    # The signature is listed even when it is there, since after any change it must be.
    is_unsigned = draft.is_ticked or issue.lost_label(names.signature)
    signature = () if is_unsigned else (issue.repository.spelling(names.signature) or names.signature,)
    return plan.model_copy(
        update={
            "outcome": _outcome(draft, plan, names.triaged),
            "add_labels": _unique((*plan.add_labels, *signature)),
            "reasons": (*reasons, Reason(rule="6", text="The bot changed this issue.", labels=signature)),
        }
    )


def refuse_transfer(plan: Plan, issue: Issue, playbook: Playbook, why: str) -> Plan:
    """The plan for an issue that GitHub will not transfer: a person has to move it (2)."""
    text = f"GitHub refused the transfer to {plan.transfer_to}; a person has to move the issue."
    flagged = seal(issue, playbook, Draft(tuple(map(Action, plan.reasons[:-1]))).review("2", text, why))
    changes = {
        name: getattr(flagged, name) for name in ("transfer_to", "outcome", "add_labels", "reasons", "is_flagged")
    }
    return plan.model_copy(update=changes)


def _reason(action: Action, issue: Issue, review_label: str) -> Reason:
    """The action's reason with the labels that it really adds, or the reason why a person's choice stands."""
    wanted = (review_label,) if action.review else action.reason.labels
    # What an earlier order took off is no veto against a later one.
    vetoed = issue.history.removed_labels | (frozenset() if action.order else issue.history.ordered_off)
    if removed := [label for label in wanted if label.casefold() in vetoed]:
        return Reason(rule="A4", text=f"A person took {', '.join(removed)} off, so it stays off.")
    if action.assignees and not _may_assign(action, issue):
        return Reason(rule="A4", text="The issue has or had an assignee, so nobody is assigned.")
    if action.issue_type and not _may_set_type(action, issue):
        return Reason(rule="A4", text="The issue has or had a type, so none is set.")
    labels = tuple(issue.repository.spelling(label) or label for label in wanted if not issue.has_label(label))
    return action.reason.model_copy(update={"labels": labels})


def _is_unsaid(action: Action, history: History) -> bool:
    return action.repeatable or not history.may_have_posted(action.template or "")


def _may_assign(action: Action, issue: Issue) -> bool:
    return not issue.assignees and (action.repeatable or not issue.history.assignees_changed)


def _may_set_type(action: Action, issue: Issue) -> bool:
    return not issue.issue_type and (action.repeatable or not issue.history.type_changed)


def _assignees(issue: Issue, draft: Draft) -> tuple[str, ...]:
    """Those of the first action that names someone whom GitHub has not refused."""
    refused, allowed = issue.repository.refusals, (each for each in draft.actions if _may_assign(each, issue))
    choices = (tuple(name for name in each.assignees if ("assign", name) not in refused) for each in allowed)
    return next(filter(None, choices), ())


def _issue_type(issue: Issue, draft: Draft) -> str | None:
    named = (action.issue_type for action in draft.actions if action.issue_type and _may_set_type(action, issue))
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
