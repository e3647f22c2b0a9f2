"""Prints what torch's generator makes of a folder of templates, one JSON object a test. Needs a Python with torch.

The answers come from the generated functions themselves, never from their names.
"""

import importlib
import inspect
import json
import sys
import unittest
from pathlib import Path

import torch
from torch.testing._internal import common_device_type as generator

OTHER_DEVICES = ("cuda", "mps", "xpu", "hpu", "meta", "lazy", "privateuse1")


def describe(test_class, method):
    function = getattr(test_class, method)
    template = inspect.unwrap(function)
    row = {"name": f"{test_class.__name__}.{method}", "template": template.__name__}
    if not issubclass(test_class, generator.DeviceTypeTestBase):
        copied = not hasattr(test_class, template.__name__) and "CommonTemplate" in template.__qualname__
        device = {"CpuTests": "cpu", "GPUTests": "cuda"}[test_class.__name__[-8:]] if copied else None
        made = test_class.__name__.removeprefix("DynamicShapes").removeprefix("Unrolled")
        return row | {"template_class": "CommonTemplate" if copied else made, "device": device, "dtypes": []}
    passed = inspect.signature(function, follow_wrapped=False).parameters.get("param_kwargs")
    arguments = passed.default if passed else {}
    dtypes = arguments.get("dtypes", [arguments["dtype"]] if "dtype" in arguments else [])
    op = arguments.get("op") if "as_parameter" not in method else None
    private = test_class.device_type == "privateuse1"
    return row | {
        "template_class": test_class.__bases__[1].__name__,
        "device": torch._C._get_privateuse1_backend_name() if private else test_class.device_type,
        "dtypes": [str(dtype).removeprefix("torch.") for dtype in dtypes],
        "operator": op and op.name,
        "variant": (op and op.variant_test_name) or None,
        "module": getattr(arguments.get("module_info"), "name", None),
        "optimizer": getattr(arguments.get("optim_info"), "name", None),
    }


def main(folder):
    # Naming a test needs no hardware, only a base class that says which device it is for.
    generator.device_type_test_bases += [
        type("Base", (generator.DeviceTypeTestBase,), {"device_type": device}) for device in OTHER_DEVICES
    ]
    sys.dont_write_bytecode = True
    for path in sorted(folder.rglob("*.py")):
        sys.path.insert(0, str(path.parent))
        for test_class in vars(importlib.import_module(path.stem)).values():
            if isinstance(test_class, type) and issubclass(test_class, unittest.TestCase):
                for method in unittest.defaultTestLoader.getTestCaseNames(test_class):
                    print(json.dumps(describe(test_class, method)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
