"""Checks that a configuration's files agree, and says where one is wrong and which spelling was probably meant."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from triage.assessment import Kind, Severity
from triage.config import templates
from triage.config.config import Config
from triage.config.labels import Label, matches
from triage.config.rules import Rule

_MOST_PROBLEMS_SHOWN = 5
_SLIP = 0.8  # difflib's likeness from which a name is taken for a slip of the fingers
_UNLIKE = 0.6  # below this likeness the nearest name is a poor guess, so all the names are listed too
_MOST_NAMES_LISTED = 20
_LONGEST_QUOTATION = 80  # characters


def _nearest(name: str, valid: Iterable[str], likeness: float = 0.0) -> str | None:
    spellings = {each.casefold(): each for each in valid}
    found = get_close_matches(name.casefold(), spellings, n=1, cutoff=likeness)
    return spellings[found[0]] if found else None


def slip_for(name: str, valid: Sequence[str], likeness: float = _SLIP) -> str | None:
    """The valid name that this one seems to be a misspelling of, where other names are allowed too."""
    return None if name in valid else _nearest(name, valid, likeness)


def suggestion(name: str, valid: Iterable[str]) -> str:
    """A sentence to end a message with, or nothing when there is no valid name."""
    names = list(dict.fromkeys(valid))
    if not (found := _nearest(name, names)):
        return ""
    if 1 < len(names) <= _MOST_NAMES_LISTED and not _nearest(name, names, _UNLIKE):
        return f" The nearest is {found!r}, out of {', '.join(map(repr, names))}."
    return f" The nearest is {found!r}."


def describe_mistakes(error: ValidationError, shape: type[BaseModel]) -> str:
    """Pydantic's findings as `key: problem`, each misspelling with its nearest valid spelling."""
    found = error.errors()
    problems = [_describe(dict(problem), shape) for problem in found[:_MOST_PROBLEMS_SHOWN]]
    if len(found) > len(problems):
        problems.append(f"And {len(found) - len(problems)} more.")
    return " ".join(problems)


def syntax_advice(error: Exception, text: str) -> str:
    """Quote the line that a parser refused, which also shows a no-break space or a curly quotation mark in it."""
    place = re.search(r"line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1].strip(" \t\r") if place else ""
    return f"Mend the syntax at {line[:_LONGEST_QUOTATION]!r}." if line else "Mend the syntax there."


def key_path(place: Iterable[str | int]) -> str:
    """Such as `rules[0].when.is`. List positions count from 0."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")


def _describe(problem: dict[str, Any], shape: type[BaseModel]) -> str:
    place = [part for part in problem["loc"] if part != "[key]"]
    text = f"{problem['msg'].removeprefix('Value error, ')}."
    if problem["type"] == "extra_forbidden":
        text = f"unknown key.{_advice_on_key(place, shape)}"
    elif problem["type"] == "literal_error" and isinstance(problem["input"], str):
        valid = re.findall(r"'([\w ]+)'", problem["ctx"]["expected"])
        given = problem["input"][:_LONGEST_QUOTATION]
        text = f"{given!r} is unknown.{suggestion(given, valid)}" if valid else text
    elif problem["type"] == "model_type" and problem["input"] is False:
        text = f'it must be a table. To switch a step off, write off = ["{place[-1]}"] at the top of the file.'
    elif problem["type"] == "string_type":
        text = "it must be text, in quotes."
    elif problem["type"] == "tuple_type":
        text = "write each rule under [[rules]], in double brackets." if place == ["rules"] else "it must be a list."
    return f"{key_path(place)}: {text}" if place else text


def _advice_on_key(place: list[str | int], shape: type[BaseModel]) -> str:
    key = str(place[-1])
    if len(place) > 1 and key in ("off", "extends"):
        return " Move it to the top of the file, above every table."
    if len(place) == 2 and key == "enabled":
        return f' To switch a step off, write off = ["{place[0]}"] at the top of the file.'
    for part in place[:-1]:
        if part in shape.model_fields:
            shape = _table_in(shape.model_fields[str(part)].annotation) or shape
    return suggestion(key, (field.alias or name for name, field in shape.model_fields.items()))


def _table_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_table_in, get_args(annotation))), None)


# Checks that the files of a configuration agree, so that no mistake passes in silence.
# A mistake in `[[rules]]` is an error. Any other is a warning, since stored folders must keep loading.

_TYPO = 0.9  # a likeness that two labels of one family seldom reach
# The keys of playbook.toml whose values are labels, or patterns of labels, that labels.json must list.
_KEYS_THAT_NAME_LABELS = {
    "labels": ("areas", "types", "signals", "aliases"),
    "compiler": ("components",),
    "distributed": ("sub_queues", "shared_modules", "request_labels", "types"),
    "tests": ("label", "devices", "platforms"),
}
# Likewise, but only people apply these, so a label that is forbidden need not be listed.
_KEYS_THAT_READ_LABELS = {
    "labels": ("kinds", "verdicts", "grave", "needs_reproduction"),
    "release": ("priority_label",),
}


def playbook_errors(config: Config) -> Iterator[str]:
    playbook = config.playbook
    for name in playbook.step_labels:
        if config.is_forbidden(name):
            yield f"a step adds {name!r}, which labels.forbidden rules out. Change one of the two."
    for position, rule in enumerate(playbook.rules):
        problems = (*_label_errors(rule, config), *_template_errors(rule, config))
        yield from (f"rules[{position}].{problem}" for problem in problems)
    if (warning := config.templates.get(templates.WARNING)) and templates.DEADLINE not in warning.comment:
        yield f"the template {templates.WARNING} has to name the day. Put {templates.DEADLINE} into it."


def missing_templates(config: Config) -> list[str]:
    """The templates that a step posts and the folder lacks."""
    playbook, downloads = config.playbook, config.playbook.downloads
    removes_links = downloads.endings or downloads.hosts or downloads.hub_hosts
    needed = {
        templates.FORUM: playbook.questions.close,
        templates.MORE_INFO: playbook.questions.ask_when_unclear,
        templates.REPRODUCTION: playbook.reproduction.ask or removes_links,
        templates.NUMERICS: playbook.numerics,
        templates.DUPLICATE: playbook.related.comment,
    }
    return [key for key, step_is_on in needed.items() if step_is_on and key not in config.templates]


def playbook_warnings(config: Config, written: Mapping[str, Any]) -> Iterator[str]:
    """`written` is the user's own file: what it inherits is not theirs to mend."""
    if config.playbook.related.label and not config.playbook.related.comment:
        yield "related.label: it comes only with a comment, so it needs related.comment or the input name-duplicates."
    for place, name in _values(written, _KEYS_THAT_NAME_LABELS):
        if not _is_listed(name, config):
            yield f"{place}: {_unlisted(name, config)}"
    for place, name in _values(written, _KEYS_THAT_READ_LABELS):
        if not (_is_listed(name, config) or config.is_forbidden(name)):
            yield f"{place}: {_unlisted(name, config)}"
    for name in written.get("evidence", {}).get("labels", ()):
        if not config.label(name):
            yield f"evidence.labels: {_unlisted(name, config)} Its cues do nothing."
    labelled_signals = [signal.value for signal in (*Kind, *Severity)]
    for signal in written.get("labels", {}).get("signals", ()):
        if signal not in labelled_signals:
            advice = suggestion(signal, labelled_signals)
            yield f"labels.signals.{signal}: only a kind or a severity adds a label, so this does nothing.{advice}"


def labels_warnings(config: Config, written: Mapping[str, Any]) -> Iterator[str]:
    for position, entry in enumerate(written["labels"]):
        yield from _misspelt_keys(f"labels[{position}]", entry, list(Label.model_fields))
        if (general := entry.get("displaces")) and not _is_listed(general, config):
            yield f"labels[{position}].displaces: {_unlisted(general, config)}"


def templates_warnings(config: Config, written: Mapping[str, Any]) -> Iterator[str]:
    posted_by_rules = {key for rule in config.playbook.rules for key in (rule.comment, rule.ask)}
    others = [key for key in written["templates"] if key not in posted_by_rules]
    yield from _misspelt_keys("templates", others, templates.STEP_KEYS)


def _label_errors(rule: Rule, config: Config) -> Iterator[str]:
    playbook = config.playbook
    kept_by_steps = [playbook.labels.signature] if rule.is_order else {*playbook.own_labels} - {playbook.labels.review}
    for name in rule.add:
        if config.is_forbidden(config.canonical(name)):
            yield f"add: labels.forbidden rules out {name!r}. Change one of the two."
        elif matches(name, kept_by_steps):
            yield f"add: the bot keeps track of its work with {name!r}, so no rule may add it."
        elif not config.label(config.canonical(name)):
            yield f"add: {_unlisted(name, config)}"
    for key, condition in (("when", rule.when), ("unless", rule.unless)):
        for name in condition.label if condition else ():
            if not (_is_listed(name, config) or config.is_forbidden(name)):
                yield f"{key}.label: {_unlisted(name, config)} List a label that only people add in labels.forbidden."
    if matches(playbook.labels.signature, rule.remove):
        yield f"remove: the bot keeps track of its work with {playbook.labels.signature!r}, so no rule may remove it."
    # The bot never adds these, so they need not be listed. Only a near miss is a mistake.
    added = [("when.added", name) for condition in rule.conditions for name in condition.added]
    for key, name in (*added, *(("remove", name) for name in rule.remove)):
        if config.is_unknown(name) and "*" not in name and slip_for(name, list(config.labels), _TYPO):
            yield f"{key}: {_unlisted(name, config)} If you mean another label, list it."


def _template_errors(rule: Rule, config: Config) -> Iterator[str]:
    for key, template in (("comment", rule.comment), ("ask", rule.ask)):
        if template and template not in config.templates:
            entry = json.dumps({"templates": {template: {"comment": "Your text"}}})
            advice = f"{suggestion(template, config.templates)} A new one is written as {entry}."
            yield f"{key}: templates.json has no template {template!r}.{advice}"
        elif template and templates.ORIGINAL in config.templates[template].comment and not rule.has_original:
            yield f"{key}: the template {template!r} has {templates.ORIGINAL}. Give the rule an original or a command."


def _is_listed(pattern: str, config: Config) -> bool:
    name = config.canonical(pattern.replace("\N{NO-BREAK SPACE}", " "))
    return bool(config.label(name)) or ("*" in name and any(matches(each, [name]) for each in config.labels))


def _unlisted(name: str, config: Config) -> str:
    return f"labels.json has no label {name!r}.{suggestion(name, (label.name for label in config.labels.values()))}"


def _misspelt_keys(place: str, keys: Iterable[str], valid: Sequence[str]) -> Iterator[str]:
    """The JSON files may hold keys of their owners' choosing, so only a near miss counts as a mistake."""
    for key in keys:
        if meant := slip_for(key, valid):
            yield f"{place}.{key}: unknown key, which is ignored. The nearest is {meant!r}."


def _values(written: Mapping[str, Any], keys: Mapping[str, tuple[str, ...]]) -> Iterator[tuple[str, str]]:
    for table, names in keys.items():
        for key in names:
            yield from _strings((table, key), written.get(table, {}).get(key, []))


def _strings(place: tuple[str, ...], value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key_path(place), value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _strings((*place, key), item)
    else:
        for item in value:
            yield from _strings(place, item)
