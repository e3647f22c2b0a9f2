import pytest

from triage.testnames import find_tests


def names(title, body=""):
    return [test.name for test in find_tests(title, body)]


def test_t2_a_disabled_issue():
    body = "Platforms: rocm\n\nGrep for `test_a_cuda_int8`.\n\nTest file path: `nn/test_a.py`"
    (test,) = find_tests("DISABLED test_a_cuda_int8 (__main__.TestACUDA)", body)
    assert (test.device, test.platforms, test.file) == ("cuda", ("rocm",), "test/nn/test_a.py")
    assert test.commands[0] == (
        "PYTORCH_TEST_WITH_ROCM=1 PYTORCH_TESTING_DEVICE_ONLY_FOR=cuda "
        "pytest test/nn/test_a.py::TestACUDA::test_a_cuda_int8"
    )


def test_title_first_five_at_most_and_no_repeats():
    log = "".join(f"FAILED test/test_a.py::TestA::test_n{number} - no\n" * 2 for number in range(9))
    assert names("test_n3 is flaky", log) == [f"TestA.test_n{number}" for number in (3, 0, 1, 2, 4)]


def test_a_name_that_prose_cuts_short_is_the_one_in_the_title():
    title = "DISABLED test_a_on_x,y (__main__.TestA)"
    assert names(title, "python test/test_a.py TestA.test_a_on_x,y") == ["TestA.test_a_on_x,y"]


def test_a_hyphen_inside_a_generated_name():
    assert names("Wrong", "See test_a_nearest-exact_cpu_uint8.") == ["test_a_nearest-exact_cpu_uint8"]


def test_tests_that_did_not_fail_are_left_out():
    log = "test_a.py::TestA::test_a PASSED\ntest_b (__main__.TestA) ... ok\nSKIPPED test_a.py::TestA::test_c\n"
    assert names("Trouble", log + "test_d (__main__.TestA) ... FAIL") == ["TestA.test_d"]


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Crash", "def test_foo():\n    pass\ntest_foo()"),
        ("test_foo fails", "def test_foo():\n    pass"),
        ("test_step fails", 'File "model.py", line 3, in test_step'),
        ("Crash", 'File "a.py", line 3, in test_a_cuda_float32'),
        ("Crash", "test_images_cuda = images.cuda()\nprint(test_images_cuda)"),
        ("Crash", "class MyTest(TestCase):\n  def test_a(self): ...\nFAIL: test_a (__main__.MyTest)"),
        ("Crash", "FAILED tests/models/test_bert.py::BertTest::test_a - no"),
        ("Crash", "Trainer.test_loop and LightningModule.test_step"),
        ("test_nn.py fails", ""),
        ("test_jit hangs", "python test_jit.py"),
        ("Split up test_helpers", ""),
    ],
)
def test_what_is_not_a_ci_test(title, body):
    assert names(title, body) == []


def test_the_checkout_is_used(templates):
    (test,) = find_tests("test_half_cuda_float16 is off by a little", "", templates)
    assert (test.template_class, test.owners) == ("TestShapes", ("module: nn",))
