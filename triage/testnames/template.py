"""Reads a test method's decorators: what they add to its name, and which dtypes and devices it runs with."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from triage.testnames.expressions import evaluate
from triage.testnames.name_parts import NamePart, parameter_part, registry_part, unknown_part
from triage.testnames.registry import EntryKind
from triage.testnames.source import Function, SourceClass, argument, last_name
from triage.testnames.standins import Dtype

# Decorators that run a test once for each registry entry, with the entries' kind and the keyword of their list.
_REGISTRY_DECORATORS: dict[str, tuple[EntryKind, str]] = {
    "ops": ("operator", "op_list"),
    "modules": ("module", "module_info_iterable"),
    "optims": ("optimizer", "optim_info_iterable"),
}
# An unknown decorator with a name like these may add text to a test's name.
_MAY_ADD_A_PART = re.compile(r"param|(?:^|_)ops$|for_?each|sweep", re.IGNORECASE)
_WELL_KNOWN = re.compile(r"only|dtypes|(?:parametrize|ops|modules|optims)$")  # torch's own decorators
# How to show the `@only...` decorators that name a group of devices.
_CONFINEMENTS = {"onlyAccelerator": "accelerators", "onlyNativeDeviceTypes": "native device types"}
_MOST_ALIASES = 5  # assignments that are followed from a decorator's name to its definition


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
        for _ in range(_MOST_ALIASES):
            binding = self.owner.namespace.look_up(call.func) if isinstance(call.func, ast.Name) else None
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

    def _value(self, node: ast.expr | None) -> Any:
        return evaluate(node, self.owner.namespace)

    @cached_property
    def parts(self) -> list[NamePart]:
        """What each decorator can add to the name. pytest's `mark.parametrize` adds `[...]` and is left out."""
        parts = []
        for name, call in self._decorators:
            if name in _REGISTRY_DECORATORS:
                kind, keyword = _REGISTRY_DECORATORS[name]
                parts.append(registry_part(kind, self._value(argument(call, 0, keyword))))
            elif name == "parametrize" and last_name(getattr(call.func, "value", None)) != "mark":
                parts.append(parameter_part(call, self.owner.namespace))
            elif name != "parametrize" and _MAY_ADD_A_PART.search(name):
                parts.append(unknown_part())
        return parts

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
    def dtypes(self) -> list[tuple[Dtype, ...]] | None:
        """Every choice of dtypes on any device, or None when the decorators do not spell them out."""
        choices = [choice for listed in self._dtype_lists() for choice in _as_list(self._value(listed))]
        tuples = [tuple(choice) if isinstance(choice, list | tuple) else (choice,) for choice in choices]
        return tuples if tuples and all(isinstance(dtype, Dtype) for choice in tuples for dtype in choice) else None

    def _dtype_lists(self) -> Iterator[ast.expr]:
        """Yield each expression with which a decorator lists dtypes."""
        for name, call in self._decorators:
            if name == "dtypes" or name.startswith("dtypesIf"):
                yield ast.List(call.args, ast.Load())
            elif name == "parametrize" and self._value(argument(call, 0, "arg_str")) in ("dtype", "dtypes"):
                yield argument(call, 1, "arg_values") or ast.Constant(None)
            elif name in _REGISTRY_DECORATORS:
                position = 1 if name != "ops" else len(call.args)  # `@ops` takes dtypes by keyword only
                if listed := argument(call, position, "allowed_dtypes") or argument(call, position, "dtypes"):
                    yield listed

    @property
    def may_be_integral(self) -> bool:
        """Whether it can be handed a dtype that is neither floating-point nor complex."""
        if self.dtypes is not None:
            return not all(dtype.is_float_or_complex for choice in self.dtypes for dtype in choice)
        return not any(name in ("modules", "optims") for name, _ in self._decorators)

    @property
    def confined_to(self) -> tuple[str, ...]:
        """The devices that its `@only...` decorators allow: `@onlyCUDAAndPRIVATEUSE1` gives cuda and privateuse1."""
        places: list[str] = []
        for name, call in self._decorators:
            if name in ("onlyOn", "onlyNativeDeviceTypesAnd"):
                places += [_CONFINEMENTS[name.removesuffix("And")]] if name != "onlyOn" else []
                places += self.devices(argument(call, 0, "device_type" if name == "onlyOn" else "devices"))
            elif re.match("only[A-Z]", name):
                places += [_CONFINEMENTS[name]] if name in _CONFINEMENTS else _devices_in_name(name)
        return tuple(dict.fromkeys(places))

    def devices(self, node: ast.expr | None) -> list[str]:
        """List the devices in an argument such as `"cuda"` or `["cuda", "xpu"]`."""
        return [device for device in _as_list(self._value(node)) if isinstance(device, str)]


def _devices_in_name(decorator: str) -> list[str]:
    return decorator.removeprefix("only").lower().split("and")


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]
