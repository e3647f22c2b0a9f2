"""Takes back what one run did, and only where it still stands as that run left it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from triage.apply.kinds.comment import RewriteMarker
from triage.apply.kinds.fields import AddLabels, RemoveLabel, TransferIssue
from triage.apply.label_setup import create_label
from triage.apply.write import Write
from triage.apply.writer import Record, Writer
from triage.config import Config
from triage.config.labels import Label, undo_label
from triage.config.playbook import Labels, Playbook
from triage.github.errors import Denied, GitHubError, Gone, OutOfBudget
from triage.github.lookups import Lookups
from triage.github.repository import Repository
from triage.github.snapshot import Did, Entry, Snapshot
from triage.issue import is_bot
from triage.timeline.ledger import Ledger

_UNDO_LABEL_DESCRIPTION = (
    "On an issue only while `triage undo` works on it. Keep this label: the bot reads its history."
)


@dataclass
class Reversal:
    """What an undo did to one issue."""

    number: int
    taken_back: list[str] = field(default_factory=list)
    left_alone: list[str] = field(default_factory=list)
    transferred_to: str | None = None  # only a person can reverse a transfer
    error: str | None = None


def undo(repository: Repository, record: Record, *, apply: bool) -> Iterator[Reversal]:
    """Undo a run issue by issue. It can be repeated: what has already been taken back is passed over."""
    writer, stop = Writer(Lookups(repository), record.model_copy(update={"changes": []})), None
    for number in dict.fromkeys(change.issue for change in record.changes):
        try:
            yield Reversal(number, error=stop) if stop else _IssueUndo(writer, record, number, apply).run()
        except GitHubError as error:
            stop = f"Not reached. {error}" if isinstance(error, Denied | OutOfBudget) else None
            yield Reversal(number, error=str(error))


@dataclass
class _IssueUndo:
    """The undo of one issue. Its steps are worked out again whenever someone changes the issue meanwhile."""

    writer: Writer
    record: Record
    number: int
    apply: bool
    steps: list[tuple[str, Write]] = field(default_factory=list)  # each with what it takes back
    left_alone: list[str] = field(default_factory=list)

    @property
    def changes(self) -> list[Write]:
        """The run's writes to this issue, without its changes to our marker."""
        writes = (each for each in self.record.changes if each.issue == self.number)
        return [each for each in writes if not isinstance(each, RewriteMarker)]

    def run(self) -> Reversal:
        try:
            if not self.writer.carry_out(self.writer.repository.snapshot(self.number), self._writes):
                return Reversal(self.number, error="The issue keeps changing. Run this again.")
        except Gone:
            target = next((change.target for change in self.changes if isinstance(change, TransferIssue)), None)
            if target:
                return Reversal(self.number, transferred_to=target)
            return Reversal(self.number, left_alone=["all: it has been transferred or deleted since"])
        return Reversal(self.number, [what for what, _ in self.steps], self.left_alone)

    def _writes(self, snapshot: Snapshot) -> list[Write]:
        """The undo label goes on first and comes off last. By it, later runs tell an undo from a person's changes."""
        lookups, sign = self.writer.lookups, undo_label(self.record.signature)
        config = Config(Path(), {}, {}, Playbook(labels=Labels(signature=self.record.signature)))
        is_begun, self.left_alone = snapshot.issue.has_label(sign), []
        steps = list(self._steps(Ledger(snapshot, config, lookups.repository.name, lookups), is_begun))
        self.steps = [(what, write) for what, write in self.steps if write.confirmed] + steps
        if not self.apply or not (steps or is_begun):
            return []
        lookups.look_up([sign])
        if not lookups.usable_label(sign):
            create_label(lookups, Label(name=sign, description=_UNDO_LABEL_DESCRIPTION))
        opening = self._opening(snapshot, sign) if steps else []
        return [*opening, *(write for _, write in steps), RemoveLabel(label=sign)]

    def _opening(self, snapshot: Snapshot, sign: str) -> list[Write]:
        """Only the account that put the undo label on counts as undoing, so another one puts it on afresh."""
        if not snapshot.issue.has_label(sign):
            return [AddLabels(labels=(sign,))]
        signers = [entry.actor for entry in snapshot.timeline if entry.is_about(sign)]
        is_ours = signers[-1:] == [self.writer.repository.viewer]
        return [] if is_ours else [RemoveLabel(label=sign), AddLabels(labels=(sign,))]

    def _steps(self, ledger: Ledger, is_begun: bool) -> Iterator[tuple[str, Write]]:
        """The writes that take the run back, each with words for what it takes back. The signature comes off last."""
        signature, run = self.record.signature, self.record.run
        made = {entry: change for change in self.changes for entry in _made_by(change, ledger)}
        latest = {entry.topic: entry for entry in ledger.timeline}
        # If an earlier run signed the issue, its work stays even where this run took its only label off. That does not
        # hold once another undo has been here, since that one may have taken the earlier run back.
        follows_another = bool(ledger.signing_here) and made.keys().isdisjoint(ledger.signing_here)
        is_first_undo = len(ledger.undos.each) <= (1 if is_begun else 0)
        others_stay = _other_work_stays(ledger, set(made)) or (follows_another and is_first_undo)
        for entry, change in made.items():
            reversal = change.reversal(entry)
            if reversal is None or entry.is_about(signature) or (change.reverses_our_work and not others_stay):
                continue
            what, write = reversal
            is_as_left = ledger.is_as_written(entry) if entry in ledger.markers else not entry.edited_at
            is_discussed = change.reverses_our_work and _has_comments_since(ledger, entry)
            if latest[entry.topic] is entry and is_as_left and not is_discussed and write.is_allowed(ledger.snapshot):
                yield reversal
            else:
                self.left_alone.append(f"{what}: it has been changed since")
        labellings = (change for change in self.changes if isinstance(change, AddLabels) and change.confirmed)
        for name in (name for change in labellings for name in change.labels):
            if not any(entry.is_about(name) for entry in ledger.snapshot.timeline):
                self.left_alone.append(f"label {name}: it has been renamed or deleted since")
        for comment, noted in ledger.markers.items():
            others = tuple(each for each in noted.follow_ups if each.run != run)
            if others != noted.follow_ups and comment not in made:
                yield "the note in our comment", RewriteMarker.keeping(comment, noted, others)
        if (made or is_begun) and not others_stay and signature in ledger.our_labels:
            yield f"label {signature}", RemoveLabel(label=signature)


def _made_by(change: Write, ledger: Ledger) -> list[Entry]:
    """The entries that a recorded write left, known by their time and account. Only the first on each topic counts."""
    signature = ledger.signature
    marks = (entry for entry in ledger.snapshot.timeline if entry.did is Did.LABEL and entry.is_about(signature))
    accounts = ledger.accounts or {entry.actor for entry in marks}  # an undo may have taken the signature off
    made = {
        entry.topic: entry
        for entry in reversed(ledger.timeline)
        if change.not_before and change.not_after and change.not_before <= entry.at <= change.not_after
        if change.explains(entry)
        if entry.actor in accounts or is_bot(entry.actor) or not accounts
    }
    return list(reversed(made.values()))


def _has_comments_since(ledger: Ledger, start: Entry) -> bool:
    """Whether a person has written since. An undo then does not close the issue again, or put an old label back."""
    return any(entry.did is Did.COMMENT and ledger.is_by_a_person(entry) for entry in ledger.after(start))


def _other_work_stays(ledger: Ledger, made: set[Entry]) -> bool:
    """Whether a comment or label that may be ours will remain, in which case the signature remains too (6)."""
    issue, signature = ledger.snapshot.issue, ledger.signature
    labellings = (entry for entry in ledger.did(Did.LABEL) if entry.actor in ledger.accounts and entry not in made)
    later = (entry for entry in labellings if ledger.traces and entry.at >= ledger.traces[0])
    has_labels = any(not entry.is_about(signature) and issue.has_label(entry.label) for entry in later)
    return has_labels or any(comment not in made or not ledger.is_as_written(comment) for comment in ledger.markers)
