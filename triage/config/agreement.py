"""Checks that the files of a configuration agree, so that no mistake passes in silence.

A mistake in `[[rules]]` is an error. Any other is a warning, since folders that once loaded must keep loading.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from triage.assessment import Kind, Severity
from triage.config import templates
from triage.config.advice import slip_for, suggestion
from triage.config.config import Config
from triage.config.labels import Label, matches
from triage.config.rules import Rule
from triage.support.errors import key_path

_TYPO = 0.9  # two labels that are this much alike are seldom both meant
# The keys of playbook.toml whose values are labels, or patterns of labels, that labels.json must list.
_KEYS_THAT_NAME_LABELS = {
    "labels": ("areas", "types", "only_by_rule", "signals", "aliases"),
    "compiler": ("components",),
    "distributed": ("sub_queues", "shared_modules", "request_labels", "types"),
    "tests": ("label", "devices", "platforms"),
}
# The keys whose labels only people apply. It is enough if labels.forbidden covers them.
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
    """Only `written`, the user's own file, is checked, since they cannot mend what it inherits."""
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
