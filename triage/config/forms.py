"""Reads a repository's issue forms. Without them, a field's prefilled text would look like the reporter's answer."""

from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from triage.support.errors import InputError, Warn
from triage.support.files import MEGABYTE, parse_yaml, read_text

FORMS_NAME = "ISSUE_TEMPLATE"
FORMS_FOLDER = f".github/{FORMS_NAME}"
LONGEST_FILE = MEGABYTE  # which is also the most that GitHub's contents API sends


class FieldDefinition(NamedTuple):
    """One field, as the form's file declares it."""

    label: str  # the heading that it gets in an issue's body
    identifier: str = ""  # its `id`, which is not in the body
    required: bool = False
    choices: tuple[str, ...] = ()  # of a dropdown or of checkboxes
    compulsory: tuple[str, ...] = ()  # the boxes that every reporter has to tick
    prefilled: str = ""  # text that arrives unchanged if the reporter leaves it alone


class IssueForm(NamedTuple):
    path: str
    labels: tuple[str, ...]  # which GitHub itself adds
    fields: tuple[FieldDefinition, ...]
    text: str  # the file itself


def form_files(names: Iterable[str]) -> list[str]:
    """Those of the files in the forms' folder that are forms."""
    paths = map(PurePosixPath, sorted(names))
    return [str(path) for path in paths if path.suffix.lower() in (".yml", ".yaml") and path.stem != "config"]


def parse_forms(texts: Mapping[str, str], warn: Warn) -> list[IssueForm]:
    """The forms in these files, given by path. One that cannot be read is left out, with a warning."""
    forms = []
    for path, text in texts.items():
        try:
            forms.append(_form(path, text))
        except InputError as error:
            warn(f"{error} That form is left out.")
    return forms


def forms_beside(directory: Path, warn: Warn) -> list[IssueForm]:
    """The forms of the checkout that holds a configuration folder, or else the copies inside that folder."""
    checkouts = (place / FORMS_FOLDER for place in (directory.resolve(), *directory.resolve().parents[:2]))
    for folder in (*checkouts, directory / FORMS_NAME):
        if paths := form_files(path.as_posix() for path in folder.glob("*") if path.is_file()):
            return parse_forms({path: read_text(Path(path), LONGEST_FILE) for path in paths}, warn)
    return []


def _form(path: str, text: str) -> IssueForm:
    content = parse_yaml(text, path)
    if not (isinstance(content, dict) and isinstance(content.get("body"), list)):
        raise InputError(f"{path} is not an issue form, since it has no `body` list.")
    labels = content.get("labels")
    names = labels.split(",") if isinstance(labels, str) else _list(labels)
    fields = (_field(_table(element)) for element in content["body"])
    return IssueForm(path, tuple(filter(None, map(_text, names))), tuple(each for each in fields if each.label), text)


def _field(element: dict[str, Any]) -> FieldDefinition:
    attributes = _table(element.get("attributes"))
    options = [each if isinstance(each, dict) else {"label": each} for each in _list(attributes.get("options"))]
    choices = {_text(option.get("label")): _is_required(option) for option in options}
    return FieldDefinition(
        label=_text(attributes.get("label")),
        identifier=_text(element.get("id")),
        required=_is_required(_table(element.get("validations"))) or any(choices.values()),
        choices=tuple(filter(None, choices)),
        compulsory=tuple(choice for choice, is_required in choices.items() if is_required),
        prefilled=_text(attributes.get("value")),
    )


def _is_required(table: dict[str, Any]) -> bool:
    return _text(table.get("required")).lower() == "true"


def _text(value: Any) -> str:
    return " ".join(value.encode(errors="replace").decode().split()) if isinstance(value, str) else ""


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
