"""Tells our work on an issue from everyone else's, and from what an undo has taken back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import pairwise, takewhile
from typing import Protocol

from triage.config import Config
from triage.config.labels import tick_label, undo_label
from triage.config.templates import OPENING
from triage.github.snapshot import ANSWERS, ONE_PASS, ONE_REQUEST, TYPE_CHANGES, Did, Entry, Snapshot
from triage.issue import is_bot
from triage.read.conditions import labels_given
from triage.read.links import redacted
from triage.timeline.marker import Marker, Pass, digest, read_marker, visible_text
from triage.timeline.migration import first_release_undos


@dataclass(frozen=True)
class Undos:
    timeline: Sequence[Entry]
    signature: str  # case-folded

    @property
    def last_at(self) -> datetime | None:
        return max((undo[-1].at for undo in self._undos), default=None)

    @property
    def count(self) -> int:
        return len(self._undos)

    def what_stands(self) -> tuple[Entry, ...]:
        """The timeline without each undo and what it took back."""
        undoing = {entry for undo in self._undos for entry in undo}
        signers = {entry.actor for entry in self.timeline if entry.label == self.signature}
        kept: list[Entry] = []
        for entry in self.timeline:
            if entry not in undoing:
                kept.append(entry)
            elif entry.label != undo_label(self.signature) and entry.did is not Did.DELETE_COMMENT:
                last = next((other for other in reversed(kept) if other.topic == entry.topic), None)
                if last and (is_bot(last.actor) or last.actor in {*signers, entry.actor}):
                    kept.remove(last)
                else:
                    kept.append(entry)
        return tuple(kept)

    @cached_property
    def _undos(self) -> list[Sequence[Entry]]:
        """For each undo, what its account did from putting the undo label on until taking it off."""
        signs = [entry for entry in self.timeline if entry.label == undo_label(self.signature)]
        spans = pairwise([*signs, *self.timeline[-1:]])  # an interrupted undo has no end
        signed = ((on, off) for on, off in spans if on.did is Did.LABEL)
        return [self._undo(*span) for span in (*first_release_undos(self.timeline, self.signature), *signed)]

    def _undo(self, first: Entry, last: Entry) -> Sequence[Entry]:
        """What the account of the first entry did up to the last. GitHub may hide who deleted a comment."""
        whole = self.timeline
        edits = [entry for entry in whole if entry.did is Did.EDIT and entry.at == first.at]  # sorted before it
        inside = (*edits, *whole[whole.index(first) : whole.index(last) + 1])
        anonymous = {entry for entry in inside if entry.did is Did.DELETE_COMMENT and not entry.actor}
        return [entry for entry in inside if entry.actor == first.actor or entry in anonymous]


# Tells our work on an issue from everyone else's.
# The account proves nothing: all workflows share one, and a personal token's is also a person's. Our work is what came
# in the request that added the signature, what a marker of ours lists, and what an answer called for.

WORKFLOW_ACCOUNT = "github-actions[bot]"
ONE_TICK = timedelta(minutes=10)  # a tick label that has been on for longer was left by a run that was cut off
_TICKED_ACTS = (Did.LABEL, Did.UNLABEL, Did.ADD_TYPE, Did.CLOSE)
Acts = dict[str, str]  # what is to be done, by the `subject` of the entry that it leaves


class People(Protocol):
    """What a timeline does not show. It is asked only where the answer matters, since a run pays a request for it."""

    @property
    def roles(self) -> Mapping[str, bool]:
        """For those who have been asked about, whether each is a maintainer."""

    @property
    def our_account(self) -> str: ...

    def is_maintainer(self, login: str) -> bool: ...


class Strangers:
    """People of whom nothing is known, for reading many timelines without a request."""

    roles: Mapping[str, bool] = {}
    our_account = ""

    def is_maintainer(self, login: str) -> bool:
        return False


@dataclass(frozen=True, eq=False)
class Recorded:
    """A pass, with the comment whose marker records it."""

    plan: Pass
    comment: Entry

    @property
    def at(self) -> datetime:
        return self.plan.at or self.comment.at


@dataclass(frozen=True)
class Ledger:
    snapshot: Snapshot
    config: Config
    repository: str
    people: People

    @cached_property
    def undos(self) -> Undos:
        return Undos(self.snapshot.timeline, self.signature)

    @cached_property
    def timeline(self) -> tuple[Entry, ...]:
        """Without each undo and what it took back, and without the tick label's coming and going."""
        sign = tick_label(self.signature)
        return tuple(entry for entry in self.undos.what_stands() if entry.label != sign)

    @cached_property
    def ticked(self) -> frozenset[Entry]:
        """What our account did on a maintainer's tick in the queue. It counts as that person's work."""
        sign, begun, found = tick_label(self.signature), None, set()
        for entry in self.snapshot.timeline:
            if entry.label == sign:
                begun = entry if entry.did is Did.LABEL else None
            elif begun and entry.actor == begun.actor and entry.did in _TICKED_ACTS and entry.at - begun.at <= ONE_TICK:
                found.add(entry)
        # Another run of ours may have worked on the issue at the same time.
        return frozenset(found.difference(*self.signings))

    def did(self, *acts: Did) -> list[Entry]:
        return [entry for entry in self.timeline if entry.did in acts]

    @cached_property
    def here(self) -> tuple[Entry, ...]:
        """What has happened since the issue came to this repository."""
        return tuple(self.after(transfers[-1])) if (transfers := self.did(Did.TRANSFER)) else self.timeline

    def after(self, start: Entry | Recorded) -> list[Entry]:
        """What followed an entry, or what a pass could not know: all that came after its last look."""
        whole = self.snapshot.timeline
        if isinstance(start, Entry):
            later = set(whole[whole.index(start) + 1 :])
        else:
            # An edit is sorted before all else of the same second.
            later = {each for each in whole if each.at > start.at or (each.at == start.at and each.did is Did.EDIT)}
            later.update(whole[start.plan.seen :] if start.plan.seen is not None else ())
            later.update(() if start.plan.at else self.after(start.comment))
        return [entry for entry in self.timeline if entry in later]

    @cached_property
    def markers(self) -> dict[Entry, Marker]:
        """Our comments, oldest first. A comment is ours when both its author and its marker say so."""
        marked = (entry for entry in self.did(Did.COMMENT) if OPENING in entry.body)
        return {entry: marker for entry in marked if (marker := self._marker_of(entry))}

    @cached_property
    def passes(self) -> list[Recorded]:
        """Those that the markers record for the issue in this repository, oldest first."""
        place = (self.repository, self.snapshot.issue.number, self.snapshot.node_id)
        here = ((comment, marker) for comment, marker in self.markers.items() if marker.belongs_to(*place))
        recorded = (Recorded(plan, comment) for comment, marker in here for plan in marker.passes)
        return sorted(recorded, key=lambda each: each.at)

    @cached_property
    def standing(self) -> Recorded | None:
        """The latest pass that names a state."""
        return next((each for each in reversed(self.passes) if each.plan.state), None)

    def is_as_written(self, comment: Entry) -> bool:
        """Whether nobody has changed the words of a comment of ours."""
        return self.markers[comment].text == digest(visible_text(comment.body))

    @cached_property
    def signings(self) -> list[list[Entry]]:
        """The labels of each request that added the signature. Once a person has removed it, they put it back."""
        marks = (entry for entry in self.timeline if entry.label == self.signature)
        ours = takewhile(lambda entry: entry.did is Did.LABEL or is_bot(entry.actor), marks)
        labellings = [entry for entry in self.did(Did.LABEL) if not self.config.is_forbidden(entry.label)]
        return [
            [entry for entry in labellings if entry.actor == mark.actor and abs(entry.at - mark.at) <= ONE_REQUEST]
            for mark in ours
            if mark.did is Did.LABEL
        ]

    @cached_property
    def signing_here(self) -> list[Entry]:
        return next((request for request in self.signings if request and request[0] in self.here), [])

    @cached_property
    def accounts(self) -> frozenset[str]:
        """The accounts that have acted as this bot on the issue."""
        signings = (entry for request in self.signings for entry in request)
        return frozenset(entry.actor for entry in (*signings, *self.markers) if entry.actor)

    @cached_property
    def edits(self) -> list[Entry]:
        """Our removals of links, which the text tells from anyone else's edit."""
        others = (edit for edit in self.did(Did.EDIT) if edit.actor != self.snapshot.issue.author)
        edits = (edit for edit in others if edit.actor in self.accounts or edit.body != edit.earlier_body)
        return [edit for edit in edits if redacted(edit.earlier_body, self.config.playbook.downloads) == edit.body]

    @cached_property
    def ours(self) -> frozenset[Entry]:
        """Every entry that is our work, apart from closing and reopening."""
        found = {*self.markers, *self.edits, *(entry for request in self.signings for entry in request)}
        found.update(self._after_answers())
        announced, awaited = sorted(self._announced(), key=lambda pair: pair[0], reverse=True), dict[str, str]()
        for entry in self.timeline:
            while announced and announced[-1][0] <= entry.at:
                awaited |= announced.pop()[1]
            if awaited.pop(entry.subject, None) == entry.did and self._is_by_our_account(entry):
                found.add(entry)
        return frozenset(found - self.ticked)

    def is_maintainers(self, entry: Entry) -> bool:
        return self.is_known_maintainers(entry) or (bool(entry.actor) and self.people.is_maintainer(entry.actor))

    def is_known_maintainers(self, entry: Entry) -> bool:
        """Whether the entry is a maintainer's, going by what needs no look-up."""
        has_role = entry.by_member or entry.actor in self._labellers or self.people.roles.get(entry.actor, False)
        return has_role or entry in self.ticked

    def is_by_a_person(self, entry: Entry) -> bool:
        return entry in self.ticked or (not is_bot(entry.actor) and entry not in self.ours)

    @cached_property
    def latest(self) -> dict[str, Entry]:
        """The last that was done with each label."""
        return {entry.label: entry for entry in self.timeline if entry.label}

    @cached_property
    def our_labels(self) -> frozenset[str]:
        """The labels that we put on and nobody has touched since."""
        return frozenset(name for name, entry in self.latest.items() if entry.did is Did.LABEL and entry in self.ours)

    @property
    def automated_labels(self) -> frozenset[str]:
        """The labels that we or any other bot put on."""
        latest = self.latest.items()
        return frozenset(name for name, entry in latest if entry.did is Did.LABEL and not self.is_by_a_person(entry))

    @cached_property
    def type_is_a_bots(self) -> bool:
        """Whether a bot set the present issue type. Under a personal token, ours comes just before the signature."""
        changes = self.did(*TYPE_CHANGES)
        return bool(changes) and self.is_a_bots_type(changes[-1])

    def is_a_bots_type(self, change: Entry) -> bool:
        marks = (request[0] for request in self.signings if request)
        is_signed = any(mark.actor == change.actor and timedelta() <= mark.at - change.at <= ONE_PASS for mark in marks)
        is_peoples = self.snapshot.came_with_issue(change) or change in self.ticked
        return not is_peoples and (is_signed or not self.is_by_a_person(change))

    @property
    def removed_labels(self) -> frozenset[str]:
        """The labels that a person took off and no person put back."""
        by_people = {entry.label: entry for entry in self.timeline if entry.label and self.is_by_a_person(entry)}
        return frozenset(label for label, entry in by_people.items() if entry.did is Did.UNLABEL)

    @cached_property
    def traces(self) -> list[datetime]:
        """When we made the passes that left a record here, oldest first."""
        return sorted([*(each.at for each in self.passes), *(entry.at for entry in self.signing_here[:1])])

    @property
    def undone(self) -> bool:
        """Whether our latest act on the issue was an undo."""
        return self.undos.last_at is not None and all(at < self.undos.last_at for at in self.traces)

    @cached_property
    def waiting_label(self) -> str:
        """As entries name it, or empty where there is none."""
        return (self.config.playbook.waiting.label or "").casefold()

    def _marker_of(self, comment: Entry) -> Marker | None:
        """Another bot may echo a reporter's words, so a bot's own edit does not explain a marker that has moved."""
        was_edited = comment.edited_at is not None and not (is_bot(comment.actor) and comment.editor == comment.actor)
        signers = {entry.actor for request in self.signings for entry in request}
        if comment.actor in {WORKFLOW_ACCOUNT, *signers}:
            return read_marker(comment.body, was_edited)
        if not (was_edited or comment.body.startswith(OPENING)) or comment.actor in ("", self.snapshot.issue.author):
            return None
        has_rights = comment.by_member or any(each.actor == comment.actor for each in self.did(Did.LABEL, Did.CLOSE))
        return read_marker(comment.body, was_edited) if has_rights or self._may_be_ours(comment.actor) else None

    def _may_be_ours(self, account: str) -> bool:
        return account == self.people.our_account or (not is_bot(account) and self.people.is_maintainer(account))

    @cached_property
    def _labellers(self) -> set[str]:
        """It takes a role to label another's issue."""
        people = {entry.actor for entry in self.did(Did.LABEL, Did.UNLABEL) if not is_bot(entry.actor)}
        return people - {self.snapshot.issue.author, ""}

    def _is_by_our_account(self, entry: Entry) -> bool:
        return entry.actor in self.accounts or is_bot(entry.actor)

    def _after_answers(self) -> Iterator[Entry]:
        """The waiting label's removal after an answer, and the labels that follow it. That pass may have no comment."""
        if not self.waiting_label:
            return
        is_answered, removal = False, None
        for entry in self.timeline:
            if entry.did in ANSWERS and not is_bot(entry.actor) and entry not in self.markers:
                is_answered, removal = True, None
            elif entry.label == self.waiting_label and entry.did is Did.LABEL:
                is_answered = False
            elif entry.label == self.waiting_label and is_answered and self._is_by_our_account(entry):
                removal = entry
                yield entry
            elif entry.did is Did.LABEL and removal and entry.actor == removal.actor:
                follows = entry.at - removal.at <= ONE_PASS and not self.config.is_forbidden(entry.label)
                if follows and entry.actor in self.accounts and not self.passes:
                    yield entry

    def _announced(self) -> Iterator[tuple[datetime, Acts]]:
        """What we were about to do, and from when on."""
        for recorded in self.passes:
            plan = recorded.plan
            acts: Acts = {name.casefold(): Did.LABEL for name in plan.labels}
            acts |= {name.casefold(): Did.UNLABEL for name in plan.remove_labels}
            acts |= {f"@{login.casefold()}": Did.ASSIGN for login in plan.assignees}
            yield recorded.at, acts | ({Did.ADD_TYPE: Did.ADD_TYPE} if plan.issue_type else {})
        if len(self.signing_here) == 1:  # as before a transfer, which a refusal turns into a flag
            yield self.signing_here[0].at, {self.config.playbook.labels.review.casefold(): Did.LABEL}
        issue = self.snapshot.issue
        for edit in self.did(Did.EDIT) if self.traces and self.config.rule_index.fields else ():
            if edit.actor == issue.author and edit.at >= self.traces[0]:
                old, new = (labels_given(body, issue, self.config) for body in (edit.earlier_body, edit.body))
                yield edit.at, {name: Did.LABEL if name in new else Did.UNLABEL for name in old ^ new}

    @cached_property
    def signature(self) -> str:
        """The label that comes with every change of ours, as entries name it."""
        return self.config.playbook.labels.signature.casefold()
