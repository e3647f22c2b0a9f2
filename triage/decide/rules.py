"""A repository's own `[[rules]]`, which run in order after the playbook's steps.

An issue decides only whether a rule applies. Every label, name and word that results comes from the configuration.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from hashlib import sha256

from triage.assessment import Severity
from triage.config import Config
from triage.config.labels import matches
from triage.config.rules import Condition, Rule, fold
from triage.decide.case import Case
from triage.decide.draft import Action, Draft
from triage.decide.intake import UNCLEAR_KIND
from triage.decide.rule_conditions import Conditions
from triage.plan import Reason
from triage.read.facts import Facts

REASON_PREFIX = "rule: "  # and then the rule's name, where a step's reason has its id


def apply_rules(case: Case, draft: Draft, changed_fields: Collection[str] | None = None) -> Draft:
    """Add what the rules ask for. With `changed_fields`, only the rules that depend on one of them run again."""
    rules, on_issue = case.playbook.rules, set(case.issue.labels)
    if not rules:
        return draft
    if changed_fields is not None:
        rules = _depending_on(changed_fields, case.config)
        on_issue.difference_update(_ours_from(rules, case))
    conditions = Conditions(case, on_issue | _labels_in(case, draft))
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
    """Each effect is an action of its own, so that the guard can drop one and keep the others."""
    case = conditions.case
    cause = rule.when and conditions.narrowed(rule.when)
    reason = partial(_reason, rule, cause)
    for label in _labels_of(rule, case.config):
        if label == case.playbook.labels.review:
            draft = _flag(draft, reason("flags it for review"))
        else:
            before = _labels_in(case, draft)
            draft = _without_overruled(case, draft, label).add(Action(reason(f"adds `{label}`", label)))
            conditions.remove_labels(before - _labels_in(case, draft))
    if rule.comment:
        draft = draft.add(Action(reason(f"posts the template {rule.comment}"), template=rule.comment))
    if rule.ask:
        draft = _ask(case, draft, reason, rule.ask, cause.empty if cause else ())
    if rule.assign:
        draft = draft.add(Action(reason(f"assigns {', '.join(rule.assign)}"), assignees=rule.assign))
    if rule.mention:
        draft = draft.add(Action(reason(f"mentions {', '.join(rule.mention)}"), mentions=rule.mention))
    if rule.type:
        draft = draft.add(Action(reason(f"sets the type {rule.type}"), issue_type=rule.type))
    return draft


def _reason(rule: Rule, cause: Condition | None, effect: str, *labels: str) -> Reason:
    subject = f'The rule "{rule.name}"' if rule.name else "A rule"
    because = f", because {cause.describe()}" if cause else ""
    return Reason(rule=f"{REASON_PREFIX}{rule.title}", text=f"{subject} {effect}{because}.", labels=labels)


def _flag(draft: Draft, reason: Reason) -> Draft:
    """An issue that a person is to look at is neither closed nor transferred (A8)."""
    if draft.close:  # its comment and its reason go too
        draft = draft.keep(lambda action: bool(action.reason.labels) or is_from_a_rule(action.reason))
    return replace(draft, close=False, transfer_to=None).add(Action(reason, review=True))


def _ask(case: Case, draft: Draft, reason: Callable[[str], Reason], template: str, empty: tuple[str, ...]) -> Draft:
    """Ask the reporter once. When the rule would ask again, a person takes over (W1).

    Whoever reports a vulnerability is never asked, since the answer would publish more of it (5a).
    """
    if draft.unreproduced or draft.close or Severity.VULNERABILITY in case.severity:
        return draft
    if template in case.issue.history.templates_sent:
        again = reason("has asked once already and now flags it for review")
        return replace(draft.add(Action(again, review=True)), unreproduced=True)
    earlier = (name for action in draft.actions if action.template == template for name in action.listed)
    listed = tuple(dict.fromkeys([*earlier, *empty]))
    return draft.add(Action(reason("asks the reporter for more"), template=template, listed=listed, asks=True))


def _without_overruled(case: Case, draft: Draft, label: str) -> Draft:
    """Drop what a rule's label overrules, since that label is certain.

    It replaces the classifier's type (4b) and its more general label (4a). An area or a type also says where the issue
    belongs, so that no person is needed merely because its kind is unclear.
    """
    if case.issue.lost_label(label):
        return draft
    config, entry = case.config, case.config.label(label)
    displaced = {*(config.types if label in config.types else ())}
    if entry and entry.displaces:
        displaced.add(config.canonical(entry.displaces))
    if label in config.types or config.is_area(label) or not case.playbook.labels.areas:
        draft = draft.keep(lambda action: not (action.review and action.reason.text == UNCLEAR_KIND))
    return draft.keep(lambda action: is_from_a_rule(action.reason) or displaced.isdisjoint(action.reason.labels))


def _labels_in(case: Case, draft: Draft) -> set[str]:
    """The labels that the draft adds, with the review label if it flags the issue."""
    return {*draft.labels, *([case.playbook.labels.review] if draft.needs_review else [])}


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
