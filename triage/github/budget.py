"""Keeps a run inside GitHub's limits: those that its headers report, and the unreported one on writes."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Protocol

from triage.github.errors import OutOfBudget


class Clock(Protocol):
    def now(self) -> datetime: ...

    def sleep(self, seconds: float) -> None: ...


class SystemClock:
    def now(self) -> datetime:
        return datetime.now(UTC)

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


SYSTEM_CLOCK = SystemClock()


HOUR = timedelta(hours=1)
WRITES_AN_HOUR = 500  # GitHub's limit on requests that create content
LONGEST_WAIT = timedelta(seconds=90)  # a rate limit that lasts longer ends the run
_BURST = 10  # the most writes in one window
_BURST_WINDOW = timedelta(seconds=10)  # so 60 writes a minute, where GitHub allows 80


@dataclass(frozen=True)
class Quota:
    limit: int
    remaining: int
    resets_at: datetime


class Budget:
    def __init__(self, clock: Clock) -> None:
        self.quotas: dict[str, Quota] = {}
        self._clock = clock
        self._writes: list[datetime] = []
        self._spare = 0.0
        self._deadline: datetime | None = None

    @contextmanager
    def bounded(self, spare: float, duration: timedelta | None = None) -> Iterator[None]:
        """Leave this share of every hourly limit to other runs, and start nothing once the time is up."""
        self._spare, self._deadline = spare, None if duration is None else self._clock.now() + duration
        try:
            yield
        finally:
            self._spare, self._deadline = 0.0, None

    def note_answer(self, headers: Mapping[str, str]) -> None:
        try:
            limit, remaining, reset = (int(headers[f"x-ratelimit-{key}"]) for key in ("limit", "remaining", "reset"))
        except (KeyError, ValueError):  # an Enterprise Server may have its limits off
            return
        resource = headers.get("x-ratelimit-resource", "core")
        self.quotas[resource] = Quota(limit, remaining, datetime.fromtimestamp(reset, UTC))

    def note_write(self) -> None:
        self._writes.append(self._clock.now())

    def assume_writes(self, moments: Iterable[datetime]) -> None:
        """Start from the writes that earlier runs made."""
        self._writes = sorted(min(moment, self._clock.now()) for moment in moments)

    def check(self) -> None:
        """Raise unless there is time and quota to start more work."""
        now = self._clock.now()
        if self._deadline and now >= self._deadline:
            raise OutOfBudget("The time limit is reached.")
        for resource in ("core", "graphql"):
            quota = self.quotas.get(resource)
            if quota and now < quota.resets_at and quota.remaining <= quota.limit * self._spare:
                raise OutOfBudget(f"This run's share of the hourly requests is used until {quota.resets_at:%H:%M} UTC.")

    def make_room(self, writes: int) -> None:
        """Wait until this many writes can go out at once, so that no wait comes between a re-read and its writes."""
        self.check()
        now = self._clock.now()
        self._writes = [moment for moment in self._writes if now - moment <= HOUR]
        if len(self._writes) + writes > WRITES_AN_HOUR * (1 - self._spare):
            raise OutOfBudget("This run's share of the hourly writes is used.")
        may_precede = max(_BURST - writes, 0)
        if len(self._writes) > may_precede:
            wait = self._writes[-may_precede - 1] + _BURST_WINDOW - now
            self._clock.sleep(max(wait.total_seconds(), 0))

    def wait_out(self, headers: Mapping[str, str], longest: timedelta = LONGEST_WAIT) -> None:
        """Wait for as long as a rate limit's answer asks, or raise if that is too long."""
        now = self._clock.now()
        retry_after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
        if retry_after.isdecimal():
            wait = timedelta(seconds=int(retry_after))
        elif headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
            wait = datetime.fromtimestamp(int(reset) + 1, UTC) - now
        else:
            wait = timedelta(minutes=1)  # what GitHub asks for when it names no time
        if wait > longest or (self._deadline and now + wait > self._deadline):
            raise OutOfBudget(f"GitHub's rate limit holds until {now + wait:%H:%M} UTC.")
        self._clock.sleep(max(wait.total_seconds(), 1))
