"""Regular expressions that are compiled when they are first used.

We have some 250, and one issue needs a third of them. Compiling the rest would take a twentieth of an event's run.
"""

import re
from typing import Any, AnyStr, cast


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Use this in place of `re.compile` at the top of a module."""
    return cast("re.Pattern[AnyStr]", _Deferred(pattern, flags))


class _Deferred:
    def __init__(self, pattern: Any, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        """Python calls this only for a missing attribute, so each is kept, and later calls go straight to it."""
        vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return vars(self)[name]
