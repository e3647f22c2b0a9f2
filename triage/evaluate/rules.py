"""How often each of a repository's own rules applies to its history, and how often the maintainers did the same."""

from collections.abc import Iterable, Sequence

from triage.config import Config
from triage.config.rules import Rule
from triage.decide import Case
from triage.decide.rule_conditions import Conditions
from triage.decide.rules import is_from_a_rule, rules_that_apply
from triage.evaluate.comparison import Comparison, maintainers_labels
from triage.evaluate.section import Cell, Section
from triage.evaluate.shares import Share
from triage.issue import Issue
from triage.model import Model
from triage.read.facts import Facts

_NOTE = (
    "Of the issues that a rule fires on, the share to which the maintainers gave the same labels, assignee or type. "
    "Assignees and types count only where they set one. Issues are replayed without their labels, so a `label` "
    "condition sees only what the classifier and earlier rules add."
)


def section(compared: Sequence[Comparison], history: Sequence[Issue], config: Config, model: Model) -> Section | None:
    """One row a rule, in the rules' order."""
    rules = config.playbook.rules
    if not rules:
        return None
    fired_on: dict[int, list[Issue]] = {id(rule): [] for rule in rules}
    for comparison in compared:
        for rule in _rules_fired(comparison, config):
            fired_on[id(rule)].append(comparison.labelled)
    rows = tuple(_row(rule, fired_on[id(rule)], len(compared), config) for rule in rules)
    columns = ("Rule", "Fires", "Same labels", "Same assignee", "Same type")
    return Section(key="rules", title="Rules", note=_NOTE, columns=columns, rows=rows)


def _rules_fired(comparison: Comparison, config: Config) -> Iterable[Rule]:
    """The plan cannot tell, since it leaves out what is there already or what the guard forbids."""
    verdict = comparison.verdict
    if verdict.assessment is None:
        return ()
    of_steps = (reason for reason in verdict.plan.reasons if not is_from_a_rule(reason))
    case = Case(Facts(verdict.issue, config.playbook), verdict.assessment, config)
    conditions = Conditions(case, (name for reason in of_steps for name in reason.labels))
    return rules_that_apply(config.playbook.rules, conditions)


def _row(rule: Rule, issues: list[Issue], replayed: int, config: Config) -> tuple[Cell, ...]:
    added = set(map(config.canonical, rule.add)) - {config.playbook.labels.review}
    same_labels = (added <= set(map(config.canonical, maintainers_labels(issue))) for issue in issues if added)
    same_assignee = (_overlap(rule.assign, issue.assignees) for issue in issues if rule.assign and issue.assignees)
    same_type = (_overlap([rule.type], [issue.issue_type]) for issue in issues if rule.type and issue.issue_type)
    agreement = (Share.of(trials) for trials in (same_labels, same_assignee, same_type))
    return rule.title, Share(hits=len(issues), total=replayed), *(share if share.total else None for share in agreement)


def _overlap(ours: Iterable[str], theirs: Iterable[str]) -> bool:
    return not set(map(str.casefold, ours)).isdisjoint(map(str.casefold, theirs))
