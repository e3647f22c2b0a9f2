"""Carries out maintainers' orders on any open issue: the rules with `added` or `command`, and ticks in the queue.

Nothing records that an order is done. Instead, each of its effects is left out once anyone, we included, has touched
that label, assignee, type or state since the order was given.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from triage.config.labels import matches
from triage.config.rules import Rule
from triage.config.templates import ORIGINAL
from triage.decide.case import Case, Duty
from triage.decide.draft import Action, Draft
from triage.decide.rules import actions_of, reason_for
from triage.issue import Act, Box, Order
from triage.plan import Reason
from triage.read.conditions import Conditions, labels_of, rules_that_apply
from triage.read.standing import RECENT, overrules_chosen_type
from triage.support.names import Names

_TICK_RULE = "queue"
_PICKED_TOGETHER = timedelta(seconds=2)  # GitHub logs the labels of one request one by one


def obey(case: Case, draft: Draft) -> Draft:
    """Add what is still owed to the maintainers' recent orders. One that closes takes the place of our own pass."""
    for order in standing_orders(case):
        conditions = case.conditions(order.labels_then)
        obeying = (rule for rule in case.playbook.rules if rule.obeys(order.label, order.command))
        for rule in rules_that_apply((rule for rule in obeying if not _lacks_original(case, rule, order)), conditions):
            draft = _carry_out(case, rule, order, conditions, draft)
    return draft.keep(lambda action: not action.asks) if draft.is_final else draft


def obey_ticks(case: Case) -> Draft:
    """Do what maintainers have ticked, unless the issue or the configuration has ruled it out since."""
    issue, draft = case.issue, Draft(for_maintainer=True)
    for box in () if issue.closed else issue.history.ticked:
        if why := _why_not(case, box):
            draft = draft.note(_TICK_RULE, f"A maintainer's tick is not carried out: {why}.")
        elif box.act is Act.LABEL:
            draft = draft.label(_TICK_RULE, f"A maintainer ticked `{box.value}`.", box.value)
            for name in box.replaces:
                draft = draft.unlabel(_TICK_RULE, f"`{box.value}` takes the place of `{name}`.", name)
        elif box.act is Act.UNLABEL:
            draft = draft.unlabel(_TICK_RULE, f"A maintainer ticked taking `{box.value}` off.", box.value)
        elif box.act is Act.TYPE:
            reason = Reason(rule=_TICK_RULE, text=f"A maintainer ticked the type {box.value}.")
            draft = draft.add(Action(reason, issue_type=box.value, repeatable=True))
        else:
            reason = Reason(rule=_TICK_RULE, text=f"A maintainer ticked closing it as a duplicate of #{box.value}.")
            draft = replace(draft.add(Action(reason, original=int(box.value))), close="duplicate", is_final=True)
    return draft


def _why_not(case: Case, box: Box) -> str | None:
    """Why the tick on this box may not be carried out, or None if it may."""
    issue, config = case.issue, case.config
    if box.act is Act.DUPLICATE:
        if issue.history.is_close_contested or issue.is_planned:
            return "another maintainer has taken the issue up since"
        return issue.repository.why_no_original(int(box.value), issue.number)
    if box.act is Act.LABEL and (config.is_forbidden(box.value) or not issue.repository.spelling(box.value)):
        return f"the bot may not add `{box.value}`, or the repository no longer has it"
    is_overruled = {
        Act.LABEL: overrules_chosen_type(box.value, issue, config),
        Act.TYPE: any(config.contradicts(name, box.value) for name in issue.maintainers_labels),
    }
    return "a maintainer has chosen another type since" if is_overruled.get(box.act) else None


def standing_orders(case: Case) -> list[Order]:
    """The orders that are recent enough to carry out."""
    return [order for order in case.issue.history.orders if case.now - order.at <= RECENT and not case.issue.closed]


def faulty_commands(case: Case) -> Iterator[tuple[Order, str]]:
    """Each command that a rule would carry out but for its original, with what is wrong."""
    for order in (each for each in standing_orders(case) if each.command and not each.state_changed):
        obeying = (rule for rule in case.playbook.rules if rule.obeys(command=order.command))
        for rule in (rule for rule in obeying if _lacks_original(case, rule, order)):
            # A rule never applies with a faulty original of its own, so its conditions are tested without that.
            if any(rules_that_apply([rule.model_copy(update={"original": None})], case.conditions(order.labels_then))):
                number = _named_original(rule, order)
                why = number and case.issue.repository.why_no_original(number, case.issue.number, order.at)
                usage = f"`/{order.command} #N`, with an issue of this repository and no question mark"
                yield order, why or f"it names no original. Write {usage}"
                break


def _carry_out(case: Case, rule: Rule, order: Order, conditions: Conditions, draft: Draft) -> Draft:
    if rule.close and order.state_changed:
        return draft
    reason, original = reason_for(rule, conditions), _original(case, rule, order)
    actions = [*actions_of(rule, conditions, original), *_removals(case, rule, order, conditions)]
    if rule.close:
        draft = Draft(tuple(each for each in draft.actions if each.order), close=rule.close, is_final=True)
        actions.append(Action(reason(f"closes it as {rule.close}")))
    draft = draft.keep(lambda action: not _is_overtaken(case, action, rule))
    owed = [each for each in actions if not _is_settled(case, each, order)]
    if not (rule.close or any(each.original is None for each in owed)):
        return draft
    return replace(draft, actions=(*draft.actions, *(replace(each, order=order.key, repeatable=True) for each in owed)))


def _is_overtaken(case: Case, action: Action, rule: Rule) -> bool:
    """Whether an earlier order, or a first pass that comes late, would put on what this rule takes off."""
    is_earlier = action.order or case.duty is Duty.FIRST_PASS
    return bool(is_earlier) and any(matches(name, rule.remove) for name in action.labels(case.playbook.labels.review))


def _removals(case: Case, rule: Rule, order: Order, conditions: Conditions) -> Iterator[Action]:
    """Take off the labels that `remove` names. A pattern spares those just ordered, so they replace their siblings."""
    ordered = (each.label for each in case.issue.history.orders if abs(each.at - order.at) <= _PICKED_TOGETHER)
    waiting = case.playbook.waiting.label if rule.ask else None
    spared = Names([*ordered, waiting, *labels_of(rule, case.config)]) - rule.remove
    for name in case.issue.labels:
        if matches(name, rule.remove) and name not in spared:
            yield Action(reason_for(rule, conditions)(f"takes `{name}` off"), remove_labels=(name,))


def _is_settled(case: Case, action: Action, order: Order) -> bool:
    """Whether this effect of the order has happened already, or someone has decided otherwise since."""
    labels = (*action.labels(case.playbook.labels.review), *action.remove_labels)
    return bool(
        any(name in order.labels_changed for name in labels)
        or ((action.template or action.mentions) and order.has_comment)
        or (action.asks and order.is_answered)
        or (action.assignees and order.assignees_changed)
        or (action.issue_type and order.type_changed)
    )


def _named_original(rule: Rule, order: Order) -> int | None:
    """The command's original, or else the rule's. An unclear one stays so: the maintainer may mean another issue."""
    return rule.original if order.original is None else order.original


def _original(case: Case, rule: Rule, order: Order) -> int | None:
    number = _named_original(rule, order)
    known = case.issue.repository
    return number if number and not known.why_no_original(number, case.issue.number, order.at) else None


def _lacks_original(case: Case, rule: Rule, order: Order) -> bool:
    texts = (case.config.templates[key].comment for key in (rule.comment, rule.ask) if key)
    is_needed = rule.close == "duplicate" or any(ORIGINAL in text for text in texts)
    return is_needed and _original(case, rule, order) is None
