"""Stand-ins for the objects and functions that decorators' arguments are made of."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from triage.testnames.registry import Info

LARGEST = 5_000  # items in a list, or characters in a text
UNKNOWN: Any = object()


@dataclass(frozen=True)
class Dtype:
    name: str

    def __repr__(self) -> str:
        return f"torch.{self.name}"

    @property
    def suits_randn(self) -> bool:
        return self.name.startswith(("float", "bfloat", "complex"))


@dataclass(frozen=True)
class Device:
    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Subtest:
    arg_values: Any
    name: Any = None
    decorators: Any = None


def is_known(value: Any) -> bool:
    """Whether all of a value is known, and small enough to print or compare."""
    pending = [value]
    for _ in range(LARGEST):
        if not pending:
            return True
        item = pending.pop()
        if item is UNKNOWN or callable(item) or isinstance(item, Subtest):
            return False
        if isinstance(item, list | tuple | dict):
            pending += item.values() if isinstance(item, dict) else item
    return False


def attribute(owner: Any, name: str) -> Any:
    if isinstance(owner, Info) and name in ("name", "variant_test_name", "full_name", "formatted_name"):
        return getattr(owner, name)
    if isinstance(owner, str) and name in ("format", "replace", "join"):
        return _text_method(owner, name)
    return UNKNOWN


def _text_method(text: str, name: str) -> Callable[..., Any]:
    """The methods that could build a huge text, or reach an attribute through a format field."""

    def call(*arguments: Any) -> Any:
        simple = name != "format" or "{" not in text.replace("{}", "")
        if simple and is_known(arguments) and len(text) * len(str(arguments)) < LARGEST * LARGEST:
            return getattr(text, name)(*arguments)
        return UNKNOWN

    return call


def _of_known(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: function(*arguments) if is_known(arguments) else UNKNOWN


def _product(*factors: Iterable[Any], repeat: int = 1) -> Any:
    return itertools.product(*factors, repeat=repeat) if repeat < 20 else UNKNOWN


METHODS: dict[type, tuple[str, ...]] = {
    str: ("lower", "upper", "title", "split", "rsplit", "strip", "startswith", "endswith", "removeprefix"),
    dict: ("keys", "values", "items", "get"),
}
CALLS: dict[str, Callable[..., Any]] = {
    **{function.__name__: _of_known(function) for function in (str, repr, int, float, bool, len, range, sorted)},
    **{function.__name__: function for function in (list, tuple, zip, enumerate, reversed, filter, map, dict)},
    "set": list,
    "frozenset": list,
    "product": _product,
    "chain": itertools.chain,
    "subtest": Subtest,
    "device": _of_known(lambda *parts: Device(":".join(map(str, parts)))),
    "dtype_name": lambda dtype: dtype.name,
}
