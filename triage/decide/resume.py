"""Plans the rest of an interrupted run without a classifier, yielding to what people have done since."""

from dataclasses import replace

from triage.config import templates
from triage.decide.case import Case
from triage.decide.draft import TYPE_RULE, Action, Draft
from triage.issue import Unfinished
from triage.plan import CloseReason, Outcome, Reason
from triage.read.links import redact

_RESUMED = Reason(rule="6", text="An interrupted run is finished from the plan in its comment.")


def resume(case: Case) -> Draft:
    """Plan what is left. The marker may have been tampered with, so only what the configuration allows is done."""
    issue, rest, names = case.issue, case.issue.history.unfinished, case.playbook.labels
    assert rest is not None
    draft = _writes_left(case, rest)
    if issue.has_or_lost_label(names.review):
        draft = draft.without_labels(names.triaged)
    if not (rest.close or rest.transfer_to):
        return draft
    is_contested = rest.people_acted or issue.history.reopened or (case.labels_only and not rest.for_maintainer)
    if not is_contested and rest.transfer_to in case.playbook.transfer.targets and not rest.close:
        return replace(draft, transfer_to=rest.transfer_to)
    if not is_contested and not rest.transfer_to and (close := _configured_close(case, rest)):
        return replace(draft.add(Action(_RESUMED, original=close[1])), close=close[0])
    return draft.review("A8", "The issue has changed since our comment, so a person decides.")


def _writes_left(case: Case, rest: Unfinished) -> Draft:
    issue, config, rules = case.issue, case.config, case.playbook.rules
    assignees = tuple(name for name in rest.assignees if any(name in rule.assign for rule in rules))
    is_learned_type = not any(rule.type == rest.issue_type for rule in rules)
    issue_type = None if is_learned_type and "issue_types" in case.playbook.off else rest.issue_type
    why_typed = _RESUMED.model_copy(update={"rule": TYPE_RULE}) if is_learned_type else _RESUMED
    ours = tuple(name for name in rest.remove_labels if name in issue.history.our_labels)
    new_body = redact(issue.body, case.playbook.downloads) if rest.redact else issue.body
    actions = (
        Action(_RESUMED, remove_labels=ours),
        *([Action(_RESUMED, assignees=assignees)] if assignees else []),
        *([Action(why_typed, issue_type=issue_type)] if issue_type else []),
        *(Action(_RESUMED, other_write=write) for write in rest.other_writes.items() if not rest.people_acted),
    )
    draft = Draft(
        actions,
        new_body=None if new_body == issue.body else new_body,
        redirected=rest.outcome == Outcome.REDIRECTED,
        for_maintainer=rest.for_maintainer,
    )
    for name in rest.labels:
        if config.label(name) and not config.is_forbidden(name):
            draft = draft.label("6", f"`{name}` was planned by a run that was interrupted.", config.canonical(name))
    return draft


def _configured_close(case: Case, rest: Unfinished) -> tuple[CloseReason, int | None] | None:
    """The reason and the original with which the configuration closes after that comment, if it still does."""
    issue, playbook = case.issue, case.playbook
    closes_for_silence = playbook.waiting.close_after_days is not None and rest.was_warned and not issue.is_planned
    steps = {
        templates.FORUM: playbook.questions.close,
        templates.NUMERICS: playbook.numerics is not None and playbook.numerics.close,
        templates.UNANSWERED: closes_for_silence,
    }
    if any(steps.get(template) for template in rest.templates):
        return "not planned", None
    closing = (rule for rule in playbook.pass_rules if rule.comment in rest.templates)
    for rule in closing:
        if rule.close and not (rule.original and issue.repository.why_no_original(rule.original, issue.number)):
            return rule.close, rule.original
    return None
