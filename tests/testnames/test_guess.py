import pytest

from triage.testnames import decode


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "TestLinalgCUDA.test_matmul_cuda_float32",
            {"template_class": "TestLinalg", "template": "test_matmul", "operator": None, "guessed": ("template",)},
        ),
        (
            "test_sparse_matmul_cuda_float32",
            {"template": "test_sparse_matmul", "operator": None, "possible_operator": "matmul"},
        ),
        (
            "TestCommonCPU.test_out_div_floor_rounding_cpu_int8",
            {"template": "test_out", "operator": "div", "guessed": ("template", "operator", "variant")},
        ),
        ("TestACPU.test_a_linalg_cross_cpu_int8", {"template": "test_a", "operator": "linalg.cross"}),
        ("TestAOpInfoCPU.test_a_rsqrt_mode_b_cpu_int8", {"operator": "rsqrt", "parameters": ("mode_b",)}),
        ("TestReductionsCPU.test_large_half_tensors_cpu", {"operator": None}),
        ("TestModuleXPU.test_a_nn_GRU_eval_mode_xpu_float32", {"module": "nn.GRU", "parameters": ("eval_mode",)}),
        ("TestOptimCUDA.test_a_AdamW_cuda_float32", {"template": "test_a", "optimizer": "AdamW"}),
        ("TestAPRIVATEUSE1.test_a_mine_int8", {"template_class": "TestA", "device": "mine", "dtypes": ("int8",)}),
        ("test_a_cuda", {"device": "cuda", "guessed": ("template", "device")}),
        ("TestA.test_a_bias_True", {"template": "test_a", "guessed": ("template", "parameters")}),
        (
            "DynamicShapesGpuWrapperGpuTests.test_a_cuda_dynamic_shapes_gpu_wrapper",
            {"template": "test_a", "device": "cuda", "wrappers": ("cpp_wrapper", "dynamic_shapes", "copy_tests")},
        ),
    ],
)
def test_a_name_alone(name, expected):
    assert decode(name).model_dump(include=set(expected)) == expected


@pytest.mark.parametrize(
    "name", ["TestCuda.test_to_cuda", "TestMPS.test_to_mps", "TestNN.test_a_float32", "A.test_add"]
)
def test_an_ordinary_name_comes_back_as_it_is(name):
    test = decode(name)
    assert (f"{test.template_class}.{test.template}", test.device, test.dtypes, test.guessed) == (name, None, (), ())
