"""Rewrites the names of torch's operators and dtypes in the registry. It needs torch, numpy and expecttest."""

import importlib
import json
from pathlib import Path
from typing import Any

_REGISTRY = Path(__file__).parents[1] / "triage" / "testnames" / "registry.json"
_OPERATOR_MODULES = ("common_methods_invocations", "hop_db", "custom_op_db", "autograd_function_db")


def _internal(name: str) -> Any:
    return importlib.import_module(f"torch.testing._internal.{name}")


def _operator_lists() -> dict[str, list[str]]:
    """Collect each list that a test can give to `@ops`. An entry is a name and any variant: "div floor_rounding"."""
    op_info = _internal("opinfo.core").OpInfo
    return {
        name: [f"{op.name} {op.variant_test_name}".strip() for op in value]
        for module in _OPERATOR_MODULES
        for name, value in vars(_internal(module)).items()
        if isinstance(value, list) and value and all(isinstance(op, op_info) for op in value)
    }


def describe_torch() -> dict[str, Any]:
    """Build the contents of registry.json."""
    torch = importlib.import_module("torch")
    dtypes = {name: str(value).split(".")[1] for name, value in vars(torch).items() if isinstance(value, torch.dtype)}
    return {
        "format": 1,
        "torch": torch.__version__.split("+")[0],
        "dtypes": dict(sorted(dtypes.items())),
        "dtype_groups": {
            name: [str(dtype).split(".")[1] for dtype in group()]
            for name, group in sorted(vars(_internal("common_dtype")).items())
            if "_types" in name and callable(group) and not name.startswith("_")
        },
        "module": {"module_db": [info.name for info in _internal("common_modules").module_db]},
        "optimizer": {"optim_db": [info.name for info in _internal("common_optimizers").optim_db]},
        "operator": _operator_lists(),
    }


if __name__ == "__main__":
    _REGISTRY.write_text(json.dumps(describe_torch(), indent=0) + "\n", "utf-8")
