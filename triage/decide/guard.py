"""The guard that turns a draft into a plan, and holds it to the standing rules whatever a classifier or a step did.

It only takes things out of a draft, or calls a person in their place. `restrain` applies to the bot's own pass, and
`guard` to the whole draft, with maintainers' orders.
"""

from collections.abc import Iterable
from dataclasses import replace

from triage.config import Config, templates
from triage.config.playbook import Playbook
from triage.decide.case import WHOLE_PASSES, Case, Duty
from triage.decide.draft import Action, Draft
from triage.decide.intake import external_files
from triage.decide.waiting import may_close_for_silence
from triage.issue import History, Issue
from triage.plan import Outcome, Plan, Reason
from triage.read.links import LONGEST_BODY, redacted
from triage.support.names import NO_NAMES, Names


def restrain(case: Case, draft: Draft) -> Draft:
    """Hold the bot's own pass to the standing rules. A maintainer's orders join it afterwards, and are not so bound."""
    if blocked := _blocked_label(case, draft):
        links_only = external_files(case, Draft(reopen=draft.reopen))
        draft = links_only.review("A3", "A proposed label is unknown or forbidden, so a person decides.", blocked)
    if case.labels_only and not draft.for_maintainer:
        draft = _only_labels(draft)
    if draft.close and not _may_close(case, draft):
        draft = Draft().review("A7", "Only a person may close this issue.")
    return _with_allowed_edit(case, _yielding_to_people(case, draft))


def guard(case: Case, draft: Draft) -> Plan:
    """Turn the whole draft into a plan, without what the repository lacks or what people have settled."""
    issue, playbook = case.issue, case.playbook
    missing = tuple(name for name in draft.labels if not issue.repository.spelling(name))
    draft = _without_missing_labels(issue, case.config, draft, missing) if missing else draft
    if (draft.needs_review or issue.has_label(playbook.labels.review)) and not draft.close:
        # A reporter is not told about rounding while a person is asked whether it is a bug (1.6b).
        draft = draft.keep(lambda action: action.template != templates.NUMERICS or bool(action.order))
    if case.is_in_hand:
        draft = draft.keep(lambda action: not action.review or bool(action.order))
    if refusal := issue.repository.refusals.get(("transfer", draft.transfer_to or "")):
        text = f"GitHub refused the transfer to {draft.transfer_to}; a person has to move the issue."
        draft = replace(draft, transfer_to=None).review("2", text, refusal)
    return _signed(case, draft, _as_plan(issue, playbook, draft, missing))


def _yielding_to_people(case: Case, draft: Draft) -> Draft:
    """No label contradicts a person's issue type, and an issue that has a verdict gets no type and no flag (A4)."""
    config, issue_type = case.config, case.issue.peoples_type
    if contrary := [name for name in draft.labels if config.contradicts(name, issue_type)]:
        text = f"The issue's type is {issue_type}, so `{contrary[0]}` is left off."
        draft = draft.without_labels(*contrary).note("A4", text)
    if case.verdict is None or case.duty is Duty.APPEALED:  # an appeal always reaches a person (W3)
        return draft
    release = case.playbook.release
    kept = draft.without_labels(*config.types, release.label if release else None)
    kept = kept.keep(lambda action: not (action.review or action.issue_type))
    text = f"A person marked the issue `{case.verdict}`, so it gets no type and no flag."
    return draft if kept == draft else kept.note("A4", text)


def _with_allowed_edit(case: Case, draft: Draft) -> Draft:
    """A body is never edited against a maintainer, or without a comment that says why."""
    history = case.issue.history
    if draft.new_body is None:
        return draft
    if history.link_restored:
        return replace(draft, new_body=None).note("A4", "A maintainer put a link back, so the body stays as it is.")
    if not templates.REQUESTS & history.templates_sent.union(() if history.comment_deleted else draft.templates):
        unexplained = draft.keep(lambda action: action.reason.rule != "1.5b")
        return replace(unexplained, new_body=None).review(
            "1.5b", "The links are left in, since the bot cannot post a comment that explains their removal."
        )
    is_too_long = len(draft.new_body) > LONGEST_BODY
    return replace(draft, new_body=redacted(case.issue.body, case.playbook.downloads)) if is_too_long else draft


def _blocked_label(case: Case, draft: Draft) -> str | None:
    """The first label, of the classifier's or the draft's, that is not in the catalogue (A1) or is forbidden (A2)."""
    found, config = case.assessment, case.config
    # Step 3d leaves off a sub-queue that the playbook knows and `labels.json` lacks, so naming one is no fault.
    known = case.playbook.distributed.sub_queues if case.playbook.distributed else {}
    sub_queue = found.sub_queue if found.sub_queue and found.sub_queue.value not in known else None
    choices = (*found.labels, found.queue, sub_queue) if case.duty in WHOLE_PASSES else ()
    proposed = [config.canonical(choice.value) for choice in choices if choice and choice.value is not None]
    blocked = (name for name in (*proposed, *draft.labels) if config.label(name) is None or config.is_forbidden(name))
    return next((name or "(an empty name)" for name in blocked), None)


def _only_labels(draft: Draft) -> Draft:
    kept = replace(draft.keep(lambda action: action.only_labels), close=None, transfer_to=None, new_body=None)
    text = "A maintainer or CI looks after this issue, so it gets labels and nothing else."
    return draft if kept == draft else kept.note("A11", text)


def _may_close(case: Case, draft: Draft) -> bool:
    """Only a usage question, expected numerics, a rule or configured silence closes, each with a new comment (A7)."""
    if Duty.RESUME in case.duty:  # its comment is there, and `resume` has checked the close
        return True
    if draft.templates == (templates.UNANSWERED,):
        return case.duty is Duty.UNANSWERED and may_close_for_silence(case.issue, case.playbook)
    of_steps = [templates.FORUM, templates.NUMERICS] if case.may_close_or_transfer else []
    of_rules = [rule.comment for rule in case.playbook.pass_rules if rule.close and case.may_close_by_rule]
    is_new = not any(map(case.issue.history.may_have_posted, draft.templates))
    return is_new and len(draft.templates) == 1 and draft.templates[0] in (*of_steps, *of_rules)


def _without_missing_labels(issue: Issue, config: Config, draft: Draft, missing: tuple[str, ...]) -> Draft:
    """Leave out the labels that the repository lacks, and flag an issue that thereby loses its queue or only area."""
    draft = draft.without_labels(*missing).note("A1", f"The repository has no usable label {', '.join(missing)}.")
    lacks_area = config.playbook.labels.triaged and not any(map(config.is_area, (*draft.labels, *issue.labels)))
    lost_its_place = any(map(config.queue_of, missing)) or (lacks_area and any(map(config.is_area, missing)))
    if not lost_its_place or draft.close or draft.transfer_to:
        return draft
    draft = replace(draft.without_labels(config.playbook.labels.triaged), redirected=False)
    return draft.review("A8", "Without that label the issue has no queue or area, so a person decides.")


def _as_plan(issue: Issue, playbook: Playbook, draft: Draft, missing: tuple[str, ...]) -> Plan:
    """The draft's actions, without those that would repeat us (A6) or overrule a person (A4)."""
    names, history = playbook.labels, issue.history
    draft = draft.keep(lambda action: not action.remove_labels or any(map(issue.has_label, action.remove_labels)))
    actions = [_as_allowed(action, issue, names.review) for action in draft.actions]
    posting = [each for each in actions if each.template and each.is_unsaid(history)]
    mentioning = [each for each in actions if each.mentions and each.is_unsaid(history)]
    issue_types = (each.issue_type for each in actions if each.issue_type)
    return Plan(
        number=issue.number,
        outcome=Outcome.SKIPPED,
        add_labels=_unique(label for each in actions for label in each.reason.labels),
        remove_labels=_unique(name for each in actions for name in each.remove_labels if issue.has_label(name)),
        templates=_unique(each.template or "" for each in posting),
        asks=_unique(each.template or "" for each in posting if each.asks),
        close=draft.close is not None,
        close_reason=draft.close,
        original=next((each.original for each in reversed(actions) if each.original), None),
        deadline=draft.deadline,
        reopen=draft.reopen,
        transfer_to=draft.transfer_to,
        new_body=draft.new_body,
        assignees=_assignees(actions, issue),
        mentions=_unique(name for each in mentioning for name in _not_yet_mentioned(each, history)),
        issue_type=next((name for name in issue_types if ("type", name) not in issue.repository.refusals), None),
        other_writes=dict(each.other_write for each in actions if each.other_write),
        comment_lists={each.template: each.listed for each in actions if each.template and each.listed},
        is_flagged=draft.needs_review and not issue.has_or_lost_label(names.review),
        can_be_appealed=draft.close is not None and not draft.is_final,
        for_maintainer=draft.for_maintainer,
        orders=_unique(each.order for each in (*posting, *mentioning) if each.order),
        reasons=tuple(dict.fromkeys(each.reason for each in actions)),
        missing_labels=missing,
    )


def _signed(case: Case, draft: Draft, plan: Plan) -> Plan:
    """Mark any change as the bot's with the signature label (6), or say why there is none."""
    issue, names = case.issue, case.playbook.labels
    if not plan.changes_issue:
        unsure = (
            f"The bot is not sure of any {'further ' if issue.labels else ''}label, so it leaves the issue as it is."
        )
        text = unsure if case.duty is Duty.FIRST_PASS and not case.is_in_hand else "The issue needs no further change."
        return plan.model_copy(update={"reasons": (*plan.reasons, Reason(rule="6", text=text))})
    # The plan lists the signature even if the issue has it already, to show that every change comes with it.
    # Ticks in the queue are the maintainers' work, so they are not signed as ours.
    is_unsigned = case.duty is Duty.TICKED or issue.lost_label(names.signature)
    signature = () if is_unsigned else (issue.repository.spelling(names.signature) or names.signature,)
    return plan.model_copy(
        update={
            "outcome": _outcome(case, draft, plan),
            "add_labels": _unique((*plan.add_labels, *signature)),
            "reasons": (*plan.reasons, Reason(rule="6", text="The bot changed this issue.", labels=signature)),
        }
    )


def _as_allowed(action: Action, issue: Issue, review_label: str) -> Action:
    """The action with the labels that it really adds, or only a note of why a person's choice stands (A4)."""
    wanted, history = action.labels(review_label), issue.history
    # A label that an order took off stays off for the bot, but a later order may put it back.
    vetoed = history.removed_labels | (NO_NAMES if action.order else history.ordered_off)
    if removed := [label for label in wanted if label in vetoed]:
        return Action(Reason(rule="A4", text=f"A person took {', '.join(removed)} off, so it stays off."))
    if action.assignees and (issue.assignees or (history.assignees_changed and not action.repeatable)):
        return Action(Reason(rule="A4", text="The issue has or had an assignee, so nobody is assigned."))
    if action.issue_type and (issue.issue_type or (history.type_changed and not action.repeatable)):
        return Action(Reason(rule="A4", text="The issue has or had a type, so none is set."))
    labels = tuple(issue.repository.spelling(label) or label for label in wanted if not issue.has_label(label))
    return replace(action, reason=action.reason.model_copy(update={"labels": labels}))


def _not_yet_mentioned(action: Action, history: History) -> list[str]:
    return [name for name in action.mentions if action.repeatable or name not in history.mentioned]


def _assignees(actions: list[Action], issue: Issue) -> tuple[str, ...]:
    """Those of the first action that names someone whom GitHub has not refused."""
    refused = issue.repository.refusals
    choices = (tuple(name for name in each.assignees if ("assign", name) not in refused) for each in actions)
    return next(filter(None, choices), ())


def _outcome(case: Case, draft: Draft, plan: Plan) -> Outcome:
    """An interrupted run gets the outcome of its whole plan, which the remaining writes alone may not show."""
    names, wait = case.playbook.labels, case.issue.history.wait
    resumed = case.issue.history.unfinished if Duty.RESUME in case.duty else None
    ranked = (
        (resumed and resumed.outcome == Outcome.WAITING and not (wait and wait.answered), Outcome.WAITING),
        (plan.close, Outcome.CLOSED),
        (plan.transfer_to, Outcome.TRANSFERRED),
        (draft.redirected, Outcome.REDIRECTED),
        (plan.asks, Outcome.WAITING),
        (draft.needs_review, Outcome.REVIEW),
        (names.triaged in Names(plan.add_labels), Outcome.TRIAGED),
        (resumed and case.issue.has_label(names.review), Outcome.REVIEW),
    )
    return next((outcome for holds, outcome in ranked if holds), Outcome.LABELLED)


def _unique(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
