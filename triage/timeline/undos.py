"""Finds the undos in a timeline, so that what they took back counts as never having happened."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import pairwise

from triage.config.labels import undo_label
from triage.github.snapshot import Did, Entry
from triage.issue import is_bot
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
