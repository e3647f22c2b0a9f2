# Owner(s): ["module: linear algebra", "module: tests"]
"""Templates over the registries, with names chosen to be mistaken for one another."""

from functools import partial

import torch
from torch.testing._internal import common_device_type
from torch.testing._internal.common_device_type import (
    OpDTypes,
    dtypes,
    instantiate_device_type_tests,
    onlyCPU,
    ops,
)
from torch.testing._internal.common_methods_invocations import (
    binary_ufuncs,
    foreach_binary_op_db,
    foreach_unary_op_db,
    op_db,
    python_ref_db,
    reference_masked_ops,
    unary_ufuncs,
)
from torch.testing._internal.common_modules import TrainEvalMode, module_db, modules
from torch.testing._internal.common_optimizers import optim_db, optims
from torch.testing._internal.common_utils import TestCase, parametrize
from torch.testing._internal.opinfo.core import OpInfo

gradient_ops = partial(ops, allowed_dtypes=[torch.double, torch.cdouble])
CHOSEN = {"add", "div", "linalg.cross", "max", "norm", "t", "T"}
chosen_ops = [op for op in op_db if op.name in CHOSEN]
own_ops = [
    OpInfo("mine.scale", op=torch.mul, dtypes=op_db[0].dtypes, sample_inputs_func=lambda: []),
    OpInfo(
        "mine.scale", variant_test_name="by_two", op=torch.mul, dtypes=op_db[0].dtypes, sample_inputs_func=lambda: []
    ),
]


class TestOps(TestCase):
    @ops(op_db)
    def test_out(self, device, dtype, op): ...

    @ops(op_db, dtypes=OpDTypes.none)
    def test_out_warning(self, device, op): ...

    @ops(python_ref_db, dtypes=OpDTypes.any_one)
    def test_ref(self, device, dtype, op): ...

    @gradient_ops(op_db)
    def test_grad(self, device, dtype, op): ...

    @common_device_type.ops(foreach_unary_op_db + foreach_binary_op_db, allowed_dtypes=(torch.half,))
    @parametrize("inplace", [True, False], name_fn=lambda inplace: "inplace" if inplace else "outplace")
    def test_parity(self, device, dtype, op, inplace): ...

    @parametrize("layout", ["dense", "sum"])
    @ops(binary_ufuncs, allowed_dtypes=(torch.int8,))
    @parametrize("dim", [0, -1])
    def test_between(self, device, dtype, op, layout, dim): ...

    @ops(chosen_ops, allowed_dtypes=(torch.float,))
    def test_sparse(self, device, dtype, op): ...

    @dtypes(torch.float)
    def test_sparse_matmul(self, device, dtype): ...

    @dtypes(torch.double)
    def test_sparse_add(self, device, dtype): ...

    @ops([op for op in op_db if op.name == "diagonal"], allowed_dtypes=(torch.float,))
    def test_sparse_linalg(self, device, dtype, op): ...

    @ops(reference_masked_ops, allowed_dtypes=(torch.float,))
    def test_reduce(self, device, dtype, op): ...

    @ops(unary_ufuncs, allowed_dtypes=(torch.float,))
    def test_reduce_masked(self, device, dtype, op): ...

    @onlyCPU
    @ops(filter(lambda op: op.supports_autograd and op.name.startswith("fft."), op_db), dtypes=[torch.cfloat])
    def test_cuda_float32_parity(self, device, dtype, op): ...

    @ops(chosen_ops, allowed_dtypes=(torch.float,))
    @parametrize("kind", ["fro", "binary", "other"], name_fn=lambda kind: f"{kind}_case")
    def test_named(self, device, dtype, op, kind): ...

    @ops(own_ops, allowed_dtypes=(torch.float,))
    def test_own(self, device, dtype, op): ...

    @parametrize("op", op_db[:12])
    def test_as_parameter(self, device, op): ...


class TestModule(TestCase):
    @modules(module_db)
    def test_forward(self, device, dtype, module_info, training): ...

    @modules(module_db, allowed_dtypes=[torch.float], train_eval_mode=TrainEvalMode.eval_only)
    @parametrize("swap", [True, False])
    def test_forward_nn(self, device, dtype, module_info, training, swap): ...

    @parametrize("impl", ["fused", "foreach"])
    @optims([info for info in optim_db if info.name != "LBFGS"], dtypes=[torch.float, torch.bfloat16])
    def test_step(self, device, dtype, optim_info, impl): ...


instantiate_device_type_tests(TestOps, globals())
instantiate_device_type_tests(TestModule, globals())
