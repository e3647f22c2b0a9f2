"""Plans the rest of an interrupted run without a classifier, yielding to what people have done since."""

from dataclasses import dataclass, field, replace

from triage.config import Config, templates
from triage.decide.draft import Action, Draft
from triage.decide.duty import is_protected, out_of_bounds
from triage.decide.guard import guard_issue
from triage.decide.waiting import CLOSE_UNANSWERED
from triage.issue import Issue
from triage.plan import Outcome, Plan, Reason
from triage.read.links import redact

_RESUMED = Reason(rule="6", text="An interrupted run is finished from the plan in its comment.")


@dataclass(frozen=True)
class Unfinished:
    """The plan in our latest comment, less what the timeline shows as settled. Someone may have tampered with it."""

    outcome: Outcome
    templates: tuple[str, ...]  # of that comment
    labels: tuple[str, ...] = ()
    remove_labels: tuple[str, ...] = ()
    assignees: tuple[str, ...] = ()
    issue_type: str | None = None
    other_writes: dict[str, str] = field(default_factory=dict)
    redact: bool = False
    close: bool = False
    transfer_to: str | None = None
    people_acted: bool = False  # someone has commented on the issue or changed it since the plan was made


def resume(issue: Issue, config: Config, rest: Unfinished) -> Plan | None:
    """What is still owed, if anything. Only what the configuration itself allows is carried out."""
    names, request = config.playbook.labels, issue.history.request
    if out_of_bounds(issue, config.playbook) or issue.has_label(names.triaged):
        return None
    if request and request.answered and not rest.transfer_to:
        return None  # the answer brings a whole new pass (W1)
    draft = _writes_left(issue, config, rest)
    if issue.has_or_lost_label(names.review):
        draft = draft.without_labels(names.triaged)
    elif (rest.close or rest.transfer_to) and _may_send_away(issue, config, rest):
        draft = replace(draft, close=rest.close, transfer_to=rest.transfer_to)
    elif rest.close or rest.transfer_to:
        draft = draft.review("A8", "The issue has changed since our comment, so a person decides.")
    plan = guard_issue(issue, config, draft)
    if plan.outcome is Outcome.LABELLED and issue.has_label(names.review):
        plan = plan.model_copy(update={"outcome": Outcome.REVIEW})
    if plan.outcome is not Outcome.SKIPPED and rest.outcome is Outcome.WAITING:
        plan = plan.model_copy(update={"outcome": Outcome.WAITING})
    return plan if plan.changes_issue else None


def _writes_left(issue: Issue, config: Config, rest: Unfinished) -> Draft:
    rules = config.playbook.rules
    assignees = tuple(name for name in rest.assignees if any(name in rule.assign for rule in rules))
    issue_type = rest.issue_type if any(rule.type == rest.issue_type for rule in rules) else None
    new_body = redact(issue.body, config.playbook.downloads) if rest.redact else issue.body
    actions = (
        Action(_RESUMED, remove_labels=rest.remove_labels),
        *([Action(_RESUMED, assignees=assignees)] if assignees else []),
        *([Action(_RESUMED, issue_type=issue_type)] if issue_type else []),
        *(Action(_RESUMED, other_write=write) for write in rest.other_writes.items() if not rest.people_acted),
    )
    draft = Draft(actions, None if new_body == issue.body else new_body, redirected=rest.outcome is Outcome.REDIRECTED)
    for name in rest.labels:
        if config.label(name) and not config.is_forbidden(name):
            draft = draft.label("6", f"`{name}` is in the plan of our comment.", config.canonical(name))
    return draft


def _may_send_away(issue: Issue, config: Config, rest: Unfinished) -> bool:
    """Whether the configuration still allows the close or transfer, and nobody has said or done anything since."""
    playbook = config.playbook
    if rest.people_acted or issue.history.reopened or is_protected(issue, playbook):
        return False
    if rest.transfer_to:
        return rest.transfer_to in playbook.transfer.targets and not rest.close
    closes = {
        templates.FORUM: playbook.questions.close,
        templates.NUMERICS: playbook.numerics is not None and playbook.numerics.close,
        CLOSE_UNANSWERED: playbook.waiting.close_after_days is not None,
    }
    return any(closes.get(template) for template in rest.templates)
