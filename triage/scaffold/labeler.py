"""Converts the configurations of github/issue-labeler and advanced-issue-labeler into rules."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from pathlib import PurePosixPath
from posixpath import dirname
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from triage.config.forms import IssueForm
from triage.config.rules import OneOrMany, pattern_problem
from triage.scaffold.proposals import Proposal
from triage.scaffold.sources import Source
from triage.support.errors import InputError, describe_invalid
from triage.support.files import parse_yaml

_LABELER_ACTION = "github/issue-labeler@"
_USUAL_PATHS = [f".github/{name}.{ending}" for ending in ("yml", "yaml") for name in ("labeler", "issue-labeler")]
_PULL_REQUEST_ACTION = "actions/labeler@"  # which keeps globs of file paths in a file of the same name
_GLOB = re.compile(r"\*\*|^\*|^[\w.-]+/[\w./-]*\*")
_JAVASCRIPT_LITERAL = re.compile(r"/(.+)/([dgimsuvy]*)", re.DOTALL)
_JAVASCRIPT_ONLY = re.compile(r"\\u\{?((?<=\{)[0-9a-fA-F]+(?=\})|[0-9a-fA-F]{4})\}?|\\.|\[\^\]|\(\?<\w+>", re.DOTALL)
_MOST_PATTERNS_JOINED = 3  # every order of them is written out

_POLICY_ACTION = "redhat-plumbers-in-action/advanced-issue-labeler@"
_POLICY_PATH = ".github/advanced-issue-labeler.yml"


def issue_labeler_rules(source: Source, workflows: Mapping[str, str]) -> dict[str, list[Proposal]]:
    """The rules for the file that a workflow gives to the action, or else for one at a usual path, by its path."""
    for path, inputs in _steps_that_use(_LABELER_ACTION, workflows):
        file = str(inputs.get("configuration-path", _USUAL_PATHS[0])).removeprefix("./")
        switches = {"title": inputs.get("include-title", "0"), "body": inputs.get("include-body", "1")}
        if not (patterns := _patterns(_file_named_by(path, file, source))):
            raise InputError(f"{file} does not give each label a pattern or a list of patterns.")
        return {file: list(_rules(file, patterns, [place for place, value in switches.items() if value == "1"]))}
    labels_pull_requests = any(_PULL_REQUEST_ACTION in text for text in workflows.values())
    for file, text in source.files(".github").items():
        if file in _USUAL_PATHS and ("issue" in file or not labels_pull_requests):
            patterns = _patterns(parse_yaml(text, file))
            if patterns and not any(_GLOB.search(each) for listed in patterns.values() for each in listed):
                return {file: list(_rules(file, patterns, ["body"]))}
    return {}


def _rules(file: str, by_label: dict[str, list[str]], places: list[str]) -> Iterator[Proposal]:
    """The action wants all of a label's patterns to match."""
    for label, patterns in by_label.items():
        converted = [_to_re2(pattern) for pattern in patterns]
        obstacle = ""
        if problem := next(filter(None, map(pattern_problem, converted)), None):
            obstacle = f"RE2 refuses this pattern ({problem}). It has no look-around: say that with `unless`."
        elif len(converted) > _MOST_PATTERNS_JOINED:
            obstacle = f"In {file} all of these had to match. Here any one is enough."
        condition = converted if obstacle and len(converted) > 1 else _all_of(converted)
        yield from (Proposal({"when": {place: condition}, "add": [label]}, obstacle) for place in places)


def _to_re2(pattern: str) -> str:
    """A JavaScript pattern, bare or as `/pattern/flags`. Rules ignore case unless a pattern says otherwise."""
    literal = _JAVASCRIPT_LITERAL.fullmatch(pattern)
    text, flags = literal.groups() if literal else (pattern, "")
    text = _JAVASCRIPT_ONLY.sub(_in_re2, text)
    kept = "".join(flag for flag in "ms" if flag in flags) + "-i" * ("i" not in flags)
    return f"(?{kept}){text}" if kept else text


def _in_re2(found: re.Match[str]) -> str:
    if found[1]:
        return f"\\x{{{found[1]}}}"
    return "(" if found[0].startswith("(") else {"[^]": r"[\s\S]", r"\/": "/"}.get(found[0], found[0])


def _all_of(patterns: list[str]) -> str | list[str]:
    """RE2 has no "and", so the patterns are joined in every order."""
    if len(patterns) == 1:
        return patterns[0]
    return [r"[\s\S]*".join(f"(?:{pattern})" for pattern in order) for order in permutations(patterns)]


def _patterns(content: Any) -> dict[str, list[str]]:
    """Empty when the file has another shape."""
    entries = content.items() if isinstance(content, dict) else ()
    patterns = {label.strip(): value if isinstance(value, list) else [value] for label, value in entries}
    are_text = all(isinstance(each, str) for listed in patterns.values() for each in listed)
    return {label: listed for label, listed in patterns.items() if label and listed and all(listed)} if are_text else {}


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
    steps = _steps_that_use(_POLICY_ACTION, workflows)
    if step := next(((path, inputs) for path, inputs in steps if "config-path" in inputs), None):
        file = str(step[1]["config-path"]).removeprefix("./")
        content = _file_named_by(step[0], file, source)
    elif text := source.files(".github").get(_POLICY_PATH):
        file, content = _POLICY_PATH, parse_yaml(text, _POLICY_PATH)
    else:
        return {}
    try:
        entries = _PolicyFile.model_validate(content).policy
    except ValidationError as error:
        raise InputError(f"{file} is not a policy ({describe_invalid(error)}).") from None
    return {file: [rule for entry in entries for rule in _policy_rules(entry, forms)]}


def _policy_rules(entry: _Entry, forms: Sequence[IssueForm]) -> Iterator[Proposal]:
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


def _steps_that_use(action: str, workflows: Mapping[str, str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each such step's inputs, with its workflow's path."""
    for path, text in workflows.items():
        workflow = parse_yaml(text, path) if action in text else None
        jobs = workflow.get("jobs") if isinstance(workflow, dict) else None
        for job in jobs.values() if isinstance(jobs, dict) else ():
            for step in job.get("steps", ()) if isinstance(job, dict) else ():
                if isinstance(step, dict) and str(step.get("uses")).startswith(action):
                    yield path, step["with"] if isinstance(step.get("with"), dict) else {}


def _file_named_by(workflow: str, file: str, source: Source) -> Any:
    texts = {path.lstrip("/"): text for path, text in source.files(dirname(file)).items()}
    if file not in texts:
        raise InputError(f"{workflow} names {file}, which is not in the repository.")
    return parse_yaml(texts[file], file)
