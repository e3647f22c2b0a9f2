"""Checks that a run could work: the token, the labels, the queries and the names in a repository's rules."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal
from urllib.parse import quote

from triage.apply.label_setup import create_label, is_foreign, lacking_essentials
from triage.assemble import ClassifierSettings, choose_model, language_model_problem
from triage.config import Config
from triage.config.advice import suggestion
from triage.config.folder import bundled_directory
from triage.config.forms import FORMS_FOLDER, FieldDefinition
from triage.config.labels import Label
from triage.config.rules import Condition, Rule, fold
from triage.export.rows import EXPORT_QUERY
from triage.github import queries
from triage.github.errors import Delayed, Denied, GitHubError, NotFound, OutOfBudget, Refused
from triage.github.lookups import Lookups
from triage.github.repository import Repository, RepositoryLabel, describe_repository
from triage.scaffold.sources import find_forms, sources_for
from triage.support.errors import TriageError
from triage.support.names import Names, same_name
from triage.support.wording import named
from triage.timeline.ledger import WORKFLOW_ACCOUNT

_named = partial(named, most=8)  # for one line of the report
_MAY_EDIT = ("ADMIN", "MAINTAIN", "WRITE")
# Every new repository has these labels.
_GITHUBS_LABELS = {
    "bug",
    "documentation",
    "duplicate",
    "enhancement",
    "good first issue",
    "help wanted",
    "invalid",
    "question",
    "wontfix",
}

Status = Literal["ok", "warning", "problem"]


@dataclass(frozen=True)
class Check:
    subject: str
    status: Status
    detail: str  # may quote GitHub: escape it wherever it is written


@dataclass(frozen=True)
class Diagnosis:
    """Every check of one repository."""

    checks: tuple[Check, ...]

    @property
    def ok(self) -> bool:
        """Whether triage can run. A warning names something that it will do without."""
        return all(check.status != "problem" for check in self.checks)

    def lines(self) -> list[str]:
        return [f"{check.status}: {check.subject}: {check.detail}" for check in self.checks]


def diagnose(
    repository: Repository, config: Config, *, create_labels: bool = False, extra: Iterable[Check] = ()
) -> Diagnosis:
    """Check the token, the labels, the transfer targets and the rules. It writes nothing but labels, if asked to."""
    checks = [Check("configuration", "warning", warning) for warning in config.warnings]
    try:
        checks += _access(repository)
        checks += _queries(repository, config)
        lookups = Lookups(repository)
        if _config_was_forgotten(lookups, config):
            detail = f"The labels do not fit the configuration for {config.playbook.project.name}, so none is created."
            checks.append(
                Check("labels", "problem", f"{detail} Set `config-dir: auto`, or name a folder from `triage init`.")
            )
        else:
            checks += _create_labels(lookups, config) if create_labels else ()
            checks += _labels(lookups, config)
        checks += _transfers(repository, config)
        checks += _rules(lookups, config)
    except GitHubError as error:
        checks.append(Check("GitHub", "problem", str(error)))
    return Diagnosis((*checks, *extra))


def classifier_checks(config: Config, settings: ClassifierSettings) -> Iterator[Check]:
    """Check that the local model loads and that the language model answers. Pass these as `diagnose`'s `extra`."""
    warnings: list[str] = []
    try:
        choose_model(config, settings.model_path, warnings.append)
    except TriageError as error:
        yield Check("local model", "problem", str(error))
    else:
        if not (config.model_path or settings.model_path):
            warnings.append(
                "There is no model, so labels come from rules, keywords and descriptions. See `triage learn`."
            )
        yield Check("local model", "warning" if warnings else "ok", " ".join(warnings) or "It loads.")
    if settings.uses_language_model:
        problem = language_model_problem(config, settings)
        yield Check("language model", "problem" if problem else "ok", problem or "It answers.")


def _access(repository: Repository) -> Iterator[Check]:
    found = describe_repository(repository.client, repository.name)
    if not repository.is_named(found["nameWithOwner"]):
        raise Refused(f"{repository.name} is now called {found['nameWithOwner']}. Give that name.")
    if found["isArchived"] or not found["hasIssuesEnabled"]:
        state = "is archived" if found["isArchived"] else "has its issues turned off"
        yield Check("repository", "problem", f"{repository.name} {state}.")
    else:
        yield Check("repository", "ok", f"{repository.name} takes issues.")
    role, account = found["viewerPermission"], repository.viewer
    if role is None:
        yield Check("token", "ok", f"It acts as {account}. It needs `issues: write`, which only a write can prove.")
    elif role in _MAY_EDIT:
        yield Check("token", "ok", f"It acts as {account}, who has the {role.lower()} role.")
    else:
        yield Check("token", "problem", f"It acts as {account}, who has the {role.lower()} role and needs write.")


def _queries(repository: Repository, config: Config) -> Iterator[Check]:
    """Send one sample of each query, since an older Enterprise Server may lack a field that it asks for."""
    (owner, name), now = repository.name.split("/"), repository.clock.now().isoformat()
    here, signature = {"owner": owner, "name": name}, config.playbook.labels.signature
    search = f"repo:{repository.name} is:issue"
    samples: list[tuple[str, dict[str, Any]]] = [
        (queries.with_snapshot(queries.ONE_SNAPSHOT), here | {"number": 1}),
        (queries.with_snapshot(queries.numbered_snapshots(1)), here | {"n0": 1}),
        (queries.OPENED_BY, here | {"author": owner}),
        (queries.look_up(1, 1), here | {"l0": signature, "n0": 1}),
        (queries.assignments(1), here | {"p0": owner}),
        (queries.counts_since(1), here | {"since0": now}),
        (queries.OPEN_ISSUES, here | {"since": now}),
        (queries.WITH_LABEL, here | {"label": signature, "since": now}),
        (queries.FOLDER, here | {"folder": "HEAD:.github/triage"}),
        (queries.CANDIDATES, here | {"size": 1, "withChanged": True, "withSearch": True, "search": search}),
        (EXPORT_QUERY, here | {"first": 1, "direction": "DESC", "whole": True}),
    ]
    refusals = {}
    for document, variables in samples:
        try:
            repository.client.query(document, **variables)
        except Refused as refusal:
            refusals[str(refusal)] = Check("queries", "problem", str(refusal))
    yield from refusals.values() or [Check("queries", "ok", "GitHub answers every kind of query that a run sends.")]


def _config_was_forgotten(lookups: Lookups, config: Config) -> bool:
    """Whether PyTorch's configuration is used on a project that has other labels.

    A repository with only GitHub's default labels may be a sandbox for trying PyTorch's, so it does not count.
    """
    own = [name for name in lookups.labels if name not in _GITHUBS_LABELS and not config.label(name)]
    own = [name for name in own if not config.is_forbidden(name)]
    return config.directory == bundled_directory() and bool(own) and is_foreign(lookups, config)


def _wanted(config: Config) -> list[Label]:
    """The labels that should exist. The steps' own come first, in case a rate limit cuts their creation short."""
    names = dict.fromkeys([*config.playbook.step_labels, *config.proposable])
    return [label for label in map(config.label, names) if label]


def _create_labels(lookups: Lookups, config: Config) -> Iterator[Check]:
    created, rejected = 0, []
    pending = [label for label in _wanted(config) if label.name not in lookups.labels]
    while pending:
        try:
            lookups.repository.client.budget.make_room(1)
            create_label(lookups, pending[0])
            created += 1
        except Delayed:
            continue
        except (Denied, OutOfBudget) as error:
            yield Check("new labels", "problem", f"{len(pending)} were not created. {error}")
            break
        except Refused:
            rejected.append(pending[0].name)
        pending.pop(0)
    del lookups.labels  # so that they are listed again
    yield Check("new labels", "ok", f"{created} created.")
    if rejected:
        yield Check("new labels", "warning", f"GitHub rejected {_named(rejected)}. A name has 50 characters at most.")


def _labels(lookups: Lookups, config: Config) -> Iterator[Check]:
    wanted = [label.name for label in _wanted(config)]
    missing = [name for name in wanted if name not in lookups.labels]
    archived = [name for name in wanted if name not in missing and not lookups.usable_label(name)]
    if is_foreign(lookups, config):
        project = config.playbook.project.name
        yield Check("labels", "problem", f"They do not fit the configuration for {project}. See `triage init`.")
    to_be_created = missing if config.creates_own_labels else []
    if essential := [name for name in lacking_essentials(lookups, config) if name not in to_be_created]:
        yield Check("labels", "problem", f"Nothing is written until these can be added: {_named(essential)}.")
    if missing:
        detail = f"{len(missing)} of {len(wanted)} are missing, and `--create-labels` adds them"
        yield Check("labels", "warning", f"{detail}: {_named(missing)}.")
    if archived:
        yield Check("labels", "warning", f"These are archived, so they are left out: {_named(archived)}.")
    if unknown := [label.name for label in lookups.labels.values() if _is_unlisted(label, config)]:
        detail = f"The bot does not know {_named(unknown)}. List each in labels.json or labels.forbidden."
        if any(map(config.is_area, unknown)):
            detail += " `learn` takes up those that fit labels.areas once they are in use."
        yield Check("labels", "warning", detail)
    if not (missing or archived):
        yield Check("labels", "ok", f"All {len(wanted)} exist.")


def _is_unlisted(label: RepositoryLabel, config: Config) -> bool:
    return config.is_unknown(label.name) and not (label.archived or label.name in _GITHUBS_LABELS)


def _transfers(repository: Repository, config: Config) -> Iterator[Check]:
    targets = [name for name in config.playbook.transfer.targets if not repository.is_named(name)]
    if not targets:
        return
    instead = f"Such issues get `{config.playbook.labels.review}` instead."
    if repository.transfer_client is repository.client and repository.viewer == WORKFLOW_ACCOUNT:
        yield Check("transfers", "warning", f"The workflow's token cannot transfer: give a transfer token. {instead}")
        return
    obstacles = [f"{name} {why}" for name in targets if (why := _obstacle(repository, name))]
    if obstacles:
        yield Check("transfers", "warning", f"{'; '.join(obstacles)}. {instead}")
    else:
        yield Check("transfers", "ok", f"The token can see every target: {_named(targets)}.")


def _obstacle(repository: Repository, target: str) -> str | None:
    if not same_name(target.split("/")[0], repository.name.split("/")[0]):
        return "has another owner"
    try:
        found = describe_repository(repository.transfer_client, target)
    except Refused:
        return "cannot be seen with the transfer token"
    if found["isArchived"] or not found["hasIssuesEnabled"]:
        return "takes no issues"
    return None if found["viewerPermission"] in (None, *_MAY_EDIT) else "is not writable with the transfer token"


def _rules(lookups: Lookups, config: Config) -> Iterator[Check]:
    """Find the names that load but would do nothing: GitHub drops an unknown assignee or type without an error."""
    repository, rules = lookups.repository, config.playbook.rules
    if any(rule.fields for rule in rules):
        yield from _form_fields(repository, config)
    if logins := list(dict.fromkeys(login for rule in rules for login in rule.assign)):
        yield from _verdict("assignees", _unassignable(repository, logins), "Everyone in the rules can be assigned.")
    if types := list(dict.fromkeys(rule.type for rule in rules if rule.type)):
        yield from _issue_types(repository, types)
    awaited = (name for rule in rules for each in rule.conditions for name in each.added if "*" not in name)
    if unknown := [name for name in awaited if name not in lookups.labels]:
        yield Check("orders", "warning", f"A rule waits for {unknown[0]!r}, and the repository has no such label.")
    if teams := list(dict.fromkeys(name for rule in rules for name in rule.mention if "/" in name)):
        detail = "The workflow's token cannot read the organisation's members, so it notifies no team"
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
    problems = _unknown_names(config.playbook.rules[config.derived_rules :], fields)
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
    tested = [field for field in fields if fold(field.label) in map(fold, condition.field)]
    if tested and all(field.choices for field in tested):  # any text may be typed into another kind of field
        choices = [choice for field in tested for choice in field.choices]
        for text in condition.equals:
            if fold(text) not in map(fold, choices):
                yield f"{tested[0].label!r} has no choice {text!r}.{suggestion(text, choices)}"


def _unassignable(repository: Repository, logins: list[str]) -> Iterator[str]:
    for login in logins:
        try:
            repository.client.get(f"{repository.path}/assignees/{quote(login, safe='')}")
        except NotFound:
            yield f"{login!r} cannot be assigned in {repository.name}.{suggestion(login, repository.assignable())}"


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
    unknown = (name for name in wanted if name not in Names(known))
    problems = (f"{repository.name} has no enabled issue type {name!r}.{suggestion(name, known)}" for name in unknown)
    return _verdict("issue types", problems, "Every type in the rules exists.")
