"""The kind and the proofs for closing, through the bundled classifier. The examples are model-written and -labelled."""

import json
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.scripted import NOW, an_issue, pytorch_config
from triage.assemble import ClassifierSettings, assemble
from triage.assessment import Kind, Severity
from triage.classify.numerics import judge_numerics
from triage.classify.question import prove_only_asks
from triage.issue import Comment
from triage.model.cues import CueTotal
from triage.read.facts import Facts
from triage.read.parts import Parts
from triage.read.versions import Release

EXAMPLES = [json.loads(line) for line in (Path(__file__).parents[1] / "data/intake.jsonl").read_bytes().splitlines()]
QUESTION = ("How do I split a dataset?", "I have a TensorDataset and want 80/20.")
ROUNDING = ("float32 sum differs between CPU and CUDA", "The results differ by 1e-7.")


@cache
def pipeline():
    return assemble(pytorch_config(), ClassifierSettings("local"), None, pytest.fail)


def triage(title, body="", **fields):
    return pipeline().plan(an_issue(body, title=title, **fields), NOW)


def is_rounding_and_is_wrong(parts):
    facts = Facts(an_issue(parts.prose, title=parts.title), pytorch_config().playbook)
    found = judge_numerics(facts, defaultdict(CueTotal))
    return bool(found.within_rounding.confidence), bool(found.wrong_result.confidence)


def examples(*classes):
    return [(example["title"], example["body"]) for example in EXAMPLES if example["is"] in classes]


@pytest.mark.parametrize("what", ["plain question", "rounding"])
def test_most_issues_that_deserve_closing_are_closed_and_a_person_sees_the_rest(what):
    plans = [triage(*example).plan for example in examples(what)]
    assert sum(plan.close for plan in plans) >= 0.8 * len(plans)
    assert all(plan.close or "triage review" in plan.add_labels for plan in plans)


def test_A7_of_terse_reports_only_plain_questions_and_rounding_are_closed():
    reports = map(json.loads, (Path(__file__).parents[1] / "data/closing.jsonl").read_bytes().splitlines())
    closed = Counter(each["is"] for each in reports if triage(each["title"], each["body"]).plan.close)
    assert closed.keys() == {"plain question", "rounding"} and closed["plain question"] >= 40


@pytest.mark.parametrize(("title", "body"), examples("fault as question", "more than rounding"))
def test_A7_what_may_be_a_defect_goes_to_a_person(title, body):
    plan = triage(title, body).plan
    assert (plan.close, "triage review" in plan.add_labels) == (False, True)


@pytest.mark.parametrize(("title", "body"), examples("wrong result"))
def test_5a_a_difference_beyond_rounding_is_a_wrong_result(title, body):
    verdict = triage(title, body)
    assert verdict.assessment.severity[Severity.SILENTLY_WRONG].confidence >= 0.8
    assert (verdict.plan.close, "triage review" in verdict.plan.add_labels) == (False, True)


@pytest.mark.parametrize(("title", "body"), examples("edge case"))
def test_1_6b_an_edge_case_stays_open_and_gets_the_note_unless_it_is_flagged(title, body):
    plan = triage(title, body).plan
    assert "module: edge cases" in plan.add_labels and not plan.close
    assert plan.templates == (() if "triage review" in plan.add_labels else ("numerical_accuracy",))


@pytest.mark.parametrize(("title", "body"), examples("unreadable"))
def test_A8_spam_and_other_languages_go_to_a_person(title, body):
    verdict = triage(title, body)
    assert max(verdict.assessment.foreign.confidence, verdict.assessment.spam.confidence) >= 0.5
    assert (verdict.plan.templates, "triage review" in verdict.plan.add_labels) == ((), True)


@pytest.mark.parametrize(("title", "body"), examples("unclear"))
def test_1b_a_picture_with_no_words_is_unclear(title, body):
    assert triage(title, body).plan.templates == ("request_more_info",)


@pytest.mark.parametrize("issue", [QUESTION, ROUNDING], ids=["1a", "1.6c"])
@pytest.mark.parametrize(
    "addition",
    [
        "The flurble wibbles my zork.",
        "![screenshot](https://example.org/a.png)",
        "> Killed",
        "Works on the GPU: no",
        "## Laptop shuts down",
        "```\nRuntimeError: no\n```",
        "```\n17\n```",
    ],
)
def test_A7_anything_that_is_not_understood_takes_the_proof_away(issue, addition):
    title, body = issue
    assert triage(title, body).plan.close
    assert not triage(title, f"{body}\n\n{addition}").plan.close
    assert not triage(title, body, comments=(Comment("reporter", addition),), author="reporter").plan.close


@pytest.mark.parametrize(
    "addition",
    ["It is off by .5.", "It differs by 2x.", "500 elements differ.", "The gap is 3 units.", "It takes 30 seconds."],
)
def test_A7_a_number_that_was_not_judged_keeps_rounding_open(addition):
    title, body = ROUNDING
    assert not triage(title, f"{body} {addition}").plan.close


@pytest.mark.parametrize(
    ("dtype", "error", "is_rounding", "is_wrong"),
    [
        ("float64", "1e-15", True, False),
        ("float64", "1e-7", False, False),
        ("float32", "1e-7", True, False),
        ("float32", "1e-3", False, False),
        ("float32", "0.1", False, True),
        ("float16", "1e-3", True, False),
        ("float16", "0.01", False, False),
        ("bfloat16", "0.01", True, False),
        ("bfloat16", "80%", False, True),
        ("int64", "1e-7", False, False),
    ],
)
def test_1_6c_an_error_is_held_against_the_stated_dtype(dtype, error, is_rounding, is_wrong):
    parts = Parts(f"{dtype} sum differs", prose=f"The relative error is {error}.")
    assert is_rounding_and_is_wrong(parts) == (is_rounding, is_wrong)


@pytest.mark.parametrize(
    "prose",
    [
        "It takes 3 ms on CPU and 40 ms on CUDA.",
        "It works in 2.11 on CPU and in 2.12 on CUDA.",
        "I get CUDA error 30 with 2 cards.",
        "torch.allclose returns True on CPU and torch.equal returns False on CUDA.",
    ],
)
def test_5a_times_versions_and_codes_are_no_wrong_results(prose):
    assert not is_rounding_and_is_wrong(Parts("sum", prose=prose))[1]


@pytest.mark.parametrize(
    ("title", "kind"),
    [
        ("Add an option to sort the output by name", Kind.FEATURE),
        ("The parser crashes on an empty file", Kind.BUG),
        ("Typo in the installation guide", Kind.DOCS),
        ("Refactor the duplicated test helpers", Kind.TASK),
        ("Is the cache safe across processes?", Kind.QUESTION),
    ],
)
def test_the_kind_of_a_plain_title(title, kind):
    assert triage(title).assessment.kind.value is kind


def test_1a_planned_work_on_examples_is_no_request_for_one():
    assert not prove_only_asks(Parts("Write docs and examples", prose="Part of #12")).confidence


def test_A8_jargon_is_not_another_language():
    assert not triage("Add hashmap, hashset, treemap and treeset macros").assessment.foreign.confidence


def test_1b_an_issue_whose_label_names_its_kind_is_not_unclear():
    assert triage("Dark mode").assessment.kind.value is Kind.UNCLEAR
    assert triage("Dark mode", labels=("enhancement",)).assessment.kind.value is Kind.FEATURE


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("torch.arange gives a long tensor, which is different from NumPy", "Example:"),
        ("C++ `torch::full` by default gives a double tensor, which is unlike Python", "In C++:\n\nIn Python:"),
        ("torch.ones gives a long tensor, which is different from Python", "Any thoughts?"),
        ("Default dtype of torch.full", "It is a long tensor, which is new."),
        ("Batch op batch_sum returns a mask which is on cpu", "Example:"),
        ("Embedding uses a dense layout, where one is sparse", "Example:"),
        ("Dropout scales the mask when one uses eval", "I use it this way."),
        ("Users who load a checkpoint get a double tensor", "Example:"),
        ("swa_utils.bn_update is too opinionated in how it calls the model", "Example:"),
        ("What torch.full gives is a long tensor", "Example:"),
        ("How the mask is applied depends on the device", "Example:"),
        ("LSTM flattens the weights whether I want it or otherwise", "Example:"),
        ("masked_select uses way too much memory", "Example:"),
        ("LambdaLR changes the learning rate in an undesired way", "Example:"),
        ("detach behaves differently for dense tensors vs sparse tensors", "Example:"),
        ("torch.full should give a float tensor", "I use it this way."),
        ("Should be a way to load a CUDA tensor with pickle", "For my project."),
        ("Have a way to list the ranks of a host", "For my project."),
        ("Document how to build the bindings", "For my project."),
        ("Default dtype in C++", "I tried the example, which uses a long tensor."),
        ("Default dtype in C++", "Some examples use a long tensor this way."),
        ("Default dtype in C++", "That is how the tensor becomes long."),
        ("torch.ones gives a long tensor, which is different from Python?", "Example:"),
        ("Dynamo does not know how to trace the builtin", "Example:"),
        ("torch.eye gives a double tensor, which is surprising", "Any thoughts?"),
    ],
)
def test_1a_a_statement_is_no_request_for_advice(title, body):
    assert not triage(title, body).plan.close


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("How to freeze a layer", "I am a beginner."),
        ("[C++] How to freeze a layer", "I am a beginner."),
        ("Beginner: how to freeze a layer", "I use a ResNet."),
        ("Best way to split a dataset", "I have a TensorDataset and want 80/20."),
        ("Freezing layers", "I would like to know how to freeze a layer."),
        ("Choosing an optimizer", "I am not sure which optimizer to use for my project."),
        ("Adam or SGD", "I have a small dataset, which is better?"),
        ("Which optimizer to use for a small CNN", "I am a student."),
        ("What is the difference between view and reshape", "I am new to PyTorch."),
        ("Custom datasets", "I am looking for a tutorial. Any tips are welcome."),
        ("Adam vs SGD", "Which should I use for a small CNN?"),
        ("Question about how to freeze a layer", "I use a ResNet."),
        ("Freezing layers", "I use a ResNet, how do I freeze a layer"),
    ],
)
def test_1a_a_question_needs_no_question_mark(title, body):
    assert triage(title, body).plan.close


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Problem in conv2d", "It segfaults every time"),
        ("Help", "core dumped"),
        ("Issue", "It crashes"),
        ("Crash", ""),
        ("segfault", ""),
        ("Problem", "Aborted (core dumped)"),
        ("It does not work", "illegal memory access"),
        ("Issue with topk", "it aborts"),
        ("problem", "It panics."),
        ("Bug", "Python dies"),
        ("Please help", "It keeps crashing, any ideas"),
        ("Not sure if this is a bug", "I get a SIGSEGV"),
        ("matmul", "dumps core"),
        ("conv2d crashes", ""),
        ("Problem in conv2d", "Crashed again today"),
        ("Something is wrong", "seg fault"),
        ("error", "Aborted"),
        ("Weird", "bus error"),
        ("It does not work", "It crashes, see the video\n\nhttps://github.com/user-attachments/assets/1234"),
        ("Problem with LSTM", "kernel panic"),
        ("Issue", "Is it normal that it segfaults?"),
        ("Problem in conv2d", "### 🐛 Describe the bug\n\nIt crashes every time\n\n### Versions\n\n_No response_"),
        ("Help", "segfaulted"),
        ("Problem", "the app just crashes on start"),
        ("Problem", "stack smashing detected"),
        (
            "Not sure if this is a bug or my mistake",
            "I call the layer on my pictures as usual and it crashes after a while. I do not know what else to say.",
        ),
        ("Problem in conv2d", "Process finished with exit code 134"),
        ("Problem", "it core-dumps"),
    ],
)
def test_1b_a_crash_goes_to_a_person_however_short_the_report(title, body):
    plan = triage(title, body).plan
    assert "triage review" in plan.add_labels and "request_more_info" not in plan.templates


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Problem in conv2d", "It does not work"),
        ("Problem", "No crash"),
        ("Help", "It doesn't crash"),
        ("Issue", "It does not segfault"),
        ("Help", "please don't panic"),
        ("Crash course", "please help"),
        ("Problem", "how to abort"),
    ],
)
def test_1b_a_report_of_no_crash_is_still_unclear(title, body):
    assert triage(title, body).plan.templates == ("request_more_info",)


def flags_on_2_13(prose):
    issue = an_issue(
        f"```python\nimport torch\ntorch.nn.LayerNorm(4)(torch.ones(0, 4))\n```\n\n{prose}",
        title="LayerNorm raises on an empty batch",
    )
    labels = replace(pipeline(), release=Release(2, 13)).plan(issue, NOW).plan.add_labels
    return {"module: regression", "release triage"}.intersection(labels)


@pytest.mark.parametrize(
    "prose",
    [
        "I am stuck on 2.10; the problem no longer shows with 2.13.",
        "Fixed in 2.13 but we can't upgrade from 2.10.",
        "It is gone after upgrading.",
        "The error is gone after upgrading from 2.10 to 2.13.",
        "It fails on 2.10. After upgrading to 2.13 the error went away.",
        "We are pinned to torch 2.11. It doesn't happen anymore on 2.13.",
        "Seen on 2.10. PyTorch 2.13 no longer has this problem.",
        "On torch 2.10 it raises. With torch 2.13 it no longer appears.",
        "It fails on 2.10 and works on 2.13.",
        "This used to fail on 2.10, but it is fine in 2.13.",
        "I use 2.10. Since 2.13 it no longer raises.",
        "Upgrading to 2.13 fixes it, but our cluster has 2.10.",
        "It raises on 2.10. It stopped happening in 2.13.",
        "I cannot reproduce it any more with torch 2.13, only with 2.10.",
        "We run 2.9.1. The error disappeared after updating to PyTorch 2.13.0.",
        "It works in 2.13, but I have to stay on 2.10.",
        "It no longer crashes since upgrading to torch 2.13.",
        "2.13 is fine, 2.10 is not.",
        "Broken in 2.10, resolved as of 2.13. Could the fix be backported?",
        "I'm on 2.10. torch 2.13 doesn't show the error.",
        "Our image has torch 2.10. The exception is no longer thrown in torch 2.13.",
        "It raised on 2.10; after the upgrade to 2.13 it now works.",
        "It works with 2.13.\n\n### Versions\n\nPyTorch version: 2.10.0",
        "The problem no longer shows with 2.13.\n\n### Versions\n\nPyTorch version: 2.10.0",
        "Only 2.10 is affected; newer releases such as 2.13 behave correctly.",
        "After upgrading to 2.13 it no longer fails.",
        "Going from 2.10 to 2.13 made the error go away.",
        "I'm on 2.11. Updating torch solved the problem.",
        "With 2.10 it raises; that does not occur any longer in 2.13.",
        "It fails with torch 2.10. I checked 2.13 and the bug is gone there.",
        "2.10 has this bug, 2.13 does not.",
        "Only on 2.10. The latest release (2.13) is fine.",
        "We are stuck with 2.10. It was already fixed in 2.13, so please backport.",
        "The error no longer occurs after I upgraded to torch 2.13.0 (I was on 2.10).",
        "It fails in 2.10, but since 2.13 it works.",
        "It is fixed from 2.13 on; I use 2.10.",
    ],
)
def test_5a_a_fault_that_a_later_version_mends_is_no_regression(prose):
    assert not flags_on_2_13(prose)


@pytest.mark.parametrize(
    "prose",
    [
        "It no longer works with 2.13.",
        "It worked on 2.10; it no longer runs with 2.13.",
        "It works on 2.10 and fails on 2.13.",
        "After upgrading from 2.10 to 2.13 it raises.",
        "Fine on 2.10. The output no longer shows with 2.13.",
        "It was fixed in 2.11 but is back in 2.13.",
        "The error is gone after downgrading from 2.13 to 2.10.",
        "It fails on 2.13. The problem no longer shows with 2.10.",
        "This used to work. It is still not fixed in 2.13.",
        "It fails after upgrading to torch 2.13. The error goes away with 2.12.",
        "It is a regression: it fails on 2.13 and is fixed on nightly.",
        "It worked in 2.10. The warning no longer shows with 2.13, and it fails silently.",
        "It doesn't work anymore on 2.13; 2.12 was fine.",
        "It broke after upgrading to 2.13, and the error is gone with a batch of one.",
        "It used to work on 2.12. The crash in 2.13 goes away with a batch of one.",
        "It worked on 2.12 and broke in 2.13. Upgrading numpy fixes it.",
        "It worked on 2.12. Upgrading to 2.13 has not fixed it; it fails on 2.13.",
        "We run 2.13. This worked in 2.11.",
    ],
)
def test_5a_a_fault_that_a_later_version_brings_is_a_regression(prose):
    assert flags_on_2_13(prose) == {"module: regression", "release triage"}


@pytest.mark.parametrize(
    "prose",
    [
        "Now, the previously created tensor is passed in.",
        "I have used Keras before. Right now, I am porting a model.",
        "It raises in the latest version. We need this since we train on empty shards.",
    ],
)
def test_5a_words_of_time_that_tell_of_no_change_are_no_regression(prose):
    assert "module: regression" not in flags_on_2_13(prose)


@pytest.mark.parametrize("prose", ["Previously this ran; now it raises.", "It previously worked, but it fails now."])
def test_5a_a_before_and_an_after_are_a_regression(prose):
    assert "module: regression" in flags_on_2_13(prose)


def test_5a_a_failed_comparison_with_eager_mode_is_a_wrong_result():
    body = "The compiled function and eager mode disagree.\n\n```\nAssertionError: Tensor-likes are not close!\n```"
    reasons = triage("Inductor with `.data` assignment", body).plan.reasons
    assert "The issue reports a wrong result or lost data, with no error." in [reason.text for reason in reasons]


PIECES = "how I do not is the and by 0 1e999 -inf nan [ ] [1,2] ( ) , . ? % ` \n # true gives differs CPU 模型 e"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=14).map(" ".join))
def test_no_text_is_proven_both_harmless_and_wrong(text):
    parts = Parts(text, prose=text)
    assert not all(is_rounding_and_is_wrong(parts))
    assert prove_only_asks(parts).evidence


@pytest.mark.parametrize(
    "addition",
    [
        "The weights stay the same after a step.",
        "Every sampled token is identical.",
        "Saved checkpoints load with a different dtype.",
        "The dropout mask is always the same.",
    ],
)
def test_A7_another_fault_in_the_words_of_rounding_keeps_it_open(addition):
    title, body = ROUNDING
    assert not triage(title, f"{body} {addition}").plan.close
