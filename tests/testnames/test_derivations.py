import pytest

from triage.testnames import decode


@pytest.mark.parametrize(
    ("name", "wrappers"),
    [
        ("DynamicShapesCpuTests.test_fuse_dynamic_shapes_cpu", ("copy_tests", "dynamic_shapes")),
        ("DynamicShapesMiscTests.test_closure_dynamic_shapes", ("dynamic_shapes",)),
        ("UnrolledMiscTests.test_closure_with_unrolling", ("with_unrolling",)),
    ],
)
def test_a_wrapped_test_is_run_from_the_file_that_wraps_it(templates, name, wrappers):
    test = decode(name, templates)
    assert (test.wrappers, test.file) == (wrappers, "test/compiler/lowering.py")
    assert test.commands[0] == "pytest test/compiler/dynamic.py::" + name.replace(".", "::")


def test_an_inherited_template_is_shown_where_it_is_written(templates):
    test = decode("TestHost.test_inherited", templates)
    assert (test.template_class, test.defined_in, test.file) == ("TestHost", "SharedChecks", "test/mixins.py")
    assert test.commands[0] == "pytest test/parameters.py::TestHost::test_inherited"


def test_a_class_instantiated_in_another_file(checkout_of):
    checkout = checkout_of(
        "from shared import TestA\ninstantiate_device_type_tests(TestA, globals(), only_for='xpu')",
        shared="class TestA(TestCase):\n def test_a(self, device): ...",
    )
    test = decode("TestAXPU.test_a_xpu", checkout)
    assert (test.file, test.confined_to) == ("test/shared.py", ("xpu",))
    assert test.commands[0].endswith("pytest test/test_it.py::TestAXPU::test_a_xpu")


def test_classes_instantiated_in_a_loop(checkout_of):
    checkout = checkout_of("""
        class TestA(TestCase):
            @parametrize("n", sizes())
            def test_a(self, device, n): ...
        for cls in [TestA]:
            instantiate_device_type_tests(cls, globals())
    """)
    test = decode("test_a_n_1_cpu", checkout)
    assert (test.test_class, test.device, test.parameters) == ("TestACPU", "cpu", ("n=1",))


def test_the_template_class_written_before_a_generated_method(templates):
    assert decode("TestShapes.test_matmul_cuda_int8", templates).test_class == "TestShapesCUDA"
