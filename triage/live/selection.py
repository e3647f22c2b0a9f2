"""Which issues a run is for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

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
