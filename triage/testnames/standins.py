"""Harmless stand-ins for the torch objects and Python functions that appear in decorators' arguments."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from triage.testnames.registry import RegistryEntry

MOST_ITEMS = 5_000  # items in a list that is worked out
_LONGEST_TEXT = 25_000_000  # characters that `format`, `replace` or `join` might build
_REPEAT_LIMIT = 20  # `itertools.product` is worked out only with a `repeat` below this
UNKNOWN: Any = object()  # stands for any value that cannot be worked out without running the file


@dataclass(frozen=True)
class Dtype:
    """Stands in for a `torch.dtype`."""

    name: str

    def __repr__(self) -> str:
        return f"torch.{self.name}"

    @property
    def is_float_or_complex(self) -> bool:
        return self.name.startswith(("float", "bfloat", "complex"))


@dataclass(frozen=True)
class Device:
    """Stands in for a `torch.device`."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Subtest:
    """Stands in for torch's `subtest(...)`, a case of `@parametrize` that may have its own name."""

    arg_values: Any
    name: Any = None
    decorators: Any = None


def is_known(value: Any) -> bool:
    """Say whether a value is plain data with nothing UNKNOWN in it, and small enough to print or compare."""
    pending = [value]
    for _ in range(MOST_ITEMS):
        if not pending:
            return True
        item = pending.pop()
        if item is UNKNOWN or callable(item) or isinstance(item, Subtest):
            return False
        if isinstance(item, list | tuple | dict):
            pending += item.values() if isinstance(item, dict) else item
    return False


def attribute(owner: Any, name: str) -> Any:
    """Read an attribute of a registry entry, or a guarded method of a string. Any other attribute is UNKNOWN."""
    if isinstance(owner, RegistryEntry) and name in ("name", "variant_test_name", "full_name", "formatted_name"):
        return getattr(owner, name)
    if isinstance(owner, str) and name in ("format", "replace", "join"):
        return _guarded_text_method(owner, name)
    return UNKNOWN


def _guarded_text_method(text: str, name: str) -> Callable[..., Any]:
    """Wrap a string method so that it cannot build a huge text, or reach an attribute through `{0.name}`."""

    def call(*arguments: Any) -> Any:
        simple = name != "format" or "{" not in text.replace("{}", "")
        if simple and is_known(arguments) and len(text) * len(str(arguments)) < _LONGEST_TEXT:
            return getattr(text, name)(*arguments)
        return UNKNOWN

    return call


def _if_arguments_known(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a function so that it returns UNKNOWN unless all its arguments are known."""
    return lambda *arguments: function(*arguments) if is_known(arguments) else UNKNOWN


def _product(*factors: Iterable[Any], repeat: int = 1) -> Any:
    return itertools.product(*factors, repeat=repeat) if repeat < _REPEAT_LIMIT else UNKNOWN


# The methods that an expression may call as they are, by the type of their object.
SAFE_METHODS: dict[type, tuple[str, ...]] = {
    str: ("lower", "upper", "title", "split", "rsplit", "strip", "startswith", "endswith", "removeprefix"),
    dict: ("keys", "values", "items", "get"),
}
# The functions that an expression may call, by name. Sets become lists, so that their order is fixed.
SAFE_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{
        function.__name__: _if_arguments_known(function)
        for function in (str, repr, int, float, bool, len, range, sorted)
    },
    **{function.__name__: function for function in (list, tuple, zip, enumerate, reversed, filter, map, dict)},
    "set": list,
    "frozenset": list,
    "product": _product,
    "chain": itertools.chain,
    "subtest": Subtest,
    "device": _if_arguments_known(lambda *parts: Device(":".join(map(str, parts)))),
    "dtype_name": lambda dtype: dtype.name,
}
