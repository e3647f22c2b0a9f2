"""Whatever a classifier says about whatever issue, the plan keeps the rules that always hold."""

import json
import re
from datetime import timedelta
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.scripted import NOW, an_issue, plan_for
from triage.assessment import Assessment, Choice, Finding, Kind, Severity
from triage.issue import Wait

ROOT = Path(__file__).parents[2]
CATALOGUE = {label["name"] for label in json.loads((ROOT / "labels.json").read_text("utf-8"))["labels"]}
TEMPLATES = set(json.loads((ROOT / "templates.json").read_text("utf-8"))["templates"])
REQUESTS = {"request_more_info", "request_self_contained_reproduction"}
QUEUES = sorted(name for name in CATALOGUE if name.startswith("oncall:"))
COMMON = [
    "module: nn",
    "module: rnn",
    "module: fsdp",
    "feature",
    "enhancement",
    "triaged",
    "triage review",
    "bot-triaged",
]
BLOCKED = ["high priority", "CIFLOW/trunk", "sev1", "needs design", "module: no such", "oncall: releng"]

confidence = st.sampled_from([0.0, 0.4, 0.6, 0.8, 0.95, 1.0, 1.0])
finding = st.builds(Finding, confidence=st.sampled_from([0.0, 0.0, 0.0, 0.6, 1.0]))
label = st.sampled_from(COMMON * 6 + QUEUES + BLOCKED + ["release triage", "module: edge cases"])


def choice(kind, values):
    return st.builds(Choice[kind], value=values, confidence=confidence)


assessments = st.builds(
    Assessment,
    classifier=st.just("any"),
    kind=choice(Kind, st.sampled_from([*Kind, Kind.BUG, Kind.BUG])),
    queue=choice(str | None, st.none() | st.sampled_from([*QUEUES, "oncall: pt2", "module: nn"])),
    sub_queue=st.none() | choice(str, st.sampled_from(QUEUES)),
    labels=st.lists(choice(str, label), max_size=3).map(tuple),
    severity=st.dictionaries(st.sampled_from(Severity), finding, max_size=2),
    transfer=st.none() | choice(str, st.sampled_from(["pytorch/vision", "someone/else"])),
    **dict.fromkeys(
        ["lacks_reproduction", "edge_case", "from_fuzzer", "expected_numerics", "compiled_collective"], finding
    ),
)
rarely = st.sampled_from([False, False, False, True])
issues = st.builds(
    an_issue,
    st.sampled_from(["", "It fails on torch 2.13.0.", "Get https://files.example.org/a.zip first."]),
    labels=st.lists(st.sampled_from(["module: nn", "feature", "high priority", "bot-triaged"]), max_size=2).map(tuple),
    by_maintainer=rarely,
    reopened=rarely,
    transferred_in=rarely,
    removed_labels=st.frozensets(st.sampled_from(COMMON + QUEUES), max_size=2),
    templates_sent=st.frozensets(st.sampled_from(sorted(TEMPLATES)), max_size=1),
    wait=st.none() | st.builds(Wait, st.just(NOW - timedelta(20)), st.just("request_more_info"), st.booleans()),
)


@settings(max_examples=800, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(assessments, issues)
def test_no_assessment_breaks_A1_to_A7(assessment, issue):
    plan = plan_for(assessment, issue)
    added, past = set(plan.add_labels), issue.history
    assert added <= CATALOGUE, "A1"
    assert not any(re.match(r"ciflow/|sev|needs |high priority|oncall: releng", name, re.I) for name in added), "A2"
    if any(proposed.value in BLOCKED for proposed in assessment.labels):
        assert added <= {"triage review", "bot-triaged", "release triage" * issue.has_label("high priority")}, "A3"
        assert not (plan.close or plan.transfer_to), "A3"
    assert not added & past.removed_labels, "A4"
    assert not (plan.close and past.reopened), "A4"
    assert plan.number == issue.number, "A5"
    assert set(plan.templates) <= TEMPLATES - past.templates_sent, "A6"
    assert len(plan.templates) <= 2, "A6"
    if plan.close:
        assert (assessment.kind.value, *plan.templates) in [
            ("question", "redirect_to_forum"),
            ("bug", "numerical_accuracy"),
        ]
    if issue.by_maintainer:
        assert not (plan.close or plan.transfer_to or plan.new_body or plan.templates), "A11"
    assert not plan.transfer_to or (added <= {"bot-triaged"} and not past.transferred_in), "2"
    assert ("bot-triaged" in added | past.removed_labels) or not plan.changes_issue, "6"
    assert "triaged" not in added or not ("triage review" in added or REQUESTS & set(plan.templates) or plan.close), "7"
    assert added == {name for reason in plan.reasons for name in reason.labels}, "every label has its reason"
