import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triage.read.parts import read_parts
from triage.read.versions import Release, parse_release_context, stated_failure_on
from triage.support.errors import InputError

DUMP = "\n\n### Versions\n\nPyTorch version: "


def confirmed(body, release=Release(2, 13)):  # noqa: B008
    parts = read_parts("A bug", body, ["PyTorch version:"])
    return stated_failure_on(release, parts, ("torch", "pytorch", "libtorch")) is not None


@pytest.mark.parametrize(
    "body",
    [
        f"It fails.{DUMP}2.13.1+cu128",
        "PyTorch version: 2.13.0",
        "### Versions\n\n2.13.0",
        "### Versions\n\ntorch 2.13.1, Python 3.12",
        "### Versions\n\n[pip3] numpy==2.4.0\n[pip3] torch==2.13.0",
        "```\npip install numpy torch==2.13.0\n```",
        "```bash\nconda install pytorch=2.13 -c pytorch\n```",
        "Run `pip install torch==2.13.*` first.",
        "```python\nprint(torch.__version__)  # 2.13.0\n```",
        "I'm on PyTorch 2.13.1.",
        "Seen with torch v2.13.",
        "This is libtorch 2.13.x on Linux.",
        "It broke in 2.13.",
        "On v2.13.1, which I got today, it takes 19 s.",
        "Version 2.13.0 of PyTorch needs 5 s.",
        "We went 2.12 → 2.13 and it takes longer.",
        f"In 2.13.0 this returns zeros with no error.{DUMP}2.13.0+cu128",
        f"This was supposed to be fixed in 2.13, but it still crashes.{DUMP}2.13.0",
        "It raises.\nv2.13.0",
        "After upgrading from 2.12 to 2.13 it raises.",
        "Works on 2.12 and fails on 2.13.",
        "Works in 2.13.0, broken in 2.13.1.",
        f"It was fine in 2.13.0.{DUMP}2.13.1",
        "It does not work with 2.13.0.",
        "Reproduced on 2.12, 2.13 and nightly.",
        f"It also happens on 2.13.0.{DUMP}2.14.0.dev20260801",
    ],
)
def test_5b_gate_1_holds(body):
    assert confirmed(body)


@pytest.mark.parametrize(
    "body",
    [
        *(
            f"It fails.{DUMP}{v}"
            for v in ("2.1.3", "2.130.0", "12.13.0", "2.13.0.dev20260601", "2.13.0a0+git1a2b3c4", "2.13.0rc1")
        ),
        f"It fails.{DUMP}2.12.0\nLibc version: glibc-2.13\n[pip3] torchaudio==2.13.0\n[pip3] torch==2.13.0",
        "It fails with NCCL 2.13.4, torchaudio 2.13.0 and pytorch-lightning 2.13.",
        "It fails when NCCL is 2.13.",
        "Works in 2.13, broken on nightly.",
        "PyTorch 2.13.1 runs it without trouble; only the nightly crashes.",
        f"2.13 is fine, but main fails.{DUMP}2.13.0",
        f"I cannot reproduce it on PyTorch 2.13.{DUMP}2.14.0a0",
        "After upgrading from torch 2.13 to the nightly it fails.",
        "It crashes on nightly but not on torch 2.13.0.",
        f"Workaround: pip install torch==2.13.0{DUMP}2.14.0.dev20260601",
        "Nightly is 3x slower relative to torch 2.13.0.",
        "The result is 2.13 which is wrong.",
        "It fails on the 2.13 nightly and on PyTorch 2.13 RC2.",
        "It fails on torch 2.13.0-rc1.",
        "```\npip install 'torch>=2.13'\n```",
        "It needs torch 2.13 or later, or torch 2.13+.",
        "I have not tried PyTorch 2.13 yet.",
        "This will probably be broken in PyTorch 2.13 too.",
        '```\nTraceback (most recent call last):\n  File "/envs/torch-2.13.0/lib/a.py", line 1, in f\n```',
        "It fails in 2.13 s, and the loss is 2.13.",
    ],
)
def test_5c_gate_1_does_not_hold(body):
    assert not confirmed(body)


def test_5c_2_1_is_not_2_13():
    assert confirmed(f"{DUMP}2.1.2", Release(2, 1))
    assert not confirmed(f"{DUMP}2.13.0", Release(2, 1))


@pytest.mark.parametrize(
    "text", ["2.13", " v2.13.1\n", "RELEASE CONTEXT\nThe latest released minor version is 2.13 (now at v2.13.1)."]
)
def test_a_release_context_names_one_minor_version(text):
    assert parse_release_context(text) == Release(2, 13)


@pytest.mark.parametrize("text", ["", "unknown", "RELEASE CONTEXT: Unknown"])
def test_the_release_is_never_guessed(text):
    assert parse_release_context(text) is None


@pytest.mark.parametrize(
    ("text", "cause"), [("2.12 or 2.13", "2.12 and 2.13"), ("2.14.0rc1", "no released"), ("soon", "no released")]
)
def test_a_bad_release_context_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_release_context(text)


@settings(max_examples=400, derandomize=True, database=None, deadline=None)
@given(
    st.lists(
        st.sampled_from(["torch ", "2.1", "2.13.0rc1", "2.13.0.dev1", "fails on ", "\n", "+", "==", "٢"])
        | st.text(" x(`İ")
    )
)
def test_no_text_without_the_release_confirms_it(pieces):
    assert not confirmed("".join(pieces))


@pytest.mark.parametrize("wrapping", ["{}", "### Versions\n\n{}", "```\n$ pip show\n{}\nSummary: Tensors\n```"])
@pytest.mark.parametrize(("package", "expected"), [("torch", True), ("torchvision", False), ("numpy", False)])
def test_pip_show_states_the_version_of_the_package_that_it_names(wrapping, package, expected):
    assert confirmed(wrapping.format(f"Name: {package}\nVersion: 2.13.0")) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I hear it is resolved in PyTorch 2.13.", False),
        ("The crash was addressed in torch 2.13.", False),
        ("PyTorch 2.13 fixes the crash.", False),
        ("The error is gone with torch 2.13.1.", False),
        ("The fix landed in torch 2.13.", False),
        ("The bug is no longer present in PyTorch 2.13.", False),
        ("It is not fixed in PyTorch 2.13.", True),
        ("Upgrading to torch 2.13 did not solve it.", True),
        ("It is still there in torch 2.13.", True),
    ],
)
def test_a_version_said_to_hold_the_fix_is_not_one_that_fails(text, expected):
    assert confirmed(f"Seen on torch 2.12.1. {text}") == expected


def test_a_version_named_after_unknown_is_not_the_release():
    assert parse_release_context("unknown (could not fetch; was 2.12)") is None
    assert parse_release_context("2.13 (the next one's date is unknown)") == Release(2, 13)


@pytest.mark.parametrize(
    "output",
    [
        "Package Version\ntorch   2.13.0",
        "torch==2.13.1",
        "Successfully installed torch-2.13.0",
        ">>> torch.__version__\n'2.13.0'",
    ],
)
def test_other_tools_state_the_version_too(output):
    assert confirmed(f"```\n{output}\n```")
    assert not confirmed(f"```\n{output.replace('torch', 'torchaudio')}\n```")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I use torch 2.12.1. Apparently PyTorch 2.13 handles it.", False),
        ("Seen on 2.12. This was taken care of in PyTorch 2.13.", False),
        ("I use torch 2.12.1 and torch 2.13.0.", True),
        ("With a fixed seed it fails on torch 2.13.", True),
    ],
)
def test_beside_the_version_in_use_another_must_be_said_to_fail(text, expected):
    assert confirmed(text) == expected
