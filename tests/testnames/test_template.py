import pytest

from triage.testnames import decode


@pytest.mark.parametrize(
    ("decorator", "confined_to"),
    [
        ("skipCUDAIfRocm", ()),
        ("onlyCPU", ("cpu",)),
        ("common.onlyAccelerator", ("accelerators",)),
        ("onlyCUDAAndPRIVATEUSE1", ("cuda", "privateuse1")),
        ("onlyOn(['cuda', 'xpu'])", ("cuda", "xpu")),
        ("onlyNativeDeviceTypesAnd(['hpu'])", ("native device types", "hpu")),
    ],
)
def test_confinement(checkout_of, decorator, confined_to):
    test = decode("TestACPU.test_a_cpu", checkout_of(f"class TestA:\n @{decorator}\n def test_a(self, device): ..."))
    assert (test.line, test.confined_to) == (3, confined_to)
