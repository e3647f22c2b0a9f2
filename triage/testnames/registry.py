"""Loads from registry.json the operators, modules, optimizers and dtypes that torch puts into test names."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, get_args

from triage.support.errors import ConfigError

_FORMAT = 1  # the version of registry.json that this code reads
EntryKind = Literal["operator", "module", "optimizer"]


@dataclass(frozen=True)
class RegistryEntry:
    """An operator, module or optimizer: what torch calls an OpInfo, ModuleInfo or OptimizerInfo.

    The attributes keep torch's names, because expressions in test files read them.
    """

    kind: EntryKind
    name: str
    variant_test_name: str = ""

    @property
    def full_name(self) -> str:
        return f"{self.name}.{self.variant_test_name}" if self.variant_test_name else self.name

    @property
    def formatted_name(self) -> str:
        """The spelling in a test's name, such as `linalg_cross` for `linalg.cross`."""
        return self.full_name.replace(".", "_")

    def as_fields(self) -> dict[str, str]:
        """Return the fields of a DecodedTest that this entry fills."""
        fields = {self.kind: self.name, "variant": self.variant_test_name}
        return {field: value for field, value in fields.items() if value}


@dataclass(frozen=True)
class Registry:
    dtypes: dict[str, str]  # maps each spelling to the one in test names, such as "half" to "float16"
    dtype_groups: dict[str, list[str]]  # the dtypes that `floating_types()` and the like return
    by_spelling: dict[EntryKind, dict[str, RegistryEntry]]  # each kind's entries, by their spelling in a test's name
    lists: dict[str, list[RegistryEntry]]  # op_db, unary_ufuncs, module_db and the like


@cache
def registry() -> Registry:
    path = Path(__file__).with_name("registry.json")
    data = json.loads(path.read_bytes())
    if data["format"] != _FORMAT:
        raise ConfigError(f"{path} has format {data['format']}, not {_FORMAT}. Run regenerate.py, which is beside it.")
    by_spelling: dict[EntryKind, dict[str, RegistryEntry]] = {}
    lists: dict[str, list[RegistryEntry]] = {}
    for kind in get_args(EntryKind):
        entries = {text: RegistryEntry(kind, *text.split(" ", 1)) for text in set().union(*data[kind].values())}
        by_spelling[kind] = {entry.formatted_name: entry for entry in entries.values()}
        lists |= {name: [entries[text] for text in members] for name, members in data[kind].items()}
    return Registry(data["dtypes"], data["dtype_groups"], by_spelling, lists)


@cache
def _namespaces(kind: EntryKind) -> set[str]:
    """Collect the dotted prefixes of registered names, such as `linalg` and `nn.functional`."""
    return {entry.name.rpartition(".")[0] for entry in registry().by_spelling[kind].values() if "." in entry.name}


def unlisted(kind: EntryKind, formatted_name: str) -> RegistryEntry:
    """Make an entry for a name that is newer than the registry.

    The dots of the longest known prefix are put back, so `nn_functional_new_op` becomes `nn.functional.new_op`.
    """
    fitting = (space for space in _namespaces(kind) if formatted_name.startswith(space.replace(".", "_") + "_"))
    namespace = max(fitting, key=len, default="")
    return RegistryEntry(kind, f"{namespace}.{formatted_name[len(namespace) + 1 :]}" if namespace else formatted_name)
