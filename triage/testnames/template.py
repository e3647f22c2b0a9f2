"""Reads a test method's decorators: what they add to its name, and which dtypes and devices it runs with.

Each decorator that adds to the name is a NamePart, and each text that it can add is a Piece. In
`test_sum_add_dim_0_cpu`, the template `test_sum` is followed by `add` from `@ops` and `dim_0` from `@parametrize`.

Only arguments that are written out as literals are read, and a checkout is seldom the commit that failed. So a part
also accepts text that it does not list, at a higher Cost, and the cheapest way to match the whole name wins.
"""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from typing import NamedTuple

from triage.support.patterns import regex
from triage.testnames.checkout import MOST_ALIASES, Function, SourceClass, argument, last_name
from triage.testnames.registry import EntryKind, RegistryEntry, registry, unlisted

# Decorators that run a test once for each registry entry, with the entries' kind and the keyword of their list.
_REGISTRY_DECORATORS: dict[str, tuple[EntryKind, str]] = {
    "ops": ("operator", "op_list"),
    "modules": ("module", "module_info_iterable"),
    "optims": ("optimizer", "optim_info_iterable"),
}
# An unknown decorator with a name like these may add text to a test's name.
_MAY_ADD_A_PART = regex(r"param|(?:^|_)ops$|for_?each|sweep", re.IGNORECASE)
_WELL_KNOWN = regex(r"only|dtypes|(?:parametrize|ops|modules|optims)$")  # torch's own decorators
# How to show the `@only...` decorators that name a group of devices.
_CONFINEMENTS = {"onlyAccelerator": "accelerators", "onlyNativeDeviceTypes": "native device types"}
_MODULE_MODES = ("train_mode", "eval_mode")  # `@modules` may add one of these after the module's name
_UNKNOWN_DTYPE = ""  # stands for a dtype, or a list of them, that only running the file would reveal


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


class Piece(NamedTuple):
    """The text that one decorator added to a name, and what it means."""

    text: str
    cost: int = Cost.EXACT
    entry: RegistryEntry | None = None  # the operator, module or optimizer that the text names
    parameters: tuple[str, ...] = ()  # as they are shown to the user, such as "dim=0"


class NamePart(NamedTuple):
    """All the texts that one decorator can add to a name."""

    listed: dict[str, Piece]  # the texts that its arguments spell out
    otherwise: Callable[[str], Piece | None]  # reads any other text, or refuses it with None


# The part of a decorator that is not understood, which may add any text or none.
_UNKNOWN_PART = NamePart({"": Piece("")}, lambda text: Piece(text, Cost.UNEXPLAINED, parameters=(text,)))


@dataclass(eq=False)
class TemplateMethod:
    """A test method as it is written, from which torch generates a test for each device, dtype and parameter."""

    node: Function
    owner: SourceClass  # the class that defines it

    @cached_property
    def _decorators(self) -> list[tuple[str, ast.Call]]:
        """Each decorator's real name and its call, from the top down, which is their order in a test's name.

        A decorator without brackets is given as a call with no arguments.
        """
        return [self._resolve(decorator) for decorator in self.node.decorator_list]

    def _resolve(self, decorator: ast.expr) -> tuple[str, ast.Call]:
        """Find a decorator's real name and arguments behind an alias.

        It follows `import parametrize as cases`, `sizes = parametrize(...)` and `partial(ops, ...)`.
        """
        call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
        for _ in range(MOST_ALIASES):
            binding = self.owner.definitions.get(call.func.id) if isinstance(call.func, ast.Name) else None
            if isinstance(binding, ast.ImportFrom):
                return binding.names[0].name, call
            if isinstance(binding, ast.Call):
                function, *bound = binding.args if last_name(binding) == "partial" else [binding.func, *binding.args]
                call = ast.Call(function, [*bound, *call.args], [*call.keywords, *binding.keywords])
            elif isinstance(binding, ast.Name | ast.Attribute):
                call = ast.Call(binding, call.args, call.keywords)
            elif binding and not _WELL_KNOWN.match(last_name(call)) and "arametriz" in ast.dump(binding):
                return "custom parametrizer", call  # this name matches _MAY_ADD_A_PART
        return last_name(call), call

    @cached_property
    def parts(self) -> list[NamePart]:
        """What each decorator can add to the name. pytest's `mark.parametrize` adds `[...]` and is left out."""
        parts = []
        for name, call in self._decorators:
            if name in _REGISTRY_DECORATORS:
                kind, keyword = _REGISTRY_DECORATORS[name]
                parts.append(_registry_part(kind, last_name(argument(call, 0, keyword))))
            elif name == "parametrize" and last_name(getattr(call.func, "value", None)) != "mark":
                parts.append(_parameter_part(call))
            elif name != "parametrize" and _MAY_ADD_A_PART.search(name):
                parts.append(_UNKNOWN_PART)
        return parts

    def read(self, text: str) -> tuple[Piece, ...] | None:
        """Divide the text after the template's name among its parts, in order, in the cheapest way.

        Each piece follows an underscore but may hold more, so `_linalg_cross_dim_0` can be cut in several places.
        Return None when no way of cutting it suits the parts.
        """

        @cache
        def cheapest(index: int, start: int) -> tuple[Piece, ...] | None:
            """Match `text[start:]` with `parts[index:]`."""
            if index == len(self.parts):
                return () if start == len(text) else None
            part, readings = self.parts[index], []
            for end in range(len(text), start - 1, -1):
                if text[end : end + 1] in ("", "_") and (rest := cheapest(index + 1, end)) is not None:
                    words = text[start + 1 : end]
                    if piece := part.listed.get(words) or part.otherwise(words):
                        readings.append((piece, *rest))
            return min(readings, key=_preference, default=None)

        return cheapest(0, 0)

    @cached_property
    def arguments(self) -> set[str]:
        signature = self.node.args
        return {arg.arg for arg in (*signature.posonlyargs, *signature.args, *signature.kwonlyargs)}

    @property
    def takes_dtypes(self) -> bool:
        """Whether its generated names may end in dtypes."""
        return bool(self.arguments & {"dtype", "dtypes"} or self.node.args.kwarg or self.needs_dtypes)

    @property
    def needs_dtypes(self) -> bool:
        """Whether its generated names must end in dtypes."""
        return any(name in ("dtypes", "modules", "optims") for name, _ in self._decorators)

    @property
    def needs_device(self) -> bool:
        """Whether it has a decorator that only `instantiate_device_type_tests` understands."""
        return self.needs_dtypes or any(name == "ops" for name, _ in self._decorators)

    @cached_property
    def _dtype_choices(self) -> list[tuple[str, ...]]:
        """Each choice of dtypes that a decorator lists, for any device."""
        lists: list[ast.expr | None] = []
        for name, call in self._decorators:
            if name == "dtypes" or name.startswith("dtypesIf"):
                lists.append(ast.List(call.args, ast.Load()))
            elif name == "parametrize" and strings(argument(call, 0, "arg_str")) in (["dtype"], ["dtypes"]):
                lists.append(argument(call, 1, "arg_values"))
            elif name in _REGISTRY_DECORATORS:
                position = 1 if name != "ops" else len(call.args)  # `@ops` takes dtypes by keyword only
                listed = argument(call, position, "allowed_dtypes") or argument(call, position, "dtypes")
                if listed and "OpDTypes" not in ast.unparse(listed):  # that leaves the choice to each operator
                    lists.append(listed)
        return [choice for listed in lists for choice in _dtypes_in(listed)]

    def rules_out(self, dtypes: tuple[str, ...]) -> bool:
        """Say whether its decorators spell out all its dtypes, and these are not among them."""
        choices = self._dtype_choices
        return bool(choices) and dtypes not in choices and not any(_UNKNOWN_DTYPE in choice for choice in choices)

    @property
    def runs_with_integers(self) -> bool:
        """Whether it is handed a dtype that is neither floating-point nor complex, as far as the source shows."""
        if not self._dtype_choices:
            return self.takes_dtypes and not any(name in ("modules", "optims") for name, _ in self._decorators)
        known = {dtype for choice in self._dtype_choices for dtype in choice} - {_UNKNOWN_DTYPE}
        return not all(dtype.startswith(("float", "bfloat", "complex")) for dtype in known)

    @property
    def confined_to(self) -> tuple[str, ...]:
        """The devices that its `@only...` decorators allow: `@onlyCUDAAndPRIVATEUSE1` gives cuda and privateuse1."""
        places: list[str] = []
        for name, call in self._decorators:
            if name == "onlyOn":
                places += strings(argument(call, 0, "device_type"))
            elif group := _CONFINEMENTS.get(name.removesuffix("And")):
                places += [group, *strings(argument(call, 0, "devices"))]
            elif re.match("only[A-Z]", name):
                places += name.removeprefix("only").lower().split("and")
        return tuple(dict.fromkeys(places))


def _preference(pieces: tuple[Piece, ...]) -> tuple[int, int]:
    """Sort by cost. At equal cost, prefer the reading that gives more text to registered names than to parameters."""
    return sum(piece.cost for piece in pieces), -sum(len(piece.text) for piece in pieces if piece.entry)


def _registry_part(kind: EntryKind, list_name: str) -> NamePart:
    """Make the part for `@ops`, `@modules` or `@optims`. Its members are known if it is given one of torch's lists."""
    members = registry().lists.get(list_name)

    def read(text: str) -> Piece | None:
        modes = tuple(mode for mode in _MODULE_MODES if kind == "module" and text.endswith(f"_{mode}"))
        name = text.removesuffix(f"_{modes[0]}") if modes else text
        if entry := registry().by_spelling[kind].get(name):
            cost = Cost.LIKELY if not members else Cost.EXACT if entry in members else Cost.UNEXPECTED
            return Piece(text, cost, entry, modes)
        return Piece(text, Cost.UNHEARD_OF, unlisted(kind, name), modes) if name else None

    return NamePart({}, read)


def _parameter_part(call: ast.Call) -> NamePart:
    """Make the part for `@parametrize("dim", [0, 1])`, which in this example lists `dim_0` and `dim_1`."""
    names = " ".join(strings(argument(call, 0, "arg_str"))).replace(",", " ").split()
    if not names:
        return _UNKNOWN_PART
    cases, has_name_function = argument(call, 1, "arg_values"), argument(call, 2, "name_fn") is not None
    pieces = []
    if isinstance(cases, ast.List | ast.Tuple) and not has_name_function:
        pieces = [_piece_for_case(names, index, case) for index, case in enumerate(cases.elts)]
    all_listed = bool(pieces) and all(pieces)
    # Text that looks like this parameter is plausible, unless every text that it can add is already listed.
    unlisted_cost = Cost.UNHEARD_OF if all_listed else Cost.PLAUSIBLE

    def otherwise(text: str) -> Piece | None:
        if text.startswith(f"{names[0]}_") and len(names) == 1 and not has_name_function:
            return Piece(text, unlisted_cost, parameters=(text.replace(f"{names[0]}_", f"{names[0]}=", 1),))
        if text.startswith((names[0], *registry().dtypes.values())):
            return Piece(text, unlisted_cost, parameters=(text,))
        return None if all_listed else Piece(text, Cost.UNEXPLAINED, parameters=(text,) if text else ())

    return NamePart({piece.text: piece for piece in pieces if piece}, otherwise)


def _piece_for_case(names: list[str], index: int, case: ast.expr) -> Piece | None:
    """Name one case of `@parametrize` as torch does. Return None if it is not written as a literal.

    A `subtest` may have its own name. Otherwise a dtype is spelt `float32`, p=0.5 is `p_0_5`, and any other value of
    `shape` at index 2 is `shape2`.
    """
    own_name = ""
    if isinstance(case, ast.Call) and last_name(case) == "subtest" and case.args:
        own_name, case = "".join(strings(argument(case, 1, "name"))), case.args[0]
    texts, parameters = [], []
    try:
        for name, node in zip(names, _items(case) if len(names) > 1 else [case], strict=True):
            value = ast.unparse(node) if (dtype := _dtype(node)) else ast.literal_eval(node)
            is_spelt_out = isinstance(value, int | float | str)
            texts.append(dtype or (f"{name}_{value}".replace(".", "_") if is_spelt_out else f"{name}{index}"))
            parameters.append(f"{name}={value}")
    except (ValueError, TypeError):
        return Piece(own_name, parameters=(own_name,)) if own_name else None
    return Piece(own_name or "_".join(texts), parameters=tuple(parameters))


def _dtypes_in(listed: ast.expr | None) -> Iterator[tuple[str, ...]]:
    """Yield each choice in a list such as `[torch.int, (torch.int, torch.bool), *floating_types_and(torch.half)]`."""
    if isinstance(listed, ast.Call) and last_name(listed) in registry().dtype_groups:
        yield from ((dtype,) for dtype in registry().dtype_groups[last_name(listed)])
        listed = ast.List(listed.args, ast.Load())
    for item in _items(listed):
        yield from _dtypes_in(item.value) if isinstance(item, ast.Starred) else [tuple(map(_dtype, _items(item)))]


def _dtype(node: ast.expr | None) -> str:
    """Return "float16" for `torch.half`."""
    if isinstance(node, ast.Attribute) and last_name(node.value) == "torch":
        return registry().dtypes.get(node.attr, _UNKNOWN_DTYPE)
    return _UNKNOWN_DTYPE


def strings(node: ast.expr | None) -> list[str]:
    """List the strings in an argument such as `"cuda"` or `["cuda", "xpu"]`."""
    return [item.value for item in _items(node) if isinstance(item, ast.Constant) and isinstance(item.value, str)]


def _items(node: ast.expr | None) -> list[ast.expr]:
    """List the items of a list or a tuple. Any other expression is its own only item."""
    return node.elts if isinstance(node, ast.List | ast.Tuple) else [node] if node else []
