"""Knows what torch puts into a test's name: operators, modules, optimizers, dtypes, devices and wrappers.

The first four are listed in registry.json. A wrapper copies a whole test class to run it in another mode of Dynamo,
Inductor or export. For example, `MiscTests.test_a` becomes `DynamicShapesMiscTests.test_a_dynamic_shapes`.
"""

import json
import re
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, get_args

EntryKind = Literal["operator", "module", "optimizer"]

DEVICES = ("cpu", "cuda", "mps", "xpu", "hpu", "meta", "lazy", "xla", "mtia")
# Backends that live outside PyTorch. Their methods end in one of these names, and their classes end in the same name or
# in PRIVATEUSE1.
_PRIVATE_USE = ("privateuse1", "privateuseone", "openreg", "npu", "mlu", "musa")
_PRIVATE_USE_CLASS = "PRIVATEUSE1"

COPY_TESTS = "copy_tests"  # Inductor's wrapper, which copies a template's tests into a class for each device
# Each wrapper's name, and patterns for what it adds to a class and to the end of a method. The outermost is first.
_WRAPPERS = (
    ("cpp_wrapper", "(?:Cpp|Cuda|Gpu)Wrapper", "_(?:cpp|cuda|gpu)_wrapper"),
    ("compiled_autograd", "WithCompiledAutograd$", ""),
    ("dynamic_shapes", "^DynamicShapes", "_dynamic_shapes"),
    ("nested_graph_breaks", "^NestedGraphBreaks", "_nested_graph_breaks"),
    ("inline_inbuilt_nn_modules", "^InlineInbuiltNNModules", "_inline_inbuilt_nn_modules"),
    ("propagate_real_tensors", "^PropagateRealTensors", "_propagate_real_tensors"),
    ("export_serdes", "^SerDesExport(?:NonStrict)?", "_serdes(?:_strict|_non_?strict)?"),
    ("export_retrace", "^RetraceExport(?:NonStrict)?", "_retraceability(?:_strict|_non_?strict)?"),
    (
        "export_training_ir",
        "^TrainingIRToRunDecompExport(?:NonStrict)?",
        "_training_ir_to_decomp(?:_strict|_non_?strict)?",
    ),
)


class RegistryEntry(NamedTuple):
    """An operator, module or optimizer: what torch calls an OpInfo, ModuleInfo or OptimizerInfo."""

    kind: EntryKind
    name: str
    variant: str = ""

    @property
    def spelling(self) -> str:
        """How a test's name spells it, such as `linalg_cross` for `linalg.cross`."""
        return "_".join(filter(None, (self.name, self.variant))).replace(".", "_")

    def as_fields(self) -> dict[str, str]:
        """Return the fields of a DecodedTest that this entry fills."""
        fields = {self.kind: self.name, "variant": self.variant}
        return {field: value for field, value in fields.items() if value}


class Registry(NamedTuple):
    dtypes: dict[str, str]  # maps each spelling to the one in test names, such as "half" to "float16"
    dtype_groups: dict[str, list[str]]  # the dtypes that `floating_types()` and the like return
    by_spelling: dict[EntryKind, dict[str, RegistryEntry]]  # each kind's entries, by their spelling in a test's name
    lists: dict[str, list[RegistryEntry]]  # the members of op_db, unary_ufuncs, module_db and the like


@cache
def registry() -> Registry:
    data = json.loads(Path(__file__).with_name("registry.json").read_bytes())
    by_spelling: dict[EntryKind, dict[str, RegistryEntry]] = {}
    lists: dict[str, list[RegistryEntry]] = {}
    for kind in get_args(EntryKind):
        entries = {text: RegistryEntry(kind, *text.split(" ", 1)) for text in set().union(*data[kind].values())}
        by_spelling[kind] = {entry.spelling: entry for entry in entries.values()}
        lists |= {name: [entries[text] for text in members] for name, members in data[kind].items()}
    return Registry(data["dtypes"], data["dtype_groups"], by_spelling, lists)


@cache
def _namespaces(kind: EntryKind) -> set[str]:
    """Collect the dotted prefixes of registered names, such as `linalg` and `nn.functional`."""
    return {entry.name.rpartition(".")[0] for entry in registry().by_spelling[kind].values() if "." in entry.name}


def unlisted(kind: EntryKind, spelling: str) -> RegistryEntry:
    """Make an entry for a name that is newer than the registry.

    The dots of the longest known prefix are put back, so `nn_functional_new_op` becomes `nn.functional.new_op`.
    """
    fitting = (space for space in _namespaces(kind) if spelling.startswith(space.replace(".", "_") + "_"))
    namespace = max(fitting, key=len, default="")
    return RegistryEntry(kind, f"{namespace}.{spelling[len(namespace) + 1 :]}" if namespace else spelling)


class DeviceSuffix(NamedTuple):
    """A method's name in three parts: `test_add_cuda_int8` has the stem `test_add`, a device and one dtype."""

    stem: str
    device: str
    dtypes: tuple[str, ...]

    @property
    def is_known(self) -> bool:
        return self.device in DEVICES or self.device in _PRIVATE_USE

    def template_class(self, test_class: str) -> str | None:
        """Return the class that a generated class came from (TestNN for TestNNCUDA), or None if its device differs."""
        for ending in (self.device.upper(), _PRIVATE_USE_CLASS):
            if test_class.endswith(ending) and test_class != ending:
                return test_class.removesuffix(ending)
        return None

    def test_class(self, template_class: str) -> str:
        """Return the class that is generated for this device, such as TestNNCUDA for TestNN."""
        return template_class + (self.device.upper() if self.device in DEVICES else _PRIVATE_USE_CLASS)


@cache
def _dtype_endings() -> tuple[str, ...]:
    return tuple(f"_{name}" for name in sorted(set(registry().dtypes.values())))


def split_device(method: str) -> DeviceSuffix | None:
    """Split off the dtypes and the word before them. That word may be no device at all: check `is_known`."""
    dtypes: list[str] = []
    while method.endswith(_dtype_endings()):
        ending = next(ending for ending in _dtype_endings() if method.endswith(ending))
        dtypes.insert(0, ending[1:])
        method = method.removesuffix(ending)
    stem, _, device = method.rpartition("_")
    return DeviceSuffix(stem, device, tuple(dtypes)) if stem and device.isalnum() and device.islower() else None


def has_device(method: str) -> bool:
    """Say whether a method ends in a known device and any dtypes. `test_cuda` does not, as no template is left."""
    suffix = split_device(method)
    return suffix is not None and suffix.is_known and suffix.stem != "test"


def unwrap(test_class: str | None, method: str) -> tuple[str | None, str, tuple[str, ...]]:
    """Return the class and method without the well-known wrappers, and the names of those wrappers.

    When the class is given, a wrapper counts only if both the class and the method show it.
    """
    names = []
    for name, in_class, in_method in _WRAPPERS:
        ending = re.search(f"(?<!^test){in_method}$", method)
        if ending and (re.search(in_class, test_class) if test_class else in_method):
            test_class = test_class and re.sub(in_class, "", test_class)
            method = method[: ending.start()]
            names.append(name)
    return test_class or None, method, tuple(names)
