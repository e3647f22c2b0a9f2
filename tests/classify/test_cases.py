"""Model-written, model-labelled acceptance cases, one playbook rule each, through the bundled classifier."""

import json
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import pytest

from tests.scripted import pytorch_config
from triage.assemble import ClassifierSettings, assemble
from triage.read.issues import parse_issue
from triage.read.versions import parse_release_context

FILES = sorted((Path(__file__).parents[1] / "data").glob("cases*.jsonl"))
CASES = [json.loads(line) for path in FILES for line in path.read_text("utf-8").splitlines()]
EXPECTATIONS = {
    "labels",
    "not_labels",
    "templates",
    "not_templates",
    "close",
    "transfer_to",
    "removed",
    "kept",
    "untouched",
}

# The classifier gets these wrong, each by a missing label, request or close, or a needless review.
# Take one off when it passes.
KNOWN_MISSES = {
    "1a-question-statement-class-weights-c",
    "1a-question-oncall-topic-profiler-columns-f",
    "4c-docs-regression-search-b",
    "1.55-upgrade-notebooks-c",
    "2.5-dispatcher-ablation-c",
    "1.6-expected-associativity-e",
    "3a-profiler-memory-timeline-c",
    "1.6-expected-norm-overflow-b",
    "1.6-expected-norm-overflow-g",
    "1.6-expected-half-overflow-j",
    "1b-unclear-fragment-f",
    "4c-unticked-boxes-a",
    "4c-answered-no-a",
    "7-ordinary-bug-a",
    "7-ordinary-bug-c",
}


def marked(case):
    return pytest.param(case, marks=[pytest.mark.xfail(strict=True)] * (case["id"] in KNOWN_MISSES), id=case["id"])


@cache
def pipeline():
    return assemble(pytorch_config(), ClassifierSettings("local"), None, pytest.fail)


@pytest.mark.parametrize("case", list(map(marked, CASES)))
def test_case(case):
    issue, expected = parse_issue(case, case["id"]), case["expect"]
    plan = replace(pipeline(), release=parse_release_context(case["release"])).plan(issue).plan
    body = issue.body if plan.new_body is None else plan.new_body
    assert set(expected.get("labels", ())) <= set(plan.add_labels)
    assert [
        label for label in plan.add_labels if any(fnmatchcase(label, bad) for bad in expected.get("not_labels", ()))
    ] == []
    assert expected.keys() <= EXPECTATIONS
    if "templates" in expected:
        assert sorted(plan.templates) == sorted(expected["templates"])
    assert set(plan.templates).isdisjoint(expected.get("not_templates", ()))
    if "close" in expected:
        assert plan.close == expected["close"]
    assert plan.transfer_to == expected["transfer_to"]
    assert [text for text in expected.get("removed", ()) if text in body] == []
    assert [text for text in expected.get("kept", ()) if text not in body] == []
    assert plan.changes_issue != expected.get("untouched", False)
