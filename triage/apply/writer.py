"""The one loop through which every change reaches an issue, in first runs, resumed runs and undo alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from triage.apply.record import Record
from triage.apply.write import Write
from triage.github.errors import Delayed, Gone, OutOfBudget, Refused
from triage.github.lookups import Lookups
from triage.github.repository import Repository
from triage.github.snapshot import Snapshot

_MOST_DECISIONS = 6  # for one issue in one run; an issue that changes more often is left to the next run
_EVENT_LAG = timedelta(seconds=2)  # how long after a request its timeline entry may be dated, or first be shown
_LATEST_EFFECT = timedelta(minutes=1)  # how late a write whose answer never came may still take effect


@dataclass
class Writer:
    lookups: Lookups
    record: Record
    record_path: Path | None = None

    @property
    def repository(self) -> Repository:
        return self.lookups.repository

    def carry_out(self, snapshot: Snapshot, decide: Callable[[Snapshot], Sequence[Write]]) -> bool:
        """Send the writes that `decide` asks for, asking again whenever someone else has changed the issue.

        Returns False when the issue never stood still for long enough.
        """
        for _ in range(_MOST_DECISIONS):
            newer = self._send_in_order(decide(snapshot), snapshot)
            if newer is None:
                return True
            snapshot = newer
        return False

    def _send_in_order(self, writes: Sequence[Write], decided_on: Snapshot) -> Snapshot | None:
        """Returns None when all are sent, or else the issue as it now stands."""
        repository, number = self.repository, decided_on.issue.number
        if writes:
            repository.client.budget.make_room(len(writes))
        for position, write in enumerate(writes):
            try:
                write.prepare(repository)
                now = self._last_look(decided_on, writes[:position])  # Nothing that can wait may follow this.
                if not (_only_we_changed_it(decided_on, now, writes[:position]) and write.is_allowed(now)):
                    return now
                self._send(write, now)
            except Delayed:
                return repository.snapshot(number)
            except Refused as refusal:
                if isinstance(refusal, Gone) or not write.learn_from(refusal, self.lookups):
                    raise
                return repository.snapshot(number)
        return None

    def _last_look(self, decided_on: Snapshot, sent: Sequence[Write]) -> Snapshot:
        """Read the issue. A surprise is read again, since GitHub may not yet show our write, or all of a person's."""
        now = self.lookups.look_at(decided_on.issue.number)
        if _only_we_changed_it(decided_on, now, sent):
            return now
        self.repository.clock.sleep(_EVENT_LAG.total_seconds())
        return self.repository.snapshot(decided_on.issue.number)

    def _send(self, write: Write, snapshot: Snapshot) -> None:
        """Record the write before it is sent, so that even a run that is killed can be undone."""
        client, changes = self.repository.client, self.record.changes
        sent_at = client.server_time
        write.issue, write.run = snapshot.issue.number, self.record.run
        write.not_before, write.not_after = sent_at - _EVENT_LAG, sent_at + _LATEST_EFFECT
        changes.append(write)
        self.record.save(self.record_path)
        try:
            write.send(self.repository, snapshot)
            write.confirmed, write.not_after = True, client.server_time + _EVENT_LAG
            write.note_answer(self.lookups)
        except (Refused, Delayed, OutOfBudget):  # these had no effect
            changes.pop()
            raise
        finally:
            self.record.save(self.record_path)


def _only_we_changed_it(before: Snapshot, now: Snapshot, sent: Sequence[Write]) -> bool:
    is_explained = all(any(write.explains(entry) for write in sent) for entry in now.changes_since(before))
    return is_explained and all(write.is_done(now) for write in sent)
