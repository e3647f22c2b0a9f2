"""Finds the maintainers' labels and commands that rules name, and what has become of the issue since each."""

from collections.abc import Iterator
from dataclasses import replace

from triage.config.labels import matches
from triage.github.snapshot import ANSWERS, ONE_REQUEST, Did, Entry
from triage.issue import Order, is_bot
from triage.read.commands import read_commands
from triage.timeline.ledger import WORKFLOW_ACCOUNT, Ledger


def read_orders(ledger: Ledger) -> Iterator[Order]:
    """Oldest first. A role is looked up only for an act that a rule names."""
    conditions = [
        each for rule in ledger.config.playbook.rules for each in rule.conditions if each.added or each.command
    ]
    for entry in filter(ledger.is_by_a_person, ledger.here if conditions else ()):
        for order in _orders_in(entry, ledger):
            if any(each.names(order.label, order.command) for each in conditions) and ledger.is_maintainers(entry):
                yield _with_what_followed(order, entry, ledger)


def _orders_in(entry: Entry, ledger: Ledger) -> Iterator[Order]:
    if entry.did is Did.COMMENT:
        commands = read_commands(entry.body, ledger.repository)
        for word, number in commands.items():
            yield Order(entry.at, command=word, original=number, by=entry.actor, comment_id=entry.comment_id)
    elif (
        entry.did is Did.LABEL
        and entry not in ledger.snapshot.opening_labellings
        and not _may_be_our_flag(entry, ledger)
    ):
        # A label that has come off again is no order, unless its own rule takes it off.
        again = [each for each in ledger.after(entry) if each.label == entry.label]
        rules = (rule for rule in ledger.config.playbook.rules if rule.obeys(label=entry.label))
        is_spent = any(entry.label in map(str.casefold, rule.remove) for rule in rules)
        if len(again) <= is_spent:
            yield Order(entry.at, label=entry.label, by=entry.actor)


def _may_be_our_flag(entry: Entry, ledger: Ledger) -> bool:
    """We add these without a comment, so under a personal token nothing tells them from its owner's."""
    playbook = ledger.config.playbook
    flags = [playbook.labels.review, *([playbook.release.label] if playbook.release else [])]
    return entry.actor in ledger.accounts and matches(entry.label, flags)


def _with_what_followed(order: Order, entry: Entry, ledger: Ledger) -> Order:
    """What the maintainer did to the labels in the same request belongs to the order's own moment."""
    since = [
        each
        for each in ledger.after(entry)
        if not (
            each.label and each.actor == entry.actor and each.at - entry.at <= ONE_REQUEST and each.label != entry.label
        )
    ]
    first_change = {each.label: each.did for each in reversed(since) if each.label}
    now = (name for name in ledger.snapshot.issue.labels if name.casefold() not in first_change)
    acts = {each.did for each in since}
    # A deleted comment takes its marker with it, and is not to be posted again.
    deleted = {each.account for each in since if each.did is Did.DELETE_COMMENT}
    may_be_deleted = any(account in {WORKFLOW_ACCOUNT, *ledger.accounts} or is_bot(account) for account in deleted)
    # Deleting one's own comment leaves no entry, but the waiting label only ever follows a request.
    our_labels = {each.label for each in since if each.did is Did.LABEL and each.actor in ledger.accounts}
    has_asked = ledger.waiting_label in our_labels
    reporters_acts = {each.did for each in since if each.actor == ledger.snapshot.issue.author}
    return replace(
        order,
        labels_then=(*now, *(name for name, did in first_change.items() if did is Did.UNLABEL)),
        labels_changed=frozenset(first_change),
        has_comment=may_be_deleted or has_asked or any(order.key in each.plan.orders for each in ledger.passes),
        is_answered=not reporters_acts.isdisjoint(ANSWERS),
        assignees_changed=not acts.isdisjoint((Did.ASSIGN, Did.UNASSIGN)),
        type_changed=not acts.isdisjoint((Did.ADD_TYPE, Did.CHANGE_TYPE, Did.REMOVE_TYPE)),
        state_changed=not acts.isdisjoint((Did.CLOSE, Did.REOPEN)),
    )
