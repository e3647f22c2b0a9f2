"""Tests the `when` and `unless` of a repository's own rules against one issue."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from triage.config.labels import matches
from triage.config.rules import Condition, Rule, fold
from triage.decide.case import Case
from triage.issue import is_bot
from triage.read.form import FormField

_MOST_CHOICES = 100  # patterns are tried on this many choices of an answer, since anyone can type a longer list


class Conditions:
    """Each part of the issue is read once, however many rules ask about it."""

    def __init__(self, case: Case, labels: Iterable[str]) -> None:
        self.case = case
        self._labels: set[str] = set()
        self._patterns_in_field: dict[str, set[str]] = {}
        self.add_labels(labels)

    def add_labels(self, names: Iterable[str]) -> None:
        """Count these as on the issue, except any that a person has taken off, since it stays off (A4)."""
        issue = self.case.issue
        kept = (name for name in names if issue.has_label(name) or not issue.lost_label(name))
        self._labels.update(self.case.config.canonical(name).casefold() for name in kept)

    def remove_labels(self, names: Iterable[str]) -> None:
        """Stop counting labels that the issue was to get."""
        self._labels -= {name.casefold() for name in names if not self.case.issue.has_label(name)}

    def allow(self, rule: Rule) -> bool:
        wanted = rule.when is None or all(self._tests(rule.when))
        return wanted and not (rule.unless and all(self._tests(rule.unless)))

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
        case = self.case
        if condition.author:
            yield self._role in condition.author
        if condition.kind:
            yield case.kind.value in condition.kind and case.is_clearly(case.kind)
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
        return self.case.config.canonical(name).casefold() in self._labels

    def _is_empty(self, name: str) -> bool:
        """A field that the issue lacks is not empty: the reporter used another form or none, and was never asked."""
        return name in self._answers and self._answers[name].is_unanswered(
            self.case.config.rule_index.definitions[name]
        )

    def _is_chosen(self, name: str, choice: str) -> bool:
        if name not in self._answers or fold(choice) not in self._folded_answers[name]:  # a quick way to say no
            return False
        return self._answers[name].has(choice, self.case.config.rule_index.choices_with_commas[name])

    def _found_in_field(self, name: str) -> set[str]:
        """A pattern is tried on the whole answer and on each choice, but never on a box that is not ticked."""
        if name not in self._patterns_in_field:
            answer, values = self._answers.get(name), set()
            if answer and not self._is_empty(name):
                values = {*answer.choices[:_MOST_CHOICES], *(() if answer.unticked else [answer.text])}
            self._patterns_in_field[name] = set().union(*map(self.case.config.rule_index.in_fields.found_in, values))
        return self._patterns_in_field[name]

    @cached_property
    def _role(self) -> str:
        issue = self.case.issue
        return "bot" if is_bot(issue.author) else "maintainer" if issue.by_maintainer else "outsider"

    @cached_property
    def _answers(self) -> dict[str, FormField]:
        """By folded name. Only the body counts: a reply is no part of the form."""
        names = self.case.config.rule_index.fields
        form = self.case.facts.form(names)
        return {name: answer for name in names if (answer := form.get(name))}

    @cached_property
    def _folded_answers(self) -> dict[str, str]:
        return {
            name: " ".join(" ".join([each.text, *each.ticked]).casefold().split())
            for name, each in self._answers.items()
        }

    @cached_property
    def _found_in_title(self) -> frozenset[str]:
        return self.case.config.rule_index.in_title.found_in(self.case.issue.title)

    @cached_property
    def _found_in_body(self) -> frozenset[str]:
        return self.case.config.rule_index.in_body.found_in(self.case.issue.body)
