import pytest

from triage.testnames import decode


def test_t2_place_owners_and_confinement(templates):
    test = decode("TestShapesCUDA.test_half_cuda_float16", templates)
    assert (test.file, test.owners, test.confined_to) == ("test/parameters.py", ("module: nn",), ("cuda",))
    assert "def test_half(" in (templates.path / test.file).read_text("utf-8").splitlines()[test.line - 1]


@pytest.mark.parametrize(
    ("name", "template", "operator"),
    [
        ("test_sparse_matmul_cuda_float32", "test_sparse_matmul", None),
        ("test_sparse_add_cpu_float32", "test_sparse", "add"),
        ("test_sparse_add_cpu_float64", "test_sparse_add", None),
        ("test_reduce_masked_sum_cpu_float32", "test_reduce", "masked.sum"),
        ("test_reduce_masked_sin_cpu_float32", "test_reduce_masked", "sin"),
    ],
)
def test_the_source_settles_an_ambiguous_name(templates, name, template, operator):
    test = decode(name, templates)
    assert (test.template, test.operator, test.guessed) == (template, operator, ())


def test_an_operator_newer_than_the_registry_is_a_guess(templates):
    test = decode("TestOpsCPU.test_out_linalg_new_cpu_int8", templates)
    assert (test.template, test.operator, test.guessed) == ("test_out", "linalg.new", ("template", "operator"))


def test_a_template_that_the_checkout_lacks_is_not_taken_for_a_shorter_one(templates):
    assert decode("TestShapesCPU.test_matmul_batched_cpu_int8", templates).line is None
    assert decode("TestShapesCPU.test_norm_p_gone_cpu_int8", templates).line is None


def test_the_file_in_a_name_chooses_between_namesakes(checkout_of):
    source = "class TestA(TestCase):\n def test_a(self): ..."
    checkout = checkout_of(source, test_other=source)
    assert decode("TestA.test_a", checkout).guessed == ("file",)
    test = decode("test_other.py::TestA::test_a", checkout)
    assert (test.file, test.guessed) == ("test/test_other.py", ())


def test_a_pytest_function_with_an_id(checkout_of):
    checkout = checkout_of("@pytest.mark.parametrize('n', [1])\ndef test_a(n): ...")
    test = decode("test/test_it.py::test_a[1]", checkout)
    assert (test.template_class, test.template, test.parameters, test.line) == (None, "test_a", ("[1]",), 2)
    assert test.commands[0] == "pytest 'test/test_it.py::test_a[1]'"
