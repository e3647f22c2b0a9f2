# Owner(s): ["module: inductor"]
"""One template class copied to a class for each device, in Inductor's manner."""

import functools
import os

from torch.testing._internal.common_utils import TestCase, instantiate_parametrized_tests, parametrize

GPU_TYPE = os.environ.get("GPU_TYPE", "cuda")


def copy_tests(template, receiver, suffix):
    for name in filter(lambda name: name.startswith("test_"), dir(template)):
        test = getattr(template, name)
        setattr(receiver, f"{name}_{suffix}", functools.wraps(test)(lambda self, test=test: test(self)))


@instantiate_parametrized_tests
class CommonTemplate:
    def test_fuse(self): ...

    def test_fuse_cpu_scalar(self): ...

    @parametrize("tile", [8, 16])
    def test_tiled(self, tile): ...


class CpuTests(TestCase): ...


class GPUTests(TestCase): ...


class MiscTests(TestCase):
    def test_closure(self): ...

    def test_guard_dynamic_shapes(self): ...


copy_tests(CommonTemplate, CpuTests, "cpu")
copy_tests(CommonTemplate, GPUTests, GPU_TYPE)
