from datetime import timedelta

import pytest

from tests.scripted import NOW, SURE, Scripted, an_issue, labels_of, plan_for, pytorch_config, says
from triage.issue import Wait
from triage.pipeline import Pipeline

REPRODUCTION = "request_self_contained_reproduction"


def asked(*, days_ago=1, answered=False, labels=(), template=REPRODUCTION, **fields):
    request = Wait(NOW - timedelta(days=days_ago), template, NOW if answered else None)
    return an_issue(
        labels=("bot-triaged", *labels), wait=request, finished=True, templates_sent=frozenset({template}), **fields
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"labels": ("oncall: jit",)},
        {"labels": ("OnCall: PT2",)},
        {"labels": ("oncall: a team that labels.json does not list",)},
        {"labels": ("Triaged",)},
        {"labels": ("bot-triaged", "triage review")},
        {"finished": True},
        {"closed": True},
        {"locked": True},
        {"is_pull_request": True},
    ],
)
def test_0_leaves_the_issue_alone_without_classifying_it(fields):
    classifier = Scripted(says("module: nn"))
    plan = Pipeline(pytorch_config(), classifier).plan(an_issue(**fields)).plan
    assert (plan.outcome, plan.changes_issue, plan.scores, classifier.calls) == ("skipped", False, {}, 0)


def test_0_an_issue_opened_by_a_bot_is_triaged():
    assert plan_for(says("module: nn"), an_issue(author="some-ci[bot]")).outcome == "triaged"


def test_0_the_marker_alone_does_not_mean_finished():
    plan = plan_for(says(transfer="pytorch/vision"), an_issue(labels=("bot-triaged",)))
    assert plan.transfer_to == "pytorch/vision"


def test_5b_runs_by_itself_when_a_person_adds_high_priority():
    plan = plan_for(says("module: nn", severity=["crash"]), an_issue(labels=("triaged", "high priority")))
    assert (plan.outcome, labels_of(plan)) == ("labelled", {"release triage"})


@pytest.mark.parametrize(
    "fields",
    [
        {"labels": ("triaged", "high priority", "oncall: pt2")},
        {"labels": ("triaged", "high priority", "feature")},
        {"labels": ("triaged", "high priority"), "automated_labels": frozenset({"high priority"})},
        {"labels": ("triaged", "high priority"), "removed_labels": frozenset({"release triage"})},
    ],
)
def test_5b_by_itself_keeps_its_bounds(fields):
    assert not plan_for(says(), an_issue(**fields)).changes_issue


def test_W1_an_issue_waits_until_it_is_answered():
    assert not plan_for(says("module: nn"), asked(days_ago=13)).changes_issue
    assert labels_of(plan_for(says("module: nn"), asked(answered=True))) == {"module: nn", "triaged"}


def test_W1_the_same_request_goes_to_a_person_with_the_certain_labels():
    plan = plan_for(says("module: nn", lacks_reproduction=SURE), asked(answered=True))
    assert (plan.templates, labels_of(plan)) == ((), {"module: nn", "triage review"})


def test_W1_a_certain_redirect_stands_alone():
    plan = plan_for(says("module: nn", queue="oncall: jit", lacks_reproduction=SURE), asked(answered=True))
    assert labels_of(plan) == {"oncall: jit"}


def test_W1_another_request_may_follow_the_first():
    plan = plan_for(says(lacks_reproduction=SURE), asked(answered=True, template="request_more_info"))
    assert (plan.outcome, plan.templates) == ("waiting", (REPRODUCTION,))


@pytest.mark.parametrize(("ours", "outcome"), [({"oncall: pt2"}, "triaged"), (set(), "skipped")])
def test_W1_only_our_own_compiler_label_does_not_count_as_routed(ours, outcome):
    issue = asked(answered=True, labels=("oncall: pt2",), our_labels=frozenset(ours))
    assert plan_for(says("module: dynamo", queue="oncall: pt2"), issue).outcome == outcome


@pytest.mark.parametrize(
    "assessment",
    [
        says(),
        says(kind="question"),
        says(transfer="pytorch/vision"),
        says(kind="unclear"),
        says(lacks_reproduction=SURE),
    ],
)
def test_W2_silence_goes_to_a_person_and_never_closes(assessment):
    plan = plan_for(assessment, asked(days_ago=14))
    assert (labels_of(plan), plan.templates, plan.close, plan.transfer_to) == ({"triage review"}, (), False, None)
