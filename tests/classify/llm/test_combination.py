from dataclasses import replace

import pytest

from tests.classify.llm.support import (
    BUG,
    LINKED,
    VISION,
    Scripted,
    goes_to_a_person,
    says_vision,
    triage,
)
from tests.fakes.openai_server import answer, claim
from triage.assessment import Choice, Finding, Kind
from triage.config import templates

SURE = Finding(confidence=0.95)


def home(repository, confidence):
    return Choice[str](value=repository, confidence=confidence)


def test_the_model_may_pick_a_label_that_the_local_classifier_never_scored():
    plan = triage(BUG, answer(labels=[claim("module: empty tensor", 90, "empty input")]), Scripted()).plan

    assert plan.add_labels == ("module: empty tensor", "triaged", "bot-triaged")
    assert plan.scores["module: empty tensor"] < 0.9 and plan.scores["module: nn"] < 0.3


def test_what_has_neither_a_quotation_nor_local_support_is_dropped():
    reply = answer(kind=claim("docs"), labels=[claim("module: nn"), claim("module: vulkan"), claim("feature")])

    assert triage(BUG, reply, Scripted()).plan.add_labels == ("module: nn", "triaged", "bot-triaged")


def test_a_blocked_label_still_reaches_rule_a3():
    assert triage(BUG, answer(labels=[claim("high priority")]), Scripted()).plan.reasons[0].rule == "A3"


def test_a_firm_local_area_fills_in_when_the_model_has_none():
    local = Scripted(scores={"module: nn": 0.95})

    assert "module: nn" in triage(BUG, answer(), local).plan.add_labels


@pytest.mark.parametrize(
    ("issue", "reply", "local"),
    [
        (VISION, says_vision(), Scripted(transfer=home("pytorch/vision", 0.6), scores={"module: nn": 0.9})),
        (VISION, says_vision(), Scripted()),
    ],
)
def test_with_no_firm_disagreement_the_model_transfers(issue, reply, local):
    plan = triage(issue, reply, local).plan

    assert plan.transfer_to == "pytorch/vision"


@pytest.mark.parametrize(
    ("issue", "reply", "local"),
    [
        (VISION, says_vision(), Scripted(scores={"module: nn": 0.9})),
        (VISION, says_vision(), Scripted(transfer=home("pytorch/audio", 0.9))),
        (VISION, says_vision("the same with it on and off"), Scripted(transfer=home("pytorch/vision", 0))),
        (BUG, answer(queue=claim("oncall: mobile")), Scripted(queue=Choice[str | None](value=None, confidence=0.95))),
    ],
)
def test_against_firm_disagreement_a_person_decides(issue, reply, local):
    assert goes_to_a_person(triage(issue, reply, local))


@pytest.mark.parametrize("confidence", [0.5, 0.9])
def test_calling_a_bug_a_feature_saves_no_link(confidence):
    reply = answer(kind=claim("feature", 99, LINKED.title), labels=[claim("feature")])

    plan = triage(LINKED, reply, Scripted(Kind.BUG, confidence)).plan

    assert "example.com" not in plan.new_body
    assert confidence < 0.9 or "feature" not in plan.add_labels


@pytest.mark.parametrize(
    ("issue", "reply", "local"),
    [
        (BUG, answer(reproduction=claim("lacking", 99, BUG.title)), Scripted()),
        (VISION, answer(reproduction=claim("lacking", 99, VISION.title)), Scripted(Kind.FEATURE, 0.9)),
        (VISION, answer(kind=claim("unclear", 99)), Scripted(Kind.BUG, 0.9)),
        (replace(VISION, body=VISION.body * 10), answer(kind=claim("unclear", 99)), Scripted()),
    ],
)
def test_the_model_cannot_ask_every_reporter_for_more(issue, reply, local):
    assert triage(issue, reply, local).plan.templates == ()


def test_a_script_that_both_find_wanting_is_asked_for():
    reply = answer(reproduction=claim("lacking", 99, "on our cluster only"))

    assert triage(BUG, reply, Scripted(lacks_reproduction=SURE)).plan.templates == (templates.REPRODUCTION,)
