"""An issue as it stands, and what has happened to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime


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


@dataclass(frozen=True)
class Request:
    """The bot's open request to the reporter for more information or a reproduction (1b, 1.5c, 1.55, `ask`)."""

    template: str
    sent_at: datetime
    answered: bool
    deleted: bool = False  # a person deleted the comment, which ends the wait (W2)


@dataclass(frozen=True)
class History:
    """What GitHub's events and the bot's own comments tell of an issue's past. An issue from a file has none."""

    removed_labels: frozenset[str] = frozenset()  # taken off by a person, or dismissed as a suggestion; case-folded
    our_labels: frozenset[str] = frozenset()  # put on by us; case-folded
    automated_labels: frozenset[str] = frozenset()  # put on by any bot; case-folded
    maintainers_labels: frozenset[str] = frozenset()  # put on by a person after the issue had arrived; case-folded
    templates_sent: frozenset[str] = frozenset()
    request: Request | None = None
    reopened: bool = False
    transferred_in: bool = False
    finished: bool = False  # an earlier pass was carried out to its end
    appealed: bool = False  # we closed it, and the reporter has replied or someone has reopened it (W3)
    comment_deleted: bool = False  # a person deleted a comment of ours, so we post no other
    link_restored: bool = False  # a maintainer put a download link into the body, or back into it
    assignees_changed: bool = False  # someone has been assigned or unassigned
    assigned_by_a_person: bool = False
    type_changed: bool = False  # GitHub's issue type has been set, changed or cleared
    mentioned: frozenset[str] = frozenset()  # named in our comments; case-folded
    changed_fields: frozenset[str] = frozenset()  # form fields that a rule reads, changed since our last pass

    @property
    def bots_labels(self) -> frozenset[str]:
        """The labels that we or any other bot put on; case-folded."""
        return self.our_labels | self.automated_labels

    @property
    def unjudged_labels(self) -> frozenset[str]:
        """Those of the bots' labels that nobody took off, which does not show that anyone agrees."""
        return self.bots_labels - self.removed_labels


@dataclass(frozen=True)
class RepositoryState:
    """What only the issue's repository can tell. Whatever has not been looked up is assumed to be in order."""

    name: str = ""
    labels: Mapping[str, str | None] = field(default_factory=dict)  # by case-folded name; None if it cannot be added
    refusals: Mapping[tuple[str, str], str] = field(default_factory=dict)  # why, by the kind of write and its value

    def spelling(self, label: str) -> str | None:
        """The label as the repository spells it, or None when it is missing or archived."""
        return self.labels.get(label.casefold(), label)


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
    # Only a history file records these.
    opening_title: str | None = None  # if it has been renamed since
    opening_labels: tuple[str, ...] = ()  # those that it arrived with
    closed_at: datetime | None = None
    duplicate_of: int | None = None
    cited: tuple[int, ...] = ()  # the older issues that maintainers pointed to in their first replies
    repository: RepositoryState = field(default_factory=RepositoryState, compare=False)

    @property
    def pointed_to(self) -> set[int]:
        """The older issues that the maintainers cited, or marked as the original."""
        return {number for number in (*self.cited, self.duplicate_of) if number and number < self.number}

    def has_label(self, name: str | None) -> bool:
        return name is not None and name.casefold() in map(str.casefold, self.labels)

    def lost_label(self, name: str) -> bool:
        """Whether a person took it off (A4)."""
        return name.casefold() in self.history.removed_labels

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
    times_cited: int = 0  # earlier issues that maintainers pointed to it
    is_copy: bool = False  # the two have much the same text
    is_sibling: bool = False  # its title says the same of another function, test, type or platform
    is_named: bool = False  # the report itself cites it, so it is no duplicate
    is_current: bool = False  # its title and state were read in this run, and not from an index
