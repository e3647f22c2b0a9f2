from dataclasses import replace

import pytest

from tests.scripted import SURE, an_issue, labels_of, plan_for, says, with_settings
from triage.assessment import Choice
from triage.issue import RepositoryState

DISTRIBUTED, INFRA, PARALLELISMS = (
    "oncall: distributed",
    "oncall: distributed infra",
    "oncall: distributed parallelisms",
)


def test_2_a_transfer_carries_only_the_marker():
    plan = plan_for(says("module: nn", transfer="PyTorch/Vision"))
    assert (plan.transfer_to, plan.add_labels) == ("pytorch/vision", ("bot-triaged",))


def test_2_an_unlisted_repository_is_named_for_a_person():
    plan = plan_for(says("module: nn", transfer="pytorch/serve"))
    assert (plan.transfer_to, labels_of(plan)) == (None, {"triage review"})
    assert "pytorch/serve" in plan.reasons[0].evidence


def test_2_a_refused_transfer_is_named_for_a_person():
    repository = RepositoryState(refusals={("transfer", "pytorch/rl"): "archived"})
    refused = plan_for(says(transfer="pytorch/rl"), replace(an_issue(), repository=repository))
    assert (refused.outcome, refused.transfer_to, labels_of(refused)) == ("review", None, {"triage review"})
    assert any("pytorch/rl" in reason.text and reason.evidence == "archived" for reason in refused.reasons)


def test_2_an_issue_that_arrived_by_transfer_stays():
    plan = plan_for(says("module: nn", transfer="pytorch/vision"), an_issue(transferred_in=True))
    assert (plan.transfer_to, labels_of(plan)) == (None, {"module: nn", "triaged"})


def test_2_5a_2_5c_the_compiler_queue_is_no_redirect():
    plan = plan_for(says("module: inductor", queue="oncall: pt2"), an_issue("It fails with torch 2.13.0."))
    assert labels_of(plan) == {"oncall: pt2", "module: inductor", "release triage", "triaged"}


def test_2_5b_compile_ux_is_the_last_resort():
    assert labels_of(plan_for(says(queue="oncall: pt2"))) == {"oncall: pt2", "module: compile ux", "triage review"}


def test_2_5d_cpu_inductor_is_the_compiler_queue():
    plan = plan_for(says("module: inductor", "oncall: cpu inductor", queue="oncall: cpu inductor"))
    assert labels_of(plan) == {"oncall: pt2", "module: inductor", "triaged"}


@pytest.mark.parametrize("team", ["jit", "export", "quantization", "mobile", "profiler", "visualization"])
def test_3a_a_redirect_is_one_label(team):
    assessment = says("module: nn", "feature", queue=f"oncall: {team}", severity=["crash"])
    plan = plan_for(assessment, an_issue("It fails with torch 2.13.0."))
    assert (plan.outcome, labels_of(plan)) == ("redirected", {f"oncall: {team}"})


def test_3b_an_issue_gets_one_queue():
    assert labels_of(plan_for(says("oncall: mobile", "module: mps"))) == {"module: mps", "triaged"}


@pytest.mark.parametrize(("sub_queue", "last"), [(INFRA, {INFRA, "triaged"}), (None, {PARALLELISMS, "triage review"})])
def test_3c_a_compiled_collective_gets_both_queues_and_only_3d_adds_triaged(sub_queue, last):
    plan = plan_for(says("module: dynamo", queue="oncall: pt2", compiled_collective=SURE, sub_queue=sub_queue))
    assert labels_of(plan) == {"oncall: pt2", DISTRIBUTED, "module: dynamo", *last}


@pytest.mark.parametrize(
    ("assessment", "expected"),
    [
        ({"labels": ["module: c10d", "module: cuda"], "sub_queue": INFRA}, {INFRA, "module: c10d", "triaged"}),
        ({"labels": [], "sub_queue": PARALLELISMS}, {PARALLELISMS, "triage review"}),
        ({"labels": [], "sub_queue": Choice[str](value=INFRA, confidence=0.4)}, {PARALLELISMS, "triage review"}),
        ({"labels": [], "sub_queue": INFRA, "severity": ["multi_node_hang"]}, {INFRA, "triage review"}),
        ({"labels": [], "sub_queue": INFRA, "severity": ["crash"]}, {INFRA, "triage review"}),
        (
            {"labels": ["enhancement", "module: performance"], "sub_queue": INFRA, "kind": "feature"},
            {INFRA, "enhancement", "module: performance", "triaged"},
        ),
        ({"labels": ["function request"], "sub_queue": INFRA, "kind": "feature"}, {INFRA, "feature", "triaged"}),
    ],
)
def test_3d_second_level_triage(assessment, expected):
    others = {key: value for key, value in assessment.items() if key != "labels"}
    assert labels_of(plan_for(says(*assessment["labels"], queue=DISTRIBUTED, **others))) == {DISTRIBUTED, *expected}


def test_3d_withholds_triaged_while_a_script_is_owed():
    plan = plan_for(says(queue=DISTRIBUTED, sub_queue=INFRA), an_issue("https://files.example.org/a.zip"))
    assert labels_of(plan) == {DISTRIBUTED, INFRA}


def test_3d_can_be_turned_off():
    config = with_settings("distributed", second_level=False)
    assert labels_of(plan_for(says("module: c10d", queue=DISTRIBUTED, sub_queue=INFRA), config=config)) == {DISTRIBUTED}
