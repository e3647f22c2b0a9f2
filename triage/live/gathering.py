"""Looks up what only the repository knows, as an input to `decide`: roles, turns, suggestions, labels and issues.

Each look-up costs a request, so only those are made that the classified issue can call for.
"""

from collections.abc import Iterable
from dataclasses import replace

from triage.apply.label_setup import essential_labels, require_labels
from triage.assessment import Kind
from triage.config.labels import tick_label
from triage.config.rules import Rule
from triage.decide import Case, Duty
from triage.decide.case import WHOLE_PASSES
from triage.decide.duplicates import likely_duplicates
from triage.decide.orders import standing_orders
from triage.decide.waiting import is_silent
from triage.github.lookups import Lookups
from triage.issue import Act, Issue, is_bot
from triage.live.events import QUIET_TIME
from triage.live.related import stale_related, with_originals
from triage.plan import RULE_PREFIX, Plan
from triage.read.conditions import Conditions, rules_that_apply
from triage.support.errors import Warn

_ORDINARY_KINDS = (Kind.BUG, Kind.FEATURE, Kind.DOCS, Kind.TASK)


def gather(lookups: Lookups, case: Case, warn: Warn, *, writing: bool, unforeseen: Plan | None = None) -> Case:
    """The case with what has been found. `unforeseen` is a plan that `is_foreseen` has rejected."""
    issue, config = case.issue, case.config
    if case.duty is Duty.TICKED:
        return _gather_for_ticks(lookups, case)
    if any(each.author for rule in config.playbook.rules for each in rule.conditions):
        _look_up_roles(lookups, issue, [issue.author])
    with_roles = replace(case, facts=case.facts.about(_with_roles(issue, lookups)))
    rules = config.playbook.rules if unforeseen else _rules_in_question(with_roles)
    may_be_in_hand = _may_be_in_hand(case) and _may_add_a_label(case)
    if unforeseen or may_be_in_hand or _may_do_more_than_label(case, rules):
        _look_up_roles(lookups, issue, _people(issue))
    if turns := {login for rule in rules if rule.rotate and not issue.assignees for login in rule.assign}:
        lookups.look_up_turns(turns)
    if unforeseen or _suggestions_matter(case):
        lookups.look_up_suggestions(issue.number)
    # This comes last, because its request also serves as the last look at the issue before a write.
    labels = [*_possible_labels(case), *(unforeseen.add_labels if unforeseen else ())]
    of_rules = {rule.original for rule in rules if rule.original and rule.original != issue.number}
    originals = of_rules | {order.original for order in standing_orders(case) if order.original}
    is_asking_anyway = not lookups.spellings
    related = stale_related(case.related) if likely_duplicates(case) or is_asking_anyway else ()
    lookups.look_up(labels, related, originals=originals, with_issue=issue.number if writing else None)
    require_labels(lookups, config, writing=writing)
    for why in filter(None, (lookups.state.why_no_original(number, issue.number) for number in sorted(of_rules))):
        warn(f"{why}.")
    return _with_lookups(case, lookups)


def _gather_for_ticks(lookups: Lookups, case: Case) -> Case:
    boxes = case.issue.history.ticked
    labels = [tick_label(case.playbook.labels.signature), *(box.value for box in boxes if box.act is Act.LABEL)]
    originals = {int(box.value) for box in boxes if box.act is Act.DUPLICATE}
    lookups.look_up(labels, originals=originals, with_issue=case.issue.number)
    return replace(case, facts=case.facts.about(replace(case.issue, repository=lookups.state)))


def is_foreseen(plan: Plan, case: Case, lookups: Lookups) -> bool:
    """Whether all that the plan rests on was looked up. If not, it is gathered for and decided again."""
    issue = case.issue
    others = plan.model_copy(update={"add_labels": (), "remove_labels": (), "issue_type": None})
    knows_people = case.labels_only or all(login in lookups.roles for login in _people(issue))
    knows_labels = all(name.casefold() in lookups.spellings for name in plan.add_labels)
    expected = {f"{RULE_PREFIX}{rule.title}" for rule in _rules_in_question(case)}
    knows_rules = all(each.rule in expected for each in plan.reasons if each.is_from_a_rule)
    needs_listing = plan.suggest_labels or (plan.add_labels and _may_have_dismissals(case))
    knows_suggestions = _suggestions_matter(case) or not needs_listing
    needs_people = (others.changes_issue and not plan.for_maintainer) or (plan.add_labels and _may_be_in_hand(case))
    return knows_labels and knows_rules and knows_suggestions and (knows_people or not needs_people)


def _may_be_in_hand(case: Case) -> bool:
    """Whether a maintainer has labelled the issue, so that step 0 asks whose it is and who has commented."""
    return bool(case.issue.history.maintainers_labels) and case.duty is Duty.FIRST_PASS


def _may_have_dismissals(case: Case) -> bool:
    """An issue that has only just been opened has had no suggestion of ours to dismiss."""
    created = case.issue.created_at
    is_new = case.duty is Duty.FIRST_PASS and created and case.now - created < QUIET_TIME
    return bool(case.duty & (WHOLE_PASSES | Duty.EDITED)) and not is_new


def _may_add_a_label(case: Case) -> bool:
    has_new = any(not case.issue.has_label(each.value) for each in case.proposals)
    return bool(case.playbook.labels.triaged or has_new or case.queue or case.looks_grave or _rules_in_question(case))


def may_only_suggest(case: Case) -> bool:
    """Whether nothing that was found calls for a change. A sweep leaves such an issue until the end."""
    found = case.assessment
    calls_for_a_person = case.looks_grave or case.holds(found.spam) or case.holds(found.foreign)
    rules = _rules_in_question(case)
    calls_for_labels = _may_add_a_label(case) or (found.issue_type and not case.issue.issue_type)
    is_first_pass = case.duty is Duty.FIRST_PASS and not case.issue.history.orders
    is_acted_on = case.kind is Kind.UNCLEAR or _may_do_more_than_label(case, rules)
    return is_first_pass and not (calls_for_a_person or calls_for_labels or is_acted_on)


def _rules_in_question(case: Case) -> list[Rule]:
    """The rules that may apply: those that an order names, and those that fit the issue with its likely labels."""
    issue, rules = case.issue, case.playbook.rules
    ordered = [rule for rule in rules if any(rule.obeys(each.label, each.command) for each in issue.history.orders)]
    if case.duty is Duty.RESUME or not case.playbook.pass_rules:
        rest = issue.history.unfinished
        return ordered + [rule for rule in case.playbook.pass_rules if rest and rule.comment in rest.templates]
    labels = [*issue.labels, *(label.value for label in case.proposals), *filter(None, [case.queue])]
    harms = {harm for harm, finding in case.assessment.severity.items() if case.holds(finding)}
    labels += [label for signal, label in case.playbook.labels.signals.items() if signal in harms]
    labels += [case.playbook.labels.review] if case.looks_grave else []
    return [*ordered, *rules_that_apply(case.playbook.pass_rules, Conditions(issue, case.config, labels))]


def _may_do_more_than_label(case: Case, rules: Iterable[Rule]) -> bool:
    """Whether a step or a rule may comment, edit, assign, close or transfer. A11 then needs people's roles."""
    found, playbook, rest = case.assessment, case.playbook, case.issue.history.unfinished
    if case.duty is Duty.ORDERED or (Duty.RESUME in case.duty and rest and rest.for_maintainer):
        return False  # A11 does not hold a maintainer's order back
    if case.duty not in Duty.FIRST_PASS | Duty.ANSWERED | Duty.RELEASE_CHECK:
        return True
    answers_questions = playbook.questions.close or playbook.questions.ask_when_unclear
    return bool(
        (answers_questions and case.kind not in _ORDINARY_KINDS)
        or case.facts.downloads
        or (playbook.reproduction.ask and found.lacks_reproduction.confidence >= playbook.certainty.request)
        or (playbook.numerics and case.holds(found.edge_case))
        or (playbook.transfer.targets and found.transfer and case.holds(found.transfer))
        or (playbook.related.comment and likely_duplicates(case))
        or any(rule.does_more_than_label for rule in rules if not rule.is_order)
    )


def _suggestions_matter(case: Case) -> bool:
    """Whether the plan may suggest a label, or add one that a maintainer has dismissed as a suggestion."""
    issue, found = case.issue, case.assessment
    has_type = any(map(issue.has_label, case.config.types))
    has_rival_type = has_type and any(
        each.value in case.config.types and not issue.has_label(each.value) for each in found.labels
    )
    may_stop_early = bool(found.labels) and _may_do_more_than_label(case, ())
    may_be_held_back = not case.queue_is_certain or has_rival_type or may_stop_early
    may_send = case.duty in WHOLE_PASSES and bool(found.suggestions or may_be_held_back)
    return may_send or (_may_have_dismissals(case) and _may_add_a_label(case))


def _possible_labels(case: Case) -> list[str]:
    config, playbook, found, rest = case.config, case.playbook, case.assessment, case.issue.history.unfinished
    names = [
        *(choice.value for choice in (*found.labels, *found.suggestions)),
        *(name for rule in playbook.rules for name in rule.add),
        *playbook.labels.signals.values(),
        *(playbook.distributed.types.values() if playbook.distributed else ()),
        *(rest.labels if rest else ()),
    ]
    return [*map(config.canonical, names), *essential_labels(config)]


def _people(issue: Issue) -> list[str]:
    logins = (issue.author, *(comment.author for comment in issue.comments))
    return [login for login in logins if login and not is_bot(login)]


def _look_up_roles(lookups: Lookups, issue: Issue, logins: Iterable[str]) -> None:
    """One maintainer is enough to settle what the issue may get, so the asking stops there."""
    for login in logins:
        if issue.by_maintainer or (login and not is_bot(login) and lookups.is_maintainer(login)):
            break


def _with_roles(issue: Issue, lookups: Lookups) -> Issue:
    comments = tuple(
        replace(each, by_maintainer=each.by_maintainer or lookups.roles.get(each.author, False))
        for each in issue.comments
    )
    return replace(
        issue, by_maintainer=issue.by_maintainer or lookups.roles.get(issue.author, False), comments=comments
    )


def _with_lookups(case: Case, lookups: Lookups) -> Case:
    issue, history = _with_roles(case.issue, lookups), case.issue.history
    history = replace(history, removed_labels=history.removed_labels | lookups.dismissed(issue.number))
    # Nothing is written about an issue that has gone since the index was made.
    related = with_originals(case.related, case.facts, lookups) if likely_duplicates(case) else case.related
    facts = case.facts.about(replace(issue, history=history, repository=lookups.state))
    # A role that has only now been found can rule out a close for silence, and then its warning is not due.
    is_early = case.duty is Duty.UNANSWERED and not is_silent(facts.issue, case.playbook, case.now)
    return replace(case, facts=facts, related=related, duty=Duty.ORDERED if is_early else case.duty)
