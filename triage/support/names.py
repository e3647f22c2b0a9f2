"""Sets and mappings of names that GitHub compares without regard to letter case: labels, logins and issue types.

Both keep their names case-folded, so iterating gives those and not the original spellings.
"""

from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from typing import Any, Self, TypeVar

Value = TypeVar("Value")


def same_name(one: str | None, other: str | None) -> bool:
    """Whether the two differ only in letter case. A missing or empty name is the same as no other."""
    return bool(one and other and one.casefold() == other.casefold())


class Names(frozenset[str]):
    """A set in which `"Bug" in Names(["bug"])`. To the right of `|`, `&` and `-` may stand any iterable of names."""

    def __new__(cls, names: Iterable[str | None] = ()) -> Self:
        """None and empty names are left out, so a label that is not configured needs no test."""
        return super().__new__(cls, [name.casefold() for name in names if name])

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and super().__contains__(name.casefold())

    def __or__(self, other: Iterable[Any]) -> "Names":
        return Names([*self, *other])

    def __and__(self, other: Iterable[Any]) -> "Names":
        return Names(name for name in other if name in self)

    def __sub__(self, other: Iterable[Any]) -> "Names":
        return Names(self.difference(Names(other)))


class ByName(MutableMapping[str, Value]):
    """A dictionary in which `"Bug"` and `"bug"` are the same key."""

    def __init__(self, items: Mapping[str, Value] | None = None) -> None:
        self._items = {name.casefold(): value for name, value in (items or {}).items()}

    def __getitem__(self, name: str) -> Value:
        return self._items[name.casefold()]

    def __setitem__(self, name: str, value: Value) -> None:
        self._items[name.casefold()] = value

    def __delitem__(self, name: str) -> None:
        del self._items[name.casefold()]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)


NO_NAMES = Names()
