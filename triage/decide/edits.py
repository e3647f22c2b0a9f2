"""What follows when the reporter changes a form's answers: the old answers' labels go, and the new ones' rules run."""

from collections.abc import Callable
from dataclasses import replace

from triage.config import Config
from triage.config.rules import Rule
from triage.decide.case import Case
from triage.decide.draft import Draft
from triage.decide.labelling import missing_area
from triage.decide.rules import apply_rules
from triage.issue import Issue
from triage.read.conditions import labels_given, labels_of, rules_for_answers, rules_that_apply
from triage.read.links import find_downloads
from triage.support.names import NO_NAMES, Names


def is_unfollowed(issue: Issue, config: Config) -> bool:
    """Whether the reporter's edits since our last pass have added a link, or changed an answer that a rule reads."""

    def lacks_effect(rule: Rule) -> bool:
        return rule.does_more_than_label or not all(map(issue.has_or_lost_label, labels_of(rule, config)))

    has_outdated_labels = any(map(issue.has_label, _withdrawn(issue, config)))
    return has_outdated_labels or any(map(lacks_effect, _newly_met(issue, config))) or has_new_links(issue, config)


def has_new_links(issue: Issue, config: Config) -> bool:
    present, earlier = (
        {link.address for link in find_downloads(body, config.playbook.downloads)}
        for body in (issue.body, issue.history.earlier_bodies[0])
    )
    return not present <= earlier


def replacing_outdated_labels(case: Case, plan: Callable[[Case], Draft]) -> Draft:
    """Plan as if the labels that we added for earlier answers were gone, and take off those that do not return."""
    issue, outdated = case.issue, _outdated(case)
    if not outdated:
        return plan(case)
    remaining = tuple(name for name in issue.labels if name not in outdated)
    case = replace(case, facts=case.facts.about(replace(issue, labels=remaining)))
    draft = plan(case)
    if any(map(case.config.is_area, outdated)) and not (draft.requests or draft.needs_review or draft.stopped):
        draft = missing_area(case, draft)
    for name in outdated:
        if case.config.canonical(name) not in draft.labels:
            draft = draft.unlabel("A4", f"The reporter changed the answer that gave `{name}`, so it comes off.", name)
    return draft


def rules_of_new_answers(case: Case, draft: Draft) -> Draft:
    """Run only the rules that an earlier body did not meet. An issue that is marked triaged is not asked for more."""
    new = _newly_met(case.issue, case.config)
    if case.issue.has_label(case.playbook.labels.triaged):
        new = [rule.model_copy(update={"ask": None}) for rule in new]
    return apply_rules(case, draft, new)


def _newly_met(issue: Issue, config: Config) -> list[Rule]:
    earlier = [rules_for_answers(body, issue, config) for body in issue.history.earlier_bodies]
    return [rule for rule in rules_for_answers(issue.body, issue, config) if not all(rule in each for each in earlier)]


def _withdrawn(issue: Issue, config: Config) -> Names:
    """The labels that we added for an earlier answer and that the present answers do not give."""
    given = Names(name for body in issue.history.earlier_bodies for name in labels_given(body, issue, config))
    return (given - labels_given(issue.body, issue, config)) & issue.history.our_labels if given else NO_NAMES


def _outdated(case: Case) -> list[str]:
    """The withdrawn labels that come off. The review label stays, and so does one that another rule still gives."""
    issue, config = case.issue, case.config
    if not (withdrawn := _withdrawn(issue, config)):
        return []
    conditions = case.conditions(name for name in issue.labels if name not in withdrawn)
    wanted = (
        name for rule in rules_that_apply(case.playbook.pass_rules, conditions) for name in labels_of(rule, config)
    )
    withdrawn -= [case.playbook.labels.review, *wanted]
    return [name for name in issue.labels if name in withdrawn]
