"""What a digest holds. Its JSON has the same fields."""

from datetime import date, datetime
from enum import StrEnum

from triage.assessment import Frozen
from triage.evaluate.shares import Share


class Need(StrEnum):
    """Why an issue needs a person. Among issues that are not grave, this is the order of urgency."""

    APPEAL = "appeal"
    TRANSFER = "transfer"
    RELEASE = "release"
    REVIEW = "review"
    UNANSWERED = "unanswered"
    LABELS = "labels"  # the bot could only suggest some


class Correction(StrEnum):
    """The ways in which people overrule the bot."""

    LABEL_REMOVED = "label_removed"
    QUEUE_CHANGED = "queue_changed"
    CLOSE_REOPENED = "close_reopened"
    MARKED_WRONG = "marked_wrong"  # with one of `labels.mislabeled`


class IssueLink(Frozen):
    number: int
    title: str
    url: str


class RelatedIssue(IssueLink):
    closed: bool
    times_cited: int  # earlier issues that maintainers pointed to it
    is_likely_duplicate: bool


class Repeat(IssueLink):
    """An issue that keeps being reported again."""

    closed: bool
    reports: tuple[int, ...]  # the period's issues that maintainers pointed to it


class PendingIssue(IssueLink):
    """An issue that needs a person."""

    why: str
    needs: tuple[Need, ...]
    grave: bool
    gravity: float | None  # the chance that a maintainer will find it grave, where history has taught that
    evidence: str  # the issue's own words behind the reason
    since: datetime  # when it began to need a person
    age_days: float  # how long it has needed one
    assignees: tuple[str, ...]
    labels: tuple[str, ...]  # those that it has
    suggest_labels: tuple[str, ...]
    accept: str  # a `gh` command that adds the suggested labels, if there are any
    related: tuple[RelatedIssue, ...]


class Mistake(IssueLink):
    """An issue on which people corrected the bot, or that it did not see was grave."""

    what: str
    corrections: tuple[Correction, ...]
    missed_grave: bool


class LabelRecord(Frozen):
    added: int  # by the bot
    removed: int  # of those, by people
    missed: int  # added by people, where the bot had not
    removed_share: Share  # of the bot's uses on issues that maintainers have handled
    missed_share: Share  # of those issues that ended up with the label


class Week(Frozen):
    start: date  # a Monday
    handled: int
    corrected: int
    corrected_share: Share
    missed_grave: int


class Delay(Frozen):
    median_seconds: float
    p90_seconds: float  # nine issues in ten took no longer


class Advice(Frozen):
    label: str | None
    problem: str
    setting: str
    change: str
    example: str = ""  # lines to put in the configuration
    issues: tuple[int, ...]


class Digest(Frozen):
    """The figures cover the issues that the bot first handled in the period. `needs_person` covers any age."""

    repository: str
    url: str
    days: int
    since: datetime
    until: datetime
    complete: bool  # False when GitHub stopped answering before every issue was read
    warnings: tuple[str, ...]
    needs_person: tuple[PendingIssue, ...]  # the gravest first
    repeats: tuple[Repeat, ...]  # the most often reported first
    unknown_labels: tuple[str, ...]  # people added these in the period, and the configuration does not know them
    waiting_for_reporter: int
    unhandled: tuple[int, ...]  # opened in the period and over a day ago, and still owed a first pass
    handled: int
    corrected: int
    corrected_share: Share  # of the issues that the bot gave a real label and that maintainers have handled since
    left_on: Share  # of the bot's labels on the issues that maintainers have handled
    found: Share  # of the areas and types on those issues, the ones that the bot had added
    corrections: dict[Correction, int]
    flagged: int
    closed: int
    missed_grave: Share  # of the issues that people found grave and that no other team took
    time_to_first_label: Delay | None
    labels: dict[str, LabelRecord]  # the most often corrected first
    weeks: tuple[Week, ...]
    mistakes: tuple[Mistake, ...]
    advice: tuple[Advice, ...]
    requests: int
