"""The workflow token's rate limits, enforced for each account."""

from collections import defaultdict
from datetime import timedelta

from tests.fakes.github.faults import Rejected

HOUR, MINUTE = timedelta(hours=1), timedelta(minutes=1)


class Limits:
    def __init__(self, clock):
        self.primary = {"core": (1000, HOUR), "graphql": (1000, HOUR)}
        self.content = [(80, MINUTE), (500, HOUR)]
        self.tripped = []
        self._clock = clock
        self._windows = {}
        self._writes = defaultdict(list)

    def spend(self, account, resource, cost=1):
        """The headers of the answer."""
        now, (limit, length) = self._clock.now(), self.primary[resource]
        resets_at, used = self._windows.get((account, resource), (now, 0))
        if now >= resets_at:
            resets_at, used = (now + length).replace(microsecond=0), 0
        allowed = used + cost <= limit
        used = min(used + cost, limit)
        self._windows[account, resource] = resets_at, used
        values = {"limit": limit, "remaining": limit - used, "used": used, "reset": int(resets_at.timestamp())}
        headers = {f"x-ratelimit-{key}": str(value) for key, value in (values | {"resource": resource}).items()}
        if not allowed:
            self.tripped.append(resource)
            raise Rejected(403, "API rate limit exceeded for installation.", headers)
        return headers

    def write(self, account):
        """Every write counts as creating content, over sliding windows: the strictest reading of GitHub's docs."""
        now = self._clock.now()
        writes = self._writes[account] = [at for at in self._writes[account] if now - at < HOUR]
        for limit, length in self.content:
            recent = [at for at in writes if now - at < length]
            if len(recent) >= limit:
                self.tripped.append("content")
                wait = int((recent[0] + length - now).total_seconds()) + 1
                raise Rejected(403, "You have exceeded a secondary rate limit.", {"retry-after": str(wait)})
        writes.append(now)
