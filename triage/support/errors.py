"""Failures that a user can mend, whose messages name the cause, and warnings that are shown once."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from pydantic import ValidationError

_MOST_PROBLEMS_SHOWN = 5  # in one message about an invalid file

# The project is on no package index, so installing it by name would fetch a stranger's package.
INSTALL_ADVICE = 'In a clone of the action, run: pip install ".[learn]"'


class TriageError(Exception):
    """Base of every expected failure."""


class InputError(TriageError):
    """A file, argument or action input cannot be read."""


class ConfigError(TriageError):
    """The configuration folder is invalid, or does not fit the repository."""


def named(names: Iterable[str], most: int, separator: str = ", ") -> str:
    """List the first `most` names and count the rest, as in "a, b and 3 more"."""
    names = list(names)
    shown = separator.join(names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def describe_invalid(error: ValidationError) -> str:
    """Pydantic's findings as `place: problem`, without the offending values, which may be long or secret."""
    problems = []
    for problem in error.errors()[:_MOST_PROBLEMS_SHOWN]:
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]).lstrip(".")
        unknown = problem["type"] == "extra_forbidden"
        text = "unknown key; check its spelling" if unknown else problem["msg"].removeprefix("Value error, ")
        problems.append(f"{place}: {text}" if place else text)
    if error.error_count() > len(problems):
        problems.append(f"and {error.error_count() - len(problems)} more")
    return "; ".join(problems)


def refuse_newer_format(content: object, place: str, readable: int = 1, kind: type[TriageError] = InputError) -> None:
    """Raise an error if stored content has a `format_version` above the one that this release can read."""
    version = content.get("format_version") if isinstance(content, dict) else None
    if isinstance(version, int) and version > readable:
        raise kind(f"{place} has format version {version}, and this release reads {readable}. Upgrade the action.")


Warn = Callable[[str], None]


@dataclass
class WarnOnce:
    """Call it with a message. Each new one is kept in `messages` and passed on to `show`."""

    show: Warn | None = None
    messages: list[str] = field(default_factory=list)

    def __call__(self, message: str) -> None:
        if message not in self.messages:
            self.messages.append(message)
            if self.show:
                self.show(message)

    def __iter__(self) -> Iterator[str]:
        return iter(self.messages)
