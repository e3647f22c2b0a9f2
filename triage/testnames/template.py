"""A test method's decorators: the parts that they add to its name, its dtypes and the devices that it is kept to."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from triage.testnames.parts import Part, info_part, open_part, parameter_part
from triage.testnames.registry import Kind
from triage.testnames.source import Function, SourceClass, argument, last_name
from triage.testnames.standins import Dtype
from triage.testnames.values import evaluate

_OVER_INFOS: dict[str, tuple[Kind, str]] = {
    "ops": ("operator", "op_list"),
    "modules": ("module", "module_info_iterable"),
    "optims": ("optimizer", "optim_info_iterable"),
}
_MAY_ADD_A_PART = re.compile(r"param|(?:^|_)ops$|for_?each|sweep", re.IGNORECASE)
_WELL_KNOWN = re.compile(r"only|dtypes|(?:parametrize|ops|modules|optims)$")
_CONFINEMENTS = {"onlyAccelerator": "accelerators", "onlyNativeDeviceTypes": "native device types"}
_MOST_ALIASES = 5


@dataclass(eq=False)
class TemplateMethod:
    node: Function
    owner: SourceClass

    @cached_property
    def _decorators(self) -> list[tuple[str, ast.Call]]:
        """Top first, which is the order of their parts in a name. One without arguments reads as a call with none."""
        return [self._resolve(decorator) for decorator in self.node.decorator_list]

    def _resolve(self, decorator: ast.expr) -> tuple[str, ast.Call]:
        """Sees through `import parametrize as cases`, `sizes = parametrize(...)` and `partial(ops, ...)`."""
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
                return "custom parametrizer", call
        return last_name(call), call

    def _value(self, node: ast.expr | None) -> Any:
        return evaluate(node, self.owner.namespace)

    @cached_property
    def parts(self) -> list[Part]:
        parts = []
        for name, call in self._decorators:
            if name in _OVER_INFOS:
                kind, keyword = _OVER_INFOS[name]
                parts.append(info_part(kind, self._value(argument(call, 0, keyword))))
            elif name == "parametrize" and last_name(getattr(call.func, "value", None)) != "mark":
                parts.append(parameter_part(call, self.owner.namespace))
            elif name != "parametrize" and _MAY_ADD_A_PART.search(name):
                parts.append(open_part())
        return parts

    @cached_property
    def arguments(self) -> set[str]:
        signature = self.node.args
        return {arg.arg for arg in (*signature.posonlyargs, *signature.args, *signature.kwonlyargs)}

    @property
    def takes_dtypes(self) -> bool:
        return bool(self.arguments & {"dtype", "dtypes"} or self.node.args.kwarg or self.needs_dtypes)

    @property
    def needs_dtypes(self) -> bool:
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
        for name, call in self._decorators:
            if name == "dtypes" or name.startswith("dtypesIf"):
                yield ast.List(call.args, ast.Load())
            elif name == "parametrize" and self._value(argument(call, 0, "arg_str")) in ("dtype", "dtypes"):
                yield argument(call, 1, "arg_values") or ast.Constant(None)
            elif name in _OVER_INFOS:
                position = 1 if name != "ops" else len(call.args)
                if listed := argument(call, position, "allowed_dtypes") or argument(call, position, "dtypes"):
                    yield listed

    @property
    def may_be_integral(self) -> bool:
        """Whether it can be handed a dtype that is neither floating-point nor complex."""
        if self.dtypes is not None:
            return not all(dtype.suits_randn for choice in self.dtypes for dtype in choice)
        return not any(name in ("modules", "optims") for name, _ in self._decorators)

    @property
    def confined_to(self) -> tuple[str, ...]:
        places: list[str] = []
        for name, call in self._decorators:
            if name in ("onlyOn", "onlyNativeDeviceTypesAnd"):
                places += [_CONFINEMENTS[name.removesuffix("And")]] if name != "onlyOn" else []
                places += self.devices(argument(call, 0, "device_type" if name == "onlyOn" else "devices"))
            elif re.match("only[A-Z]", name):
                places += [_CONFINEMENTS[name]] if name in _CONFINEMENTS else name[4:].lower().split("and")
        return tuple(dict.fromkeys(places))

    def devices(self, node: ast.expr | None) -> list[str]:
        """The device names in an argument that is one name or several."""
        return [device for device in _as_list(self._value(node)) if isinstance(device, str)]


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]
