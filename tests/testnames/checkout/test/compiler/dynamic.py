# Owner(s): ["module: dynamic shapes"]
"""Classes from another file, wrapped in Dynamo's manner."""

import lowering
from torch._dynamo.testing import make_test_cls_with_patches
from torch.testing._internal.common_utils import TestCase


def make_dynamic_cls(template):
    return make_test_cls_with_patches(template, "DynamicShapes", "_dynamic_shapes")


DynamicShapesCommonTemplate = make_dynamic_cls(lowering.CommonTemplate)
DynamicShapesMiscTests = make_dynamic_cls(lowering.MiscTests)
UnrolledMiscTests = make_test_cls_with_patches(lowering.MiscTests, "Unrolled", "_with_unrolling")


class DynamicShapesCpuTests(TestCase): ...


lowering.copy_tests(DynamicShapesCommonTemplate, DynamicShapesCpuTests, "cpu")
