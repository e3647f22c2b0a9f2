import pytest

from tests.scripted import SURE, an_issue, labels_of, plan_for, says, with_settings
from triage.assessment import Finding

REPRODUCTION = ("request_self_contained_reproduction",)
NOTICE = "[Link removed - external file downloads are not permitted for security reasons]"
WITH_LINK = an_issue("Load https://files.example.org/a.pt, then run it.")
REDACTED = f"Load {NOTICE}, then run it."
EXPECTED = {"edge_case": SURE, "expected_numerics": SURE}


def test_1a_a_clear_question_is_pointed_to_the_forum_and_closed():
    plan = plan_for(says("module: nn", kind="question", queue="oncall: jit"), WITH_LINK)
    assert (plan.close, plan.templates, plan.add_labels) == (True, ("redirect_to_forum",), ("bot-triaged",))
    assert plan.new_body is None


def test_1a_can_be_turned_off():
    plan = plan_for(says("module: nn", kind="question"), config=with_settings("questions", close=False))
    assert (plan.close, plan.templates) == (False, ())


def test_1b_an_unclear_issue_is_asked_for_more_and_loses_its_links():
    plan = plan_for(says("module: nn", kind="unclear"), WITH_LINK)
    assert (plan.templates, labels_of(plan), plan.new_body) == (("request_more_info",), set(), REDACTED)


def test_1_5a_1_5b_1_5c_links_go_and_labelling_goes_on_without_triaged():
    plan = plan_for(says("module: nn", lacks_reproduction=SURE), WITH_LINK)
    assert (plan.new_body, plan.templates, labels_of(plan)) == (REDACTED, REPRODUCTION, {"module: nn"})


@pytest.mark.parametrize(("confidence", "new_body"), [(0.95, None), (0.55, REDACTED)])
def test_1_5_only_a_clear_feature_request_keeps_its_links(confidence, new_body):
    assert plan_for(says("feature", kind="feature", kind_confidence=confidence), WITH_LINK).new_body == new_body


def test_1_55_stops_before_redirect_and_release():
    issue = an_issue("It fails on PyTorch 2.13.0.")
    plan = plan_for(says("module: nn", queue="oncall: jit", lacks_reproduction=SURE), issue)
    assert (plan.outcome, plan.templates, labels_of(plan)) == ("waiting", REPRODUCTION, set())


@pytest.mark.parametrize("criterion", ["crash", "silently_wrong", "regression", "internal_assert"])
def test_1_55_whatever_meets_5a_still_reaches_a_person(criterion):
    plan = plan_for(says(severity=[criterion], lacks_reproduction=SURE))
    assert (plan.templates, labels_of(plan)) == (REPRODUCTION, {"triage review"})


def test_1_55_a_named_test_is_its_own_reproduction():
    issue = an_issue(title="TestLinalgCUDA.test_det_cuda_float64 fails")
    assert plan_for(says("module: tests", lacks_reproduction=SURE), issue).templates == ()


def test_1_6a_1_6b_an_edge_case_is_labelled_and_stays_open():
    plan = plan_for(says(edge_case=SURE, from_fuzzer=SURE))
    assert labels_of(plan) == {"module: edge cases", "topic: fuzzer", "triaged"}
    assert (plan.templates, plan.close) == (("numerical_accuracy",), False)


def test_1_6b_a_fuzzers_crash_gets_no_comment_about_floating_point():
    plan = plan_for(says(edge_case=SURE, from_fuzzer=SURE, severity=["crash"]))
    assert labels_of(plan) == {"module: edge cases", "topic: fuzzer", "module: crash", "triage review"}
    assert plan.templates == ()


@pytest.mark.parametrize("handover", [{"queue": "oncall: jit"}, {"transfer": "pytorch/audio"}])
def test_1_6b_is_dropped_when_another_team_takes_the_issue(handover):
    plan = plan_for(says(edge_case=SURE, **handover))
    assert plan.templates == ()
    assert "module: edge cases" not in plan.add_labels


def test_1_6c_expected_behaviour_is_closed():
    plan = plan_for(says("module: cuda", **EXPECTED))
    assert (plan.close, plan.templates, labels_of(plan)) == (True, ("numerical_accuracy",), {"module: edge cases"})


@pytest.mark.parametrize(
    ("assessment", "options"),
    [
        (says(edge_case=SURE, expected_numerics=Finding(confidence=0.85)), {}),
        (says(severity=["regression"], **EXPECTED), {}),
        (says(queue="oncall: pt2", **EXPECTED), {}),
        (says(**EXPECTED), {"issue": WITH_LINK}),
        (says(**EXPECTED), {"config": with_settings("numerics", close=False)}),
    ],
)
def test_1_6c_does_not_close_otherwise(assessment, options):
    plan = plan_for(assessment, **options)
    assert "module: edge cases" in plan.add_labels and not plan.close
    assert ("numerical_accuracy" in plan.templates) != ("triage review" in plan.add_labels)


@pytest.mark.parametrize(
    "assessment",
    [says(kind="question", only_asks=Finding()), says(within_rounding=Finding(), **EXPECTED)],
    ids=["1a", "1.6c"],
)
def test_A7_a_classifier_that_brings_no_proof_flags_the_issue_and_does_not_close_it(assessment):
    plan = plan_for(assessment)
    assert not plan.close
    assert labels_of(plan) & {"triage review", "triaged"} == {"triage review"}


@pytest.mark.parametrize(
    "findings", [{"kind": "question"}, {"kind": "unclear"}, {"lacks_reproduction": SURE}, {"queue": "oncall: jit"}]
)
def test_A8_what_cannot_be_read_only_goes_to_a_person(findings):
    plan = plan_for(says(foreign=SURE, **findings))
    assert (plan.close, plan.templates, labels_of(plan)) == (False, (), {"triage review"})


def test_A8_what_cannot_be_read_still_loses_its_links():
    assert plan_for(says(foreign=SURE), WITH_LINK).new_body == REDACTED


@pytest.mark.parametrize(
    "findings", [{"kind": "question"}, {"kind": "unclear"}, {"lacks_reproduction": SURE}, EXPECTED]
)
def test_5a_a_vulnerability_gets_no_comment(findings):
    plan = plan_for(says(severity=["vulnerability"], **findings), WITH_LINK)
    assert (plan.close, plan.templates, plan.new_body) == (False, (), None)
    assert "triage review" in plan.add_labels
