"""Which issues a run is for, and what it reports of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, NamedTuple

from triage.pipeline import Verdict
from triage.support.errors import WarnOnce
from triage.support.wording import counted
from triage.timeline.queue import Queue

MAX_AGE_DAYS = 30
_FOR_EVER = 20_000  # days


def max_age(days: int) -> timedelta:
    """The age beyond which an issue gets no first pass. 0 days stands for the whole backlog."""
    return timedelta(days=min(days or _FOR_EVER, _FOR_EVER))


@dataclass(frozen=True)
class Event:
    """A webhook event, which names one issue."""

    name: str  # issues or issue_comment
    payload: dict[str, Any]
    max_age_days: int = MAX_AGE_DAYS  # on an older issue, only its reporter starts a first pass


@dataclass(frozen=True)
class Numbers:
    """A manual run, which also triages undone issues afresh."""

    numbers: Sequence[int]


@dataclass(frozen=True)
class Sweep:
    """A pass over the backlog, within these bounds."""

    max_issues: int = 0  # counts only the issues that get changed; 0 leaves it to the rate limits
    max_age_days: int = MAX_AGE_DAYS  # 0 for the whole backlog
    time_limit: timedelta = timedelta(minutes=20)


Selection = Event | Numbers | Sweep


@dataclass(frozen=True)
class Result:
    verdict: Verdict  # as it was carried out; with an error, as it was meant to be
    error: str | None = None


class Failure(NamedTuple):
    """An issue that could not be read or classified. Without a number, the listing failed."""

    number: int | None
    error: str

    def __str__(self) -> str:
        return self.error if self.number is None else f"#{self.number}: {self.error}"


class Leftover(NamedTuple):
    """Why a run stopped early, and what the next one will find."""

    reason: str
    numbers: tuple[int, ...] = ()  # seen, and perhaps owed something
    more: bool = False  # older issues have not been listed

    def __str__(self) -> str:
        seen = [f"{counted(len(self.numbers), 'issue')} seen"] if self.numbers else []
        rest = " and ".join([*seen, *(["any older ones"] if self.more else [])])
        return f"{self.reason} Left for the next run: {rest}." if rest else self.reason


@dataclass
class RunReport:
    results: list[Result] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    left: Leftover | None = None
    requests: int = 0
    queue: Queue | None = None  # as it stood when its ticks were read
    is_queue_read: bool = False  # if so, a `queue` of None means that the repository has none yet
    sweep_will_finish: bool = False  # every error was temporary, such as a 502, and a sweep will reach the issue

    @property
    def failed(self) -> bool:
        return bool(self.errors)

    @property
    def errors(self) -> list[str]:
        unfinished = (Failure(result.verdict.plan.number, result.error) for result in self.results if result.error)
        return [str(failure) for failure in (*unfinished, *self.failures)]

    def warn(self, message: str) -> None:
        WarnOnce(messages=self.warnings)(message)
