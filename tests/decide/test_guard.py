import pytest

from tests.scripted import SURE, an_issue, labels_of, plan_for, says, with_settings
from triage.assessment import Choice
from triage.issue import Comment, Related

LINK = "See https://files.example.org/a.zip"
FORBIDDEN = [
    "ciflow/trunk",
    "CI: SEV",
    "sev2",
    "High Priority",
    "needs reproduction",
    "release notes: nn",
    "actionable",
]


@pytest.mark.parametrize("label", ["module: invented", "", *FORBIDDEN, "oncall: releng", "module: deprecated api"])
def test_A1_A2_A3_a_blocked_label_leaves_triage_review_alone(label):
    for assessment in (says("module: nn", label), says(label, kind="question"), says("module: nn", queue=label)):
        plan = plan_for(assessment)
        assert (labels_of(plan), plan.templates, plan.close) == ({"triage review"}, (), False)


def test_A1_labels_take_the_catalogues_spelling():
    assert "module: DeviceMesh" in plan_for(says(" MODULE: devicemesh")).add_labels


def test_A3_a_blocked_label_cannot_save_a_link():
    plan = plan_for(says("high priority"), an_issue(LINK))
    assert (labels_of(plan), plan.templates) == ({"triage review"}, ("request_self_contained_reproduction",))
    assert "example.org" not in plan.new_body


def test_A4_a_removed_label_stays_off():
    issue = an_issue(removed_labels=frozenset({"module: nn", "module: crash", "triage review", "bot-triaged"}))
    assert plan_for(says("module: nn", "module: cuda", severity=["crash"]), issue).add_labels == ("module: cuda",)


def test_A4_a_queue_that_a_person_took_off_is_left_to_a_person():
    plan = plan_for(says(queue="oncall: jit"), an_issue(removed_labels=frozenset({"oncall: jit"})))
    assert labels_of(plan) == {"triage review"}


@pytest.mark.parametrize("assessment", [says(kind="question"), says(edge_case=SURE, expected_numerics=SURE)])
def test_A4_a_reopened_issue_stays_open(assessment):
    assert plan_for(assessment).close
    assert not plan_for(assessment, an_issue(reopened=True)).close


def test_A5_the_bundled_playbook_assigns_nobody_and_touches_no_other_issue():
    plan = plan_for(says("module: nn"), related=[Related(3, 0.99)])
    assert (plan.number, plan.templates) == (7, ())
    assert (plan.assignees, plan.mentions) == ((), ())


def test_A6_two_templates_share_a_run_and_none_is_sent_twice():
    assessment = says(edge_case=SURE)
    assert plan_for(assessment, an_issue(LINK)).templates == (
        "request_self_contained_reproduction",
        "numerical_accuracy",
    )
    assert plan_for(assessment, an_issue(templates_sent=frozenset({"numerical_accuracy"}))).templates == ()


@pytest.mark.parametrize("kind", ["feature", "docs", "task", "unclear"])
def test_A7_nothing_else_is_closed(kind):
    assert not plan_for(says(kind=kind, edge_case=SURE, expected_numerics=SURE)).close


@pytest.mark.parametrize(
    ("assessment", "certain"),
    [
        (says("module: nn", kind="question", kind_confidence=0.8), {"module: nn"}),
        (says("module: nn", transfer=Choice[str](value="pytorch/vision", confidence=0.8)), {"module: nn"}),
        (says("module: nn", "has workaround", queue="oncall: jit", queue_confidence=0.55), {"has workaround"}),
        (says("module: nn", kind="question", kind_confidence=0.8, queue="oncall: jit"), set()),
    ],
)
def test_A8_doubt_goes_to_a_person_with_the_certain_labels(assessment, certain):
    plan = plan_for(assessment)
    assert (labels_of(plan), plan.close, plan.transfer_to) == ({"triage review", *certain}, False, None)


@pytest.mark.parametrize(
    "fields",
    [
        *({"labels": (name,)} for name in ("high priority", "triage review", "feature", "module: nn")),
        {"author": "reporter", "comments": (Comment("someone-else", "Same here."),)},
    ],
)
@pytest.mark.parametrize(
    "assessment", [says(kind="question"), says(transfer="pytorch/rl"), says(edge_case=SURE, expected_numerics=SURE)]
)
def test_A8_nothing_is_closed_or_transferred_once_people_have_taken_it_up(fields, assessment):
    plan = plan_for(assessment, an_issue(**fields))
    assert (plan.close, plan.transfer_to) == (False, None)


def test_A7_a_question_that_reports_a_crash_stays_open():
    plan = plan_for(says(kind="question", severity=["crash"]))
    assert (plan.close, labels_of(plan)) == (False, {"module: crash", "triage review"})


def test_A10_a_duplicate_is_named_only_on_request_and_never_closed():
    related = [Related(3, 0.95, chance=0.8), Related(4, 0.2, chance=0.1), Related(9, 0.99, chance=0.9)]
    quiet = plan_for(says("module: nn"), related=related)
    assert (quiet.related, quiet.duplicates, quiet.templates) == ((3, 4), (3,), ())
    asked = plan_for(says("module: nn"), related=related, config=with_settings("related", comment=True))
    assert (asked.templates, asked.close) == (("possible_duplicate",), False)


@pytest.mark.parametrize(
    "fields",
    [
        {"by_maintainer": True},
        {"comments": (Comment("a-maintainer", "Looking.", by_maintainer=True),)},
        {"title": "DISABLED test_a (__main__.TestB)"},
        {"title": "UNSTABLE pull / linux"},
    ],
)
@pytest.mark.parametrize(
    "assessment",
    [
        says("module: nn", kind="question"),
        says("module: nn", kind="unclear"),
        says("module: nn", transfer="pytorch/vision"),
        says("module: nn", lacks_reproduction=SURE),
        says("module: nn", edge_case=SURE, expected_numerics=SURE),
    ],
)
def test_A11_such_an_issue_is_only_labelled(fields, assessment):
    plan = plan_for(assessment, an_issue(LINK, **fields))
    assert (plan.close, plan.transfer_to, plan.new_body, plan.templates) == (False, None, None, ())
    assert "module: nn" in plan.add_labels


def test_6_no_change_no_marker():
    assert plan_for(says("module: nn")).add_labels[-1] == "bot-triaged"
    assert plan_for(says("module: nn"), an_issue(labels=("module: nn", "triage review"))).add_labels == ()


@pytest.mark.parametrize("fields", [{"labels": ("triage review",)}, {"removed_labels": frozenset({"triage review"})}])
def test_7_an_issue_flagged_earlier_is_not_marked_triaged(fields):
    assert labels_of(plan_for(says("module: nn"))) == {"module: nn", "triaged"}
    assert labels_of(plan_for(says("module: nn"), an_issue(**fields))) == {"module: nn"}
