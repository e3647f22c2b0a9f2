"""The parts that a generated name is made of, and the scale on which rival explanations of it are compared."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache
from typing import Any

from triage.testnames.expressions import evaluate
from triage.testnames.registry import EntryKind, RegistryEntry, registry, unlisted
from triage.testnames.source import Namespace, argument
from triage.testnames.standins import MOST_ITEMS, UNKNOWN, Device, Dtype, Subtest, is_known


class Cost(IntEnum):
    """How far one step of an explanation strays from what the source says.

    The costs of all its steps are added, and the explanation with the lowest sum wins. They are ranks, not
    probabilities: two small doubts weigh as much as one larger doubt.
    """

    EXACT = 0  # the source spells it out
    LIKELY = 1  # nothing speaks against it, as with a registered operator where the decorator's list is unknown
    PLAUSIBLE = 2  # it only has the right shape, such as `dim_3` for a parameter `dim` whose values are unknown
    UNEXPECTED = 3  # it is a real operator, device or dtype, but the template lists others
    UNEXPLAINED = 5  # any text would have fitted as well; from this cost up, a piece is reported as a guess
    UNHEARD_OF = 6  # it is in neither the registry nor a parameter's complete list of values


# Matches the text that `@ops`, `@modules`, `@optims` and `@parametrize` put between a template's name and its device.
# Each decorator is a NamePart, and each text that it can add is a Piece. In `test_sum_add_dim_0_cpu`, the template
# `test_sum` is followed by the piece `add` from `@ops` and the piece `dim_0` from `@parametrize`.
#
# A checkout is seldom the commit that failed, and not every decorator's values can be worked out. So a part also
# accepts text that it does not list, at a higher Cost, and the cheapest way to match the whole name wins.

_MODULE_MODES = ("train_mode", "eval_mode")  # `@modules` may add one of these after the module's name


@dataclass(frozen=True)
class Piece:
    """The text that one decorator added to a name, and what it means."""

    text: str
    cost: int = Cost.EXACT
    entry: RegistryEntry | None = None  # the operator, module or optimizer that the text names
    parameters: tuple[str, ...] = ()  # as they are shown to the user, such as "dim=0"


@dataclass(frozen=True)
class NamePart:
    """All the texts that one decorator can add to a name."""

    listed: dict[str, Piece] = field(default_factory=dict)  # the texts that its arguments spell out
    otherwise: Callable[[str], Piece | None] = lambda _: None  # reads any other text, or refuses it with None

    def read(self, text: str) -> Piece | None:
        return self.listed.get(text) or self.otherwise(text)


def unknown_part() -> NamePart:
    """Make the part for a decorator that is not understood, which may add any text or none."""
    return NamePart({"": Piece("")}, lambda text: Piece(text, Cost.UNEXPLAINED, parameters=(text,)))


def registry_part(kind: EntryKind, members: Any) -> NamePart:
    """Make the part for `@ops`, `@modules` or `@optims`, whose list of `members` may be partly or wholly UNKNOWN."""
    known = (
        [entry for entry in members if isinstance(entry, RegistryEntry)] if isinstance(members, list | tuple) else []
    )
    complete = bool(known) and len(known) == len(members)

    def pieces(entry: RegistryEntry, cost: int) -> Iterator[Piece]:
        yield Piece(entry.formatted_name, cost, entry)
        for mode in _MODULE_MODES if kind == "module" else ():
            yield Piece(f"{entry.formatted_name}_{mode}", cost, entry, (mode,))

    def otherwise(text: str) -> Piece | None:
        mode = next((mode for mode in _MODULE_MODES if kind == "module" and text.endswith(f"_{mode}")), None)
        name = text.removesuffix(f"_{mode}") if mode else text
        parameters = (mode,) if mode else ()
        if entry := registry().by_spelling[kind].get(name):
            return Piece(text, Cost.UNEXPECTED if complete else Cost.LIKELY, entry, parameters)
        return Piece(text, Cost.UNHEARD_OF, unlisted(kind, name), parameters) if name else None

    return NamePart({piece.text: piece for entry in known for piece in pieces(entry, Cost.EXACT)}, otherwise)


def parameter_part(call: ast.Call, namespace: Namespace) -> NamePart:
    """Make the part for `@parametrize("dim", [0, 1])`, which in this example lists `dim_0` and `dim_1`."""
    joined_names = evaluate(argument(call, 0, "arg_str"), namespace)
    if not isinstance(joined_names, str) or not joined_names.strip(", "):
        return unknown_part()
    names = [name.strip() for name in joined_names.split(",") if name.strip()]
    cases = evaluate(argument(call, 1, "arg_values"), namespace)
    cases = list(cases)[:MOST_ITEMS] if isinstance(cases, list | tuple | dict | str) else [UNKNOWN]
    name_fn = argument(call, 2, "name_fn")
    name_fn = None if isinstance(name_fn, ast.Constant) else name_fn
    pieces = [_piece_for_case(names, index, case, name_fn, namespace) for index, case in enumerate(cases)]
    default_names = not name_fn and not any(isinstance(case, Subtest | RegistryEntry) for case in cases)
    all_listed = default_names and is_known(cases)
    # Text that looks like this parameter is plausible, unless every text that it can add is already listed.
    unlisted_cost = Cost.UNHEARD_OF if all_listed else Cost.PLAUSIBLE

    def otherwise(text: str) -> Piece | None:
        if text.startswith(f"{names[0]}_") and len(names) == 1 and not name_fn:
            return Piece(text, unlisted_cost, parameters=(text.replace(f"{names[0]}_", f"{names[0]}=", 1),))
        if text.startswith((names[0], *registry().dtypes.values())):
            return Piece(text, unlisted_cost, parameters=(text,))
        return None if all_listed else Piece(text, Cost.UNEXPLAINED, parameters=(text,) if text else ())

    return NamePart({piece.text: piece for piece in pieces if piece}, otherwise)


def _piece_for_case(
    names: list[str], index: int, case: Any, name_fn: ast.expr | None, namespace: Namespace
) -> Piece | None:
    """Name one case of `@parametrize` as torch does: by its subtest's name, else by `name_fn`, else by its values.

    Return None when the name cannot be worked out.
    """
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
    shown = [(name, value.full_name if isinstance(value, RegistryEntry) else value) for name, value in pairs]
    return Piece(text, parameters=tuple(f"{name}={value}" for name, value in shown) if is_known(values) else (text,))


def _default_text(name: str, index: int, value: Any) -> str:
    """Spell one value as torch does: `float32` for a dtype, `p_0_5` for p=0.5, `shape2` for a tuple at index 2."""
    if isinstance(value, Dtype | Device):
        return value.name
    # torch uses the name only for a plain OpInfo or ModuleInfo. A subclass becomes `op3`, read as unlisted text.
    if isinstance(value, RegistryEntry):
        return value.formatted_name
    return f"{name}_{value}".replace(".", "_") if isinstance(value, int | float | str) else f"{name}{index}"


def read_parts(parts: list[NamePart], text: str) -> tuple[Piece, ...] | None:
    """Divide the text after a template's name among its parts, in order, in the cheapest way.

    Each piece follows an underscore but may hold more, so `_linalg_cross_dim_0` can be cut in several places. Return
    None when no way of cutting it suits the parts.
    """

    @cache
    def cheapest(part: int, start: int) -> tuple[Piece, ...] | None:
        """Match `text[start:]` with `parts[part:]`."""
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
    """Sort by cost. At equal cost, prefer the reading that gives more text to registered names than to parameters."""
    return total_cost(pieces), -sum(len(piece.text) for piece in pieces if piece.entry)


def total_cost(pieces: tuple[Piece, ...]) -> int:
    return sum(piece.cost for piece in pieces)
