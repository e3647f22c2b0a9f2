"""Failures that a user can mend, whose messages name the cause, and warnings that are shown once."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from pydantic import ValidationError

from triage.support.wording import named

MOST_PROBLEMS_SHOWN = 5  # in one message about an invalid file

# The project is on no package index, so installing it by name would fetch a stranger's package.
INSTALL_ADVICE = 'In a clone of the action, run: pip install ".[learn]"'

Warn = Callable[[str], None]


class TriageError(Exception):
    """Base of every expected failure."""


class InputError(TriageError):
    """A file, argument or action input cannot be read."""


class ConfigError(TriageError):
    """The configuration folder is invalid, or does not fit the repository."""


def describe_invalid(error: ValidationError) -> str:
    """Pydantic's findings as `place: problem`, without the offending values, which may be long or secret."""
    problems = []
    for problem in error.errors():
        unknown = problem["type"] == "extra_forbidden"
        text = "unknown key; check its spelling" if unknown else problem["msg"].removeprefix("Value error, ")
        problems.append(f"{key_path(problem['loc'])}: {text}" if problem["loc"] else text)
    return named(problems, MOST_PROBLEMS_SHOWN, "; ")


def key_path(place: Iterable[str | int]) -> str:
    """A place in a file, such as `rules[0].when.is`. List positions count from 0."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")


def refuse_newer_format(content: object, place: str, readable: int = 1, kind: type[TriageError] = InputError) -> None:
    """Raise an error if stored content has a `format_version` above the one that this release can read."""
    version = content.get("format_version") if isinstance(content, dict) else None
    if isinstance(version, int) and version > readable:
        raise kind(f"{place} has format version {version}, and this release reads {readable}. Upgrade the action.")


@dataclass
class WarnOnce:
    """Call it with messages. Each new one is kept in `messages` and passed on to `show`."""

    show: Warn | None = None
    messages: list[str] = field(default_factory=list)

    def __call__(self, *messages: str) -> None:
        for message in messages:
            if message not in self.messages:
                self.messages.append(message)
                if self.show:
                    self.show(message)

    def __iter__(self) -> Iterator[str]:
        return iter(self.messages)
