"""The names that torch puts into generated tests: operators, modules, optimizers and dtypes."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, get_args

from triage.errors import ConfigError
from triage.files import read_text

_FORMAT = 1
Kind = Literal["operator", "module", "optimizer"]


@dataclass(frozen=True)
class Info:
    """An OpInfo, ModuleInfo or OptimizerInfo. The attributes are spelled as in torch, where test files read them."""

    kind: Kind
    name: str
    variant_test_name: str = ""

    @property
    def full_name(self) -> str:
        return f"{self.name}.{self.variant_test_name}" if self.variant_test_name else self.name

    @property
    def formatted_name(self) -> str:
        return self.full_name.replace(".", "_")

    def as_fields(self) -> dict[str, str]:
        fields = {self.kind: self.name, "variant": self.variant_test_name}
        return {field: value for field, value in fields.items() if value}


@dataclass(frozen=True)
class Registry:
    dtypes: dict[str, str]  # every spelling, such as "half", to the name in a test
    dtype_groups: dict[str, list[str]]
    infos: dict[Kind, dict[str, Info]]  # by formatted name
    lists: dict[str, list[Info]]  # op_db, unary_ufuncs, module_db and the like


def by_formatted_name(infos: Iterable[Info]) -> dict[str, Info]:
    return {info.formatted_name: info for info in infos}


@cache
def registry() -> Registry:
    path = Path(__file__).with_name("registry.json")
    data = json.loads(read_text(path))
    if data["format"] != _FORMAT:
        raise ConfigError(f"{path} has format {data['format']}, not {_FORMAT}. Run regenerate.py, which is beside it.")
    infos: dict[Kind, dict[str, Info]] = {}
    lists: dict[str, list[Info]] = {}
    for kind in get_args(Kind):
        entries = {entry: Info(kind, *entry.split(" ", 1)) for entry in set().union(*data[kind].values())}
        infos[kind] = by_formatted_name(entries.values())
        lists |= {name: [entries[entry] for entry in members] for name, members in data[kind].items()}
    return Registry(data["dtypes"], data["dtype_groups"], infos, lists)


@cache
def _namespaces(kind: Kind) -> set[str]:
    return {info.name.rpartition(".")[0] for info in registry().infos[kind].values() if "." in info.name}


def unlisted(kind: Kind, formatted_name: str) -> Info:
    """A name newer than the registry, with the dots of the longest namespace that it begins with."""
    fitting = (space for space in _namespaces(kind) if formatted_name.startswith(space.replace(".", "_") + "_"))
    namespace = max(fitting, key=len, default="")
    return Info(kind, f"{namespace}.{formatted_name[len(namespace) + 1 :]}" if namespace else formatted_name)
