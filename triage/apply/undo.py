"""Takes back what one run did, and only where it still stands as that run left it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from triage.apply import writes
from triage.apply.record import Change, Record
from triage.config import Config
from triage.config.playbook import Labels, Playbook
from triage.github.errors import Delayed, Denied, GitHubError, Gone, OutOfBudget
from triage.github.history import Story
from triage.github.labelling import LONGEST_UNDO
from triage.github.repository import Repository
from triage.github.thread import Did, Entry

Write = Callable[[], None]
_ATTEMPTS = 3


@dataclass
class Reversal:
    number: int
    taken_back: list[str] = field(default_factory=list)
    left_alone: list[str] = field(default_factory=list)
    transferred_to: str | None = None  # which only a person can reverse
    error: str | None = None


def undo(repository: Repository, record: Record, *, apply: bool) -> Iterator[Reversal]:
    """Issue by issue. It can be repeated: what is already taken back is passed over."""
    by_issue: dict[int, list[Change]] = {}
    for change in record.changes:
        by_issue.setdefault(change.issue, []).append(change)
    if by_issue:
        _ = repository.labels  # raises if the repository is missing, which must not pass for every issue being gone
    stop = None
    for number, changes in by_issue.items():
        try:
            yield Reversal(number, error=stop) if stop else _undo_issue(repository, record, changes, apply)
        except GitHubError as error:
            stop = f"Not reached. {error}" if isinstance(error, Denied | OutOfBudget) else None
            yield Reversal(number, error=str(error))


def _undo_issue(repository: Repository, record: Record, changes: list[Change], apply: bool) -> Reversal:
    number, config = changes[0].issue, Config(Path(), {}, {}, Playbook(labels=Labels(marker=record.marker_label)))
    for _ in range(_ATTEMPTS):
        try:
            thread = repository.thread(number)
            undoing = _Undoing(Story(thread, repository, config), record, changes, Reversal(number))
            steps = undoing.steps()
            if apply and steps:
                repository.client.budget.make_room(len(steps))
                if not repository.glance(number).looks_like(thread):
                    continue
                for step in steps:
                    step()
        except Delayed:
            continue
        except Gone:
            target = next((change.target for change in changes if change.target), None)
            return Reversal(number, [], [] if target else ["all: it has been transferred or deleted since"], target)
        return undoing.reversal
    return Reversal(number, error="It keeps changing. Run this again.")


@dataclass
class _Undoing:
    story: Story
    record: Record
    changes: list[Change]
    reversal: Reversal

    def steps(self) -> list[Write]:
        """The comment goes first, so that no run can resume its plan."""
        steps = [*self._comments(), *self._close(), *self._body(), *self._labels()]
        story, marker = self.story, self.record.marker_label
        add = partial(writes.add_labels, story.repository, self.reversal.number, (marker,))
        remove = partial(writes.remove_label, story.repository, self.reversal.number, marker)
        is_on, stays = story.thread.issue.has_label(marker), self._marker_stays()
        if is_on and not stays:
            self.reversal.taken_back.append(f"label {marker}")
        end: list[Write] = [] if stays else [remove]
        if is_on and not steps and (stays or story.labelling.undone):
            return end
        # Off first and on last: by that signature later runs tell an undo from a person's corrections.
        if is_on:
            return [remove, *steps, add, *end]
        marks = [entry for entry in story.labelling.timeline if entry.label == marker.casefold()]
        if not steps or not story.repository.usable_label(marker):
            return steps
        if not marks:
            return [add, remove, *steps, add, remove]
        was_interrupted = (
            marks[-1].actor == story.repository.viewer
            and story.repository.client.server_time - marks[-1].at < LONGEST_UNDO
        )
        return [*steps, add, *end] if was_interrupted else steps

    def _comments(self) -> Iterator[Write]:
        for comment, marker in self.story.markers.items():
            if marker.run == self.record.run and self._note("the comment", comment.edited and "it has been edited"):
                yield partial(writes.delete_comment, self.story.repository, comment.comment_id)

    def _close(self) -> Iterator[Write]:
        turns = [entry for entry in self.story.labelling.timeline if entry.did in (Did.CLOSE, Did.REOPEN)]
        for change in self._of_kind("close"):
            ours = [entry for entry in turns if entry.did is Did.CLOSE and self._made(change, entry)]
            if ours and self._note("the close", ours[0] is not turns[-1] and "it has been reopened"):
                yield partial(writes.reopen, self.story.repository, self.reversal.number)

    def _body(self) -> Iterator[Write]:
        body = self.story.thread.issue.body
        for change in self._of_kind("body")[-1:]:
            if change.old_body is None or body == change.old_body:
                continue
            is_ours = body == change.new_body and any(change.spans(edit.at) for edit in self.story.edits[-1:])
            if self._note("the edit of the body", not is_ours and "it has been edited"):
                yield partial(writes.set_body, self.story.repository, self.reversal.number, change.old_body)

    def _labels(self) -> Iterator[Write]:
        for name, is_untouched in self._added().items():
            is_marker = name.casefold() == self.record.marker_label.casefold()
            if not is_marker and self._note(f"label {name}", not is_untouched and "a person has changed it"):
                yield partial(writes.remove_label, self.story.repository, self.reversal.number, name)

    def _added(self) -> dict[str, bool]:
        """The labels that the run really added and no undo has taken back, and whether each is untouched since."""
        added = {}
        for change in self._of_kind("labels"):
            for name in change.labels:
                events = [entry for entry in self.story.labelling.timeline if entry.label == name.casefold()]
                if ours := [entry for entry in events if entry.did is Did.LABEL and self._made(change, entry)]:
                    added[name] = ours[0] is events[-1] and self.story.thread.issue.has_label(name)
        return added

    def _marker_stays(self) -> bool:
        """Step 6: it stays while another run's work does."""
        story, name = self.story, self.record.marker_label.casefold()
        if any(marker.run != self.record.run or comment.edited for comment, marker in story.markers.items()):
            return True
        added = [entry for entry in story.labelling.timeline if entry.did is Did.LABEL]
        marked = next((entry for entry in added if entry.label == name), None)
        return marked is not None and any(
            entry.actor in story.labelling.accounts
            and entry.at >= marked.at
            and story.thread.issue.has_label(entry.label)
            and not any(change.spans(entry.at) for change in self._of_kind("labels"))
            for entry in added
        )

    def _of_kind(self, kind: str) -> list[Change]:
        return [change for change in self.changes if change.kind == kind]

    def _made(self, change: Change, entry: Entry) -> bool:
        return change.spans(entry.at) and entry.actor in self.story.labelling.accounts

    def _note(self, what: str, obstacle: str | bool) -> bool:
        """Report one change, and say whether to take it back."""
        if obstacle:
            self.reversal.left_alone.append(f"{what}: {obstacle} since")
        else:
            self.reversal.taken_back.append(what)
        return not obstacle
