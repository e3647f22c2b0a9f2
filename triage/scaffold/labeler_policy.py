"""Converts the policy of the advanced-issue-labeler action, which maps a form's choices to labels, into rules."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from pydantic import BaseModel, Field, ValidationError

from triage.config.forms import IssueForm
from triage.config.rules import OneOrMany
from triage.errors import InputError, describe_invalid
from triage.files import parse_yaml
from triage.scaffold.proposals import Proposal
from triage.scaffold.sources import Source
from triage.scaffold.workflows import file_named_by, steps_that_use

_ACTION = "redhat-plumbers-in-action/advanced-issue-labeler@"
_USUAL_PATH = ".github/advanced-issue-labeler.yml"


class _Label(BaseModel):
    name: str = Field(min_length=1)
    keys: OneOrMany[str]  # the choices that give it


class _Section(BaseModel):
    id: OneOrMany[str]  # of form fields
    blocked: OneOrMany[str] = Field((), alias="block-list")  # a choice of these leaves the field without labels
    label: list[_Label]


class _Entry(BaseModel):
    template: OneOrMany[str] = ()  # the forms' file names; none stands for all
    section: list[_Section]


class _PolicyFile(BaseModel):
    policy: list[_Entry]


def policy_rules(source: Source, workflows: Mapping[str, str], forms: Sequence[IssueForm]) -> dict[str, list[Proposal]]:
    """The rules for the policy that a workflow names, or else for the one at the usual path, by its path."""
    named = (
        (path, inputs["config-path"]) for path, inputs in steps_that_use(_ACTION, workflows) if "config-path" in inputs
    )
    if found := next(named, None):
        file = str(found[1]).removeprefix("./")
        content = file_named_by(found[0], file, source)
    elif text := source.files(".github").get(_USUAL_PATH):
        file, content = _USUAL_PATH, parse_yaml(text, _USUAL_PATH)
    else:
        return {}
    try:
        entries = _PolicyFile.model_validate(content).policy
    except ValidationError as error:
        raise InputError(f"{file} is not a policy ({describe_invalid(error)}).") from None
    return {file: [rule for entry in entries for rule in _rules(entry, forms)]}


def _rules(entry: _Entry, forms: Sequence[IssueForm]) -> Iterator[Proposal]:
    meant = [form for form in forms if not entry.template or PurePosixPath(form.path).name in entry.template]
    for section in entry.section:
        fields = sorted({each.label for form in meant for each in form.fields if each.identifier in section.id})
        obstacle = "" if fields else "No form has a field with this id. Put the field's label in its place."
        field = fields or list(section.id)
        blocked = [choice for choice in section.blocked if choice.strip()]
        exception = {"unless": {"field": field, "is": blocked}} if blocked else {}
        for label in section.label:
            if choices := [choice for choice in label.keys if choice.strip()]:
                yield Proposal({"when": {"field": field, "is": choices}, **exception, "add": [label.name]}, obstacle)
