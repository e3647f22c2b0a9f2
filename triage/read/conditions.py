"""Tests the `when` and `unless` of a repository's own rules against one issue."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from triage.assessment import Kind
from triage.config import Config
from triage.config.labels import matches
from triage.config.rules import Condition, Rule, fold
from triage.issue import History, Issue, is_bot
from triage.read.form import FormField, read_form
from triage.support.names import NO_NAMES, Names

_MOST_CHOICES = 100  # patterns are tried on this many choices of an answer, since anyone can type a longer list


class Conditions:
    """Tests rules against one issue. Each part of the issue is read once, however many rules ask about it."""

    def __init__(self, issue: Issue, config: Config, labels: Iterable[str], form: str | None = None) -> None:
        """The answers are read from `form` if it is given, as when an earlier body is compared with the present one."""
        self.issue, self.config, self._form = issue, config, issue.body if form is None else form
        self.kinds: list[Kind] | None = None  # the one that is certain, if any; None until a classifier has said
        self._labels = NO_NAMES
        self._patterns_in_field: dict[str, set[str]] = {}
        self.add_labels(labels)

    def add_labels(self, names: Iterable[str]) -> None:
        """Count these as on the issue, except any that a person has taken off, since it stays off (A4)."""
        issue = self.issue
        kept = (name for name in names if issue.has_label(name) or not issue.lost_label(name))
        self._labels |= map(self.config.canonical, kept)

    def remove_labels(self, names: Iterable[str]) -> None:
        """Stop counting labels that the issue was to get."""
        self._labels -= [name for name in names if not self.issue.has_label(name)]

    def allow(self, rule: Rule) -> bool:
        """Whether the rule applies. While the issue's kind is not known, it does if some kind would let it."""
        wanted = rule.when is None or all(self._tests(rule.when))
        may_be_exempt = rule.unless and not (rule.unless.kind and self.kinds is None)
        return wanted and not (may_be_exempt and rule.unless and all(self._tests(rule.unless)))

    def narrowed(self, condition: Condition) -> Condition:
        """A condition that holds, with each of its lists cut down to the items that are true of this issue."""
        true_items = {
            key: tuple(item for item in items if all(self._tests(condition.model_copy(update={key: (item,)}))))
            for key, items in condition
            if len(items) > 1
        }
        return condition.model_copy(update=true_items) if true_items else condition

    def _tests(self, condition: Condition) -> Iterator[bool]:
        """Whether each of the condition's keys holds, the cheapest first."""
        issue = self.issue
        if condition.author:
            role = "bot" if is_bot(issue.author) else "maintainer" if issue.by_maintainer else "outsider"
            yield role in condition.author
        if condition.kind and self.kinds is not None:
            yield any(kind.value in condition.kind for kind in self.kinds)
        if condition.type:
            yield issue.issue_type in Names(condition.type)
        if condition.added:
            yield any(condition.names(label=order.label) for order in issue.history.orders)
        if condition.command:
            yield any(order.command in condition.command for order in issue.history.orders)
        if condition.label:
            yield any(map(self._has_label, condition.label))
        if condition.empty:
            yield any(self._is_empty(fold(name)) for name in condition.empty)
        if condition.equals:
            yield any(self._is_chosen(fold(name), choice) for name in condition.field for choice in condition.equals)
        if condition.matches:
            yield any(self._found_in_field(fold(name)).intersection(condition.matches) for name in condition.field)
        if condition.title:
            yield not self._found_in_title.isdisjoint(condition.title)
        if condition.body:
            yield not self._found_in_body.isdisjoint(condition.body)

    def _has_label(self, name: str) -> bool:
        if "*" in name:
            return any(matches(label, [name]) for label in self._labels)
        return self.config.canonical(name) in self._labels

    def _is_empty(self, name: str) -> bool:
        """A field that the issue lacks is not empty: the reporter used another form or none, and was never asked."""
        return name in self._answers and self._answers[name].is_unanswered(self.config.rule_index.definitions[name])

    def _is_chosen(self, name: str, choice: str) -> bool:
        if name not in self._answers or fold(choice) not in self._folded_answers[name]:  # a quick way to say no
            return False
        return self._answers[name].has(choice, self.config.rule_index.choices_with_commas[name])

    def _found_in_field(self, name: str) -> set[str]:
        """A pattern is tried on the whole answer and on each choice, but never on a box that is not ticked."""
        if name not in self._patterns_in_field:
            answer, values = self._answers.get(name), set()
            if answer and not self._is_empty(name):
                values = {*answer.choices[:_MOST_CHOICES], *(() if answer.unticked else [answer.text])}
            self._patterns_in_field[name] = set().union(*map(self.config.rule_index.in_fields.found_in, values))
        return self._patterns_in_field[name]

    @cached_property
    def _answers(self) -> dict[str, FormField]:
        """By folded name. Only the body counts: a reply is no part of the form."""
        return read_form(self._form, self.config.rule_index.fields)

    @cached_property
    def _folded_answers(self) -> dict[str, str]:
        return {
            name: " ".join(" ".join([each.text, *each.ticked]).casefold().split())
            for name, each in self._answers.items()
        }

    @cached_property
    def _found_in_title(self) -> frozenset[str]:
        return self.config.rule_index.in_title.found_in(self.issue.title)

    @cached_property
    def _found_in_body(self) -> frozenset[str]:
        return self.config.rule_index.in_body.found_in(self.issue.body)


def rules_that_apply(rules: Iterable[Rule], conditions: Conditions) -> Iterator[Rule]:
    """The rules that apply, in order. Each one sees the labels that those before it add."""
    for rule in rules:
        if conditions.allow(rule) and _has_its_original(rule, conditions.issue):
            conditions.add_labels(labels_of(rule, conditions.config))
            yield rule


def labels_of(rule: Rule, config: Config) -> list[str]:
    review = [config.playbook.labels.review] if rule.review else []
    return list(dict.fromkeys([*map(config.canonical, rule.add), *review]))


def labels_given(body: str, issue: Issue, config: Config) -> Names:
    """The labels that the rules give for the answers in that body."""
    return Names(config.canonical(name) for rule in rules_for_answers(body, issue, config) for name in rule.add)


def rules_for_answers(body: str, issue: Issue, config: Config) -> list[Rule]:
    """The rules that would apply with that body's answers. Labels that other answers gave do not count."""
    if not config.rule_index.fields:
        return []
    rules = config.playbook.pass_rules
    from_answers = Names(name for rule in rules if rule.fields for name in labels_of(rule, config))
    labels = (name for name in issue.labels if name not in from_answers)
    return list(rules_that_apply(rules, Conditions(replace(issue, history=History()), config, labels, form=body)))


def _has_its_original(rule: Rule, issue: Issue) -> bool:
    """A rule is passed over if its original is missing, or is this very issue, which fits its own rule."""
    return rule.original is None or not issue.repository.why_no_original(rule.original, issue.number)
