import pytest

from triage.testnames import decode


@pytest.mark.parametrize(
    ("name", "parameters", "guessed"),
    [
        ("TestOpsCPU.test_between_layout_sum_add_dim_-1_cpu_int8", ("layout=sum", "dim=-1"), ()),
        ("TestShapesCPU.test_norm_p_0_5_mode_a b_cpu", ("p=0.5", "mode=a b"), ()),
        ("TestShapesCPU.test_norm_p5_mode_new_cpu", ("p=(1, 2)", "mode=new"), ("template", "parameters")),
        ("TestShapesCPU.test_pair_small_cpu", ("a=1", "b=2"), ()),
        ("TestShapesCPU.test_conv_cpu", (), ("template", "parameters")),
        ("TestModuleCPU.test_forward_nn_GRU_eval_mode_cpu_float32", ("eval_mode",), ()),
        ("TestHost.test_add_many_size_100", ("size=100",), ()),
    ],
)
def test_parameters(templates, name, parameters, guessed):
    test = decode(name, templates)
    assert (test.parameters, test.guessed) == (parameters, guessed)


def test_a_decorator_that_is_not_understood_may_add_any_text(checkout_of):
    source = (
        "class TestA:\n @parametrize('size', [1])\n @parametrize_precision\n def test_a(self, size, precision): ..."
    )
    test = decode("TestA.test_a_size_1_precision_low", checkout_of(source))
    assert (test.parameters, test.guessed) == (("size=1", "precision_low"), ("template", "parameters"))


def test_an_unreadable_parameter_takes_no_part_of_the_operator(checkout_of):
    source = "class TestA:\n @parametrize('a', made(), made)\n @ops(op_db)\n def test_a(self, dtype, op, a): ..."
    test = decode("TestACPU.test_a_x_linalg_cross_cpu_int8", checkout_of(source))
    assert (test.operator, test.parameters) == ("linalg.cross", ("x",))
