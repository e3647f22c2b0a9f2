"""Works out an issue's `History` from its timeline and our markers, since nothing about an issue is stored elsewhere.

`Timeline` puts it together. Our closes and maintainers' orders are read further down, and waits in `wait.py`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from triage.config import Config
from triage.config.labels import matches, tick_label, undo_label
from triage.github.snapshot import ANSWERS, ONE_REQUEST, TYPE_CHANGES, Did, Entry, Snapshot
from triage.issue import Act, Box, Comment, History, Issue, Order, State, Tick, Unfinished, is_bot
from triage.read.links import find_downloads
from triage.read.references import read_commands
from triage.support.names import ByName, Names
from triage.timeline.ledger import WORKFLOW_ACCOUNT, Ledger, People, Recorded
from triage.timeline.wait import left_after_undo, lost_comments, read_wait, reworded_comments


class OurClose(NamedTuple):
    """A close of ours that the reporter can appeal against (W3)."""

    announcement: Recorded  # the pass whose comment says that it closes
    entry: Entry
    reopening: Entry | None  # the first one since, whether a person did it or we did for the reporter
    has_reply: bool  # the reporter has written or edited since the announcement


@dataclass(frozen=True)
class Trigger:
    """What the start of a run adds to an issue's timeline."""

    is_manual: bool = False  # such a run takes up again what an undo has taken back
    is_opening: bool = False  # the run is for the event of the issue's opening
    is_sweep: bool = False  # a sweep leaves an issue that has only just changed to the run for that event
    too_old_before: datetime | None = None  # an issue that was opened earlier gets no first pass
    request_was_deleted: bool = False
    raises_priority: bool = False  # a person has just added the priority label, which counts even after an undo
    arrived_by_transfer: bool = False  # the timeline may not show that yet
    ticks: tuple[Tick, ...] = ()  # maintainers' ticks in the queue, for any issue


@dataclass(frozen=True)
class Timeline:
    """One snapshot, and what it means."""

    snapshot: Snapshot
    config: Config
    repository: str
    people: People
    trigger: Trigger = Trigger()
    has_parent_or_status: bool = False  # a snapshot does not show these

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.snapshot, self.config, self.repository, self.people)

    @cached_property
    def our_close(self) -> OurClose | None:
        return _read_close(self.ledger)

    @cached_property
    def issue(self) -> Issue:
        """The issue with its history and other people's comments, which is what `decide` is given."""
        ledger, issue, history = self.ledger, self.snapshot.issue, self._without_what_was_undone(self._history())
        comments = tuple(
            Comment(each.actor, each.body, each.at, ledger.is_known_maintainers(each), is_bot(each.actor))
            for each in ledger.did(Did.COMMENT)
            if each not in ledger.markers
        )
        by_maintainer = issue.by_maintainer or self.people.roles.get(issue.author, False)
        if issue.looks_like_the_queue and issue.author and not (by_maintainer or is_bot(issue.author)):
            by_maintainer = self.people.is_maintainer(issue.author)  # as when a personal token has opened it
        typings = ledger.did(*TYPE_CHANGES)
        return replace(
            issue,
            by_maintainer=by_maintainer,
            comments=comments,
            history=history,
            is_planned=issue.is_planned or self.has_parent_or_status,
            opening_labels=tuple(entry.label for entry in self.snapshot.opening_labellings),
            opening_type=issue.issue_type if typings and self.snapshot.came_with_issue(typings[-1]) else None,
        )

    def _history(self) -> History:
        ledger, trigger, issue = self.ledger, self.trigger, self.snapshot.issue
        close = self.our_close if self.our_close and _is_still_ours(ledger, self.our_close) else None
        is_finished = bool(ledger.passes) or (bool(ledger.signing_here) and not self._is_only_signed())
        later_labellings = set(ledger.did(Did.LABEL)).difference(self.snapshot.opening_labellings)
        # GitHub names the reporter for the assignees that an issue form sets.
        assignments = (entry for entry in ledger.did(Did.ASSIGN) if entry.actor != self.snapshot.issue.author)
        orders, edits = tuple(_read_orders(ledger)), self._edits_since_our_pass()
        ordered_off, ticks = self._ordered_off(orders), [tick for tick in trigger.ticks if self._is_to_do(tick.box)]
        by_us = {name for name in ordered_off if ledger.latest[name].actor in ledger.accounts}
        return History(
            removed_labels=ledger.removed_labels - by_us,
            ordered_off=ordered_off,
            our_labels=ledger.our_labels,
            automated_labels=ledger.automated_labels,
            maintainers_labels=Names(entry.label for entry in later_labellings) - ledger.automated_labels,
            templates_sent=frozenset(key for marker in ledger.markers.values() for key in marker.templates),
            wait=read_wait(ledger, orders, request_was_deleted=trigger.request_was_deleted),
            orders=orders,
            ticked=tuple(tick.box for tick in ticks),
            is_close_contested=any(self._is_contested(tick) for tick in ticks if tick.box.act is Act.DUPLICATE),
            has_tick_label=issue.has_label(tick_label(self.config.playbook.labels.signature)),
            unfinished=self._unfinished(),
            reopened=bool(ledger.did(Did.REOPEN)),
            transferred_in=trigger.arrived_by_transfer or bool(ledger.did(Did.TRANSFER)),
            finished=is_finished,
            is_too_old=bool(trigger.too_old_before and issue.created_at and issue.created_at < trigger.too_old_before),
            is_being_undone=issue.has_label(undo_label(self.config.playbook.labels.signature)),
            closed_by_us=close is not None,
            appealed=close is not None and (close.has_reply or not issue.closed),
            comment_deleted=bool(lost_comments(ledger) or (ledger.signing_here and not is_finished)),
            link_restored=self._is_link_restored(),
            assignees_changed=bool(ledger.did(Did.ASSIGN, Did.UNASSIGN)),
            assigned_by_a_person=any(map(ledger.is_by_a_person, assignments)),
            type_changed=bool(ledger.did(*TYPE_CHANGES)),
            bots_type=self.snapshot.issue.issue_type if ledger.type_is_a_bots else None,
            mentioned=Names(name for marker in ledger.markers.values() for name in marker.mentions),
            earlier_bodies=tuple(edit.earlier_body for edit in edits),
            edited_at=edits[-1].at if edits else None,
        )

    def _is_to_do(self, box: Box) -> bool:
        """Whether the box is for this issue, and nobody has touched its subject since it was proposed."""
        return box.number == self.snapshot.issue.number and box.seen == self.snapshot.times_changed(box.act, box.value)

    def _is_contested(self, tick: Tick) -> bool:
        """Whether a maintainer other than the one who ticked a close has worked on the issue.

        The queue proposes a close only for an issue that no maintainer has dealt with, so any such act came later.
        """
        ledger = self.ledger
        acts = (each for each in ledger.peoples_work if each not in ledger.ticked)
        return any(each.actor != tick.by and ledger.is_maintainers(each) for each in acts)

    def _without_what_was_undone(self, history: History) -> History:
        """After an undo, only later orders and what is left of a wait are taken up."""
        undone_at, wait = self.ledger.undos.last_at, history.wait
        if undone_at is None:
            return history
        history = replace(history, orders=tuple(order for order in history.orders if order.at > undone_at))
        if self.trigger.is_manual:
            return history
        if not self.ledger.undone:
            return self._signed_again(history, undone_at)
        return replace(
            history,
            wait=wait and left_after_undo(self.ledger, wait),
            was_undone=not self.trigger.raises_priority,
            unfinished=None,
            finished=True,
            closed_by_us=False,
            appealed=False,
            edited_at=None,
        )

    def _signed_again(self, history: History, undone_at: datetime) -> History:
        """A manual run after an undo starts afresh, but an order that has signed the issue again does not."""
        ledger = self.ledger
        removals = [each for each in ledger.did(Did.UNLABEL) if each.actor in ledger.accounts and each.at > undone_at]
        later = [each for each in ledger.passes if each.at > undone_at]
        has_labels = bool(ledger.our_labels - self.config.playbook.own_labels)
        was_undone = bool(later) and all(each.plan.orders for each in later) and not has_labels
        is_finished = history.finished or bool(removals or lost_comments(ledger))
        return replace(history, finished=is_finished, was_undone=was_undone)

    def _is_only_signed(self) -> bool:
        """Whether the signature is all that shows of our work: a transfer is still owed, or our comment is gone."""
        ledger, signature = self.ledger, self.ledger.signature
        has_other_labels = bool(Names(entry.label for entry in ledger.ours.intersection(ledger.here)) - [signature])
        has_other_work = any(each.actor in ledger.accounts for each in ledger.did(Did.ASSIGN, Did.ADD_TYPE, Did.CLOSE))
        return not (has_other_labels or has_other_work or signature in ledger.removed_labels)

    def _unfinished(self) -> Unfinished | None:
        """What nobody has yet done of our latest recorded plan, or None if nothing is left of it."""
        ledger = self.ledger
        if not ledger.passes:
            return None
        latest, review = ledger.passes[-1], self.config.playbook.labels.review
        plan, since = latest.plan, ledger.after(latest)
        touched, acts = Names(entry.label for entry in since), {entry.did for entry in since}
        # Only a close or a transfer is sent after the labels, so once they are on, all other writes are done.
        is_labelled = any(entry.did is Did.LABEL and entry in ledger.ours for entry in since)
        is_given_up = self.snapshot.issue.has_label(review) or review in touched
        issue, wanted = self.snapshot.issue, (name for name in plan.labels if name not in touched)
        rest = Unfinished(
            outcome=plan.outcome,
            templates=plan.templates,
            labels=() if is_labelled else tuple(name for name in wanted if not issue.has_label(name)),
            remove_labels=tuple(name for name in plan.remove_labels if name not in touched),
            assignees=() if is_labelled or issue.assignees else plan.assignees,
            issue_type=None if is_labelled or issue.issue_type else plan.issue_type,
            other_writes={} if is_labelled else plan.other_writes,
            redact=plan.redact and not is_labelled and not set(since).intersection(ledger.edits),
            close=plan.close and not is_given_up and acts.isdisjoint((Did.CLOSE, Did.REOPEN)),
            transfer_to=None if is_given_up else plan.transfer_to,
            for_maintainer=plan.for_maintainer,
            was_warned=any(each.plan.deadline for each in ledger.passes),
            people_acted=any(map(ledger.is_by_a_person, since)) or bool(ledger.reworded(latest.at)),
        )
        changes = (rest.labels, rest.remove_labels, rest.assignees, rest.issue_type, rest.other_writes, rest.redact)
        return rest if any(changes) or rest.close or rest.transfer_to else None

    def _ordered_off(self, orders: tuple[Order, ...]) -> Names:
        """The labels that an order has taken off. The bot's own may return, as when an answer reports a crash."""
        playbook = self.config.playbook
        removing = [name for rule in playbook.rules if rule.remove and orders for name in rule.remove]
        gone = (name for name, entry in self.ledger.latest.items() if entry.did is Did.UNLABEL)
        return Names(name for name in gone if matches(name, removing) and not matches(name, playbook.own_labels))

    def _edits_since_our_pass(self) -> list[Entry]:
        ledger, reporter = self.ledger, self.snapshot.issue.author
        if ledger.passes:
            since = ledger.after(ledger.passes[-1])
        else:
            since = [entry for entry in ledger.here if ledger.traces and entry.at >= ledger.traces[0]]
        return [entry for entry in since if entry.did is Did.EDIT and entry.actor == reporter]

    def _is_link_restored(self) -> bool:
        """Whether a maintainer's edit added a link. Nobody else can edit an issue, apart from its reporter."""
        settings, author = self.config.playbook.downloads, self.snapshot.issue.author
        return any(
            len(find_downloads(edit.body, settings)) > len(find_downloads(edit.earlier_body, settings))
            for edit in self.ledger.did(Did.EDIT)
            if edit.actor != author and not is_bot(edit.actor)
        )


def _read_close(ledger: Ledger) -> OurClose | None:
    """Our latest close of the sort that can be appealed, whatever has become of it."""
    announcement = next((each for each in reversed(ledger.passes) if each.plan.state is State.CLOSED_BY_US), None)
    since = ledger.after(announcement.comment) if announcement else []
    turns = [entry for entry in since if entry.did in (Did.CLOSE, Did.REOPEN)]
    if announcement is None or not turns:
        return None
    close, review = turns[0], ledger.config.playbook.labels.review
    # We never close a flagged issue, so such a close is someone else's.
    if any(entry.is_about(review) for entry in since[: since.index(close)]):
        return None
    closing = [rule for rule in ledger.config.playbook.rules if rule.close]
    orders = (order for order in _read_orders(ledger) if announcement.at <= order.at <= close.at)
    if any(rule.obeys(order.label, order.command) for order in orders for rule in closing):
        return None  # our own close had failed, and this one carries out a maintainer's order
    if not (is_bot(close.actor) or close.actor in ledger.accounts or close.actor == ledger.people.our_account):
        return None
    reporter = ledger.snapshot.issue.author
    has_reply = any(reporter and each.actor == reporter and each.did in ANSWERS for each in ledger.after(announcement))
    return OurClose(announcement, close, next(iter(turns[1:]), None), has_reply)


def _is_still_ours(ledger: Ledger, close: OurClose) -> bool:
    """Whether the close can still be appealed, or its appeal has yet to reach a person."""
    names, issue, since = ledger.config.playbook.labels, ledger.snapshot.issue, ledger.after(close.announcement.comment)
    theirs = list(filter(ledger.is_by_a_person, since))
    ends_triage = [*names.leave_alone, *filter(None, [names.triaged])]
    is_taken_over = any(each.did is Did.LABEL and matches(each.label, ends_triage) for each in theirs)
    if close.announcement is not ledger.standing or is_taken_over:
        return False
    if not issue.closed:
        was_flagged = issue.has_label(names.review) or any(entry.is_about(names.review) for entry in since)
        return not (was_flagged or names.review in ledger.removed_labels)
    comments = (entry for entry in theirs if entry.did is Did.COMMENT and entry.actor != issue.author)
    return close.reopening is None and not (close.has_reply and any(map(ledger.is_maintainers, comments)))


def _read_orders(ledger: Ledger) -> Iterator[Order]:
    """Maintainers' labels and commands that a rule names, oldest first. Only their authors' roles are looked up."""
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
    elif entry.did is Did.LABEL and not (ledger.snapshot.came_with_issue(entry) or _may_be_our_flag(entry, ledger)):
        # A label that has come off again is no order, unless its own rule takes it off.
        again = [each for each in ledger.after(entry) if each.label == entry.label]
        rules = (rule for rule in ledger.config.playbook.rules if rule.obeys(label=entry.label))
        is_spent = len(again) == 1 and any(entry.label in Names(rule.remove) for rule in rules)
        if not again or (is_spent and not _takes_back(again[0], entry, ledger)):
            yield Order(entry.at, label=entry.label, by=entry.actor)


def _takes_back(removal: Entry, labelling: Entry, ledger: Ledger) -> bool:
    """Whether a person took the label off. With no marker, we look like the owner of our personal token."""
    may_be_ours = removal.actor != labelling.actor and removal.actor in ledger.accounts
    return ledger.is_by_a_person(removal) and not may_be_ours


def _may_be_our_flag(entry: Entry, ledger: Ledger) -> bool:
    """We add these labels without a comment, so under a personal token they look like its owner's orders."""
    playbook = ledger.config.playbook
    flags = [playbook.labels.review, *([playbook.release.label] if playbook.release else [])]
    return entry.actor in ledger.accounts and matches(entry.label, flags)


def _with_what_followed(order: Order, entry: Entry, ledger: Ledger) -> Order:
    """The order, with a note of what has been done since, so that none of its effects happens twice."""

    def came_with_order(other: Entry) -> bool:
        is_other_label = bool(other.label) and other.label != entry.label
        return is_other_label and other.actor == entry.actor and other.at - entry.at <= ONE_REQUEST

    since = [each for each in ledger.after(entry) if not came_with_order(each)]
    first_change = ByName({each.label: each.did for each in reversed(since) if each.label})
    now = (name for name in ledger.snapshot.issue.labels if name not in first_change)
    acts = {each.did for each in since}
    # A deleted comment takes its marker with it, and is not to be posted again.
    deleted = {each.account for each in since if each.did is Did.DELETE_COMMENT}
    may_be_deleted = any(account in {WORKFLOW_ACCOUNT, *ledger.accounts} or is_bot(account) for account in deleted)
    # An account that deletes its own comment leaves no entry. A waiting label of ours still proves that we asked.
    our_labels = {each.label for each in since if each.did is Did.LABEL and each.actor in ledger.accounts}
    has_asked = ledger.waiting_label in our_labels
    was_reworded = bool(reworded_comments(ledger, order.at))
    keys = [key for each in ledger.passes for key in each.plan.orders]
    # A label's key ends in its name, which may have changed since.
    is_recorded = any(key.startswith(order.at.isoformat()) for key in keys) if order.label else order.key in keys
    reporters_acts = {each.did for each in since if each.actor == ledger.snapshot.issue.author}
    return replace(
        order,
        labels_then=(*now, *(name for name, did in first_change.items() if did is Did.UNLABEL)),
        labels_changed=Names(first_change),
        has_comment=is_recorded or may_be_deleted or was_reworded or has_asked,
        is_answered=not reporters_acts.isdisjoint(ANSWERS),
        assignees_changed=not acts.isdisjoint((Did.ASSIGN, Did.UNASSIGN)),
        type_changed=not acts.isdisjoint(TYPE_CHANGES),
        state_changed=not acts.isdisjoint((Did.CLOSE, Did.REOPEN)),
    )
