"""How often each of a repository's own rules applies to its history, and how often the maintainers did the same."""

from collections.abc import Iterable, Sequence

from triage.config import Config
from triage.config.rules import Rule
from triage.decide import Case
from triage.evaluate.comparison import Comparison, Judge
from triage.evaluate.section import Cell, Section
from triage.evaluate.shares import Share
from triage.issue import Issue
from triage.read.conditions import rules_that_apply
from triage.read.facts import Facts

_NOTE = (
    "The maintainers agreed with a rule when they handled the issue, gave it the rule's labels and type, and chose no "
    "other assignee. "
    "A condition on labels sees those that the issue arrived with, and what the classifier and earlier rules add."
)


def section(compared: Sequence[Comparison], config: Config) -> Section | None:
    """Make the table of rules, in their order. Returns None when there are no rules or no issues."""
    rules = config.playbook.pass_rules
    if not (rules and compared):
        return None
    fired_on: dict[int, list[Issue]] = {id(rule): [] for rule in rules}
    for comparison in compared:
        for rule in _rules_fired(comparison, config):
            fired_on[id(rule)].append(comparison.labelled)
    rows = tuple(_row(rule, fired_on[id(rule)], len(compared), config) for rule in rules)
    return Section(key="rules", title="Rules", note=_NOTE, columns=("Rule", "Fires", "Agreed"), rows=rows)


def _rules_fired(comparison: Comparison, config: Config) -> Iterable[Rule]:
    """Work out again which rules apply. The plan omits what is there already and what the guard forbids."""
    verdict = comparison.verdict
    if verdict.assessment is None:
        return ()
    of_steps = (reason for reason in verdict.plan.reasons if not reason.is_from_a_rule)
    case = Case(Facts(verdict.issue, config.playbook), verdict.assessment, config)
    conditions = case.conditions([*case.issue.labels, *(name for reason in of_steps for name in reason.labels)])
    return rules_that_apply(config.playbook.pass_rules, conditions)


def _row(rule: Rule, issues: list[Issue], replayed: int, config: Config) -> tuple[Cell, ...]:
    verdicts = (_agreements(rule, issue, config) for issue in issues)
    return _name(rule), Share(hits=len(issues), total=replayed), Share.of(all(each) for each in verdicts if each)


def _name(rule: Rule) -> str:
    """Name a rule. One without a name is shown with what it gives, since rules may share a condition."""
    review = "review" if rule.review else None
    given = filter(None, (*rule.add, review, rule.comment, rule.ask, *rule.assign, *rule.mention, rule.type))
    return rule.name or f"{rule.title} → {', '.join(given)}"


def _agreements(rule: Rule, issue: Issue, config: Config) -> list[bool]:
    """Whether the maintainers did the same, for each of the rule's actions that the history can judge."""
    judge = Judge(issue, config)
    same_assignee = _overlap(rule.assign, issue.assignees) if rule.assign and issue.assignees else None
    same_type = None if issue.opening_type else judge.issue_type(rule.type)  # a rule never changes a type
    answers = (*judge.labels(rule.add).values(), same_type, same_assignee)
    return [answer for answer in answers if answer is not None]


def _overlap(ours: Iterable[str], theirs: Iterable[str]) -> bool:
    return not set(map(str.casefold, ours)).isdisjoint(map(str.casefold, theirs))
