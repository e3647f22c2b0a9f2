"""The issue forms in `.github/ISSUE_TEMPLATE`: which fields each has, and which choices."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from triage.errors import InputError
from triage.scaffold.sources import Source, load_yaml, yaml_names

FORMS_FOLDER = ".github/ISSUE_TEMPLATE"


@dataclass(frozen=True)
class FieldDefinition:
    """One field, as the form's file declares it."""

    label: str  # the heading that it gets in an issue's body
    identifier: str  # its `id`, which is not in the body
    required: bool
    choices: tuple[str, ...]  # of a dropdown or of checkboxes
    compulsory: tuple[str, ...]  # the boxes that every reporter has to tick


@dataclass(frozen=True)
class IssueForm:
    path: str
    labels: tuple[str, ...]  # which GitHub itself adds
    fields: tuple[FieldDefinition, ...]


def find_forms(sources: Iterable[Source], warn: Callable[[str], None]) -> list[IssueForm]:
    """The forms of the first source that has any. One that cannot be read is left out, with a warning."""
    for source in sources:
        paths = [path for path in yaml_names(source, FORMS_FOLDER) if not path.startswith(f"{FORMS_FOLDER}/config.")]
        forms = []
        for path in paths:
            try:
                forms.append(_form(path, load_yaml(source, path)))
            except InputError as error:
                warn(f"{error} That form is left out.")
        if paths:
            return forms
    return []


def _form(path: str, content: Any) -> IssueForm:
    if not (isinstance(content, dict) and isinstance(content.get("body"), list)):
        raise InputError(f"{path} is not an issue form, since it has no `body` list.")
    labels = content.get("labels")
    names = labels.split(",") if isinstance(labels, str) else _list(labels)
    fields = (_field(_table(element)) for element in content["body"])
    return IssueForm(path, tuple(filter(None, map(_text, names))), tuple(field for field in fields if field.label))


def _field(element: dict[str, Any]) -> FieldDefinition:
    attributes = _table(element.get("attributes"))
    options = [each if isinstance(each, dict) else {"label": each} for each in _list(attributes.get("options"))]
    choices = {_text(option.get("label")): _is_required(option) for option in options}
    return FieldDefinition(
        label=_text(attributes.get("label")),
        identifier=_text(element.get("id")),
        required=_is_required(_table(element.get("validations"))),
        choices=tuple(filter(None, choices)),
        compulsory=tuple(choice for choice, is_required in choices.items() if is_required),
    )


def _is_required(table: dict[str, Any]) -> bool:
    return _text(table.get("required")).lower() == "true"


def _text(value: Any) -> str:
    return " ".join(value.encode(errors="replace").decode().split()) if isinstance(value, str) else ""


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
