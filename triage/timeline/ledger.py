"""Tells our work on an issue from everyone else's, and from what an undo has taken back.

The account proves nothing, because all workflows share one and a personal token's account is also a person's. An act is
ours if it came in the request that added the signature label, if a marker in one of our comments announced it, or if a
reporter's answer called for it.
"""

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
from triage.support.names import ByName, Names
from triage.timeline.marker import Marker, Pass, digest, read_marker, visible_text

WORKFLOW_ACCOUNT = "github-actions[bot]"
ONE_TICK = timedelta(minutes=10)  # carrying out a tick takes less, so an older tick label is from an interrupted run
# Tidying an issue does not show that a maintainer has dealt with it.
_HOUSEKEEPING = (Did.EDIT, Did.RETITLE, Did.DELETE_COMMENT, Did.TRANSFER)
_TICKED_ACTS = (Did.LABEL, Did.UNLABEL, Did.ADD_TYPE, Did.CLOSE)
Acts = ByName[str]  # the `did` of each entry that we expect to leave, by its `subject`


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
    """One issue's timeline, with each entry put down to us, to another bot or to a person."""

    snapshot: Snapshot
    config: Config
    repository: str
    people: People

    @property
    def signature(self) -> str:
        """The label that comes with every change of ours."""
        return self.config.playbook.labels.signature

    @cached_property
    def waiting_label(self) -> str:
        """`waiting.label` as entries name it, or empty if none is configured."""
        return (self.config.playbook.waiting.label or "").casefold()

    @cached_property
    def undos(self) -> "Undos":
        return Undos(self.snapshot.timeline, self.signature)

    @cached_property
    def timeline(self) -> tuple[Entry, ...]:
        """The entries that count: all but undos, what they took back, and the tick label going on and off."""
        sign = tick_label(self.signature)
        return tuple(entry for entry in self.undos.what_stands() if not entry.is_about(sign))

    @cached_property
    def ticked(self) -> frozenset[Entry]:
        """What our account did on a maintainer's tick in the queue. It counts as that person's work."""
        sign, begun, found = tick_label(self.signature), None, set()
        for entry in self.snapshot.timeline:
            if entry.is_about(sign):
                begun = entry if entry.did is Did.LABEL else None
            elif begun and entry.actor == begun.actor and entry.did in _TICKED_ACTS and entry.at - begun.at <= ONE_TICK:
                found.add(entry)
        # Signed labels stay ours, since another run may have triaged the issue at the same time.
        return frozenset(found.difference(*self.signings))

    def did(self, *acts: Did) -> list[Entry]:
        return [entry for entry in self.timeline if entry.did in acts]

    @cached_property
    def here(self) -> tuple[Entry, ...]:
        """What has happened since the issue came to this repository."""
        return tuple(self.after(transfers[-1])) if (transfers := self.did(Did.TRANSFER)) else self.timeline

    def after(self, start: Entry | Recorded) -> list[Entry]:
        """The entries that follow an entry, or those that a pass had not seen when it was planned."""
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
        """The passes that our markers record for the issue in this repository, oldest first."""
        place = (self.repository, self.snapshot.issue.number, self.snapshot.node_id)
        here = ((comment, marker) for comment, marker in self.markers.items() if marker.belongs_to(*place))
        recorded = (Recorded(plan, comment) for comment, marker in here for plan in marker.passes)
        return sorted(recorded, key=lambda each: each.at)

    @cached_property
    def standing(self) -> Recorded | None:
        """The pass that put the issue in its present state: waiting, closed by us, or done."""
        return next((each for each in reversed(self.passes) if each.plan.state), None)

    def is_as_written(self, comment: Entry) -> bool:
        """Whether nobody has changed the words of a comment of ours."""
        return self.markers[comment].text == digest(visible_text(comment.body))

    def reworded(self, since: datetime) -> list[Entry]:
        """The comments that a person has edited since then. We edit our own too, but only its marker."""
        edited = (each for each in self.did(Did.COMMENT) if each.edited_at and each.edited_at >= since)
        return [
            each
            for each in edited
            if (not self.is_as_written(each) if each in self.markers else not is_bot(each.editor or each.actor))
        ]

    @cached_property
    def signings(self) -> list[list[Entry]]:
        """The labellings of each request in which we added the signature.

        After a person removes the signature, any later addition of it is theirs.
        """
        marks = (entry for entry in self.timeline if entry.is_about(self.signature))
        ours = takewhile(lambda entry: entry.did is Did.LABEL or is_bot(entry.actor), marks)
        labellings = [entry for entry in self.did(Did.LABEL) if not self.config.is_forbidden(entry.label)]
        return [
            [entry for entry in labellings if entry.actor == mark.actor and abs(entry.at - mark.at) <= ONE_REQUEST]
            for mark in ours
            if mark.did is Did.LABEL
        ]

    @cached_property
    def signing_here(self) -> list[Entry]:
        """The first of those requests since the issue came to this repository."""
        return next((request for request in self.signings if request and request[0] in self.here), [])

    @cached_property
    def accounts(self) -> frozenset[str]:
        """The accounts that have acted as this bot on the issue."""
        signings = (entry for request in self.signings for entry in request)
        return frozenset(entry.actor for entry in (*signings, *self.markers) if entry.actor)

    @cached_property
    def edits(self) -> list[Entry]:
        """Our edits of the body. An edit is ours if it did nothing but remove the links that we would remove."""
        others = (edit for edit in self.did(Did.EDIT) if edit.actor != self.snapshot.issue.author)
        edits = (edit for edit in others if edit.actor in self.accounts or edit.body != edit.earlier_body)
        return [edit for edit in edits if redacted(edit.earlier_body, self.config.playbook.downloads) == edit.body]

    @cached_property
    def ours(self) -> frozenset[Entry]:
        """Every entry that is our work, apart from closing and reopening."""
        found = {*self.markers, *self.edits, *(entry for request in self.signings for entry in request)}
        found.update(self._after_answers())
        announced, awaited = sorted(self._announced(), key=lambda pair: pair[0], reverse=True), Acts()
        for entry in self.timeline:
            while announced and announced[-1][0] <= entry.at:
                awaited.update(announced.pop()[1])
            if awaited.pop(entry.subject, None) == entry.did and self._is_by_our_account(entry):
                found.add(entry)
        return frozenset(found - self.ticked)

    def is_maintainers(self, entry: Entry) -> bool:
        """Whether a maintainer made the entry. This may cost a request."""
        return self.is_known_maintainers(entry) or (bool(entry.actor) and self.people.is_maintainer(entry.actor))

    def is_known_maintainers(self, entry: Entry) -> bool:
        """Whether the entry is a maintainer's, going by what needs no look-up."""
        has_role = entry.by_member or entry.actor in self._labellers or self.people.roles.get(entry.actor, False)
        return has_role or entry in self.ticked

    def is_by_a_person(self, entry: Entry) -> bool:
        return entry in self.ticked or (not is_bot(entry.actor) and entry not in self.ours)

    @cached_property
    def peoples_work(self) -> list[Entry]:
        """What people have done about the issue since it arrived. If a maintainer did it, they have dealt with it."""
        acts = (entry for entry in self.here if entry.did not in _HOUSEKEEPING and self.is_by_a_person(entry))
        return [entry for entry in acts if not self.snapshot.came_with_issue(entry)]

    @cached_property
    def latest(self) -> ByName[Entry]:
        """For each label, the entry that last put it on or took it off."""
        return ByName({entry.label: entry for entry in self.timeline if entry.label})

    @cached_property
    def our_labels(self) -> Names:
        """The labels that we put on and nobody has touched since."""
        return Names(name for name, entry in self.latest.items() if entry.did is Did.LABEL and entry in self.ours)

    @property
    def automated_labels(self) -> Names:
        """The labels that we or any other bot put on."""
        latest = self.latest.items()
        return Names(name for name, entry in latest if entry.did is Did.LABEL and not self.is_by_a_person(entry))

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
    def removed_labels(self) -> Names:
        """The labels that a person took off and no person put back."""
        by_people = {entry.label: entry for entry in self.timeline if entry.label and self.is_by_a_person(entry)}
        return Names(label for label, entry in by_people.items() if entry.did is Did.UNLABEL)

    @cached_property
    def traces(self) -> list[datetime]:
        """When we made the passes that left a record here, oldest first."""
        return sorted([*(each.at for each in self.passes), *(entry.at for entry in self.signing_here[:1])])

    @property
    def undone(self) -> bool:
        """Whether our latest act on the issue was an undo."""
        return self.undos.last_at is not None and all(at < self.undos.last_at for at in self.traces)

    def _marker_of(self, comment: Entry) -> Marker | None:
        """The comment's marker, if its author can be this bot.

        A marker may stand further down only after a person's edit. Another bot may copy a reporter's words into its own
        comment by editing it, and those words could imitate a marker.
        """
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
        """The people who have labelled or closed the issue. Anyone but its reporter needs a role to do that."""
        people = {entry.actor for entry in self.did(Did.LABEL, Did.UNLABEL, Did.CLOSE) if not is_bot(entry.actor)}
        return people - {self.snapshot.issue.author, ""}

    def _is_by_our_account(self, entry: Entry) -> bool:
        return entry.actor in self.accounts or is_bot(entry.actor)

    def _after_answers(self) -> Iterator[Entry]:
        """What we did on an answer, where no marker records it: taking the waiting label off, and adding others."""
        if not self.waiting_label:
            return
        answer = None
        for entry in self.timeline:
            if entry.did in ANSWERS and not is_bot(entry.actor) and entry not in self.markers:
                answer = answer or entry
            elif entry.is_about(self.waiting_label) and entry.did is Did.LABEL:
                answer = None
            elif entry.is_about(self.waiting_label) and answer and self._is_by_our_account(entry):
                yield entry
                if entry.actor in self.accounts and not self.passes:
                    # Under a personal token the removal comes first, and what precedes it is the owner's.
                    later = self.after(answer if is_bot(entry.actor) else entry)
                    near = (each for each in later if abs(each.at - entry.at) <= ONE_PASS)
                    added = (each for each in near if each.did is Did.LABEL and each.actor == entry.actor)
                    others = (each for each in added if not each.is_about(self.waiting_label))
                    yield from (each for each in others if not self.config.is_forbidden(each.label))

    def _announced(self) -> Iterator[tuple[datetime, Acts]]:
        """The acts that we were about to make, each set with the time from which they may appear."""
        for recorded in self.passes:
            plan = recorded.plan
            acts = Acts(dict.fromkeys(plan.labels, Did.LABEL))
            acts.update(dict.fromkeys(plan.remove_labels, Did.UNLABEL))
            acts.update({f"@{login}": Did.ASSIGN for login in plan.assignees})
            acts.update({Did.ADD_TYPE: Did.ADD_TYPE} if plan.issue_type else {})
            yield recorded.at, acts
        # The signature goes on alone before a transfer. If GitHub then refuses the transfer, we add the review label.
        if len(self.signing_here) == 1:
            yield self.signing_here[0].at, Acts({self.config.playbook.labels.review: Did.LABEL})
        issue = self.snapshot.issue
        for edit in self.did(Did.EDIT) if self.traces and self.config.rule_index.fields else ():
            if edit.actor == issue.author and edit.at >= self.traces[0]:
                old, new = (labels_given(body, issue, self.config) for body in (edit.earlier_body, edit.body))
                yield edit.at, Acts({name: Did.LABEL if name in new else Did.UNLABEL for name in old ^ new})


@dataclass(frozen=True)
class Undos:
    """The times that `triage undo` has worked on an issue. Each shows as the undo label going on and coming off."""

    timeline: Sequence[Entry]
    signature: str

    @property
    def last_at(self) -> datetime | None:
        return max((undo[-1].at for undo in self.each), default=None)

    def what_stands(self) -> tuple[Entry, ...]:
        """The timeline without each undo and what it took back."""
        undoing = {entry for undo in self.each for entry in undo}
        signers = {entry.actor for entry in self.timeline if entry.is_about(self.signature)}
        kept: list[Entry] = []
        for entry in self.timeline:
            if entry not in undoing:
                kept.append(entry)
            elif not entry.is_about(undo_label(self.signature)) and entry.did is not Did.DELETE_COMMENT:
                last = next((other for other in reversed(kept) if other.topic == entry.topic), None)
                if last and (is_bot(last.actor) or last.actor in {*signers, entry.actor}):
                    kept.remove(last)
                else:
                    kept.append(entry)
        return tuple(kept)

    @cached_property
    def each(self) -> list[Sequence[Entry]]:
        """For each undo, what its account did from putting the undo label on until taking it off."""
        signs = [entry for entry in self.timeline if entry.is_about(undo_label(self.signature))]
        spans = pairwise([*signs, *self.timeline[-1:]])  # an interrupted undo has no end
        signed = ((on, off) for on, off in spans if on.did is Did.LABEL)
        return [self._undo(*span) for span in (*self._of_first_release(), *signed)]

    def _undo(self, first: Entry, last: Entry) -> Sequence[Entry]:
        """What the first entry's account did until the last entry, with any deletion whose author GitHub hides."""
        whole = self.timeline
        edits = [entry for entry in whole if entry.did is Did.EDIT and entry.at == first.at]  # sorted before `first`
        inside = (*edits, *whole[whole.index(first) : whole.index(last) + 1])
        anonymous = {entry for entry in inside if entry.did is Did.DELETE_COMMENT and not entry.actor}
        return [entry for entry in inside if entry.actor == first.actor or entry in anonymous]

    def _of_first_release(self) -> Iterator[tuple[Entry, Entry]]:
        """That release had no undo label. It took the signature off, and then put it on and off within a moment."""
        marks = [entry for entry in self.timeline if entry.is_about(self.signature)]
        for first, on, off in zip(marks, marks[1:], marks[2:], strict=False):
            if on.did is Did.LABEL and first.actor == on.actor == off.actor and off.at - on.at <= ONE_REQUEST:
                yield first, off
