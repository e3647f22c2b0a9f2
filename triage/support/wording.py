"""Lists, counts and chances, as messages and reports word them."""

from collections.abc import Iterable


def named(names: Iterable[str], most: int, separator: str = ", ") -> str:
    """List the first `most` names and count the rest, as in "a, b and 3 more"."""
    names = list(names)
    shown = separator.join(names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(chance: float) -> str:
    """No guess is ever certain."""
    return f"{min(chance, 0.99):.0%}"
