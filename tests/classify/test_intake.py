"""The kind and the proofs for closing, through the bundled classifier. The examples are model-written and -labelled."""

import json
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.scripted import NOW, an_issue, pytorch_config
from triage.assemble import ClassifierSettings, assemble
from triage.assessment import Kind, Severity
from triage.classify.closing.question import prove_only_asks
from triage.classify.closing.rounding import prove_rounding
from triage.classify.results.differences import read_differences
from triage.classify.results.wrong import large_error, wrong_pair
from triage.issue import Comment
from triage.read.parts import Parts

EXAMPLES = [json.loads(line) for line in (Path(__file__).parents[1] / "data/intake.jsonl").read_bytes().splitlines()]
QUESTION = ("How do I split a dataset?", "I have a TensorDataset and want 80/20.")
ROUNDING = ("float32 sum differs between CPU and CUDA", "The results differ by 1e-7.")


@cache
def pipeline():
    return assemble(pytorch_config(), ClassifierSettings("local"), None, pytest.fail)


def triage(title, body="", **fields):
    return pipeline().plan(an_issue(body, title=title, **fields), NOW)


def is_rounding_and_is_wrong(parts):
    found = read_differences(parts)
    is_wrong = wrong_pair(found, parts).confidence or large_error(found, parts).confidence
    return bool(prove_rounding(found, parts).confidence), bool(is_wrong)


def examples(*classes):
    return [(example["title"], example["body"]) for example in EXAMPLES if example["is"] in classes]


def test_no_example_was_trained_on():
    trained_on = map(json.loads, (Path(__file__).parents[1] / "data/questions.jsonl").read_bytes().splitlines())
    texts = {example.get(part) for example in trained_on for part in ("title", "body")} - {""}
    assert [example for example in EXAMPLES if texts & {example["title"], example["body"]}] == []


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


PIECES = "how I do not is the and by 0 1e999 -inf nan [ ] [1,2] ( ) , . ? % ` \n # true gives differs CPU 模型 e"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=14).map(" ".join))
def test_no_text_is_proven_both_harmless_and_wrong(text):
    parts = Parts(text, prose=text)
    assert not all(is_rounding_and_is_wrong(parts))
    assert prove_only_asks(parts).evidence
