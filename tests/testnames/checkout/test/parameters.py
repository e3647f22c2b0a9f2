# Owner(s): ["module: nn"]
"""Templates with dtypes and parameters of every kind that the generator names differently."""

import itertools

import torch
from mixins import SharedChecks
from torch.testing._internal.common_device_type import (
    dtypes,
    dtypesIfCUDA,
    instantiate_device_type_tests,
    onlyAccelerator,
    onlyCUDA,
)
from torch.testing._internal.common_dtype import all_types_and, floating_types
from torch.testing._internal.common_utils import TestCase, instantiate_parametrized_tests, parametrize, subtest
from torch.testing._internal.common_utils import parametrize as cases

SIZES = [1, 10]
SIZES += [100]
each_size = parametrize("size", SIZES)


def computed():
    numbers = range(2)
    return [subtest(number, name=f"case{number}") for number in numbers]


def parametrize_precision(test):
    return parametrize("precision", ["high", "low"])(test)


class TestShapes(TestCase):
    def test_plain(self, device): ...

    def test_plain_cpu_cpu(self, device): ...

    def test_to_cuda_float32(self, device): ...

    @dtypes(*all_types_and(torch.bool, torch.half))
    def test_matmul(self, device, dtype): ...

    @dtypes(torch.float8_e4m3fn, torch.float8_e4m3fnuz, torch.float8_e5m2, torch.float4_e2m1fn_x2, torch.quint4x2)
    def test_narrow_float16(self, device, dtype): ...

    @dtypes((torch.int, torch.long), (torch.int, torch.long, torch.float8_e5m2), (torch.bool,))
    def test_promote(self, device, dtypes): ...

    @dtypes(*itertools.product(floating_types(), repeat=2))
    @parametrize("keepdim", [True, False])
    def test_promote_pairs(self, device, dtypes, keepdim): ...

    @onlyCUDA
    @dtypesIfCUDA(torch.half)
    @dtypes(torch.float)
    def test_half(self, device, dtype): ...

    @onlyAccelerator
    @parametrize("dtype", [torch.float, torch.long])
    def test_cast(self, device, dtype): ...

    @parametrize("source, target", [(torch.float, torch.int8), (torch.half, torch.bool)])
    def test_cast_between(self, device, source, target): ...

    @parametrize("other", [torch.device("cpu"), torch.device("cuda:0"), "meta"])
    @dtypes(torch.float)
    def test_copy(self, device, dtype, other): ...

    @parametrize("p", [0.5, 1e-05, -2, float("inf"), None, (1, 2), "fro"])
    @cases("mode", ["row-wise", "a b", "x,y", "U", "u"])
    def test_norm(self, device, p, mode): ...

    @parametrize("p", [3])
    def test_norm_p(self, device, p): ...

    @parametrize("shape", [(2, 3), [4], ()], name_fn=str)
    def test_view(self, device, shape): ...

    @parametrize("a,b", [subtest((1, 2), name="small"), subtest((8, 9)), (3, 4)])
    def test_pair(self, device, a, b): ...

    def test_pair_large(self, device): ...

    @parametrize("bias", [True, False], name_fn=lambda bias: "with_bias" if bias else "")
    def test_conv(self, device, bias): ...

    @parametrize("number", computed())
    @parametrize("memory_format", [torch.channels_last, torch.contiguous_format])
    def test_conv_transpose(self, device, number, memory_format): ...

    @each_size
    @parametrize_precision
    def test_sized(self, device, size, precision): ...


class TestShapesCUDAOnly(TestCase):
    def test_plain(self, device): ...


class TestShapesCPUKernels(SharedChecks, TestCase):
    def test_plain(self, device): ...


@instantiate_parametrized_tests
class TestHost(SharedChecks, TestCase):
    def test_add(self): ...

    def test_addmm(self): ...

    def test_add_cuda(self): ...

    @each_size
    def test_add_many(self, size): ...

    @parametrize("device", ["cpu", "cuda"])
    @parametrize("dtype", [torch.float])
    def test_on(self, device, dtype): ...

    @parametrize("backends", ["ATen, Triton", "ATen,CK"])
    def test_tune(self, backends): ...


instantiate_device_type_tests(TestShapes, globals())
instantiate_device_type_tests(TestShapesCUDAOnly, globals(), only_for="cuda")
instantiate_device_type_tests(TestShapesCPUKernels, globals(), only_for=("cpu",))
