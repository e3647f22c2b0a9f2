"""Checks the names in a repository's own rules against its issue forms, its people and its issue types."""

from collections.abc import Iterator, Sequence
from urllib.parse import quote

from triage.config import Config
from triage.config.forms import FORMS_FOLDER, FieldDefinition
from triage.config.rules import Condition, Rule, fold
from triage.config.spelling import suggestion
from triage.doctor.check import Check
from triage.github.errors import NotFound, Refused
from triage.github.lookups import Lookups
from triage.github.repository import Repository
from triage.scaffold.sources import find_forms, sources_for


def rule_checks(lookups: Lookups, config: Config) -> Iterator[Check]:
    """Find the names that load but would do nothing: GitHub drops an unknown assignee or type without an error."""
    repository, rules = lookups.repository, config.playbook.rules
    if any(rule.fields for rule in rules):
        yield from _form_fields(repository, config)
    if logins := list(dict.fromkeys(login for rule in rules for login in rule.assign)):
        yield from _verdict("assignees", _unassignable(repository, logins), "Everyone in the rules can be assigned.")
    if types := list(dict.fromkeys(rule.type for rule in rules if rule.type)):
        yield from _issue_types(repository, types)
    named = (name for rule in rules for each in rule.conditions for name in each.added if "*" not in name)
    if unknown := [name for name in named if name.casefold() not in lookups.labels]:
        yield Check("orders", "warning", f"A rule waits for {unknown[0]!r}, and the repository has no such label.")
    if teams := list(dict.fromkeys(name for rule in rules for name in rule.mention if "/" in name)):
        detail = "A team is notified only when the token may read the organisation's members, unlike the workflow's"
        yield Check("mentions", "warning", f"{detail}: {', '.join(teams)}. Use an App's token, or name people.")


def _verdict(subject: str, problems: Iterator[str], all_is_well: str) -> list[Check]:
    return [Check(subject, "problem", problem) for problem in problems] or [Check(subject, "ok", all_is_well)]


def _form_fields(repository: Repository, config: Config) -> Iterator[Check]:
    warnings: list[str] = []
    forms = find_forms(sources_for(config.directory, repository), warnings.append)
    yield from (Check("forms", "warning", warning) for warning in warnings)
    if not forms:
        detail = f"{FORMS_FOLDER} holds no issue form, so the fields that the rules name cannot be checked."
        yield Check("forms", "warning", detail)
        return
    fields = [field for form in forms for field in form.fields]
    problems = _unknown_names(config.playbook.rules, fields)
    yield from _verdict("forms", problems, "They have every field and choice that the rules name.")


def _unknown_names(rules: Sequence[Rule], fields: Sequence[FieldDefinition]) -> Iterator[str]:
    labels = {fold(field.label): field.label for field in fields}
    by_identifier = {fold(field.identifier): field.label for field in fields}
    for position, rule in enumerate(rules):
        for name in rule.fields:
            if fold(name) in labels:
                continue
            label = by_identifier.get(fold(name))
            advice = f" Give its label, {label!r}, and not its id." if label else suggestion(name, labels.values())
            yield f"rules[{position}]: no form has a field {name!r}.{advice}"
        for condition in rule.conditions:
            yield from (f"rules[{position}]: {problem}" for problem in _unknown_choices(condition, fields))


def _unknown_choices(condition: Condition, fields: Sequence[FieldDefinition]) -> Iterator[str]:
    named = [field for field in fields if fold(field.label) in map(fold, condition.field)]
    if named and all(field.choices for field in named):  # any text may be typed into another kind of field
        choices = [choice for field in named for choice in field.choices]
        for text in condition.equals:
            if fold(text) not in map(fold, choices):
                yield f"{named[0].label!r} has no choice {text!r}.{suggestion(text, choices)}"


def _unassignable(repository: Repository, logins: list[str]) -> Iterator[str]:
    for login in logins:
        try:
            repository.client.get(f"{repository.path}/assignees/{quote(login, safe='')}")
        except NotFound:
            people = [person["login"] for person in repository.client.pages(f"{repository.path}/assignees")]
            yield f"{login!r} cannot be assigned in {repository.name}.{suggestion(login, people)}"


def _issue_types(repository: Repository, wanted: list[str]) -> list[Check]:
    try:
        listed = repository.client.get(f"{repository.path}/issue-types")
    except NotFound:
        listed = []
    except Refused:
        return [Check("issue types", "warning", "The token cannot read them, so those in the rules are not checked.")]
    known = [each["name"] for each in listed if each.get("is_enabled", True)]
    if not listed:
        return [Check("issue types", "problem", "A rule sets one, but only an organisation's repositories have any.")]
    unknown = (name for name in wanted if name.casefold() not in map(str.casefold, known))
    problems = (f"{repository.name} has no enabled issue type {name!r}.{suggestion(name, known)}" for name in unknown)
    return _verdict("issue types", problems, "Every type in the rules exists.")
