"""Looks up what only the repository knows, as an input to `decide`: labels, roles, other issues and turns."""

from triage.apply.label_setup import essential_labels, require_labels
from triage.config import Config
from triage.github.repository import Repository
from triage.issue import Issue, is_bot
from triage.live.related import stale_related
from triage.live.screening import QUIET_TIME
from triage.pipeline import Verdict
from triage.warnings import Warn


def gather(repository: Repository, config: Config, draft: Verdict, warn: Warn, *, writing: bool) -> None:
    """Every look-up costs a request, so the draft, a plan that takes all to be in order, says which ones matter.

    What is learned can only take away from that plan, or put a step's label or another suggestion into it.
    """
    issue, plan, found = draft.issue, draft.plan, draft.assessment
    scored = (config.canonical(choice.value) for choice in (*found.labels, *found.suggestions)) if found else ()
    labels = [*plan.add_labels, *plan.suggest_labels, *scored, *essential_labels(config)]
    named = {*plan.duplicates, *(stale_related(draft.related) if plan.duplicates or not repository.spellings else ())}
    repository.look_up(labels, sorted(named))
    require_labels(repository, config, writing=writing)
    for name in plan.add_labels:
        if not repository.usable_label(name):
            warn(f"{repository.name} has no usable label {name!r}. See `triage doctor`.")
    if plan.original in repository.state.missing_issues:
        warn(f"#{plan.original} is no issue of {repository.name}, so it cannot be the original of #{issue.number}.")
    # A label that is sure today may have been suggested, and dismissed, under an earlier model.
    is_new = issue.created_at and repository.clock.now() - issue.created_at < QUIET_TIME
    if plan.suggest_labels or (found and plan.add_labels and not is_new):
        repository.suggestions.look_up(repository, issue.number)
    if plan.assignees:
        repository.look_up_turns({login for rule in config.playbook.rules if rule.rotate for login in rule.assign})
    does_more_than_label = plan.model_copy(update={"add_labels": (), "remove_labels": ()}).changes_issue  # A11
    may_be_in_hand = issue.history.maintainers_labels and config.playbook.labels.review in plan.add_labels  # 0
    if (does_more_than_label and (found or not plan.for_maintainer)) or may_be_in_hand:
        _look_up_people(repository, issue)


def look_up_reporter(repository: Repository, config: Config, issue: Issue) -> None:
    """A rule's `author` can decide anything, so this comes before the draft."""
    is_unknown = issue.author and not (issue.by_maintainer or is_bot(issue.author))
    if is_unknown and any(each.author for rule in config.playbook.rules for each in rule.conditions):
        repository.is_maintainer(issue.author)


def _look_up_people(repository: Repository, issue: Issue) -> None:
    for login in (issue.author, *(comment.author for comment in issue.comments)):
        if issue.by_maintainer or (login and not is_bot(login) and repository.is_maintainer(login)):
            break  # one maintainer settles it
