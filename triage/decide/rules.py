"""A repository's own `[[rules]]`, which run in order after the playbook's steps, and again when a form is edited.

An issue decides only whether a rule applies. Every label, name and word that results comes from the configuration.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime

from triage.assessment import Severity
from triage.config import Config
from triage.config.rules import Rule
from triage.decide.case import Case
from triage.decide.draft import Action, Draft
from triage.decide.intake import UNCLEAR_KIND
from triage.decide.labelling import missing_area
from triage.issue import Issue
from triage.plan import RULE_PREFIX, Reason
from triage.read.conditions import Conditions, labels_given, labels_of, rules_for_answers, rules_that_apply
from triage.read.links import find_downloads
from triage.support.names import NO_NAMES, Names

_NEVER = datetime.min.replace(tzinfo=UTC)


def apply_rules(case: Case, draft: Draft, rules: Iterable[Rule]) -> Draft:
    """Add what the rules ask for. A rule that closes gives only its labels here."""
    conditions = case.conditions({*case.issue.labels, *_labels_in(case, draft)})
    for rule in rules_that_apply(rules, conditions):
        for action in actions_of(rule, conditions, rule.original):
            before = _labels_in(case, draft)
            draft = _with_action(case, draft, action) if action.only_labels or not rule.close else draft
            conditions.remove_labels(before - _labels_in(case, draft))
    return draft


def close_by_rule(case: Case, draft: Draft) -> Draft:
    """Close the issue if a rule says so, and neither a person (A4, A11) nor a doubt (A8) stands in the way."""
    conditions = case.conditions(())
    rule = next(rules_that_apply((rule for rule in case.playbook.pass_rules if rule.close), conditions), None)
    if rule is None or draft.close or draft.transfer_to or case.labels_only:
        return draft
    reason = reason_for(rule, conditions)
    if draft.needs_review or draft.in_doubt or case.looks_grave or not case.may_close_by_rule:
        return draft.add(Action(reason("would close it, but leaves that to a person"), review=True))
    labelled = draft.keep(lambda action: action.only_labels and action.reason.rule != "1.5b")
    closing = (action for action in actions_of(rule, conditions, rule.original) if not action.only_labels)
    actions = (*labelled.actions, *closing, Action(reason(f"closes it as {rule.close}")))
    return replace(labelled, actions=actions, new_body=None, close=rule.close).stop()


def actions_of(rule: Rule, conditions: Conditions, original: int | None) -> Iterator[Action]:
    """Each effect is an action of its own, so that the guard can drop one and keep the others."""
    reason, config = reason_for(rule, conditions), conditions.config
    for label in labels_of(rule, config):
        if label == config.playbook.labels.review:
            yield Action(reason("flags it for review"), review=True)
        else:
            yield Action(reason(f"adds `{label}`", label))
    if original:
        yield Action(reason(f"names #{original} as the original"), original=original)
    if rule.comment:
        yield Action(reason(f"posts the template {rule.comment}"), template=rule.comment)
    if rule.ask:
        empty = conditions.narrowed(rule.when).empty if rule.when else ()
        yield Action(reason("asks the reporter for more"), template=rule.ask, listed=empty, asks=True)
    if assignees := _next_in_turn(rule, conditions.issue) if rule.rotate else rule.assign:
        yield Action(reason(f"assigns {', '.join(assignees)}"), assignees=assignees)
    if rule.mention:
        yield Action(reason(f"mentions {', '.join(rule.mention)}"), mentions=rule.mention)
    if rule.type:
        yield Action(reason(f"sets the type {rule.type}"), issue_type=rule.type)


def reason_for(rule: Rule, conditions: Conditions) -> Callable[..., Reason]:
    """A function that words the reason for one of the rule's effects, given that effect and the labels that it adds."""
    subject = f'The rule "{rule.name}"' if rule.name else "A rule"
    because = f", because {conditions.narrowed(rule.when).describe()}" if rule.when else ""

    def reason(effect: str, *labels: str) -> Reason:
        return Reason(rule=f"{RULE_PREFIX}{rule.title}", text=f"{subject} {effect}{because}.", labels=labels)

    return reason


def has_edit_to_follow(issue: Issue, config: Config) -> bool:
    """Whether the reporter's edits since our last pass have added a link, or changed an answer that a rule reads."""

    def lacks_effect(rule: Rule) -> bool:
        return rule.does_more_than_label or not all(map(issue.has_or_lost_label, labels_of(rule, config)))

    has_outdated_labels = any(map(issue.has_label, _withdrawn(issue, config)))
    return has_outdated_labels or any(map(lacks_effect, _newly_met(issue, config))) or has_new_links(issue, config)


def has_new_links(issue: Issue, config: Config) -> bool:
    present, earlier = (
        {link.address for link in find_downloads(body, config.playbook.downloads)}
        for body in (issue.body, issue.history.earlier_bodies[0])
    )
    return not present <= earlier


def replacing_outdated_labels(case: Case, plan: Callable[[Case], Draft]) -> Draft:
    """Plan as if the labels that we gave for earlier answers were gone, and take off those that do not return."""
    issue, outdated = case.issue, _outdated(case)
    if not outdated:
        return plan(case)
    remaining = tuple(name for name in issue.labels if name not in outdated)
    case = replace(case, facts=case.facts.about(replace(issue, labels=remaining)))
    draft = plan(case)
    if any(map(case.config.is_area, outdated)) and not (draft.requests or draft.needs_review or draft.stopped):
        draft = missing_area(case, draft)
    for name in outdated:
        if case.config.canonical(name) not in draft.labels:
            draft = draft.unlabel("A4", f"The reporter changed the answer that gave `{name}`, so it comes off.", name)
    return draft


def rules_of_new_answers(case: Case, draft: Draft) -> Draft:
    """Run only the rules that an earlier body did not meet. An issue that is marked triaged is not asked for more."""
    new = _newly_met(case.issue, case.config)
    if case.issue.has_label(case.playbook.labels.triaged):
        new = [rule.model_copy(update={"ask": None}) for rule in new]
    return apply_rules(case, draft, new)


def _next_in_turn(rule: Rule, issue: Issue) -> tuple[str, ...]:
    """Whoever has gone longest without an assignment. Where that is not known, the issue's number decides."""
    known = issue.repository
    people = [name for name in rule.assign if ("assign", name) not in known.refusals]
    if people and not known.last_assigned:
        return (people[issue.number % len(people)],)
    return tuple(sorted(people, key=lambda name: known.last_assigned.get(name, _NEVER))[:1])


def _with_action(case: Case, draft: Draft, action: Action) -> Draft:
    if action.review:
        return _flag(draft, action.reason)
    if action.asks:
        return _ask(case, draft, action)
    for label in action.reason.labels:
        draft = _without_overruled(case, draft, label)
    return draft.add(action)


def _flag(draft: Draft, reason: Reason) -> Draft:
    """Flag the issue, and call off any close or transfer, since a person is now to look at it (A8)."""
    if draft.close:  # its comment and its reason go too
        draft = draft.keep(lambda action: bool(action.reason.labels) or action.reason.is_from_a_rule)
    return replace(draft, close=None, transfer_to=None).add(Action(reason, review=True))


def _ask(case: Case, draft: Draft, request: Action) -> Draft:
    """Ask the reporter once. When the rule would ask again, a person takes over (W1).

    Whoever reports a vulnerability is never asked, since the answer would publish more of it (5a).
    """
    if draft.already_asked or draft.close or Severity.VULNERABILITY in case.severity:
        return draft
    if case.issue.history.may_have_posted(request.template or ""):
        text = f"{request.reason.text} The reporter has been asked already, so a person decides."
        return draft.give_up_asking(request.reason.rule, text)
    earlier = (name for action in draft.actions if action.template == request.template for name in action.listed)
    return draft.add(replace(request, listed=tuple(dict.fromkeys([*earlier, *request.listed]))))


def _without_overruled(case: Case, draft: Draft, label: str) -> Draft:
    """Drop what a rule's label overrules, since that label is certain.

    It replaces the classifier's type (4b), its more general label (4a) and an area that was only a guess. An area or a
    type also says where the issue belongs, so that no person is needed merely because its kind is unclear.
    """
    if case.issue.lost_label(label):
        return draft
    config, entry = case.config, case.config.label(label)
    displaced = {*(config.types if label in config.types else ())}
    if config.is_area(label):
        displaced.update(each.value for each in case.proposals if each.is_guess and config.is_area(each.value))
    if entry and entry.displaces:
        displaced.add(config.canonical(entry.displaces))
    if label in config.types or config.is_area(label) or not case.playbook.labels.areas:
        draft = draft.keep(lambda action: not (action.review and action.reason.text == UNCLEAR_KIND))
    return draft.keep(lambda action: action.reason.is_from_a_rule or displaced.isdisjoint(action.reason.labels))


def _labels_in(case: Case, draft: Draft) -> set[str]:
    """The labels that the draft adds, with the review label if it flags the issue."""
    return {*draft.labels, *([case.playbook.labels.review] if draft.needs_review else [])}


def _newly_met(issue: Issue, config: Config) -> list[Rule]:
    earlier = [rules_for_answers(body, issue, config) for body in issue.history.earlier_bodies]
    return [rule for rule in rules_for_answers(issue.body, issue, config) if not all(rule in each for each in earlier)]


def _withdrawn(issue: Issue, config: Config) -> Names:
    """The labels that we added for an earlier answer and that the present answers do not give."""
    given = Names(name for body in issue.history.earlier_bodies for name in labels_given(body, issue, config))
    return (given - labels_given(issue.body, issue, config)) & issue.history.our_labels if given else NO_NAMES


def _outdated(case: Case) -> list[str]:
    """The withdrawn labels that come off. The review label stays, and so does one that another rule still gives."""
    issue, config = case.issue, case.config
    if not (withdrawn := _withdrawn(issue, config)):
        return []
    conditions = case.conditions(name for name in issue.labels if name not in withdrawn)
    wanted = (
        name for rule in rules_that_apply(case.playbook.pass_rules, conditions) for name in labels_of(rule, config)
    )
    withdrawn -= [case.playbook.labels.review, *wanted]
    return [name for name in issue.labels if name in withdrawn]
