"""A rule that `init` proposes, and how it and other values are written in TOML."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import tomlkit
from tomlkit.items import Array, Item

_LONGEST_LINE = 110

Value = str | Sequence[str] | Mapping[str, "Value"]


@dataclass(frozen=True)
class Proposal:
    keys: Mapping[str, Value]
    obstacle: str = ""  # why it is written commented out

    @property
    def labels(self) -> list[str]:
        return list(self.keys.get("add", ()))

    def as_toml(self) -> str:
        text = "\n".join(["[[rules]]", *(f"{key} = {toml(value)}" for key, value in self.keys.items())])
        lines = text.split("\n")
        if self.obstacle:
            plain = "".join(filter(str.isprintable, self.obstacle))
            lines = [f"# {line}" for line in (f"# {plain}", *lines)]
        return "".join(f"{line}\n" for line in lines)


def toml(value: Value) -> str:
    """A value to stand after `key =`. A long list takes several lines."""
    item = _item(value)
    if isinstance(item, Array):
        item.multiline(len(item.as_string()) > _LONGEST_LINE)
    return item.as_string()


def _item(value: Value) -> Item:
    if not isinstance(value, Mapping):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update(value)
    return table
