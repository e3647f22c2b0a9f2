"""A clock that moves only when it is told to."""

from datetime import UTC, datetime, timedelta


class SimulatedClock:
    def __init__(self, start=datetime(2026, 6, 1, 9, tzinfo=UTC)):
        self._now = start
        self.during_wait = []  # each is called with the seconds, halfway through every wait of the product

    def now(self):
        return self._now

    def sleep(self, seconds):
        self.advance(seconds=seconds / 2)
        for hook in list(self.during_wait):
            hook(seconds)
        self.advance(seconds=seconds / 2)

    def advance(self, **duration):
        self._now += timedelta(**duration)


def stamp(moment):
    return moment and moment.strftime("%Y-%m-%dT%H:%M:%SZ")
