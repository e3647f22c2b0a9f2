"""Loads a configuration folder."""

import json
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ValidationError

from triage.config import agreement
from triage.config.forms import FieldDefinition, forms_beside
from triage.config.labels import Label, LabelsFile, inherit_labels, matches
from triage.config.playbook import Playbook
from triage.config.rules import RuleIndex
from triage.config.spelling import describe_mistakes, slip_for, syntax_advice
from triage.config.templates import Template, TemplatesFile
from triage.errors import ConfigError, refuse_newer_format
from triage.files import read_text

LABELS_FILE = "labels.json"
TEMPLATES_FILE = "templates.json"
PLAYBOOK_FILE = "playbook.toml"
MODEL_FILE = "model.npz"
_TEXT_FILES = (PLAYBOOK_FILE, LABELS_FILE, TEMPLATES_FILE)
BUNDLED = Path(__file__).parent.parent / "bundled"
_MAX_FILE_CHARACTERS = 5_000_000

FileModel = TypeVar("FileModel", bound=BaseModel)
Written = dict[str, dict[str, Any]]  # what the folder's own files hold, by file name


@dataclass(frozen=True)
class Config:
    """A loaded configuration folder."""

    directory: Path
    labels: dict[str, Label]  # by case-folded name; the labels that steps add are always in it
    templates: dict[str, Template]
    playbook: Playbook
    warnings: tuple[str, ...] = ()  # mistakes that do not stop it from loading, to be shown once a run
    labels_switched_off: frozenset[str] = frozenset()  # those of the steps that are off, which nothing may propose
    newest_issue: int | None = None  # when `labels.json` was made
    form_fields: tuple[FieldDefinition, ...] = ()  # of the issue forms, if a rule asks whether one is empty

    def label(self, name: str) -> Label | None:
        return self.labels.get(name.strip().casefold())

    def is_forbidden(self, name: str) -> bool:
        return matches(name, self.playbook.labels.forbidden)

    def is_area(self, name: str) -> bool:
        return matches(name, self.playbook.labels.areas)

    def is_unknown(self, name: str) -> bool:
        """Whether no file of the configuration says anything of this label."""
        names = self.playbook.labels
        kinds = (label for labels in names.kinds.values() for label in labels)
        only_read = (
            *names.forbidden,
            *names.grave,
            *names.needs_reproduction,
            *names.mislabeled,
            *names.routed,
            *kinds,
        )
        return not (self.label(self.canonical(name)) or matches(name, only_read))

    def with_areas(self, names: Iterable[str]) -> Self:
        """The configuration with further labels: those of the names that fit `labels.areas` and are not forbidden."""
        new = {name.casefold(): Label(name=name) for name in names if self.is_area(name) and self.is_unknown(name)}
        return replace(self, labels=self.labels | new) if new else self

    def canonical(self, name: str) -> str:
        """A label in the catalogue's spelling, with an alias resolved. An unknown one comes back as it is."""
        name = self._aliases.get(name.strip().casefold(), name)
        label = self.label(name)
        return label.name if label else name

    def queue_of(self, name: str) -> str | None:
        """The first-level queue that a label puts an issue in."""
        name, distributed = self.canonical(name), self.playbook.distributed
        if distributed and name in distributed.sub_queues:
            return distributed.queue
        return name if name in self.playbook.queue_labels else None

    @cached_property
    def proposable(self) -> dict[str, Label]:
        """The labels that a classifier may propose or score, by name: queues, areas, types and the rest."""
        own = {name.casefold() for name in self.playbook.own_labels} | self._aliases.keys()
        own |= {name.casefold() for name in self.labels_switched_off}
        return {
            label.name: label for key, label in self.labels.items() if key not in own and not self.is_forbidden(key)
        }

    @cached_property
    def areas(self) -> tuple[str, ...]:
        return tuple(filter(self.is_area, self.proposable))

    @cached_property
    def types(self) -> tuple[str, ...]:
        """In the catalogue's spelling, the most specific first."""
        return tuple(map(self.canonical, self.playbook.labels.types))

    @property
    def types_fit_every_issue(self) -> bool:
        """Whether some type fits any issue, which is so if one of them means a bug."""
        return not set(self.types).isdisjoint(map(self.canonical, self.playbook.labels.kinds.get("bug", ())))

    @property
    def model_path(self) -> Path | None:
        own = self.directory / MODEL_FILE
        if own.exists():
            return own
        return BUNDLED / MODEL_FILE if self.playbook.model.bundled else None

    @cached_property
    def rule_index(self) -> RuleIndex:
        return RuleIndex(self.playbook.rules, self.form_fields)

    @cached_property
    def _aliases(self) -> dict[str, str]:
        return {old.casefold(): new for old, new in self.playbook.labels.aliases.items()}


def bundled_directory() -> Path:
    return BUNDLED if (BUNDLED / PLAYBOOK_FILE).exists() else BUNDLED.parent.parent


def load_config(directory: Path | None = None) -> Config:
    """A folder without `playbook.toml`, such as the one PyTorch's maintainers keep, gets PyTorch's playbook."""
    directory = directory or bundled_directory()
    if not any((directory / name).exists() for name in (*_TEXT_FILES, MODEL_FILE)):
        raise ConfigError(
            f"{directory} is not a configuration folder: it has no {PLAYBOOK_FILE}, {LABELS_FILE} or {MODEL_FILE}. "
            "Check the path, or make one with `triage init`."
        )
    written = {name: _parse(directory / name) for name in _TEXT_FILES if (directory / name).exists()}
    whole = _load_playbook(directory / PLAYBOOK_FILE, written.get(PLAYBOOK_FILE, {"extends": "pytorch"}))
    playbook = _without_steps_switched_off(whole)
    listed, templates = _load_labels(directory, written, playbook), _load_templates(directory, written, playbook)
    labels = _with_step_labels(listed.labels, playbook)
    switched_off = frozenset(whole.step_labels).difference(playbook.step_labels)
    config = Config(
        directory, labels, templates, playbook, labels_switched_off=switched_off, newest_issue=listed.newest_issue
    )
    if problem := next(agreement.playbook_errors(config), None):
        raise ConfigError(f"{directory / PLAYBOOK_FILE}: {problem}")
    if missing := agreement.missing_templates(config):
        raise ConfigError(
            f"{directory / TEMPLATES_FILE} has no template {missing[0]!r}, which a step in {PLAYBOOK_FILE} posts. "
            "Add it, or turn that step off."
        )
    warnings = [] if directory == bundled_directory() else list(_warnings(config, written))
    needs_forms = any(condition.empty for rule in playbook.rules for condition in rule.conditions)
    forms = forms_beside(directory, warnings.append) if needs_forms else []
    return replace(config, warnings=tuple(warnings), form_fields=tuple(each for form in forms for each in form.fields))


def load_file(path: Path, shape: type[FileModel]) -> FileModel:
    return _validate(path, _parse(path), shape)


def _load_playbook(path: Path, settings: dict[str, Any]) -> Playbook:
    if str(settings.get("extends")).lower() == "pytorch":
        settings = _merge(_parse(bundled_directory() / PLAYBOOK_FILE), settings | {"extends": "pytorch"})
    return _validate(path, settings, Playbook)


def _without_steps_switched_off(playbook: Playbook) -> Playbook:
    """A step is off when its table is as if absent. Labelling and escalation have none, and look at `off`."""
    tables = Playbook.model_fields
    changes: dict[str, object] = {step: tables[step].default for step in playbook.off if step in tables}
    if "triaged" in playbook.off:
        changes["labels"] = playbook.labels.model_copy(update={"triaged": None})
    return playbook.model_copy(update=changes)


def _load_labels(directory: Path, written: Written, playbook: Playbook) -> LabelsFile:
    path = directory / LABELS_FILE
    if LABELS_FILE not in written and not playbook.extends:
        raise ConfigError(f'{path} is missing. Add it, or begin {PLAYBOOK_FILE} with extends = "pytorch".')
    own = _validate(path, written.get(LABELS_FILE, {"extends": "pytorch", "labels": []}), LabelsFile)
    if not (own.extends or playbook.extends):
        return own
    bundled = load_file(bundled_directory() / LABELS_FILE, LabelsFile)
    listed = inherit_labels(own.labels, bundled.labels)
    if own.extends:
        return bundled.model_copy(update={"labels": [*bundled.labels, *listed]})
    return own.model_copy(update={"labels": listed})


def _with_step_labels(listed: list[Label], playbook: Playbook) -> dict[str, Label]:
    labels = {label.name.casefold(): label for label in listed}
    sub_queues = playbook.distributed.sub_queues if playbook.distributed else {}
    for name in playbook.step_labels:  # the steps' spelling wins, so that names compare exactly from here on
        if name.casefold() in labels or name not in sub_queues:
            labels[name.casefold()] = labels.get(name.casefold(), Label(name=name)).model_copy(update={"name": name})
    return labels


def _load_templates(directory: Path, written: Written, playbook: Playbook) -> dict[str, Template]:
    bundled = load_file(bundled_directory() / TEMPLATES_FILE, TemplatesFile).templates if playbook.extends else {}
    own = written.get(TEMPLATES_FILE, {"templates": {}})
    return bundled | _validate(directory / TEMPLATES_FILE, own, TemplatesFile).templates


def _warnings(config: Config, written: Written) -> Iterator[str]:
    checks = {
        PLAYBOOK_FILE: agreement.playbook_warnings,
        LABELS_FILE: agreement.labels_warnings,
        TEMPLATES_FILE: agreement.templates_warnings,
    }
    for name, content in written.items():
        yield from (f"{config.directory / name}: {warning}" for warning in checks[name](config, content))
    if config.playbook.extends and LABELS_FILE in written:
        bundled = load_file(bundled_directory() / LABELS_FILE, LabelsFile).labels
        if 2 * sum(bool(config.label(label.name)) for label in bundled) < len(bundled):
            yield (
                f"{config.directory / LABELS_FILE} replaces PyTorch's {len(bundled)} labels, and lacks most of them. "
                'To add to them instead, put "extends": "pytorch" in that file.'
            )
    absent = [name for name in _TEXT_FILES if name not in written]
    for path in sorted(config.directory.iterdir()):
        if meant := slip_for(path.name, absent):
            yield f"{path} is not read. The nearest name that is read is {meant!r}."


def _parse(path: Path) -> dict[str, Any]:
    text = read_text(path, _MAX_FILE_CHARACTERS)
    try:
        content = tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)
    except (ValueError, RecursionError) as error:
        language = path.suffix[1:].upper()
        raise ConfigError(f"{path} is not valid {language}: {error}. {syntax_advice(error, text)}") from None
    if not isinstance(content, dict):
        raise ConfigError(f'{path} must hold one object, such as {{"{path.stem}": ...}}.')
    return content


def _validate(path: Path, content: dict[str, Any], shape: type[FileModel]) -> FileModel:
    refuse_newer_format(content, str(path), kind=ConfigError)
    try:
        return shape.model_validate(content)
    except ValidationError as error:
        raise ConfigError(f"{path}: {describe_mistakes(error, shape)}") from None


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Tables merge key by key; any other value is replaced."""
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_tables else value
    return merged
