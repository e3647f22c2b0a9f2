"""What generators add round a template's name: a device with dtypes, and Dynamo's and Inductor's wrappers."""

import re
from dataclasses import dataclass
from functools import cache

from triage.testnames.registry import registry

DEVICES = ("cpu", "cuda", "mps", "xpu", "hpu", "meta", "lazy", "xla", "mtia")
# An out-of-tree backend gives the method its own name, and the class that or PRIVATEUSE1.
_PRIVATE_USE = ("privateuse1", "privateuseone", "openreg", "npu", "mlu", "musa")
_PRIVATE_USE_CLASS = "PRIVATEUSE1"


@dataclass(frozen=True)
class DeviceSuffix:
    stem: str
    device: str
    dtypes: tuple[str, ...]

    @property
    def is_known(self) -> bool:
        return self.device in DEVICES or self.device in _PRIVATE_USE

    def template_class(self, test_class: str) -> str | None:
        """The class that `instantiate_device_type_tests` would have made `test_class` from."""
        for ending in (self.device.upper(), _PRIVATE_USE_CLASS):
            if test_class.endswith(ending) and test_class != ending:
                return test_class.removesuffix(ending)
        return None

    def test_class(self, template_class: str) -> str:
        return template_class + (self.device.upper() if self.device in DEVICES else _PRIVATE_USE_CLASS)


@cache
def _dtype_endings() -> tuple[str, ...]:
    return tuple(f"_{name}" for name in sorted(set(registry().dtypes.values())))


def split_device(method: str) -> DeviceSuffix | None:
    """The method's last word before any dtypes, taken as a device. The caller judges whether it is one."""
    dtypes: list[str] = []
    while method.endswith(_dtype_endings()):
        ending = next(ending for ending in _dtype_endings() if method.endswith(ending))
        dtypes.insert(0, ending[1:])
        method = method.removesuffix(ending)
    stem, _, device = method.rpartition("_")
    return DeviceSuffix(stem, device, tuple(dtypes)) if stem and device.isalnum() and device.islower() else None


def has_device(method: str) -> bool:
    suffix = split_device(method)
    return suffix is not None and suffix.is_known and suffix.stem != "test"


@dataclass(frozen=True)
class Wrapper:
    name: str
    in_class: str  # a pattern
    in_method: str  # a pattern for the method's ending


COPY_TESTS = "copy_tests"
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
    """The class and method without the well-known wrappers, and those wrappers. A class must agree with its method."""
    names = []
    for wrapper in _WRAPPERS:
        ending = re.search(f"(?<!^test){wrapper.in_method}$", method)
        if ending and (re.search(wrapper.in_class, test_class) if test_class else wrapper.in_method):
            test_class = test_class and re.sub(wrapper.in_class, "", test_class)
            method = method[: ending.start()]
            names.append(wrapper.name)
    return test_class or None, method, tuple(names)
