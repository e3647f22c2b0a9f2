"""What follows when the reporter changes a form's answers: the old answers' labels go, and the new ones' rules run."""

from collections.abc import Callable
from dataclasses import replace

from triage.config import Config
from triage.config.rules import Rule
from triage.decide.case import Case
from triage.decide.draft import Draft
from triage.decide.labelling import missing_area
from triage.decide.rule_conditions import Conditions
from triage.decide.rules import apply_rules, labels_of, rules_that_apply
from triage.issue import History, Issue


def labels_given(body: str, issue: Issue, config: Config) -> set[str]:
    """The labels, case-folded, that the rules give for the answers in that body."""
    return {name.casefold() for rule in _rules_for(body, issue, config) for name in map(config.canonical, rule.add)}


def replacing_outdated_labels(case: Case, plan: Callable[[Case], Draft]) -> Draft:
    """Plan as if the labels that we added for earlier answers were gone, and take off those that do not return."""
    issue, outdated = case.issue, _outdated(case)
    if not outdated:
        return plan(case)
    remaining = tuple(name for name in issue.labels if name not in outdated)
    case = replace(case, facts=replace(case.facts, issue=replace(issue, labels=remaining)))
    draft = plan(case)
    if any(map(case.config.is_area, outdated)) and not (draft.requests or draft.needs_review or draft.stopped):
        draft = missing_area(case, draft)
    for name in outdated:
        if case.config.canonical(name) not in draft.labels:
            draft = draft.unlabel("A4", f"The reporter changed the answer that gave `{name}`, so it comes off.", name)
    return draft


def rules_of_new_answers(case: Case) -> Draft:
    """Run only the rules that an earlier body did not meet. An issue that is marked triaged is not asked for more."""
    issue, config = case.issue, case.config
    earlier = [_rules_for(body, issue, config) for body in issue.history.earlier_bodies]
    new = [rule for rule in _rules_for(issue.body, issue, config) if not all(rule in rules for rules in earlier)]
    if issue.has_label(case.playbook.labels.triaged):
        new = [rule.model_copy(update={"ask": None}) for rule in new]
    return apply_rules(case, Draft(), new)


def _outdated(case: Case) -> list[str]:
    """A flag for review is for a person to lift, and a label that another rule still gives stays."""
    issue, config = case.issue, case.config
    if not (issue.history.earlier_bodies and config.rule_index.fields):
        return []
    given = set().union(*(labels_given(body, issue, config) for body in issue.history.earlier_bodies))
    withdrawn = (given - labels_given(issue.body, issue, config)) & issue.history.our_labels
    conditions = Conditions.of(case, (name for name in issue.labels if name.casefold() not in withdrawn))
    wanted = (
        name for rule in rules_that_apply(case.playbook.pass_rules, conditions) for name in labels_of(rule, config)
    )
    withdrawn -= {case.playbook.labels.review.casefold(), *map(str.casefold, wanted)}
    return [name for name in issue.labels if name.casefold() in withdrawn]


def _rules_for(body: str, issue: Issue, config: Config) -> list[Rule]:
    """The rules that apply with that body's answers. The labels that any answer can give are worked out afresh."""
    if not config.rule_index.fields:
        return []
    rules = config.playbook.pass_rules
    from_answers = {name.casefold() for rule in rules if rule.fields for name in labels_of(rule, config)}
    labels = (name for name in issue.labels if name.casefold() not in from_answers)
    return list(rules_that_apply(rules, Conditions(replace(issue, history=History()), config, labels, form=body)))
