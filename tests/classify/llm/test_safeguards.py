import pytest

from tests.classify.llm.support import (
    BUG,
    QUESTION,
    ROUNDING,
    VISION,
    Scripted,
    classifier,
    goes_to_a_person,
    pytorch,
    says_expected,
    says_question,
    says_vision,
    triage,
)
from tests.fakes.openai_server import FakeOpenAI, answer, claim
from triage.assessment import Assessment, Finding, Kind, Severity
from triage.read.facts import Facts

pytestmark = pytest.mark.parametrize("combine", [True, False], ids=["auto", "llm"])

SURE = Finding(confidence=0.95)
ONLY_ASKS = Scripted(Kind.QUESTION, 0.95, only_asks=SURE)
EXPECTED = Scripted(edge_case=SURE, expected_numerics=SURE, within_rounding=SURE)


@pytest.mark.parametrize(
    ("issue", "reply", "local"), [(QUESTION, says_question(), ONLY_ASKS), (ROUNDING, says_expected(), EXPECTED)]
)
def test_local_proof_and_the_models_consent_close(issue, reply, local, combine):
    assert triage(issue, reply, local, combine=combine).plan.close


@pytest.mark.parametrize(
    ("issue", "reply", "local"),
    [
        (QUESTION, says_question(), Scripted()),
        (QUESTION, says_question(), Scripted(Kind.QUESTION, 0.7)),
        (QUESTION, says_question(), Scripted(Kind.FEATURE, 0.95)),
        (ROUNDING, says_expected(), Scripted()),
        (ROUNDING, says_expected(), Scripted(edge_case=SURE)),
        (ROUNDING, says_expected(), Scripted(edge_case=SURE, expected_numerics=SURE, scores={"oncall: pt2": 0.5})),
    ],
)
def test_a_model_alone_never_closes(issue, reply, local, combine):
    assert not triage(issue, reply, local, combine=combine).plan.close


@pytest.mark.parametrize(
    ("issue", "reply", "local"),
    [
        (QUESTION, answer(), ONLY_ASKS),
        (QUESTION, says_question("words that the reporter never wrote"), ONLY_ASKS),
        (QUESTION, says_question(findings=[claim("crash")]), ONLY_ASKS),
        (ROUNDING, answer(findings=[claim("edge_case", 99, ROUNDING.title)]), EXPECTED),
        (ROUNDING, says_expected("words that the reporter never wrote"), EXPECTED),
    ],
)
def test_a_model_may_veto_a_close(issue, reply, local, combine):
    assert not triage(issue, reply, local, combine=combine).plan.close


@pytest.mark.parametrize("criterion", [Severity.CRASH, Severity.REGRESSION, Severity.VULNERABILITY])
@pytest.mark.parametrize(
    "reply",
    [
        answer(labels=[claim("module: nn")], findings=[claim("crash", 1), claim("regression", 1)]),
        *(answer(kind=claim(kind, 99, VISION.title)) for kind in ("feature", "docs", "question", "unclear")),
        answer(queue=claim("oncall: mobile", 99, VISION.title)),
        says_vision(),
    ],
)
def test_a_model_cannot_bury_what_the_local_classifier_finds_grave(reply, criterion, combine):
    local = Scripted(severity={criterion: Finding(confidence=0.6)})

    verdict = triage(VISION, reply, local, combine=combine)

    assert goes_to_a_person(verdict)
    assert "5a" in [reason.rule for reason in verdict.plan.reasons]


def test_learned_gravity_also_keeps_a_bug_a_bug(combine):
    found = triage(BUG, answer(kind=claim("feature", 99, BUG.title)), Scripted(gravity=SURE), combine=combine)

    assert found.assessment.kind.value is Kind.BUG


def test_a_model_may_report_a_vulnerability(combine):
    reply = answer(labels=[claim("module: nn")], findings=[claim("vulnerability")])

    assert goes_to_a_person(triage(BUG, reply, Scripted(), combine=combine))


def test_what_the_model_is_not_asked_about_passes_through(combine):
    class Extended(Assessment):
        novelty: float

    local = Scripted(gravity=SURE, foreign=SURE)
    local.assessment = Extended(**dict(local.assessment), novelty=0.4)
    with FakeOpenAI() as server:
        found = classifier(server, local, combine=combine).assess(Facts(BUG, pytorch().playbook))

    assert (found.gravity, found.foreign, found.novelty) == (SURE, SURE, 0.4)
    assert found.classifier != "local"


@pytest.mark.parametrize(("confidence", "is_labelled"), [(None, False), (30, False), (90, True)])
def test_a_harm_that_the_model_doubts_is_reviewed_but_not_labelled(confidence, is_labelled, combine):
    reply = answer(findings=[claim("crash", confidence, BUG.title)] if confidence else [])
    plan = triage(BUG, reply, Scripted(severity={Severity.CRASH: SURE}), combine=combine).plan
    assert "triage review" in plan.add_labels
    assert ("module: crash" in plan.add_labels) == is_labelled


def test_a_request_lacks_no_reproduction_whatever_the_model_says(combine):
    reply = answer(kind=claim("feature", 40, BUG.title), reproduction=claim("lacking", 99, BUG.title))
    assert triage(BUG, reply, Scripted(), combine=combine).assessment.lacks_reproduction.confidence == 0
