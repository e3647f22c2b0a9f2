"""Works out an issue's `History` from its timeline and our markers. Nothing else is stored."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from triage.config import Config
from triage.config.labels import matches, tick_label, undo_label
from triage.github.snapshot import ANSWERS, ONE_REQUEST, TYPE_CHANGES, Did, Entry, Snapshot
from triage.issue import Act, Box, Comment, History, Issue, Order, State, Tick, Unfinished, is_bot
from triage.read.links import find_downloads
from triage.read.references import read_commands
from triage.timeline.ledger import WORKFLOW_ACCOUNT, Ledger, People, Recorded
from triage.timeline.wait import left_after_undo, lost_comments, read_wait


@dataclass(frozen=True)
class OurClose:
    announcement: Recorded  # the pass whose comment says that it closes
    entry: Entry
    reopening: Entry | None  # the first one since, whether a person did it or we did for the reporter
    has_reply: bool  # the reporter has written or edited since the announcement


def read_close(ledger: Ledger) -> OurClose | None:
    """Our latest close of the sort that can be appealed, whatever has become of it."""
    announcement = next((each for each in reversed(ledger.passes) if each.plan.state is State.CLOSED_BY_US), None)
    since = ledger.after(announcement.comment) if announcement else []
    turns = [entry for entry in since if entry.did in (Did.CLOSE, Did.REOPEN)]
    if announcement is None or not turns:
        return None
    close, review = turns[0], ledger.config.playbook.labels.review.casefold()
    # We never close a flagged issue, so such a close is someone else's.
    if any(entry.label == review for entry in since[: since.index(close)]):
        return None
    if not (is_bot(close.actor) or close.actor in ledger.accounts or close.actor == ledger.people.our_account):
        return None
    reporter = ledger.snapshot.issue.author
    has_reply = any(reporter and each.actor == reporter and each.did in ANSWERS for each in ledger.after(announcement))
    return OurClose(announcement, close, next(iter(turns[1:]), None), has_reply)


def is_still_ours(ledger: Ledger, close: OurClose) -> bool:
    """Whether the close can still be appealed, or its appeal has yet to reach a person."""
    names, issue, since = ledger.config.playbook.labels, ledger.snapshot.issue, ledger.after(close.announcement.comment)
    theirs = list(filter(ledger.is_by_a_person, since))
    ends_triage = [*names.leave_alone, *filter(None, [names.triaged])]
    is_taken_over = any(each.did is Did.LABEL and matches(each.label, ends_triage) for each in theirs)
    if close.announcement is not ledger.standing or is_taken_over:
        return False
    if not issue.closed:
        review = names.review.casefold()
        was_flagged = issue.has_label(review) or any(entry.label == review for entry in since)
        return not (was_flagged or review in ledger.removed_labels)
    comments = (entry for entry in theirs if entry.did is Did.COMMENT and entry.actor != issue.author)
    return close.reopening is None and not (close.has_reply and any(map(ledger.is_maintainers, comments)))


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


@dataclass(frozen=True)
class Trigger:
    """What the start of a run adds to an issue's timeline."""

    is_manual: bool = False  # such a run takes up again what an undo has taken back
    too_old_before: datetime | None = None  # an issue that was opened earlier gets no first pass
    request_was_deleted: bool = False
    raises_priority: bool = False  # a person has just done so, which calls for the release flag even after an undo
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

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.snapshot, self.config, self.repository, self.people)

    @cached_property
    def our_close(self) -> OurClose | None:
        return read_close(self.ledger)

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
        return replace(issue, by_maintainer=by_maintainer, comments=comments, history=history)

    def _history(self) -> History:
        ledger, trigger, issue = self.ledger, self.trigger, self.snapshot.issue
        close = self.our_close if self.our_close and is_still_ours(ledger, self.our_close) else None
        is_finished = bool(ledger.passes) or (bool(ledger.signing_here) and not self._is_only_signed())
        later_labellings = set(ledger.did(Did.LABEL)).difference(self.snapshot.opening_labellings)
        # GitHub names the reporter for the assignees that an issue form sets.
        assignments = (entry for entry in ledger.did(Did.ASSIGN) if entry.actor != self.snapshot.issue.author)
        orders, edits = tuple(read_orders(ledger)), self._edits_since_our_pass()
        ordered_off, ticks = self._ordered_off(orders), [tick for tick in trigger.ticks if self._is_to_do(tick.box)]
        by_us = {name for name in ordered_off if ledger.latest[name].actor in ledger.accounts}
        return History(
            removed_labels=ledger.removed_labels - by_us,
            ordered_off=ordered_off,
            our_labels=ledger.our_labels,
            automated_labels=ledger.automated_labels,
            maintainers_labels=frozenset(entry.label for entry in later_labellings) - ledger.automated_labels,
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
            mentioned=frozenset(name.casefold() for marker in ledger.markers.values() for name in marker.mentions),
            earlier_bodies=tuple(edit.earlier_body for edit in edits),
            edited_at=edits[-1].at if edits else None,
        )

    def _is_to_do(self, box: Box) -> bool:
        return box.number == self.snapshot.issue.number and box.seen == self.snapshot.times_changed(box.act, box.value)

    def _is_contested(self, tick: Tick) -> bool:
        """A close is proposed only while no maintainer has dealt with the issue, so any such act is a later one."""
        ledger = self.ledger
        acts = (each for each in ledger.here if each not in ledger.ticked and not self.snapshot.came_with_issue(each))
        return any(
            each.actor != tick.by and ledger.is_by_a_person(each) and ledger.is_maintainers(each) for each in acts
        )

    def _without_what_was_undone(self, history: History) -> History:
        """After an undo, only later orders and what is left of a wait are taken up."""
        undone_at, wait = self.ledger.undos.last_at, history.wait
        if undone_at is None:
            return history
        history = replace(history, orders=tuple(order for order in history.orders if order.at > undone_at))
        if self.trigger.is_manual or not self.ledger.undone:
            return history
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

    def _is_only_signed(self) -> bool:
        """The signature alone means that a transfer is still owed, or that our comment has gone without a trace."""
        ledger, signature = self.ledger, self.ledger.signature
        has_other_labels = any(entry.label not in ("", signature) for entry in ledger.ours.intersection(ledger.here))
        has_other_work = any(each.actor in ledger.accounts for each in ledger.did(Did.ASSIGN, Did.ADD_TYPE, Did.CLOSE))
        return not (has_other_labels or has_other_work or signature in ledger.removed_labels)

    def _unfinished(self) -> Unfinished | None:
        """Our latest recorded plan, less what has been done, by us or anyone else, since. None if that is all of it."""
        ledger = self.ledger
        if not ledger.passes:
            return None
        latest, review = ledger.passes[-1], self.config.playbook.labels.review
        plan, since = latest.plan, ledger.after(latest)
        touched, acts = {entry.label for entry in since}, {entry.did for entry in since}
        is_labelled = any(entry.did is Did.LABEL and entry in ledger.ours for entry in since)  # labels go nearly last
        is_given_up = self.snapshot.issue.has_label(review) or review.casefold() in touched
        rewritten = [each for each in ledger.did(Did.COMMENT) if each.edited_at and each.edited_at >= latest.at]
        issue, wanted = self.snapshot.issue, (name for name in plan.labels if name.casefold() not in touched)
        rest = Unfinished(
            outcome=plan.outcome,
            templates=plan.templates,
            labels=() if is_labelled else tuple(name for name in wanted if not issue.has_label(name)),
            remove_labels=tuple(name for name in plan.remove_labels if name.casefold() not in touched),
            assignees=() if is_labelled or issue.assignees else plan.assignees,
            issue_type=None if is_labelled or issue.issue_type else plan.issue_type,
            other_writes={} if is_labelled else plan.other_writes,
            redact=plan.redact and not is_labelled and not set(since).intersection(ledger.edits),
            close=plan.close and not is_given_up and acts.isdisjoint((Did.CLOSE, Did.REOPEN)),
            transfer_to=None if is_given_up else plan.transfer_to,
            for_maintainer=plan.for_maintainer,
            was_warned=any(each.plan.deadline for each in ledger.passes),
            people_acted=any(map(ledger.is_by_a_person, since))
            or any(
                not ledger.is_as_written(each) if each in ledger.markers else not is_bot(each.actor)
                for each in rewritten
            ),
        )
        changes = (rest.labels, rest.remove_labels, rest.assignees, rest.issue_type, rest.other_writes, rest.redact)
        return rest if any(changes) or rest.close or rest.transfer_to else None

    def _ordered_off(self, orders: tuple[Order, ...]) -> frozenset[str]:
        """The labels that track an issue's state may come back, as when an answer reports a crash."""
        playbook = self.config.playbook
        removing = [name for rule in playbook.rules if rule.remove and orders for name in rule.remove]
        gone = (name for name, entry in self.ledger.latest.items() if entry.did is Did.UNLABEL)
        return frozenset(name for name in gone if matches(name, removing) and not matches(name, playbook.own_labels))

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
