import pytest

from triage.testnames.commands import CiJob, read_job


def test_t2_job_and_shard():
    name = "trunk / linux-jammy-rocm6.4-py3.10 / test (default, 2, 6, linux.gpu.2)"
    assert read_job(f"It failed in {name} twice.") == CiJob(name, "2 of 6", ("linux", "rocm"))
    assert read_job("Seen on macos-py3-arm64, shard 1/3.") == CiJob("macos-py3-arm64", "1 of 3", ("mac",))


@pytest.mark.parametrize(
    ("text", "platforms"),
    [
        ("Title\nPlatforms: Win, macos\r\n\r\nText", ("windows", "mac")),
        ("Platforms: rocm This test was disabled on linux", ("rocm",)),
        ("Platforms: This test was disabled", ()),
        ("PYTORCH_TEST_WITH_ROCM=1 python test/test_a.py", ("rocm",)),
        ("ROCM used to build PyTorch: N/A, train / test split", ()),
    ],
)
def test_t1_platforms(text, platforms):
    assert read_job(text).platforms == platforms


def test_a_failure_on_one_switched_platform_needs_its_switch():
    assert read_job("Platforms: dynamo").switches == ("PYTORCH_TEST_WITH_DYNAMO=1",)
    assert read_job("Platforms: dynamo, linux").switches == ()
