"""The rules that `init` proposes: from a repository's issue forms, and from the settings of other labelling actions."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import PurePosixPath
from posixpath import dirname
from typing import Any

import tomlkit
from pydantic import BaseModel, Field, ValidationError
from tomlkit.items import Array

from triage.config.forms import FieldDefinition, IssueForm
from triage.config.labels import matches
from triage.config.rules import OneOrMany, pattern_problem
from triage.model.keywords import prefix_of
from triage.scaffold.scheme import Scheme
from triage.scaffold.sources import Source
from triage.support.errors import InputError, describe_invalid
from triage.support.files import parse_yaml
from triage.support.names import ByName, Names

_MOST_WORDS_OF_A_NAME = 3  # a field with a longer label asks a question, which may be about anything
_LONGEST_LINE = 110
_NAMES_NOTHING = re.compile(r"yes|no|none|other|unknown|n a|not sure|unsure|i don t know|something else")
_EXPLANATION = re.compile(r"\s+[(\-\N{EN DASH}\N{EM DASH}]|:\s")  # as in "CLI (the command line)"
_SAME_WORD = {"documentation": "doc", "mac": "macos", "osx": "macos"}  # words that forms and labels spell differently

_LABELER_ACTION = "github/issue-labeler@"
_USUAL_PATHS = [f".github/{name}.{ending}" for ending in ("yml", "yaml") for name in ("labeler", "issue-labeler")]
_PULL_REQUEST_ACTION = "actions/labeler@"  # which keeps globs of file paths in a file of the same name
_GLOB = re.compile(r"\*\*|^\*|^[\w.-]+/[\w./-]*\*")
_JAVASCRIPT_LITERAL = re.compile(r"/(.+)/([dgimsuvy]*)", re.DOTALL)
_JAVASCRIPT_ONLY = re.compile(r"\\u\{?((?<=\{)[0-9a-fA-F]+(?=\})|[0-9a-fA-F]{4})\}?|\\.|\[\^\]|\(\?<\w+>", re.DOTALL)
_MOST_PATTERNS_JOINED = 3  # every order of them is written out

_POLICY_ACTION = "redhat-plumbers-in-action/advanced-issue-labeler@"
_POLICY_PATH = ".github/advanced-issue-labeler.yml"


Value = str | Sequence[str] | Mapping[str, "Value"]


@dataclass(frozen=True)
class Proposal:
    keys: Mapping[str, Value]
    obstacle: str = ""  # why it is written commented out

    @property
    def labels(self) -> list[str]:
        return list(self.keys.get("add", ()))

    def as_toml(self) -> str:
        text = "\n".join(["[[rules]]", *(f"{key} = {toml(value)}" for key, value in self.keys.items())])
        lines = text.split("\n")
        if self.obstacle:
            plain = "".join(filter(str.isprintable, self.obstacle))
            lines = [f"# {line}" for line in (f"# {plain}", *lines)]
        return "".join(f"{line}\n" for line in lines)


def toml(value: Value) -> str:
    """A value to stand after `key =`. A long list takes several lines."""
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update(value)
        return table.as_string()
    item = tomlkit.item(value)
    if isinstance(item, Array):
        item.multiline(len(item.as_string()) > _LONGEST_LINE)
    return item.as_string()


def choice_rules(
    forms: Sequence[IssueForm], labels: Sequence[str], scheme: Scheme, converted: Sequence[Proposal]
) -> list[Proposal]:
    """Propose a rule for each choice of each form field, unless a converted rule already reads that field.

    A rule is commented out when no label matches, or when only people may apply that label.
    """
    conditions = (rule.keys["when"] for rule in converted)
    taken = {name for when in conditions if isinstance(when, dict) for name in when.get("field", ())}
    proposals: dict[tuple[str, str], Proposal] = {}
    for field in (field for form in forms for field in form.fields if field.label not in taken):
        for choice, proposal in _rules_for_field(field, labels, scheme):
            proposals.setdefault((field.label.casefold(), choice.casefold()), proposal)
    return list(proposals.values())


def request_rule(forms: Sequence[IssueForm]) -> Proposal | None:
    """Ask for the fields that are required in every form that has them."""
    fields = [field for form in forms for field in form.fields]
    optional = Names(field.label for field in fields if not field.required)
    required = ByName({field.label: field.label for field in fields if field.label not in optional})
    if not required:
        return None
    return Proposal(
        {
            "name": "Required fields",
            "when": {"empty": list(required.values())},
            "unless": {"author": ["maintainer", "bot"]},
            "ask": "missing_details",
        }
    )


def _rules_for_field(field: FieldDefinition, labels: Sequence[str], scheme: Scheme) -> Iterator[tuple[str, Proposal]]:
    choices = [choice for choice in field.choices if choice not in field.compulsory]
    candidates = {choice: _labels_named(choice, labels) for choice in choices}
    families = Counter(prefix_of(label) for found in candidates.values() for label in found)

    def fit(label: str) -> tuple[bool, int, bool]:
        """Of several labels with the choice's name, the best is in the family that the field is about."""
        family = prefix_of(label)
        return _stem(family) == _stem(field.label), families[family], matches(label, scheme.areas)

    for choice, found in candidates.items():
        if not found:
            family = max(families, key=families.__getitem__, default="")
            label, obstacle = f"{family}{_EXPLANATION.split(choice)[0].lower()}", "No label matches this choice."
        else:
            label = max(found, key=fit)
            obstacle = "labels.forbidden leaves this label to people." if matches(label, scheme.forbidden) else ""
            # One choice of "Where have you looked?" may well be called "Documentation", as a label is.
            if families == {"": 1} and len(field.label.split()) > _MOST_WORDS_OF_A_NAME:
                obstacle = obstacle or "Only this choice matches a label, so that may be a coincidence."
        conditions = {"when": {"field": field.label, "is": choice}}
        # GitHub joins choices with commas, so "Linux" would be found in a choice "Linux, ARM" that no rule names.
        longer = [each for each in choices if each != choice and choice in each.split(", ") and not candidates[each]]
        exception = {"unless": {"field": field.label, "is": longer}} if longer else {}
        yield choice, Proposal({**conditions, **exception, "add": [label]}, obstacle)


def _labels_named(choice: str, labels: Sequence[str]) -> list[str]:
    if _NAMES_NOTHING.fullmatch(_words(choice)):
        return []
    for name in filter(None, map(_stem, (choice, _EXPLANATION.split(choice)[0]))):
        if found := [label for label in labels if name in (_stem(label), _stem(label[len(prefix_of(label)) :]))]:
            return found
    return []


def _words(text: str) -> str:
    """Reduce a text to its words, without emoji, their :codes: or punctuation. C, C++ and C# stay different."""
    return " ".join(re.findall(r"[^\W_]+[+#]*", re.sub(r"(?<!\w):\w+:", " ", text.casefold())))


def _stem(text: str) -> str:
    """Make a key that is the same for a singular and its plural, and for "Web UI" and "web-ui"."""
    joined = "".join(_SAME_WORD.get(word, word) for word in _words(text).split())
    return joined.removesuffix("s") if len(joined) > 3 and joined != "windows" else joined  # that is no plural


def issue_labeler_rules(source: Source, workflows: Mapping[str, str]) -> dict[str, list[Proposal]]:
    """Convert the file that a workflow gives to github/issue-labeler, or else one at a usual path."""
    for path, inputs in _steps_that_use(_LABELER_ACTION, workflows):
        file = str(inputs.get("configuration-path", _USUAL_PATHS[0])).removeprefix("./")
        switches = {"title": inputs.get("include-title", "0"), "body": inputs.get("include-body", "1")}
        if not (patterns := _patterns(_file_named_by(path, file, source))):
            raise InputError(f"{file} does not give each label a pattern or a list of patterns.")
        return {
            file: list(_pattern_rules(file, patterns, [place for place, value in switches.items() if value == "1"]))
        }
    labels_pull_requests = any(_PULL_REQUEST_ACTION in text for text in workflows.values())
    for file, text in source.files(".github").items():
        if file in _USUAL_PATHS and ("issue" in file or not labels_pull_requests):
            patterns = _patterns(parse_yaml(text, file))
            if patterns and not any(_GLOB.search(each) for listed in patterns.values() for each in listed):
                return {file: list(_pattern_rules(file, patterns, ["body"]))}
    return {}


def _pattern_rules(file: str, by_label: dict[str, list[str]], places: list[str]) -> Iterator[Proposal]:
    """Make a rule for each label and place. That action adds a label only when all of its patterns match."""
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
    """Convert a JavaScript pattern, bare or as `/pattern/flags`. Rules ignore case unless a pattern says otherwise."""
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
    """Read each label's patterns from a labeler file. The result is empty when the file has another shape."""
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
    """The settings of advanced-issue-labeler."""

    policy: list[_Entry]


def policy_rules(source: Source, workflows: Mapping[str, str], forms: Sequence[IssueForm]) -> dict[str, list[Proposal]]:
    """Convert the file that a workflow gives to advanced-issue-labeler, or else the one at the usual path."""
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
