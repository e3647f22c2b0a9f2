"""The parts that `@ops`, `@modules`, `@optims` and `@parametrize` put between a template's name and its device.

A checkout is seldom the commit that failed, and not every list can be worked out, so a part also accepts text that it
does not list, at a cost. The cheapest reading of a name wins.
"""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from triage.testnames.registry import Info, Kind, registry, unlisted
from triage.testnames.source import Namespace, argument
from triage.testnames.standins import LARGEST, UNKNOWN, Device, Dtype, Subtest, is_known
from triage.testnames.values import evaluate

LISTED, LIKELY, SHAPED, UNEXPECTED, ANYTHING, UNHEARD_OF = 0, 1, 2, 3, 5, 6
_MODES = ("train_mode", "eval_mode")


@dataclass(frozen=True)
class Piece:
    text: str
    cost: int = LISTED
    info: Info | None = None
    parameters: tuple[str, ...] = ()


@dataclass(frozen=True)
class Part:
    listed: dict[str, Piece] = field(default_factory=dict)
    otherwise: Callable[[str], Piece | None] = lambda _: None

    def read(self, text: str) -> Piece | None:
        return self.listed.get(text) or self.otherwise(text)


def open_part() -> Part:
    """For a decorator that may or may not add something."""
    return Part({"": Piece("")}, lambda text: Piece(text, ANYTHING, parameters=(text,)))


def info_part(kind: Kind, members: Any) -> Part:
    known = [info for info in members if isinstance(info, Info)] if isinstance(members, list | tuple) else []
    complete = bool(known) and len(known) == len(members)

    def pieces(info: Info, cost: int) -> Iterator[Piece]:
        yield Piece(info.formatted_name, cost, info)
        for mode in _MODES if kind == "module" else ():
            yield Piece(f"{info.formatted_name}_{mode}", cost, info, (mode,))

    def otherwise(text: str) -> Piece | None:
        mode = next((mode for mode in _MODES if kind == "module" and text.endswith(f"_{mode}")), None)
        name = text.removesuffix(f"_{mode}") if mode else text
        parameters = (mode,) if mode else ()
        if info := registry().infos[kind].get(name):
            return Piece(text, UNEXPECTED if complete else LIKELY, info, parameters)
        return Piece(text, UNHEARD_OF, unlisted(kind, name), parameters) if name else None

    return Part({piece.text: piece for info in known for piece in pieces(info, LISTED)}, otherwise)


def parameter_part(call: ast.Call, namespace: Namespace) -> Part:
    spelled = evaluate(argument(call, 0, "arg_str"), namespace)
    if not isinstance(spelled, str) or not spelled.strip(", "):
        return open_part()
    names = [name.strip() for name in spelled.split(",") if name.strip()]
    cases = evaluate(argument(call, 1, "arg_values"), namespace)
    cases = list(cases)[:LARGEST] if isinstance(cases, list | tuple | dict | str) else [UNKNOWN]
    name_fn = argument(call, 2, "name_fn")
    name_fn = None if isinstance(name_fn, ast.Constant) else name_fn
    pieces = [_piece(names, index, case, name_fn, namespace) for index, case in enumerate(cases)]
    default_names = not name_fn and not any(isinstance(case, Subtest | Info) for case in cases)
    closed = default_names and is_known(cases)
    shaped = UNHEARD_OF if closed else SHAPED

    def otherwise(text: str) -> Piece | None:
        if text.startswith(f"{names[0]}_") and len(names) == 1 and not name_fn:
            return Piece(text, shaped, parameters=(text.replace(f"{names[0]}_", f"{names[0]}=", 1),))
        if text.startswith((names[0], *registry().dtypes.values())):
            return Piece(text, shaped, parameters=(text,))
        return None if closed else Piece(text, ANYTHING, parameters=(text,) if text else ())

    return Part({piece.text: piece for piece in pieces if piece}, otherwise)


def _piece(names: list[str], index: int, case: Any, name_fn: ast.expr | None, namespace: Namespace) -> Piece | None:
    text, values = (case.name, case.arg_values) if isinstance(case, Subtest) else (None, case)
    values = values if len(names) > 1 else [values]
    if not isinstance(values, list | tuple) or len(values) != len(names):
        values = [UNKNOWN] * len(names)
    pairs = list(zip(names, values, strict=True))
    if not text:
        default = "_".join(_default_text(name, index, value) for name, value in pairs)
        text = evaluate(name_fn, namespace, *values) if name_fn else default
    if not isinstance(text, str):
        return None
    shown = [(name, value.full_name if isinstance(value, Info) else value) for name, value in pairs]
    return Piece(text, parameters=tuple(f"{name}={value}" for name, value in shown) if is_known(values) else (text,))


def _default_text(name: str, index: int, value: Any) -> str:
    if isinstance(value, Dtype | Device):
        return value.name
    if isinstance(value, Info):  # only a plain OpInfo or ModuleInfo is named; a subclass's `op3` is read by its shape
        return value.formatted_name
    return f"{name}_{value}".replace(".", "_") if isinstance(value, int | float | str) else f"{name}{index}"


def read_parts(parts: list[Part], text: str) -> tuple[Piece, ...] | None:
    """The cheapest way to share out the text after a template's name, in which each piece follows an underscore."""

    @cache
    def cheapest(part: int, start: int) -> tuple[Piece, ...] | None:
        if part == len(parts):
            return () if start == len(text) else None
        readings = [
            (piece, *rest)
            for end in range(len(text), start - 1, -1)
            if (end == len(text) or text[end] == "_")
            and (rest := cheapest(part + 1, end)) is not None
            and (piece := parts[part].read(text[start + 1 : end]))
        ]
        return min(readings, key=_preference, default=None)

    return cheapest(0, 0)


def _preference(pieces: tuple[Piece, ...]) -> tuple[int, int]:
    """At equal cost, text is more likely part of a registered name than of a parameter that could be anything."""
    return total_cost(pieces), -sum(len(piece.text) for piece in pieces if piece.info)


def total_cost(pieces: tuple[Piece, ...]) -> int:
    return sum(piece.cost for piece in pieces)
