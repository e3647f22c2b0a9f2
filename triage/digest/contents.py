"""What a digest holds. Its JSON has the same fields."""

from datetime import date, datetime
from enum import StrEnum

from pydantic import Field

from triage.assessment import Frozen
from triage.evaluate.shares import Share
from triage.issue import Box


class Need(StrEnum):
    """Why an issue needs a person. Among issues that are not grave, this is the order of urgency."""

    APPEAL = "appeal"
    TRANSFER = "transfer"
    RELEASE = "release"
    REVIEW = "review"
    UNANSWERED = "unanswered"
    DUPLICATE = "duplicate"
    NO_REPLY = "no_reply"  # an outsider has waited two days for a maintainer
    LABELS = "labels"  # the bot could only suggest some


class Section(StrEnum):
    """The parts of the queue, the most urgent first. An issue stands in the first that it fits."""

    GRAVE = "grave"
    DECISIONS = "decisions"
    DUPLICATES = "duplicates"
    NO_REPLY = "no_reply"
    LABELS = "labels"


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
    times_cited: int  # the number of earlier issues in which maintainers pointed to this one
    is_likely_duplicate: bool


class Repeat(IssueLink):
    """An issue that keeps being reported again."""

    closed: bool
    reports: tuple[int, ...]  # the period's issues in which maintainers pointed to this one


class PendingIssue(IssueLink):
    """An issue that needs a person."""

    section: Section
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
    suggest_type: str | None
    chances: dict[str, float]  # of those labels, and of the type as "type: NAME", where history has taught them
    accept: str  # a `gh` command that adds the suggested labels, if there are any
    related: tuple[RelatedIssue, ...]
    boxes: tuple[Box, ...] = Field(exclude=True)
    is_vulnerability: bool = Field(exclude=True)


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
    """The figures cover the issues that the bot first handled in the period. A flag or an appeal counts at any age."""

    repository: str
    url: str
    days: int  # 0 for the whole open backlog
    figures_days: int  # the same, except that the backlog's figures cover the usual period
    since: datetime
    until: datetime
    complete: bool  # False when GitHub stopped answering before every issue was read
    warnings: tuple[str, ...]
    needs_person: tuple[PendingIssue, ...]  # the most urgent first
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
    same_as: dict[int, dict[int, float]] = Field({}, exclude=True)  # a language model's answers, for the queue to keep
