"""An issue as it stands, and what has happened to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from triage.assessment import Frozen
from triage.support.names import NO_NAMES, ByName, Names

QUEUE_TITLE = "Triage queue"
QUEUE_OPENING = "<!-- issue-triage-queue "  # how the hidden line in the queue's issue begins
UNCLEAR_ORIGINAL = 0  # a command mentions an issue, but in passing, in a question or in another repository


def is_bot(login: str) -> bool:
    """Whether the account is a bot. What is read from GitHub gives every bot this suffix, `Copilot` included."""
    return login.endswith("[bot]")


@dataclass(frozen=True)
class Comment:
    author: str
    body: str
    created_at: datetime | None = None
    by_maintainer: bool = False
    by_bot: bool = False


class State(StrEnum):
    """Where an issue stands with the bot. `triage.decide.owed` says what each event does in each state."""

    NEW = "new"
    WAITING = "waiting"
    CLOSED_BY_US = "closed by us"
    DONE = "done"


class Fate(StrEnum):
    """What became of a label, where that shows it to be a status. Most labels go on early and stay."""

    ADDED_AT_CLOSE = "added at close"
    CAME_OFF = "came off"
    ANSWERED = "answered"  # it came off after a comment of the reporter's


@dataclass(frozen=True)
class Wait:
    """A wait for the reporter. It begins when we ask for more, or when anyone puts `waiting.label` on the issue.

    `triage.timeline.wait` reads it from the timeline, and `triage.decide.waiting` says what the bot does about it.
    """

    since: datetime
    template: str = ""  # the one that we asked with; empty if only the label stands for the wait
    answered_at: datetime | None = None
    deleted: bool = False  # someone has deleted our request, which ends the wait (W2)
    is_over: bool = False  # we have acted on its end already, so a late answer only takes the label off
    by_maintainer: bool = False  # a maintainer's label or order began it
    has_interest: bool = False  # a maintainer has worked on the issue since, so it is never closed for silence
    deadline: datetime | None = None  # the day on which a comment of ours said that the issue would be closed
    labels: tuple[str, ...] = ()  # the labels that come off with the answer

    @property
    def answered(self) -> bool:
        return self.answered_at is not None


@dataclass(frozen=True)
class Order:
    """A maintainer's label or command that a rule names, and what has become of the issue since."""

    at: datetime
    label: str = ""  # case-folded, like the command
    command: str = ""
    original: int | None = None  # the issue that the command names, or `UNCLEAR_ORIGINAL`
    by: str = ""
    comment_id: int = 0  # of the comment that holds the command
    labels_then: tuple[str, ...] = ()  # the labels that the issue had when the order was given
    labels_changed: Names = NO_NAMES  # by anyone, since the order was given
    has_comment: bool = False  # we have posted what it asks for
    is_answered: bool = False  # the reporter has written or edited
    assignees_changed: bool = False
    type_changed: bool = False
    state_changed: bool = False

    @property
    def key(self) -> str:
        """The name under which our comment's marker records that the order was answered."""
        return f"{self.at.isoformat()} {self.label or '/' + self.command}"


class Act(StrEnum):
    """What a box in the queue does to an issue."""

    LABEL = "label"
    UNLABEL = "unlabel"
    TYPE = "type"
    DUPLICATE = "duplicate"


class Box(Frozen):
    """An act that the queue proposes, and that a maintainer orders by ticking it."""

    number: int
    act: Act
    value: str  # the label, the issue type or the original's number
    replaces: tuple[str, ...] = ()  # the type labels that come off for this one
    # How often its subject had been changed when it was proposed. After any further change, it is done or stale.
    seen: int = 0


class Tick(NamedTuple):
    box: Box
    by: str
    at: datetime


@dataclass(frozen=True)
class Unfinished:
    """What is left of the plan in our latest comment. Anyone who can edit that comment may have altered the plan."""

    outcome: str
    templates: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    remove_labels: tuple[str, ...] = ()
    assignees: tuple[str, ...] = ()
    issue_type: str | None = None
    other_writes: Mapping[str, str] = field(default_factory=dict)
    redact: bool = False
    close: bool = False
    transfer_to: str | None = None
    for_maintainer: bool = False  # it carries out only a maintainer's order, or follows up their wait
    was_warned: bool = False  # a comment of ours has named the day of a close for silence
    people_acted: bool = False  # someone has commented on the issue or changed it since the plan was made


@dataclass(frozen=True)
class History:
    """What GitHub's events and the bot's own comments tell of an issue's past. An issue from a file has none."""

    removed_labels: Names = NO_NAMES  # taken off by a person, or dismissed as a suggestion
    our_labels: Names = NO_NAMES  # put on by us
    automated_labels: Names = NO_NAMES  # put on by any bot
    maintainers_labels: Names = NO_NAMES  # put on by a person after the issue had arrived
    label_fates: Mapping[str, Fate] = field(default_factory=dict)  # in an export, by case-folded name
    has_lapsed: bool = False  # in an export, a bot or an outside reporter closed it, so no maintainer need have seen it
    templates_sent: frozenset[str] = frozenset()
    ordered_off: Names = NO_NAMES  # taken off by a rule on a maintainer's order
    wait: Wait | None = None
    orders: tuple[Order, ...] = ()  # oldest first
    ticked: tuple[Box, ...] = ()  # the boxes that maintainers have ticked, and that are neither done nor stale
    is_close_contested: bool = False  # a maintainer other than the one who ticked a close has worked on the issue
    has_tick_label: bool = False  # a run is carrying out a tick, or was cut off while it did
    unfinished: Unfinished | None = None
    reopened: bool = False
    transferred_in: bool = False
    finished: bool = False  # it has had its first pass
    is_too_old: bool = False  # it was opened too long ago for this run to give it a first pass
    was_undone: bool = False  # `triage undo` took our work back, and this run is not one that starts afresh
    is_being_undone: bool = False
    closed_by_us: bool = False  # we closed it, and no person has taken it over or been called to it since
    appealed: bool = False  # the reporter has replied to that close, or someone has reopened the issue (W3)
    comment_deleted: bool = False  # a comment of ours may be gone, so the steps post no other
    link_restored: bool = False  # a maintainer put a download link into the body, or back into it
    assignees_changed: bool = False  # someone has been assigned or unassigned
    assigned_by_a_person: bool = False
    type_changed: bool = False  # GitHub's issue type has been set, changed or cleared
    bots_type: str | None = None  # the issue type, if we or another bot set it
    removed_type: str | None = None  # in an export, a bot's issue type that a person changed or cleared
    mentioned: Names = NO_NAMES  # named in our comments
    earlier_bodies: tuple[str, ...] = ()  # that the reporter has replaced since our last pass, oldest first
    edited_at: datetime | None = None  # when the last of those was replaced

    @property
    def state(self) -> State:
        if self.closed_by_us:
            return State.CLOSED_BY_US
        if self.wait and not self.wait.is_over:
            return State.WAITING
        return State.DONE if self.finished else State.NEW

    def may_have_posted(self, template: str) -> bool:
        return self.comment_deleted or template in self.templates_sent

    @property
    def bots_labels(self) -> Names:
        """The labels that we or any other bot put on."""
        return self.our_labels | self.automated_labels

    @property
    def unjudged_labels(self) -> Names:
        """Those of the bots' labels that nobody took off, which does not show that anyone agrees."""
        return self.bots_labels - self.removed_labels


@dataclass(frozen=True)
class RepositoryState:
    """What only the issue's repository can tell. Whatever has not been looked up is assumed to be in order."""

    name: str = ""
    labels: Mapping[str, str | None] = field(default_factory=ByName)  # each one's spelling; None if it cannot be added
    refusals: Mapping[tuple[str, str], str] = field(default_factory=dict)  # why, by the kind of write and its value
    missing_issues: frozenset[int] = frozenset()  # numbers that name no issue here
    last_assigned: Mapping[str, datetime] = field(default_factory=ByName)  # by login
    opened: Mapping[int, datetime | None] = field(default_factory=dict)  # when each issue that is known was opened
    # For an issue that is closed as a duplicate: its original, then that one's original, and so on.
    originals: Mapping[int, tuple[int, ...]] = field(default_factory=dict)

    def spelling(self, label: str) -> str | None:
        """The label as the repository spells it, or None when it is missing or archived."""
        return self.labels.get(label, label)

    def why_no_original(self, original: int, duplicate: int, named_at: datetime | None = None) -> str | None:
        """Why the one issue cannot be the original of the other, if that is so."""
        if named_at and (self.opened.get(original) or named_at) > named_at:
            return f"#{original} did not exist when it was named as the original"
        if original == duplicate:
            return f"#{original} cannot be its own original"
        if original in self.missing_issues:
            return f"#{original} is no issue of {self.name}, so it cannot be the original of #{duplicate}"
        if duplicate in self.originals.get(original, ()):
            return f"#{original} is closed as a duplicate that leads back to #{duplicate}, so it cannot be its original"
        return None


@dataclass(frozen=True)
class Issue:
    number: int
    title: str
    body: str = ""
    labels: tuple[str, ...] = ()
    author: str = ""
    by_maintainer: bool = False
    closed: bool = False
    locked: bool = False
    is_pull_request: bool = False
    created_at: datetime | None = None
    url: str = ""
    comments: tuple[Comment, ...] = ()  # other people's, oldest first; ours are in `history`
    history: History = History()
    assignees: tuple[str, ...] = ()
    issue_type: str | None = None
    is_planned: bool = False  # it has a milestone, a pin, a linked open pull request, a parent or a status
    hides_pull_requests: bool = False  # the token may not read them, so one may be linked
    opening_labels: tuple[str, ...] = ()  # those that it is known to have arrived with
    opening_type: str | None = None  # likewise
    # Only a history file records these.
    opening_title: str | None = None  # if it has been renamed since
    closed_at: datetime | None = None
    close_reason: str = ""  # GitHub's, in lower case, such as "completed" or "duplicate"
    is_pinned: bool = False
    duplicate_of: int | None = None
    cited: tuple[int, ...] = ()  # the older issues that maintainers pointed to in their first replies
    repository: RepositoryState = field(default_factory=RepositoryState, compare=False)

    @property
    def looks_like_the_queue(self) -> bool:
        """Whether it has the queue's hidden line. A bot's title counts too, since someone may delete that line."""
        return QUEUE_OPENING in self.body or (self.title == QUEUE_TITLE and is_bot(self.author))

    @property
    def is_queue(self) -> bool:
        """Whether it is the queue. The author matters, or a reporter could hide from triage by imitating it."""
        return self.looks_like_the_queue and (is_bot(self.author) or self.by_maintainer)

    @property
    def pointed_to(self) -> set[int]:
        """The older issues that the maintainers cited, or marked as the original."""
        return {number for number in (*self.cited, self.duplicate_of) if number and number < self.number}

    @property
    def peoples_labels(self) -> list[str]:
        """The labels from the issue's form or from a person. What a bot put on is no evidence."""
        return [name for name in self.labels if name not in self.history.bots_labels]

    @property
    def maintainers_labels(self) -> list[str]:
        """The labels that a person put on after the issue was opened."""
        return [name for name in self.labels if name in self.history.maintainers_labels]

    @property
    def has_owner(self) -> bool:
        """Whether it has an assignee whom a person chose."""
        return self.history.assigned_by_a_person and bool(self.assignees)

    @property
    def peoples_type(self) -> str | None:
        """The issue type, if the form or a person set it."""
        return None if self.history.bots_type else self.issue_type

    @property
    def was_handled(self) -> bool:
        """Whether a history shows that maintainers have dealt with it: they added a label, or closed it."""
        is_settled = self.closed and not self.history.has_lapsed
        return is_settled or not set(self.peoples_labels).issubset(self.opening_labels)

    def has_label(self, name: str | None) -> bool:
        return name is not None and name.casefold() in map(str.casefold, self.labels)

    def lost_label(self, name: str) -> bool:
        """Whether a person took it off, or had a rule do so (A4)."""
        return name in self.history.removed_labels or name in self.history.ordered_off

    def has_or_lost_label(self, name: str) -> bool:
        return self.has_label(name) or self.lost_label(name)


@dataclass(frozen=True)
class Related:
    """An older issue that resembles the one under triage."""

    number: int
    similarity: float = 0.0  # the cosine of their words, from 0 to 1
    title: str = ""
    labels: tuple[str, ...] = ()
    chance: float = 0.0  # that maintainers will point to it; 0 if none was worked out
    closed: bool | None = None  # None when its state is not known
    close_reason: str = ""  # as an `Issue` has it; an index holds neither this nor the next
    is_pinned: bool = False
    is_notice: bool = False  # issues of every kind were pointed to it, as to one that says "read this first"
    times_cited: int = 0  # earlier issues that maintainers pointed to it
    is_copy: bool = False  # the two have much the same text
    is_sibling: bool = False  # its title says the same of another function, test, type or platform
    is_named: bool = False  # the report itself cites it, so it is no duplicate
    is_current: bool = False  # its title and state were read in this run, and not from an index
    is_chosen: bool = False  # a language model named it as the same, which its chance takes in
    body: str = ""  # only for a language model; an index holds none

    @property
    def state(self) -> str | None:
        """Its state in words, with the reason for a close where that is known."""
        if not self.closed:
            return None if self.closed is None else "open"
        is_known = self.close_reason in ("completed", "not_planned", "duplicate")
        return f"closed as {self.close_reason.replace('_', ' ')}" if is_known else "closed"
