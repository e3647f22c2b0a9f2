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


@cache
def pipeline():
    return assemble(pytorch_config(), ClassifierSettings("local"), None, pytest.fail)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case):
    issue, expected = parse_issue(case, case["id"]), case["expect"]
    plan = replace(pipeline(), release=parse_release_context(case["release"])).plan(issue).plan
    body = issue.body if plan.new_body is None else plan.new_body
    assert set(expected["labels"]) <= set(plan.add_labels)
    assert [label for label in plan.add_labels if any(fnmatchcase(label, bad) for bad in expected["not_labels"])] == []
    assert sorted(plan.templates) == sorted(expected.get("templates", plan.templates))
    assert (plan.close, plan.transfer_to) == (expected["close"], expected["transfer_to"])
    assert [text for text in expected["removed"] if text in body] == []
    assert [text for text in expected["kept"] if text not in body] == []
    assert plan.changes_issue != expected.get("untouched", False)
