"""Loads a configuration folder and checks that its files agree."""

import json
import tomllib
from dataclasses import dataclass
from functools import cached_property, reduce
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from triage.config import templates
from triage.config.labels import Label, LabelsFile, matches
from triage.config.playbook import Playbook
from triage.config.templates import Template, TemplatesFile
from triage.errors import ConfigError, describe_invalid, refuse_newer_format
from triage.files import read_text

LABELS_FILE, TEMPLATES_FILE, PLAYBOOK_FILE, MODEL_FILE = "labels.json", "templates.json", "playbook.toml", "model.npz"
BUNDLED = Path(__file__).parent.parent / "bundled"
_MAX_FILE_CHARACTERS = 5_000_000

FileModel = TypeVar("FileModel", bound=BaseModel)


@dataclass(frozen=True)
class Config:
    directory: Path
    labels: dict[str, Label]  # by case-folded name; the labels that steps add are always in it
    templates: dict[str, Template]
    playbook: Playbook

    def label(self, name: str) -> Label | None:
        return self.labels.get(name.strip().casefold())

    def is_forbidden(self, name: str) -> bool:
        return matches(name, self.playbook.labels.forbidden)

    def is_area(self, name: str) -> bool:
        return matches(name, self.playbook.labels.areas)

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
    def model_path(self) -> Path | None:
        own = self.directory / MODEL_FILE
        if own.exists():
            return own
        return BUNDLED / MODEL_FILE if self.playbook.model.bundled else None

    @cached_property
    def _aliases(self) -> dict[str, str]:
        return {old.casefold(): new for old, new in self.playbook.labels.aliases.items()}


def bundled_directory() -> Path:
    return BUNDLED if (BUNDLED / PLAYBOOK_FILE).exists() else BUNDLED.parent.parent


def load_config(directory: Path | None = None) -> Config:
    """A folder without `playbook.toml`, such as the one PyTorch's maintainers keep, gets PyTorch's playbook."""
    directory = directory or bundled_directory()
    if not any((directory / name).exists() for name in (LABELS_FILE, TEMPLATES_FILE, PLAYBOOK_FILE)):
        raise ConfigError(
            f"{directory} is not a configuration folder: it has no {PLAYBOOK_FILE} and no {LABELS_FILE}. "
            "Check the path, or make one with `triage init`."
        )
    playbook = _load_playbook(directory / PLAYBOOK_FILE)
    inherits = playbook.extends is not None

    def source(name: str) -> Path:
        return bundled_directory() / name if inherits and not (directory / name).exists() else directory / name

    listed = load_file(source(LABELS_FILE), LabelsFile).labels
    replies = load_file(source(TEMPLATES_FILE), TemplatesFile).templates if source(TEMPLATES_FILE).exists() else {}
    if inherits and directory != bundled_directory():
        replies = load_file(bundled_directory() / TEMPLATES_FILE, TemplatesFile).templates | replies
    labels = {label.name.casefold(): label for label in listed}
    for name in playbook.step_labels:  # the steps' spelling wins, so that names compare exactly from here on
        labels[name.casefold()] = labels.get(name.casefold(), Label(name=name)).model_copy(update={"name": name})
    config = Config(directory, labels, replies, playbook)
    _check_agreement(config)
    return config


def load_file(path: Path, shape: type[FileModel]) -> FileModel:
    return _validate(path, _parse(path), shape)


def _load_playbook(path: Path) -> Playbook:
    settings = _parse(path) if path.exists() else {"extends": "pytorch"}
    if settings == _parse(bundled_directory() / PLAYBOOK_FILE):
        settings = _bundled_settings()
    elif str(settings.get("extends")).lower() == "pytorch":
        settings = _merge(_bundled_settings(), settings | {"extends": "pytorch"})
    return _validate(path, settings, Playbook)


def _bundled_settings() -> dict[str, Any]:
    paths = [bundled_directory() / PLAYBOOK_FILE, *sorted((BUNDLED / "pytorch").glob("*.toml"))]
    return reduce(_merge, map(_parse, paths))


def _parse(path: Path) -> dict[str, Any]:
    text = read_text(path, _MAX_FILE_CHARACTERS)
    try:
        content = tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path} is not valid {path.suffix[1:].upper()}: {error}. Mend the syntax there.") from None
    if not isinstance(content, dict):
        raise ConfigError(f'{path} must hold one object, such as {{"{path.stem}": ...}}.')
    return content


def _validate(path: Path, content: dict[str, Any], shape: type[FileModel]) -> FileModel:
    refuse_newer_format(content, str(path), kind=ConfigError)
    try:
        return shape.model_validate(content)
    except ValidationError as error:
        raise ConfigError(f"{path}: {describe_invalid(error)}") from None


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Tables merge key by key; any other value is replaced."""
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_tables else value
    return merged


def _check_agreement(config: Config) -> None:
    playbook = config.playbook
    for name in playbook.step_labels:
        if config.is_forbidden(name):
            raise ConfigError(
                f"{config.directory / PLAYBOOK_FILE}: a step adds {name!r}, which labels.forbidden rules out. "
                "Change one of the two."
            )
    downloads = playbook.downloads
    needed = {
        templates.FORUM: playbook.questions.close,
        templates.MORE_INFO: playbook.questions.ask_when_unclear,
        templates.REPRODUCTION: playbook.reproduction.ask
        or downloads.endings
        or downloads.hosts
        or downloads.hub_hosts,
        templates.NUMERICS: playbook.numerics,
        templates.DUPLICATE: playbook.related.comment,
    }
    for key, step_is_on in needed.items():
        if step_is_on and key not in config.templates:
            raise ConfigError(
                f"{config.directory / TEMPLATES_FILE} has no template {key!r}, which a step in {PLAYBOOK_FILE} posts. "
                "Add it, or turn that step off."
            )
