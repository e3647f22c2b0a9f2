"""The RE2 patterns of a repository's own rules, which always ignore case."""

from collections.abc import Iterable
from typing import Any


class PatternSet:
    """Many patterns, tried on a text in one pass. RE2 keeps the time linear whatever a reporter types."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = tuple(dict.fromkeys(patterns))
        if self._patterns:
            import re2

            self._filter = re2.Filter()
            for pattern in self._patterns:
                self._filter.Add(pattern, _pattern_options())
            self._filter.Compile()

    def found_in(self, text: str) -> frozenset[str]:
        if not self._patterns:
            return frozenset()
        indexes = self._filter.Match(text.replace("\r\n", "\n").encode(errors="replace"))
        return frozenset(self._patterns[index] for index in indexes or ())


def pattern_problem(pattern: str) -> str | None:
    """Why RE2 refuses the pattern, if it does."""
    import re2

    try:
        re2.compile(pattern, _pattern_options())
    except re2.error as error:
        reason = error.args[0]
        return reason.decode(errors="replace") if isinstance(reason, bytes) else str(reason)
    return None


def _pattern_options() -> Any:
    import re2

    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    options.never_capture = True
    return options
