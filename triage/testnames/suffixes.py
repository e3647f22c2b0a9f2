"""Splits off what generators add around a template's name: a device with dtypes, and wrappers.

A wrapper copies a whole test class to run it in another mode of Dynamo, Inductor or export. For example,
`MiscTests.test_a` becomes `DynamicShapesMiscTests.test_a_dynamic_shapes`.
"""

import re
from dataclasses import dataclass
from functools import cache

from triage.testnames.registry import registry

DEVICES = ("cpu", "cuda", "mps", "xpu", "hpu", "meta", "lazy", "xla", "mtia")
# Backends that live outside PyTorch. Their methods end in one of these names, and their classes end in the same name or
# in PRIVATEUSE1.
_PRIVATE_USE = ("privateuse1", "privateuseone", "openreg", "npu", "mlu", "musa")
_PRIVATE_USE_CLASS = "PRIVATEUSE1"


@dataclass(frozen=True)
class DeviceSuffix:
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


@dataclass(frozen=True)
class Wrapper:
    name: str
    in_class: str  # a pattern for what it adds to the class's name
    in_method: str  # a pattern for what it adds to the end of the method's name


COPY_TESTS = "copy_tests"  # Inductor's wrapper, which copies a template's tests into a class for each device
_WRAPPERS = (  # outermost first
    Wrapper("cpp_wrapper", "(?:Cpp|Cuda|Gpu)Wrapper", "_(?:cpp|cuda|gpu)_wrapper"),
    Wrapper("compiled_autograd", "WithCompiledAutograd$", ""),
    Wrapper("dynamic_shapes", "^DynamicShapes", "_dynamic_shapes"),
    Wrapper("nested_graph_breaks", "^NestedGraphBreaks", "_nested_graph_breaks"),
    Wrapper("inline_inbuilt_nn_modules", "^InlineInbuiltNNModules", "_inline_inbuilt_nn_modules"),
    Wrapper("propagate_real_tensors", "^PropagateRealTensors", "_propagate_real_tensors"),
    Wrapper("export_serdes", "^SerDesExport(?:NonStrict)?", "_serdes(?:_strict|_non_?strict)?"),
    Wrapper("export_retrace", "^RetraceExport(?:NonStrict)?", "_retraceability(?:_strict|_non_?strict)?"),
    Wrapper(
        "export_training_ir",
        "^TrainingIRToRunDecompExport(?:NonStrict)?",
        "_training_ir_to_decomp(?:_strict|_non_?strict)?",
    ),
)


def unwrap(test_class: str | None, method: str) -> tuple[str | None, str, tuple[str, ...]]:
    """Return the class and method without the well-known wrappers, and the names of those wrappers.

    When the class is given, a wrapper counts only if both the class and the method show it.
    """
    names = []
    for wrapper in _WRAPPERS:
        ending = re.search(f"(?<!^test){wrapper.in_method}$", method)
        if ending and (re.search(wrapper.in_class, test_class) if test_class else wrapper.in_method):
            test_class = test_class and re.sub(wrapper.in_class, "", test_class)
            method = method[: ending.start()]
            names.append(wrapper.name)
    return test_class or None, method, tuple(names)
