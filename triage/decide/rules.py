"""A repository's own `[[rules]]`, which run in order after the playbook's steps.

An issue decides only whether a rule applies. Every label, name and word that results comes from the configuration.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from hashlib import sha256

from triage.config import Config
from triage.config.labels import matches
from triage.config.rules import Rule, fold
from triage.decide.case import Case
from triage.decide.draft import Action, Draft
from triage.decide.rule_conditions import Conditions
from triage.plan import Reason
from triage.read.facts import Facts

REASON_PREFIX = "rule: "  # and then the rule's name, where a step's reason has its id


def apply_rules(case: Case, draft: Draft, changed_fields: Collection[str] | None = None) -> Draft:
    """Add what the rules ask for. With `changed_fields`, only the rules that depend on one of them run again."""
    rules, labels = case.playbook.rules, [*case.issue.labels, *draft.labels]
    if not rules:
        return draft
    if changed_fields is not None:
        rules = _depending_on(changed_fields, case.config)
        in_question = _ours_from(rules, case)
        labels = [*(name for name in case.issue.labels if name not in in_question), *draft.labels]
    if draft.needs_review:
        labels.append(case.playbook.labels.review)
    conditions = Conditions(case, labels)
    for rule in rules_that_apply(rules, conditions):
        draft = _carry_out(rule, conditions, draft)
    return draft


def rules_that_apply(rules: Iterable[Rule], conditions: Conditions) -> Iterator[Rule]:
    """In order, so that each rule sees the labels of those before it."""
    for rule in rules:
        if conditions.allow(rule):
            conditions.add_labels(_labels_of(rule, conditions.case.config))
            yield rule


def is_from_a_rule(reason: Reason) -> bool:
    return reason.rule.startswith(REASON_PREFIX)


def field_digests(facts: Facts) -> dict[str, str]:
    """A short digest of each answer that a rule reads, by which a later run can tell what the reporter changed."""
    names = list(dict.fromkeys(fold(name) for rule in facts.playbook.rules for name in rule.fields))
    if not names:
        return {}
    form = facts.form(names)
    texts = {name: fold(answer.text) if (answer := form.get(name)) else "" for name in names}
    return {name: sha256(text.encode(errors="replace")).hexdigest()[:8] for name, text in texts.items()}


def outdated_labels(case: Case, draft: Draft, changed_fields: Collection[str]) -> tuple[str, ...]:
    """Our labels that came from the changed fields, and that neither the draft nor any rule now asks for."""
    in_question = _ours_from(_depending_on(changed_fields, case.config), case)
    conditions = Conditions(case, [name for name in case.issue.labels if name not in in_question])
    applying = rules_that_apply(case.playbook.rules, conditions)
    wanted = {*draft.labels, *(name for rule in applying for name in _labels_of(rule, case.config))}
    return tuple(name for name in in_question if case.config.canonical(name) not in wanted)


def _carry_out(rule: Rule, conditions: Conditions, draft: Draft) -> Draft:
    """One action an effect, so that the guard can drop each by itself."""
    case = conditions.case
    config, review = case.config, case.playbook.labels.review
    reason = partial(_reason, rule)
    for label in _labels_of(rule, config):
        if label == review:
            draft = _flag(draft, reason("flags it for review"))
        elif label not in draft.labels:
            kept = _without_displaced(case, draft, label)
            conditions.remove_labels(set(draft.labels).difference(kept.labels))
            draft = kept.add(Action(reason(f"adds `{label}`", label)))
    if rule.comment:
        draft = draft.add(Action(reason(f"posts the template {rule.comment}"), template=rule.comment))
    if rule.ask:
        draft = _ask(case, draft, rule, rule.ask, conditions.empty_fields(rule.when))
    if rule.assign:
        draft = draft.add(Action(reason(f"assigns {', '.join(rule.assign)}"), assignees=rule.assign))
    if rule.mention:
        draft = draft.add(Action(reason(f"mentions {', '.join(rule.mention)}"), mentions=rule.mention))
    if rule.type:
        draft = draft.add(Action(reason(f"sets the type {rule.type}"), issue_type=rule.type))
    return draft


def _reason(rule: Rule, effect: str, *labels: str) -> Reason:
    subject = f'The rule "{rule.name}"' if rule.name else "A rule"
    cause = f", because {rule.when.describe()}" if rule.when else ""
    return Reason(rule=f"{REASON_PREFIX}{rule.title}", text=f"{subject} {effect}{cause}.", labels=labels)


def _flag(draft: Draft, reason: Reason) -> Draft:
    """An issue that a person is to look at is neither closed nor transferred (A8)."""
    if draft.close:  # its comment and its reason go too
        draft = draft.keep(lambda action: bool(action.reason.labels) or is_from_a_rule(action.reason))
    return replace(draft, close=False, transfer_to=None).add(Action(reason, review=True))


def _ask(case: Case, draft: Draft, rule: Rule, template: str, empty: tuple[str, ...]) -> Draft:
    """Ask the reporter once. When the rule would ask again, a person takes over (W1)."""
    if draft.unreproduced or draft.close:
        return draft
    if template in case.issue.history.templates_sent:
        again = _reason(rule, "has asked once already and now flags it for review")
        return replace(draft.add(Action(again, review=True)), unreproduced=True)
    earlier = (name for action in draft.actions if action.template == template for name in action.listed)
    listed = tuple(dict.fromkeys([*earlier, *empty]))
    effect = f"asks the reporter to fill in {', '.join(empty)}" if empty else "asks the reporter for more"
    return draft.add(Action(_reason(rule, effect), template=template, listed=listed, asks=True))


def _without_displaced(case: Case, draft: Draft, label: str) -> Draft:
    """A rule's label is certain, so it replaces the classifier's type (4b) and its more general label (4a)."""
    config, entry = case.config, case.config.label(label)
    displaced = {*(config.types if label in config.types else ())}
    if entry and entry.displaces:
        displaced.add(config.canonical(entry.displaces))
    if case.issue.lost_label(label) or displaced.isdisjoint(draft.labels):
        return draft
    return draft.keep(lambda action: is_from_a_rule(action.reason) or displaced.isdisjoint(action.reason.labels))


def _labels_of(rule: Rule, config: Config) -> list[str]:
    review = [config.playbook.labels.review] if rule.review else []
    return list(dict.fromkeys([*map(config.canonical, rule.add), *review]))


def _depending_on(fields: Collection[str], config: Config) -> tuple[Rule, ...]:
    """The rules that read one of the fields, or a label that an earlier one of these rules adds."""
    found: list[Rule] = []
    labels: list[str] = []
    for rule in config.playbook.rules:
        patterns = [config.canonical(name) for condition in rule.conditions for name in condition.label]
        if any(fold(name) in fields for name in rule.fields) or any(matches(name, patterns) for name in labels):
            found.append(rule)
            labels += _labels_of(rule, config)
    return tuple(found)


def _ours_from(rules: Iterable[Rule], case: Case) -> list[str]:
    """The issue's labels that we put on and that one of the rules adds. A flag for review is for a person to lift."""
    issue, review = case.issue, case.playbook.labels.review
    added = {name.casefold() for rule in rules for name in _labels_of(rule, case.config) if name != review}
    return [name for name in issue.labels if name.casefold() in added & issue.history.our_labels]
