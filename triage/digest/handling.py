"""What the bot did to one issue, and what people made of it afterwards."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import pairwise

from triage.config import templates
from triage.config.labels import matches
from triage.decide import Duty, owed
from triage.digest.contents import Correction
from triage.github.snapshot import Did, Entry
from triage.plan import Reason
from triage.support.names import Names, same_name
from triage.timeline.history import Timeline

_ONE_VISIT = timedelta(hours=1)  # what one maintainer does to an issue within this time counts as one act


@dataclass(frozen=True, kw_only=True)
class Handling(Timeline):
    """One issue's timeline, with the digest's questions about it. Whatever an undo took back is left out."""

    now: datetime

    @cached_property
    def duty(self) -> Duty | Reason:
        """What the bot itself still owes the issue, or why it owes nothing."""
        return owed(self.issue, self.config, None, self.now)

    @property
    def is_handled(self) -> bool:
        return bool(self._our_acts) and not self.ledger.undone

    @property
    def at(self) -> datetime:
        """When the bot first acted on a handled issue."""
        return self._our_acts[0].at

    @property
    def timeline(self) -> tuple[Entry, ...]:
        """What has happened since the issue came to this repository."""
        return self.ledger.here

    @cached_property
    def our_labellings(self) -> list[Entry]:
        return [entry for entry in self.timeline if entry.did is Did.LABEL and entry in self.ledger.ours]

    @cached_property
    def our_comments(self) -> list[Entry]:
        return [entry for entry in self.timeline if entry in self.ledger.markers]

    @property
    def labels_before_the_bot(self) -> tuple[str, ...]:
        """The labels that the bot found on the issue, such as its form's, and that are still on."""
        if not self._our_acts:
            return self.issue.labels
        before = self.timeline[: self.timeline.index(self._our_acts[0])]
        found = Names(entry.label for entry in before if entry.did is Did.LABEL)
        return tuple(name for name in self.issue.labels if name in found)

    @property
    def first_label_after(self) -> timedelta | None:
        opened = self.issue.created_at
        return self.our_labellings[0].at - opened if opened and self.our_labellings else None

    @property
    def flagged(self) -> bool:
        return any(entry.is_about(self.config.playbook.labels.review) for entry in self.our_labellings)

    @property
    def closed(self) -> bool:
        return self.our_close is not None

    @cached_property
    def reopening(self) -> Entry | None:
        """The first reopening after our close, whether a person did it or we did for the reporter."""
        return self.our_close.reopening if self.our_close else None

    @cached_property
    def added(self) -> tuple[str, ...]:
        """The labels with which the bot said something about the issue, as opposed to those that track its state."""
        playbook = self.config.playbook
        of_state = (playbook.labels.signature, playbook.labels.review, playbook.waiting.label)
        flags = Names([*of_state, playbook.release.label if playbook.release else None])
        names = (self._spelled(entry.label) for entry in self.our_labellings if entry.label not in flags)
        return tuple(dict.fromkeys(names))

    @cached_property
    def guesses(self) -> tuple[str, ...]:
        """Those of `added` that say what the issue is about."""
        return tuple(name for name in self.added if name != self.config.playbook.labels.triaged)

    @cached_property
    def was_checked(self) -> bool:
        """Whether maintainers have handled it: they added a label, closed it or corrected the bot."""
        is_closed = self.issue.closed and any(entry.did is Did.CLOSE for entry in self.maintainers_acts)
        return bool(self._added_by_people or (is_closed and not self.closed) or self.corrections)

    @cached_property
    def left_on(self) -> tuple[str, ...]:
        """Those of `added` that are still on an issue that maintainers have handled."""
        return tuple(filter(self.issue.has_label, self.added)) if self.was_checked else ()

    @cached_property
    def removed(self) -> tuple[str, ...]:
        """Those of `added` that a person took off, and that no person has put back."""
        by_people = self.ledger.removed_labels
        gone = (name for name in self.added if name in by_people and not self.issue.has_label(name))
        return tuple(name for name in gone if not self._followed_the_form(name))

    @cached_property
    def missed(self) -> tuple[str, ...]:
        """The areas, types and queues that people had to add."""
        config = self.config
        names = dict.fromkeys(map(config.canonical, self._added_by_people))
        return tuple(
            name
            for name in names
            if (name in config.proposable or config.is_area(name)) and not config.is_forbidden(name)
            if name not in self.added and not matches(name, config.playbook.labels.mislabeled)
        )

    @cached_property
    def corrections(self) -> dict[Correction, str]:
        """Each way in which people overruled the bot, with a sentence that says so."""
        found = {}
        if self.removed:
            found[Correction.LABEL_REMOVED] = f"A person took off {_listed(self.removed)}."
        if queues := self._other_queues():
            found[Correction.QUEUE_CHANGED] = f"A person moved it to {_listed(queues)}."
        if self._close_was_overruled():
            found[Correction.CLOSE_REOPENED] = "The bot closed it, and it was reopened."
        if marks := self._people_added(self.config.playbook.labels.mislabeled):
            found[Correction.MARKED_WRONG] = f"A person marked it {_listed(marks)}."
        return found

    @cached_property
    def found_grave(self) -> tuple[str, ...]:
        """The grave labels that people added afterwards, unless the bot had handed the issue to another team."""
        playbook = self.config.playbook
        stays = playbook.compiler is not None and playbook.compiler.queue in self.added
        is_redirected = not stays and any(name in playbook.queue_labels for name in self.added)
        return () if is_redirected else self._people_added(playbook.labels.grave)

    @cached_property
    def missed_grave(self) -> bool:
        """Whether a person found it grave before the bot had flagged it."""
        if not self.found_grave:
            return False
        review = self.config.playbook.labels.review
        first = next(entry for name, entry in self._added_by_people.items() if name in self.found_grave)
        before = self.timeline[: self.timeline.index(first)]
        return not any(entry.did is Did.LABEL and entry.is_about(review) for entry in before)

    @cached_property
    def maintainers_acts(self) -> list[Entry]:
        """What maintainers have done to the issue since it arrived, their ticks in the queue included."""
        return list(filter(self.ledger.is_known_maintainers, self.ledger.peoples_work))

    @property
    def is_withdrawn(self) -> bool:
        """Whether its reporter closed it before any maintainer had dealt with it, as one does to file it again."""
        closes = [entry for entry in self.timeline if entry.did is Did.CLOSE]
        is_by_reporter = any(entry.actor == self.issue.author for entry in closes[-1:])
        return self.issue.closed and is_by_reporter and not self.maintainers_acts

    def was_attended_after(self, moment: datetime) -> bool:
        """Whether a maintainer has acted on the issue since that moment.

        What one does just after flagging or reopening an issue is part of that act, and does not count.
        """
        own_acts = {entry.actor for entry in self.maintainers_acts if entry.at == moment}
        later = (entry for entry in self.maintainers_acts if entry.at > moment)
        return any(entry.actor not in own_acts or entry.at - moment > _ONE_VISIT for entry in later)

    @cached_property
    def _our_acts(self) -> list[Entry]:
        ours = {*self.our_labellings, *self.our_comments}
        return [entry for entry in self.timeline if entry in ours]

    @cached_property
    def _added_by_people(self) -> dict[str, Entry]:
        """The labels that people added after the bot's first act, if any, and that are still on, in their order."""
        since_opening = [entry for entry in self.timeline if not self.snapshot.came_with_issue(entry)]
        later = self.timeline[self.timeline.index(self._our_acts[0]) :] if self._our_acts else since_opening
        return {
            self._spelled(entry.label): entry
            for entry in later
            if entry.did is Did.LABEL and self.ledger.is_by_a_person(entry)
            if self.issue.has_label(entry.label)
        }

    def _people_added(self, patterns: tuple[str, ...]) -> tuple[str, ...]:
        """The labels with which people answered an act of the bot's."""
        return tuple(name for name in self._added_by_people if self._our_acts and matches(name, patterns))

    def _followed_the_form(self, label: str) -> bool:
        """Whether the bot took a rule's label off itself, because the reporter had changed an answer in the form.

        The ledger tells that from the earlier bodies, which the digest does not read, so it blames a person.
        """
        config = self.config
        if not any(rule.fields and label in map(config.canonical, rule.add) for rule in config.playbook.rules):
            return False
        turns = [entry for entry in self.timeline if entry.is_about(label) or entry.did is Did.EDIT]
        return any(
            before.did is Did.EDIT and after.did is Did.UNLABEL and after.actor in self.ledger.accounts
            for before, after in pairwise(turns)
        )

    def _other_queues(self) -> tuple[str, ...]:
        """The queues that people chose against the bot. Choosing one where it had asked them to is no correction."""
        config = self.config
        ours = {config.queue_of(name) for name in self.added} - {None}
        if not ours and (self.flagged or not self.added):
            return ()
        queues = self._people_added((*config.playbook.labels.leave_alone, *config.playbook.queue_labels))
        return tuple(name for name in queues if config.queue_of(name) not in ours)

    def _close_was_overruled(self) -> bool:
        """A reporter's late answer, which reopens an issue that was closed for silence, overrules nothing."""
        close = self.our_close
        if close is None or close.reopening is None:
            return False
        was_for_silence = templates.UNANSWERED in close.announcement.plan.templates
        return not was_for_silence or close.reopening.actor != close.entry.actor

    def _spelled(self, label: str) -> str:
        listed = self.config.label(label)
        on_issue = (name for name in self.issue.labels if same_name(name, label))
        return listed.name if listed else next(on_issue, label)


def _listed(labels: tuple[str, ...]) -> str:
    return ", ".join(f"`{name}`" for name in labels)
