"""The one loop through which every change reaches an issue, and the record that it keeps for an undo."""

import io
import zipfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializeAsAny,
    ValidationError,
    model_validator,
)

from triage.apply.kinds import KINDS
from triage.apply.write import Write
from triage.github.errors import Delayed, Gone, OutOfBudget, Refused
from triage.github.lookups import Lookups
from triage.github.repository import Repository
from triage.github.snapshot import Snapshot
from triage.support.errors import InputError, describe_invalid, refuse_newer_format
from triage.support.files import MEGABYTE, check_size, display_name, open_bytes, parse, write_atomically

_LARGEST_RECORD = 256 * MEGABYTE
_CURE = "Give the record that the run wrote, or the artifact that holds it."
_MOST_DECISIONS = 6  # for one issue in one run; an issue that changes more often is left to the next run
_EVENT_LAG = timedelta(seconds=2)  # how long after a request its timeline entry may be dated, or first be shown
_LATEST_EFFECT = timedelta(minutes=1)  # how late a write whose answer never came may still take effect


def _of_its_kind(fields: Any) -> Write:
    """Read a recorded change as the kind of write that it names."""
    kinds = {kind.model_fields["kind"].default: kind for kind in KINDS}
    is_complete = isinstance(fields, dict) and fields.keys() >= {"issue", "kind", "not_after"}
    if not is_complete or str(fields["kind"]) not in kinds:
        raise ValueError(f"a change needs an issue, its times and one of the kinds {', '.join(kinds)}")
    return kinds[fields["kind"]].model_validate(fields)


class Record(BaseModel):
    """Every write of one run, which is all that `triage undo` needs."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    format_version: Literal[1, 2, 3] = 3  # later versions only have more kinds of change, and more fields
    run: str
    repository: str
    started_at: AwareDatetime
    dry_run: bool = False
    signature: str = Field(alias="marker_label")  # the label that comes with every change
    changes: list[Annotated[SerializeAsAny[Write], BeforeValidator(_of_its_kind)]]

    @model_validator(mode="after")
    def _name_the_run(self) -> Self:
        for change in self.changes:
            change.run = self.run
        return self

    def save(self, path: Path | None) -> None:
        if path is not None:
            write_atomically(path, self.model_dump_json(indent=1) + "\n")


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
        """Read the issue. If it is not as expected, wait a moment and read again, since GitHub's timeline lags."""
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


def load_record(path: Path) -> Record:
    name = display_name(path)
    with open_bytes(path, _LARGEST_RECORD) as stream:
        stored = stream.read()
    try:
        content = parse(_unzipped(stored, name) if stored.startswith(b"PK") else stored, name)
    except ValueError as error:
        raise InputError(f"{name} is not valid JSON ({error}). {_CURE}") from None
    refuse_newer_format(content, name, readable=3)
    try:
        return Record.model_validate(content)
    except ValidationError as error:
        raise InputError(f"{name} is not a run record ({describe_invalid(error)}). {_CURE}") from None


def _unzipped(stored: bytes, name: str) -> bytes:
    """GitHub delivers an artifact as a zip file."""
    try:
        with zipfile.ZipFile(io.BytesIO(stored)) as archive:
            files = [each for each in archive.namelist() if each.endswith(".json") and "__MACOSX/" not in each]
            if len(files) != 1:
                raise InputError(f"{name} holds {len(files)} JSON files, not one. Unpack it, and give the record.")
            check_size(archive.getinfo(files[0]).file_size, _LARGEST_RECORD, f"The record in {name}")
            with archive.open(files[0]) as member:
                return member.read(_LARGEST_RECORD)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{name} is a zip file that cannot be read ({error}). Download it again.") from None
