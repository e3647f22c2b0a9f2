"""The bundled classifier on what the acceptance cases leave out."""

from datetime import timedelta

import pytest

from tests.scripted import NOW, an_issue, labels_of, pytorch_config
from triage.assemble import ClassifierSettings, assemble
from triage.issue import Comment, Wait

REPRODUCTION = "request_self_contained_reproduction"
SCRIPT = "```python\nimport torch\ntorch.linalg.svd(torch.ones(0, 2))\n```"


def plan(title, body="", source=None, **fields):
    pipeline = assemble(pytorch_config(), ClassifierSettings("local", source_dir=source), None, pytest.fail)
    return pipeline.plan(an_issue(body, title=title, **fields), NOW).plan


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Buffers are not moved by Module.to", "They stay on the CPU. How can I move them?"),
        ("How do I stop DataLoader from hanging?", "It hangs at the end of every epoch. What should I do?"),
        ("How to export a GRU?", "How do I do it?\n```\nRuntimeError: unknown type\n```"),
        ("Should I be able to pass a list to torch.flip?", "It would be nice to have that. I can send a PR."),
        ("How can I batch this?", "How do I batch it? " + "Here is some more about what I have so far. " * 60),
    ],
    ids=range(5),
)
def test_1a_a_question_with_any_sign_of_more_stays_open(title, body):
    assert not plan(title, body).close


@pytest.mark.parametrize(
    "title", ["torch.topk segfaults", "Add a dim argument to torch.take", "Typo in the Conv2d docs"]
)
def test_1b_an_empty_body_under_a_plain_title_is_not_unclear(title):
    assert plan(title).templates == ()


def test_1_6c_a_difference_from_eager_is_never_expected():
    body = "CPU and CUDA differ in the last digit, by 1e-7.\n```python\nimport torch\n{}(torch.rand(9))\n```"
    assert plan("sum differs slightly", body.format("torch.sum")).close
    assert not plan("sum differs slightly", body.format("torch.compile(torch.sum)")).close


def test_1_6_a_small_difference_that_may_be_a_defect_reaches_a_person():
    body = "It looks like float32 rounding, but one kernel adds eps inside the square root and the other outside."
    assert "triage review" in plan("Fused and plain Adam differ by 1e-7 per step", body).add_labels


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("torchaudio Spectrogram drops a frame", "torchaudio.transforms.Spectrogram does, and so does torch.stft."),
        ("torchrl GAE raises", "torchrl.objectives.GAE says: Batching rule not implemented for aten::unfold."),
        ("collect_env does not list torchao", "Please add torchao to the packages that the script prints."),
        ("Tutorial uses a removed torchtext API", "It imports torchtext.datasets.WikiText2, which is gone."),
    ],
    ids=range(4),
)
def test_2_an_issue_that_may_be_about_the_core_is_not_transferred(title, body):
    assert plan(title, body).transfer_to is None


def test_2_a_dtype_is_no_sign_of_the_core():
    body = "torchaudio.transforms.Spectrogram rejects a window of torch.float64."
    assert plan("torchaudio Spectrogram rejects my window", body).transfer_to == "pytorch/audio"


def test_3a_executorch_is_not_the_mobile_teams():
    assert "oncall: mobile" not in plan("ExecuTorch Android demo app fails to build", "Gradle stops.").add_labels


@pytest.mark.parametrize(
    ("body", "harm"),
    [
        ("It takes me back to the shell with status 139.", "a crash"),
        ("This means data loss on a full disk.", "a wrong result"),
        ("It deleted my project folder.", "a wrong result"),
        ("It overwrites the original checkpoint.", "a wrong result"),
        ("It extracts files outside the cache directory.", "a security vulnerability"),
        ("It leaks my token after a redirect.", "a security vulnerability"),
        ("It starts a program. I can share the details privately.", "a security vulnerability"),
        ("I deleted the folder and tried again.", None),
        ("The data loader pads each token.", None),
    ],
)
def test_5a_harm_counts_when_it_is_told_by_its_effect(body, harm):
    said = " ".join(reason.text for reason in plan("torch.hub.load misbehaves", body).reasons)
    assert f"reports {harm}" in said if harm else "reports" not in said


def test_A9_T1_a_rocm_jobs_cuda_test_is_rocm():
    title = "DISABLED test_out_linalg_cross_cuda_float32 (__main__.TestCommonCUDA)"
    on_rocm, on_linux = (labels_of(plan(title, f"Platforms: {platform}")) for platform in ("rocm", "linux"))
    assert {"module: tests", "module: rocm", "module: linear algebra"} <= on_rocm and "module: cuda" not in on_rocm
    assert "module: cuda" in on_linux and "module: rocm" not in on_linux


def test_T1_the_test_files_owner_labels_the_issue_unless_it_is_forbidden(tmp_path):
    source = (
        '# Owner(s): ["module: fft", "high priority"]\n'
        "class TestThing(TestCase):\n    def test_it(self, device): ...\n"
        "instantiate_device_type_tests(TestThing, globals())\n"
    )
    (tmp_path / "test_thing.py").write_text(source)
    assert {"module: fft", "module: tests"} <= labels_of(plan("TestThingCPU.test_it_cpu fails", source=tmp_path))


@pytest.mark.parametrize(("answer", "gives_up"), [(SCRIPT, False), ("Sorry, that is all I have.", True)])
def test_W1_only_a_script_ends_the_wait_for_one(answer, gives_up):
    notice = pytorch_config().playbook.downloads.notice
    body = f"Load {notice}:\n```python\ntorch.linalg.svd(torch.load('/data/a.pt'))\n```"
    found = plan(
        "torch.linalg.svd raises for my matrix",
        body,
        comments=(Comment("reporter", answer),),
        wait=Wait(NOW - timedelta(days=1), REPRODUCTION, answered_at=NOW),
        templates_sent=frozenset({REPRODUCTION}),
    )
    assert found.templates == () and labels_of(found) & {"triaged", "triage review"}
    assert any(reason.rule == "W1" and "triage review" in reason.labels for reason in found.reasons) == gives_up


def test_every_label_is_explained():
    found = plan("Sparse CSR matmul raises on CUDA for bfloat16", SCRIPT.replace("linalg.svd", "sparse.mm"))
    explained = {label for reason in found.reasons if reason.evidence for label in reason.labels} - {"triage review"}
    assert {label for label in found.add_labels if label.startswith("module:")} == explained >= {"module: sparse"}
