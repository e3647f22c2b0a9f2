import pytest

from tests.scripted import SURE, an_issue, labels_of, plan_for, says

ON_RELEASE = an_issue("### Versions\n\nPyTorch version: 2.13.1+cu128")
URGENT = an_issue("### Versions\n\nPyTorch version: 2.11.0", labels=("high priority",))


@pytest.mark.parametrize("criterion", ["crash", "silently_wrong", "regression", "internal_assert", "widespread"])
def test_5a_flags_for_review_and_withholds_triaged(criterion):
    labels = labels_of(plan_for(says("module: nn", severity=[criterion])))
    assert labels & {"triage review", "triaged", "high priority", "release triage"} == {"triage review"}


@pytest.mark.parametrize("issue", [ON_RELEASE, URGENT], ids=["gate 1", "gate 2"])
def test_5b_either_gate_flags_for_the_release(issue):
    assert labels_of(plan_for(says("module: nn"), issue)) == {"module: nn", "release triage", "triaged"}


@pytest.mark.parametrize("issue", [ON_RELEASE, URGENT], ids=["gate 1", "gate 2"])
def test_5c_never_without_a_release_or_for_a_request_or_docs(issue):
    plans = [
        plan_for(says("module: nn"), issue, release=None),
        plan_for(says("enhancement", kind="feature"), issue),
        plan_for(says(kind="docs"), issue),
    ]
    assert ["release triage" in plan.add_labels for plan in plans] == [False, False, False]


def test_5c_a_classifier_may_veto_gate_1_but_never_grant_it():
    assert "release triage" not in plan_for(says("module: nn", works_on_release=SURE), ON_RELEASE).add_labels
    assert "release triage" not in plan_for(says("module: nn", "release triage")).add_labels
