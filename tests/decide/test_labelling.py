import pytest

from tests.scripted import an_issue, labels_of, plan_for, says, with_settings


@pytest.mark.parametrize("specific", ["module: sdpa", "module: flex attention", "module: rnn"])
def test_4a_a_specific_label_displaces_the_general_one(specific):
    assert labels_of(plan_for(says("module: nn", specific))) == {specific, "triaged"}
    assert labels_of(plan_for(says("module: nn"), an_issue(labels=(specific,)))) == {"triaged"}


def test_4a_a_bug_with_no_certain_area_goes_to_a_person():
    assert labels_of(plan_for(says())) == {"triage review"}


def test_4b_one_type_the_most_specific():
    plan = plan_for(says("module: nn", "feature", "function request", "enhancement", kind="feature"))
    assert labels_of(plan) == {"module: nn", "function request", "triaged"}


def test_4a_a_request_with_no_area_is_not_called_triaged():
    assert labels_of(plan_for(says("feature", kind="feature"))) == {"feature", "triage review"}


def test_4b_a_persons_type_stands():
    plan = plan_for(says("module: nn", "enhancement", kind="feature"), an_issue(labels=("feature",)))
    assert labels_of(plan) == {"module: nn", "triaged"}


def test_4c_a_crash_and_a_regression_are_labelled():
    plan = plan_for(says("module: nn", severity=["crash", "regression"]))
    assert labels_of(plan) == {"module: nn", "module: crash", "module: regression", "triage review"}


def test_4c_broken_docs_are_a_regression_but_not_one_for_5a():
    plan = plan_for(says(kind="docs", severity=["regression"]))
    assert labels_of(plan) == {"module: docs", "module: regression", "triaged"}


@pytest.mark.parametrize(("labels", "words"), [((), "any label"), (("feature",), "any further label")])
def test_a_new_issue_that_gets_nothing_is_told_that_no_label_is_sure(labels, words):
    plan = plan_for(says(), an_issue(labels=labels), config=with_settings("labels", triaged=None))
    assert [reason.text for reason in plan.reasons] == [
        f"The bot is not sure of {words}, so it leaves the issue as it is."
    ]
