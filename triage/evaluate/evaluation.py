"""The result of a replay, with its tables for rules and for other targets. Its JSON has the same fields."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from triage.assessment import Frozen
from triage.classify.local import LocalClassifier
from triage.config import Config
from triage.config.rules import Rule
from triage.decide import Case, decide
from triage.evaluate.comparison import Comparer, Comparison, Judge, Subject
from triage.evaluate.differences import Difference
from triage.evaluate.figures import LabelFigures, Miss, Spending, agreement
from triage.evaluate.gravity import BuriedIssue, TradeOff
from triage.evaluate.shares import Mean, Point, Share
from triage.issue import Issue
from triage.model import Model
from triage.pipeline import Pipeline, Verdict
from triage.plan import Plan
from triage.read.conditions import rules_that_apply
from triage.read.facts import Facts
from triage.support.parallel import on_every_core

Cell = str | int | float | Share | None


class Section(Frozen):
    key: str  # its name for programs that read the JSON, such as "rules"
    title: str
    note: str = ""  # a sentence or two on how to read it
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]  # the terminal shows the first rows, so put the most telling first


_NOTE = (
    "The maintainers agreed with a rule when they handled the issue, gave it the rule's labels and type, and chose no "
    "other assignee. "
    "A condition on labels sees those that the issue arrived with, and what the classifier and earlier rules add."
)


def rules_section(compared: Sequence[Comparison], config: Config) -> Section | None:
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


_SETTINGS = (0.7, 0.6, 0.5, 0.4, 0.3)


class Target(Frozen):
    """The local classifier's figures with `certainty.target_precision` at this setting."""

    setting: float
    agreed: Share
    recall: Share
    type_agreed: Share


def lower_targets(compared: Sequence[Comparison], pipeline: Pipeline, model: Model) -> tuple[Target, ...]:
    """Count the present setting, and then each lower one. A language model is left out, since asking again costs."""
    config, comparer = pipeline.config, Comparer(pipeline.config)
    present = config.playbook.certainty.target_precision
    settings = [present, *(setting for setting in _SETTINGS if setting < present)]
    classifier, cutoffs = LocalClassifier(config, model), [model.scorer.cutoffs(setting) for setting in settings]

    def plans(verdict: Verdict) -> list[Plan]:
        if verdict.assessment is None:
            return [verdict.plan] * len(settings)
        facts = Facts(verdict.issue, config.playbook, pipeline.checkout)
        assessments = classifier.assess_at(cutoffs, facts, verdict.related)
        return [decide(Case(facts, each, config, pipeline.release, related=verdict.related)) for each in assessments]

    handled = [each for each in compared if each.labelled.was_handled]
    outcomes: list[list[Comparison]] = [[] for _ in settings]
    for each, planned in zip(handled, on_every_core(plans, (each.verdict for each in handled)), strict=True):
        for outcome, plan in zip(outcomes, planned, strict=True):
            outcome.append(comparer.compare(replace(each.verdict, plan=plan), each.labelled))
    return tuple(Target(setting=setting, **agreement(each)) for setting, each in zip(settings, outcomes, strict=True))


class Evaluation(Frozen):
    format_version: Literal[1] = 1
    project: str
    classifier: str
    language_model: str | None = None
    issues: int  # how many were tested
    trained_on: int | None = None  # the older issues that a fresh model learned from
    handled: int = 0  # tested issues that maintainers labelled or closed; labels are judged only on these
    unjudged: int = 0  # the plans' labels and issue types that a bot had already put on, and nobody took off
    seen: int = 0  # test issues that the local model had learned from
    subject: Subject
    figures: dict[str, Share | Mean]
    outcomes: dict[str, int]  # how many issues got each
    spending: Spending | None = None  # a language model's tokens and dollars
    labels: tuple[LabelFigures, ...]  # each label's precision and recall
    curves: dict[str, tuple[Point, ...]]
    misses: tuple[Miss, ...]
    warnings: tuple[str, ...] = ()
    buried_issues: tuple[BuriedIssue, ...] = ()
    trade_offs: tuple[TradeOff, ...] = ()  # one for each setting of `certainty.grave`
    targets: tuple[Target, ...] = ()  # the present `certainty.target_precision`, and then lower ones
    sections: tuple[Section, ...] = ()  # the further tables
    differences: tuple[Difference, ...] | None = None  # from another configuration's plans, if one was given
