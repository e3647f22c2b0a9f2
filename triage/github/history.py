"""Works out an issue's `History` from its timeline and our markers. Nothing else is stored."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from triage.config import Config
from triage.config.labels import matches
from triage.decide.silence import first_follow_up
from triage.github.ledger import Ledger
from triage.github.orders import read_orders
from triage.github.repository import Repository
from triage.github.snapshot import TYPE_CHANGES, Did, Entry, Snapshot
from triage.github.waits import Waits
from triage.issue import Comment, History, Issue, Order, Unfinished, Wait, is_bot
from triage.read.links import find_downloads


@dataclass(frozen=True)
class HistoryReader:
    """Reads one snapshot. It asks GitHub for our account or someone's role only when the answer matters."""

    snapshot: Snapshot
    repository: Repository
    config: Config
    afresh: bool = False  # take up again what an undo has taken back
    request_was_deleted: bool = False

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.snapshot, self.config, self.repository.name, self._may_be_ours)

    @cached_property
    def waits(self) -> Waits:
        return Waits(self.ledger, self._is_maintainers, lambda: self.repository.viewer, self.request_was_deleted)

    def issue(self) -> Issue:
        """The input to `decide`, with the roles and labels that have been looked up so far."""
        history, issue = self._history, self.snapshot.issue
        comments = tuple(
            Comment(each.actor, each.body, each.at, self._is_known_maintainer(each), is_bot(each.actor))
            for each in self.ledger.did(Did.COMMENT)
            if each not in self.ledger.markers
        )
        dismissed = self.repository.suggestions.dismissed(issue.number)
        return replace(
            issue,
            by_maintainer=issue.by_maintainer or self.repository.roles.get(issue.author, False),
            comments=comments,
            history=replace(history, removed_labels=history.removed_labels | dismissed),
            repository=self.repository.state,
        )

    @cached_property
    def _history(self) -> History:
        ledger, waits = self.ledger, self.waits
        is_finished = bool(ledger.passes) or (bool(ledger.marking_here) and not self._is_only_marked())
        later_labellings = set(ledger.did(Did.LABEL)).difference(self.snapshot.opening_labellings)
        # GitHub names the reporter for the assignees that an issue form sets.
        assignments = (entry for entry in ledger.did(Did.ASSIGN) if entry.actor != self.snapshot.issue.author)
        orders, edits = tuple(read_orders(ledger, self._is_maintainers)), self._edits_since_our_pass()
        ordered_off = self._ordered_off(orders)
        by_us = {name for name in ordered_off if ledger.latest[name].actor in ledger.accounts}
        history = History(
            removed_labels=ledger.removed_labels - by_us,
            ordered_off=ordered_off,
            our_labels=ledger.our_labels,
            automated_labels=ledger.automated_labels,
            maintainers_labels=frozenset(entry.label for entry in later_labellings) - ledger.automated_labels,
            templates_sent=frozenset(key for marker in ledger.markers.values() for key in marker.templates),
            wait=waits.wait,
            orders=orders,
            unfinished=self._unfinished(),
            reopened=bool(ledger.did(Did.REOPEN)),
            transferred_in=bool(ledger.did(Did.TRANSFER)),
            finished=is_finished,
            closed_by_us=waits.our_close is not None,
            appealed=waits.appealed,
            comment_deleted=bool(waits.losses or (ledger.marking_here and not is_finished)),
            link_restored=self._is_link_restored(),
            assignees_changed=bool(ledger.did(Did.ASSIGN, Did.UNASSIGN)),
            assigned_by_a_person=any(map(ledger.is_by_a_person, assignments)),
            type_changed=bool(ledger.did(*TYPE_CHANGES)),
            bots_type=self.snapshot.issue.issue_type if ledger.type_is_a_bots else None,
            mentioned=frozenset(name.casefold() for marker in ledger.markers.values() for name in marker.mentions),
            earlier_bodies=tuple(edit.earlier_body for edit in edits),
            edited_at=edits[-1].at if edits else None,
        )
        return self._without_what_was_undone(history)

    def _without_what_was_undone(self, history: History) -> History:
        """After an undo, only later orders and what is left of a wait are taken up."""
        undone_at, wait = self.ledger.undos.last_at, history.wait
        if undone_at is None:
            return history
        history = replace(history, orders=tuple(order for order in history.orders if order.at > undone_at))
        if self.afresh or not self.ledger.undone:
            return history
        return replace(
            history,
            wait=wait and self._after_undo(wait, undone_at),
            unfinished=None,
            finished=True,
            closed_by_us=False,
            appealed=False,
            edited_at=None,
        )

    def _after_undo(self, wait: Wait, undone_at: datetime) -> Wait | None:
        """An older wait goes on while some work of ours stands, except that the undone run may have followed it up."""
        if wait.since > undone_at:
            return wait
        if not self.ledger.traces or (wait.answered_at and wait.answered_at <= undone_at):
            return None
        return replace(wait, is_over=wait.is_over or undone_at >= first_follow_up(wait, self.config.playbook))

    def _is_only_marked(self) -> bool:
        """The marker label alone means that a transfer is still owed, or that our comment has gone without a trace."""
        ledger, marker = self.ledger, self.config.playbook.labels.marker.casefold()
        has_other_labels = any(entry.label not in ("", marker) for entry in ledger.ours.intersection(ledger.here))
        has_other_work = any(each.actor in ledger.accounts for each in ledger.did(Did.ASSIGN, Did.ADD_TYPE, Did.CLOSE))
        return not (has_other_labels or has_other_work or marker in ledger.removed_labels)

    def _unfinished(self) -> Unfinished | None:
        """Our latest recorded plan, less what has been done, by us or anyone else, since."""
        ledger = self.ledger
        if not ledger.passes:
            return None
        latest, review = ledger.passes[-1], self.config.playbook.labels.review
        plan, since = latest.plan, ledger.after(latest)
        touched, acts = {entry.label for entry in since}, {entry.did for entry in since}
        is_labelled = any(entry.did is Did.LABEL and entry in ledger.ours for entry in since)  # labels go nearly last
        is_given_up = self.snapshot.issue.has_label(review) or review.casefold() in touched
        rewritten = [each for each in ledger.did(Did.COMMENT) if each.edited_at and each.edited_at >= latest.at]
        return Unfinished(
            outcome=plan.outcome,
            templates=plan.templates,
            labels=() if is_labelled else tuple(name for name in plan.labels if name.casefold() not in touched),
            remove_labels=tuple(name for name in plan.remove_labels if name.casefold() not in touched),
            assignees=() if is_labelled else plan.assignees,
            issue_type=None if is_labelled else plan.issue_type,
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

    def _may_be_ours(self, account: str) -> bool:
        return account == self.repository.viewer or (not is_bot(account) and self.repository.is_maintainer(account))

    def _is_maintainers(self, entry: Entry) -> bool:
        return self._is_known_maintainer(entry) or (bool(entry.actor) and self.repository.is_maintainer(entry.actor))

    def _is_known_maintainer(self, entry: Entry) -> bool:
        return entry.by_member or entry.actor in self._labellers or self.repository.roles.get(entry.actor, False)

    @cached_property
    def _labellers(self) -> set[str]:
        """It takes a role to label another's issue, so these need no look-up."""
        people = {entry.actor for entry in self.ledger.did(Did.LABEL, Did.UNLABEL) if not is_bot(entry.actor)}
        return people - {self.snapshot.issue.author, ""}
