"""The rules that `init` proposes, from a repository's issue forms, and how they are written as TOML."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import tomlkit
from tomlkit.items import Array

from triage.config.forms import FieldDefinition, IssueForm
from triage.config.labels import matches
from triage.model.keywords import prefix_of
from triage.scaffold.scheme import Scheme

_LONGEST_LINE = 110
_NAMES_NOTHING = re.compile(r"yes|no|none|other|unknown|n a|not sure|unsure|i don t know|something else")
_EXPLANATION = re.compile(r"\s+[(\-\N{EN DASH}\N{EM DASH}]|:\s")  # as in "CLI (the command line)"
_SAME_WORD = {"documentation": "doc", "mac": "macos", "osx": "macos"}  # words that forms and labels spell differently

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
    optional = {field.label.casefold() for field in fields if not field.required}
    required = {field.label.casefold(): field.label for field in fields if field.label.casefold() not in optional}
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
    """Without emoji, their :codes: and punctuation, but C, C++ and C# stay apart."""
    return " ".join(re.findall(r"[^\W_]+[+#]*", re.sub(r"(?<!\w):\w+:", " ", text.casefold())))


def _stem(text: str) -> str:
    """The same for a singular and its plural, and for "Web UI" and "web-ui"."""
    joined = "".join(_SAME_WORD.get(word, word) for word in _words(text).split())
    return joined.removesuffix("s") if len(joined) > 3 else joined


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
