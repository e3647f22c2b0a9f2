import pytest

from triage.testnames import decode

MIXED = "dtypes(*all_types())"


@pytest.fixture
def mistakes(checkout_of):
    def find(body, decorator=MIXED):
        source = f"class TestA:\n @{decorator}\n def test_a(self, device, dtype):\n  " + body.replace("\n", "\n  ")
        test = decode("TestA.test_a", checkout_of(source))
        assert test.line == 3
        return test.mistakes

    return find


@pytest.mark.parametrize(
    ("body", "decorator"),
    [
        ("torch.randn(3, device=device, dtype=dtype)", MIXED),
        ("make = partial(torch.randn, dtype=dtype)", "ops(op_db)"),
        ("a, b = dtypes; torch.randn(3, dtype=b)", "dtypes((torch.float, torch.bool))"),
    ],
)
def test_t3_randn_in_a_dtype_generic_test(mistakes, body, decorator):
    (mistake,) = mistakes(body, decorator)
    assert mistake.startswith("Line 4 calls torch.randn ")
    assert "make_tensor" in mistake


@pytest.mark.parametrize("body", ["torch.ones(1, device='cuda')", "x.to('cuda:0')", "x.cuda()", "device = 'cuda'"])
def test_t3_hard_coded_cuda(mistakes, body):
    assert mistakes(body) == ('Line 4 hard-codes "cuda" in place of the device argument.',)


@pytest.mark.parametrize(
    ("body", "decorator"),
    [
        ("torch.randn(3, dtype=dtype)", "dtypes(*floating_and_complex_types())"),
        ("torch.randn(3, dtype=dtype)", "ops(op_db, allowed_dtypes=[torch.float])"),
        ("torch.randn(3, dtype=dtype)", "dtypes(*LISTED_ELSEWHERE)"),
        ("torch.randn(3).to(dtype)", MIXED),
        ("if dtype.is_floating_point:\n torch.randn(3, dtype=dtype)", MIXED),
        ("if not dtype.is_floating_point:\n self.skipTest('no')\ntorch.randn(3, dtype=dtype)", MIXED),
        ("with self.assertRaises(RuntimeError):\n torch.randn(3, dtype=dtype)", MIXED),
        ("if self.device_type == 'cuda':\n x.cuda()", MIXED),
        ("on_gpu = device.startswith('cuda'); torch.cuda.synchronize()", MIXED),
    ],
)
def test_t3_no_false_alarm(mistakes, body, decorator):
    assert mistakes(body, decorator) == ()
