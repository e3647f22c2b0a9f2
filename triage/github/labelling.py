"""Who put which label on an issue, and who took it off: we, an undo, another bot or a person."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from triage.config import Config
from triage.github.thread import Did, Entry
from triage.issue import is_bot

_ONE_REQUEST = timedelta(seconds=2)
LONGEST_UNDO = timedelta(minutes=10)

Batch = tuple[Entry, ...]


@dataclass(frozen=True)
class Labelling:
    """The account alone does not tell: workflows share one, and a personal token's is a person's too."""

    whole_timeline: Sequence[Entry]
    config: Config
    our_comments: Sequence[Entry] = ()

    @cached_property
    def timeline(self) -> tuple[Entry, ...]:
        """Without each undo and what it took back."""
        kept: list[Entry] = []
        undoing = {entry for undo in self.undos for entry in undo}
        taken_back = {entry for undo in self.undos for entry in self._taken_back(undo)}
        for entry in self.whole_timeline:
            if entry in taken_back:
                opposite = Did.LABEL if entry.did is Did.UNLABEL else Did.CLOSE
                if earlier := [other for other in kept if other.did is opposite and other.label == entry.label]:
                    kept.remove(earlier[-1])
            elif entry not in undoing:
                kept.append(entry)
        return tuple(kept)

    @cached_property
    def undos(self) -> tuple[Batch, ...]:
        """An undo signs its work by taking the marker label off first and putting it back last, if only briefly."""
        found: list[Batch] = []
        marks = [entry for entry in self.whole_timeline if entry.label == self._marker]
        while marks:
            first = marks.pop(0)
            inside = self._enclosed(first, marks[0]) if marks else None
            ends_previous = found and found[-1][-1].did is Did.LABEL and self._follows(found[-1][-1], first)
            if ends_previous and first.did is Did.UNLABEL and not inside:
                found[-1] += (first,)
            elif inside is not None:
                found.append((first, *inside, marks.pop(0)))
        return tuple(found)

    @cached_property
    def accounts(self) -> frozenset[str]:
        """Those that have acted as this bot here. Only people with the triage role, and bots, can add a label."""
        marking = (entry for entry in self.timeline if entry.did is Did.LABEL and entry.label == self._marker)
        return frozenset(entry.actor for entry in (*marking, *self.our_comments) if entry.actor)

    @cached_property
    def passes(self) -> tuple[Batch, ...]:
        """Our requests to add labels, oldest first."""
        playbook = self.config.playbook
        concluding = {name.casefold() for name in (*playbook.own_labels, *playbook.queue_labels)}
        ours: list[Batch] = []
        for batch in self.batches():
            names = {entry.label for entry in batch}
            begun = ours or any(self.precedes(comment, batch[0]) for comment in self.our_comments)
            listed = tuple(entry for entry in batch if self.config.label(entry.label))
            if self._marker in names:
                ours.append(batch)
            elif listed and begun and (is_bot(batch[0].actor) or names & concluding):
                ours.append(listed)
        return tuple(ours)

    @cached_property
    def added_by_us(self) -> dict[str, Entry]:
        ours = {entry for batch in self.passes for entry in batch}
        return {label: entry for label, entry in self._latest.items() if entry in ours}

    @property
    def automated(self) -> frozenset[str]:
        by_bots = (label for label, entry in self._latest.items() if entry.did is Did.LABEL and is_bot(entry.actor))
        return frozenset({*by_bots, *self.added_by_us})

    @property
    def removed(self) -> frozenset[str]:
        """Taken off by a person, and not put back by one."""
        by_people = {entry.label: entry for entry in self.timeline if entry.label and not is_bot(entry.actor)}
        return frozenset(label for label, entry in by_people.items() if entry.did is Did.UNLABEL)

    @property
    def undone(self) -> bool:
        """Whether our latest act here was an undo."""
        acts = [*(batch[0] for batch in self.passes), *self.our_comments]
        return bool(self.undos) and not any(self.precedes(self.undos[-1][-1], act) for act in acts)

    def precedes(self, first: Entry, second: Entry) -> bool:
        return self._positions[first] < self._positions[second]

    @cached_property
    def _marker(self) -> str:
        return self.config.playbook.labels.marker.casefold()

    @cached_property
    def _positions(self) -> dict[Entry, int]:
        return {entry: position for position, entry in enumerate(self.whole_timeline)}

    @cached_property
    def _latest(self) -> dict[str, Entry]:
        return {entry.label: entry for entry in self.timeline if entry.label}

    def batches(self) -> Iterator[Batch]:
        """What our accounts added, request by request, whether or not it was this bot that used them."""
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

    def _follows(self, first: Entry, second: Entry) -> bool:
        return first.actor == second.actor and second.at - first.at <= LONGEST_UNDO

    def _enclosed(self, off: Entry, on: Entry) -> Batch | None:
        if not (off.did is Did.UNLABEL and on.did is Did.LABEL and self._follows(off, on)):
            return None
        between = self.whole_timeline[self._positions[off] + 1 : self._positions[on]]
        return tuple(entry for entry in between if entry.actor == off.actor and entry.did in (Did.UNLABEL, Did.REOPEN))

    def _taken_back(self, undo: Batch) -> Batch:
        return tuple(entry for entry in undo[1:] if entry.did is not Did.LABEL)
