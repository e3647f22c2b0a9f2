import pytest

from triage.testnames.pasted import parse


@pytest.mark.parametrize(
    ("text", "test_class", "method", "file"),
    [
        ("test_a_cpu", None, "test_a_cpu", None),
        ("`TestA.test_a`.", "TestA", "test_a", None),
        ("__main__.TestA.testCamel", "TestA", "testCamel", None),
        ("test_a (jit.test_freezing.TestA)", "TestA", "test_a", "test/jit/test_freezing.py"),
        ("test_nn.TestA.test_a", "TestA", "test_a", "test/test_nn.py"),
        ("DISABLED test_a_op_2d/3d_b_True (__main__.TestA)", "TestA", "test_a_op_2d/3d_b_True", None),
        ("DISABLED test_a_Offload(on=False) (__main__.TestA)", "TestA", "test_a_Offload(on=False)", None),
        ("python test/test_a.py TestA.test_a", "TestA", "test_a", "test/test_a.py"),
        ("pytest test/test_a.py -v -k 'test_a_cpu'", None, "test_a_cpu", "test/test_a.py"),
        (r"C:\ci\test\nn\test_a.py::TestA::test_a FAILED [ 5%]", "TestA", "test_a", "test/nn/test_a.py"),
        ("test_a.py::test_a[x - y] - boom", None, "test_a[x - y]", "test_a.py"),
        ("\x1b[31mFAILED\x1b[0m test_a.py::\x1b[1mTestA::test_a\x1b[0m - no", "TestA", "test_a", "test_a.py"),
        ("../../--test_a.py::TestA::test_a", "TestA", "test_a", "test_a.py"),
        ("TestACPU.test_a_cpu fails on cpu", "TestACPU", "test_a_cpu", None),
        ("test_a; reboot", None, "test_a", None),
    ],
)
def test_forms(text, test_class, method, file):
    reference = parse(text)
    assert (reference.test_class, reference.method, reference.file) == (test_class, method, file)


@pytest.mark.parametrize("text", ["", "latest_news", "test_nn.py", "test/test_nn.py::TestNN", "test_" + "a" * 700])
def test_text_without_a_test(text):
    assert parse(text) is None


@pytest.mark.parametrize(
    ("command", "test_class"),
    [
        ("python test/run_test.py -i test_ops -k test_out_add_cuda_float32", None),
        ("pytest test/test_ops.py -k 'TestCommonCUDA and test_out_add_cuda_float32 and not test_x_'", "TestCommonCUDA"),
    ],
)
def test_a_command_that_selects_by_keywords(command, test_class):
    found = parse(command)
    assert (found.method, found.test_class, found.file) == ("test_out_add_cuda_float32", test_class, "test/test_ops.py")
