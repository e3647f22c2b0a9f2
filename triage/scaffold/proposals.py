"""A rule that `init` proposes, and how it and other values are written in TOML."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

_LINE_LENGTH = 110

Value = str | Iterable[str] | Mapping[str, "Value"]


@dataclass(frozen=True)
class Proposal:
    keys: Mapping[str, Value]
    obstacle: str = ""  # why it is written commented out

    @property
    def labels(self) -> list[str]:
        return list(self.keys.get("add", ()))

    def as_toml(self) -> str:
        lines = ["[[rules]]", *(f"{key} = {_inline(value)}" for key, value in self.keys.items())]
        if self.obstacle:
            lines = [f"# {line}" for line in (f"# {_printable(self.obstacle)}", *lines)]
        return "".join(f"{line}\n" for line in lines)


def quoted(value: object) -> str:
    """A JSON string is also one in TOML and YAML, but for the delete character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def array(names: Iterable[str]) -> str:
    """A TOML array, over several lines when it is long."""
    lines = [""]
    for item in map(quoted, names):
        if lines[-1] and len(lines[-1]) + len(item) > _LINE_LENGTH:
            lines.append("")
        lines[-1] += f" {item},"
    return f"[{lines[0].strip(' ,')}]" if len(lines) == 1 else "[\n" + "".join(f" {line}\n" for line in lines) + "]"


def _inline(value: Value) -> str:
    if isinstance(value, str):
        reads_better_unescaped = "\\" in value and "'" not in value and value.isprintable()
        return f"'{value}'" if reads_better_unescaped else quoted(value)
    if isinstance(value, Mapping):
        return f"{{ {', '.join(f'{key} = {_inline(item)}' for key, item in value.items())} }}"
    return f"[{', '.join(map(_inline, value))}]"


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
