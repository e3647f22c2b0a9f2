"""Which issues a run is for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any


@dataclass(frozen=True)
class Event:
    """A webhook event, which names one issue."""

    name: str  # issues or issue_comment
    payload: dict[str, Any]


@dataclass(frozen=True)
class Numbers:
    """A manual run, which also triages undone issues afresh."""

    numbers: Sequence[int]


@dataclass(frozen=True)
class Sweep:
    """A pass over the backlog, within these bounds."""

    max_issues: int = 0  # counts only the issues that get changed; 0 leaves it to the rate limits
    max_age_days: int = 30  # 0 for the whole backlog
    time_limit: timedelta = timedelta(minutes=20)


Selection = Event | Numbers | Sweep
