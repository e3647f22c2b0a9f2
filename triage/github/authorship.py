"""Tells who did what in a timeline: this bot, an undo, another bot or a person."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from itertools import pairwise, takewhile

from triage.config import Config
from triage.github.snapshot import Did, Entry
from triage.issue import is_bot

_ONE_REQUEST = timedelta(seconds=2)  # the labels of one request are logged within this time
_LONGEST_LABEL = 50  # characters that GitHub allows in a label's name

Batch = tuple[Entry, ...]


def undo_label(marker_label: str) -> str:
    """The label that is on an issue while an undo works on it, so that its changes are not taken for a person's."""
    return f"{marker_label[: _LONGEST_LABEL - len('-undo')]}-undo"


@dataclass(frozen=True)
class Authorship:
    """The account alone does not tell: all workflows share one, and a personal token's is also a person's."""

    whole_timeline: Sequence[Entry]
    config: Config
    our_comments: Sequence[Entry] = ()

    @cached_property
    def timeline(self) -> tuple[Entry, ...]:
        """The timeline without each undo and what it took back."""
        undoing = {entry for undo in self._undos for entry in undo}
        marking = {entry.actor for entry in self.whole_timeline if entry.label == self._marker}
        kept: list[Entry] = []
        for entry in self.whole_timeline:
            if entry not in undoing:
                kept.append(entry)
            elif entry.label != self._undo_label and entry.did is not Did.DELETE_COMMENT:
                last = next((other for other in reversed(kept) if other.topic == entry.topic), None)
                if last and (is_bot(last.actor) or last.actor in {*marking, entry.actor}):
                    kept.remove(last)
                else:
                    kept.append(entry)
        return tuple(kept)

    @cached_property
    def marking(self) -> tuple[Entry, ...]:
        """Each time that we added the marker label. Once a person has removed it, only a person puts it back."""
        marks = [entry for entry in self.timeline if entry.label == self._marker]
        before_removal = takewhile(lambda entry: entry.did is Did.LABEL or is_bot(entry.actor), marks)
        return tuple(entry for entry in before_removal if entry.did is Did.LABEL)

    @cached_property
    def accounts(self) -> frozenset[str]:
        """The accounts that have acted as this bot on the issue."""
        return frozenset(entry.actor for entry in (*self.marking, *self.our_comments) if entry.actor)

    @cached_property
    def passes(self) -> tuple[Batch, ...]:
        """Our requests to add labels, oldest first."""
        playbook = self.config.playbook
        concluding = {name.casefold() for name in (*playbook.own_labels, *playbook.queue_labels)}
        ours: list[Batch] = []
        for batch in self.batches():
            begun = ours or any(self.precedes(comment, batch[0]) for comment in self.our_comments)
            listed = tuple(entry for entry in batch if self.config.label(entry.label) and entry.label != self._marker)
            if set(batch).intersection(self.marking):
                ours.append(batch)
            elif listed and begun and (is_bot(batch[0].actor) or concluding & {entry.label for entry in batch}):
                ours.append(listed)
        return tuple(ours)

    @cached_property
    def added_by_us(self) -> dict[str, Entry]:
        """The labels that we put on and nobody has touched since."""
        ours = {entry for batch in self.passes for entry in batch}
        return {label: entry for label, entry in self._latest.items() if entry in ours}

    @property
    def automated(self) -> frozenset[str]:
        """The labels that we or any other bot put on."""
        by_bots = (label for label, entry in self._latest.items() if entry.did is Did.LABEL and is_bot(entry.actor))
        return frozenset({*by_bots, *self.added_by_us})

    @property
    def removed(self) -> frozenset[str]:
        """The labels that a person took off and no person put back."""
        by_people = {entry.label: entry for entry in self.timeline if entry.label and not is_bot(entry.actor)}
        return frozenset(label for label, entry in by_people.items() if entry.did is Did.UNLABEL)

    @property
    def undone(self) -> bool:
        """Whether our latest act on the issue was an undo."""
        acts = [*(batch[0] for batch in self.passes), *self.our_comments]
        return bool(self._undos) and not any(self.precedes(self._undos[-1][-1], act) for act in acts)

    def precedes(self, first: Entry, second: Entry) -> bool:
        return self._positions[first] < self._positions[second]

    def since(self, start: Entry) -> list[Entry]:
        return [entry for entry in self.timeline if self.precedes(start, entry)]

    def batches(self) -> Iterator[Batch]:
        """The labels that our accounts added, request by request, whether or not it was this bot that used them."""
        batch: list[Entry] = []
        for entry in self.timeline:
            if entry.did is not Did.LABEL or entry.actor not in self.accounts or self.config.is_forbidden(entry.label):
                continue
            if batch and (entry.actor != batch[0].actor or entry.at - batch[0].at > _ONE_REQUEST):
                yield tuple(batch)
                batch = []
            batch.append(entry)
        if batch:
            yield tuple(batch)

    @cached_property
    def _undos(self) -> list[Batch]:
        """For each undo, what its account did from putting the undo label on until taking it off."""
        signs = [entry for entry in self.whole_timeline if entry.label == self._undo_label]
        spans = pairwise([*signs, *self.whole_timeline[-1:]])  # an interrupted undo has no end
        found = [*self._first_release_undos(), *(self._undo(on, off) for on, off in spans if on.did is Did.LABEL)]
        return sorted(found, key=lambda undo: undo[-1].at)

    def _first_release_undos(self) -> Iterator[Batch]:
        """The first release signed an undo by taking the marker label off, then on and off again within a moment."""
        marks = [entry for entry in self.whole_timeline if entry.label == self._marker]
        for first, on, off in zip(marks, marks[1:], marks[2:], strict=False):
            if on.did is Did.LABEL and first.actor == on.actor == off.actor and off.at - on.at <= _ONE_REQUEST:
                yield self._undo(first, off)

    def _undo(self, first: Entry, last: Entry) -> Batch:
        """What the account of the first entry did up to the last. GitHub may hide who deleted a comment."""
        whole = self.whole_timeline
        edits = [entry for entry in whole if entry.did is Did.EDIT and entry.at == first.at]  # sorted before it
        inside = (*edits, *whole[self._positions[first] : self._positions[last] + 1])
        anonymous = {entry for entry in inside if entry.did is Did.DELETE_COMMENT and not entry.actor}
        return tuple(entry for entry in inside if entry.actor == first.actor or entry in anonymous)

    @cached_property
    def _marker(self) -> str:
        return self.config.playbook.labels.marker.casefold()

    @cached_property
    def _undo_label(self) -> str:
        return undo_label(self._marker)

    @cached_property
    def _positions(self) -> dict[Entry, int]:
        return {entry: position for position, entry in enumerate(self.whole_timeline)}

    @cached_property
    def _latest(self) -> dict[str, Entry]:
        return {entry.label: entry for entry in self.timeline if entry.label}
