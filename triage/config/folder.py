"""Loads a configuration folder."""

import json
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from triage.config import agreement
from triage.config.advice import describe_mistakes, slip_for, syntax_advice
from triage.config.config import BUNDLED, MODEL_FILE, Config
from triage.config.forms import forms_beside
from triage.config.labels import Label, LabelsFile, inherit_labels
from triage.config.migration import migrated
from triage.config.playbook import Playbook
from triage.config.templates import Template, TemplatesFile
from triage.support.errors import ConfigError, TriageError, refuse_newer_format
from triage.support.files import MEGABYTE, MOST_LEVELS, parse, read_text, too_deep
from triage.support.names import ByName
from triage.support.patterns import regex

LABELS_FILE = "labels.json"
TEMPLATES_FILE = "templates.json"
PLAYBOOK_FILE = "playbook.toml"
TEXT_FILES = (PLAYBOOK_FILE, LABELS_FILE, TEMPLATES_FILE)
LARGEST_FILE = 5 * MEGABYTE
# tomllib's memory grows with the square of a dotted key's length, so such a key is refused before it is parsed.
_TOO_DEEP_KEY = regex(rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MOST_LEVELS}}}""")

FileModel = TypeVar("FileModel", bound=BaseModel)
Written = dict[str, dict[str, Any]]  # what the folder's own files hold, by file name


def bundled_directory() -> Path:
    """PyTorch's configuration is inside an installed package, and at the top of a checkout."""
    return BUNDLED if (BUNDLED / PLAYBOOK_FILE).exists() else BUNDLED.parent.parent


def load_config(directory: Path | None = None) -> Config:
    """A folder without `playbook.toml`, such as the one PyTorch's maintainers keep, gets PyTorch's playbook."""
    directory = directory or bundled_directory()
    if not any((directory / name).exists() for name in (*TEXT_FILES, MODEL_FILE)):
        raise ConfigError(
            f"{directory} is not a configuration folder: it has no {PLAYBOOK_FILE}, {LABELS_FILE} or {MODEL_FILE}. "
            "Check the path, or make one with `triage init`."
        )
    written = read_folder(directory)
    config = config_from(directory, written)
    if directory == bundled_directory():
        return config
    return with_warnings_and_forms(config, written, sorted(path.name for path in directory.iterdir()), directory)


def names_an_encoder(directory: Path) -> bool:
    """The action's `setup.sh` asks this to know what to install. Any mistake is left for the run to report."""
    try:
        related = read_file(directory / PLAYBOOK_FILE).get("related")
    except TriageError:
        return False
    return isinstance(related, dict) and bool(related.get("encoder"))


def read_folder(directory: Path) -> Written:
    return {name: read_file(directory / name) for name in TEXT_FILES if (directory / name).exists()}


def config_from(directory: Path, written: Written) -> Config:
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
    return config


def with_warnings_and_forms(config: Config, written: Written, file_names: Iterable[str], beside: Path) -> Config:
    """Add the warnings about a user's files, and the fields of the issue forms that lie beside that folder."""
    warnings = [*config.warnings, *_find_warnings(config, written, file_names)]
    needs_forms = any(condition.empty for rule in config.playbook.rules for condition in rule.conditions)
    forms = forms_beside(beside, warnings.append) if needs_forms else []
    return replace(config, warnings=tuple(warnings), form_fields=tuple(each for form in forms for each in form.fields))


def _find_warnings(config: Config, written: Written, file_names: Iterable[str]) -> Iterator[str]:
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
    absent = [name for name in TEXT_FILES if name not in written]
    for name in file_names:
        if meant := slip_for(name, absent):
            yield f"{config.directory / name} is not read. The nearest name that is read is {meant!r}."


def _load_playbook(path: Path, settings: dict[str, Any]) -> Playbook:
    if str(settings.get("extends")).lower() == "pytorch":
        settings = merge_tables(read_file(bundled_directory() / PLAYBOOK_FILE), settings | {"extends": "pytorch"})
    return validate_file(path, settings, Playbook)


def _without_steps_switched_off(playbook: Playbook) -> Playbook:
    """Reset the table of each step in `off`, which switches it off. A step that has no table reads `off` itself."""
    tables = Playbook.model_fields
    changes: dict[str, object] = {step: tables[step].default for step in playbook.off if step in tables}
    if "triaged" in playbook.off:
        changes["labels"] = playbook.labels.model_copy(update={"triaged": None})
    return playbook.model_copy(update=changes)


def _load_labels(directory: Path, written: Written, playbook: Playbook) -> LabelsFile:
    path = directory / LABELS_FILE
    if LABELS_FILE not in written and not playbook.extends:
        raise ConfigError(
            f"{path} is missing. A folder without it only adds to the settings that are derived from a repository. "
            "That needs `config-dir: auto` in the action, and in the terminal `evaluate` or a command with OWNER/REPO. "
            f'For PyTorch, begin {PLAYBOOK_FILE} with extends = "pytorch".'
        )
    own = validate_file(path, written.get(LABELS_FILE, {"extends": "pytorch", "labels": []}), LabelsFile)
    if not (own.extends or playbook.extends):
        return own
    bundled = load_file(bundled_directory() / LABELS_FILE, LabelsFile)
    listed = inherit_labels(own.labels, bundled.labels)
    if own.extends:
        return bundled.model_copy(update={"labels": [*bundled.labels, *listed]})
    return own.model_copy(update={"labels": listed})


def _with_step_labels(listed: list[Label], playbook: Playbook) -> dict[str, Label]:
    labels = ByName({label.name: label for label in listed})
    sub_queues = playbook.distributed.sub_queues if playbook.distributed else {}
    for name in playbook.step_labels:  # the steps' spelling wins, so that names compare exactly from here on
        if name in labels or name not in sub_queues:
            labels[name] = labels.get(name, Label(name=name)).model_copy(update={"name": name})
    return dict(labels)


def _load_templates(directory: Path, written: Written, playbook: Playbook) -> dict[str, Template]:
    bundled = load_file(bundled_directory() / TEMPLATES_FILE, TemplatesFile).templates if playbook.extends else {}
    own = written.get(TEMPLATES_FILE, {"templates": {}})
    return bundled | validate_file(directory / TEMPLATES_FILE, own, TemplatesFile).templates


def load_file(path: Path, shape: type[FileModel]) -> FileModel:
    return validate_file(path, read_file(path), shape)


def read_file(path: Path) -> dict[str, Any]:
    return parse_file(path, read_text(path, LARGEST_FILE))


def parse_file(path: Path, text: str) -> dict[str, Any]:
    if path.suffix == ".toml" and _TOO_DEEP_KEY.search(text):
        raise too_deep(f"A dotted key in {path}")
    try:
        content = parse(text, str(path), tomllib.loads if path.suffix == ".toml" else json.loads)
    except ValueError as error:
        language = path.suffix[1:].upper()
        raise ConfigError(f"{path} is not valid {language}: {error}. {syntax_advice(error, text)}") from None
    if not isinstance(content, dict):
        raise ConfigError(f'{path} must hold one object, such as {{"{path.stem}": ...}}.')
    return migrated(path.name, content)


def validate_file(path: Path, content: dict[str, Any], shape: type[FileModel]) -> FileModel:
    refuse_newer_format(content, str(path), kind=ConfigError)
    try:
        return shape.model_validate(content)
    except ValidationError as error:
        raise ConfigError(f"{path}: {describe_mistakes(error, shape)}") from None


def merge_tables(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Tables merge key by key; any other value is replaced."""
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = merge_tables(base[key], value) if both_tables else value
    return merged
