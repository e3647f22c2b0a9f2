from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tests.classify.llm.support import (
    BUG,
    LINKED,
    VISION,
    goes_to_a_person,
    says_vision,
    triage,
)
from tests.fakes.openai_server import answer, claim
from triage.config import templates
from triage.issue import Comment, History, Wait

INVENTED = "words that the reporter never wrote"


def test_a_true_quotation_transfers():
    assert triage(VISION, says_vision()).plan.transfer_to == "pytorch/vision"


@pytest.mark.parametrize("quote", [INVENTED, "the", ""])
def test_without_one_a_person_decides(quote):
    assert goes_to_a_person(triage(VISION, says_vision(quote)))


def test_an_issue_is_not_sent_to_a_repository_that_it_never_names():
    assert goes_to_a_person(triage(BUG, says_vision(BUG.title)))


@pytest.mark.parametrize("repository", ["pytorch/pytorch", "none", ""])
def test_naming_no_other_repository_is_no_transfer(repository):
    assert triage(VISION, says_vision(repository=repository)).assessment.transfer is None


@pytest.mark.parametrize("name", ["high priority", "module: invented", "Ciflow/trunk"])
def test_a_blocked_label_reaches_rule_a3_however_unsure(name):
    plan = triage(BUG, answer(labels=[claim("module: nn"), claim(name, 5)])).plan

    assert plan.add_labels == ("triage review", "bot-triaged")
    assert (plan.reasons[0].rule, plan.reasons[0].evidence) == ("A3", name)


def test_labels_are_respelled_ranked_and_cut_off():
    labels = [claim("module: cuda", 20), claim("MODULE: NN", 85), claim("autograd", 90), claim("module: nn", 55)]
    found = triage(BUG, answer(labels=labels)).assessment

    assert [label.value for label in found.labels] == ["module: autograd", "module: nn"]
    assert 0 < found.scores["module: cuda"] < 0.2


def test_an_invented_quotation_is_never_shown():
    assert INVENTED not in triage(BUG, answer(labels=[claim("module: nn", 90, INVENTED)])).plan.model_dump_json()


def test_a_crash_is_escalated_without_a_quotation():
    assert goes_to_a_person(triage(BUG, answer(labels=[claim("module: nn")], findings=[claim("crash")])))


@pytest.mark.parametrize(("quote", "kept"), [(LINKED.title, True), (INVENTED, False)])
def test_a_request_keeps_its_links_only_on_its_own_words(quote, kept):
    assert (triage(LINKED, answer(kind=claim("feature", 99, quote))).plan.new_body is None) is kept


@pytest.mark.parametrize(
    "reply",
    [
        answer(kind=claim("unclear", 99, BUG.title)),
        answer(reproduction=claim("lacking", 99, INVENTED)),
        answer(findings=[claim("edge_case", 99, BUG.title)]),
    ],
)
def test_a_reporter_gets_no_comment_without_grounds(reply):
    assert triage(BUG, reply).plan.templates == ()


def test_a_missing_reproduction_is_asked_for():
    reply = answer(reproduction=claim("lacking", 90, "on our cluster only"))

    assert triage(BUG, reply).plan.templates == (templates.REPRODUCTION,)


@pytest.mark.parametrize(("judgement", "label"), [("sufficient", "triaged"), ("lacking", "triage review")])
def test_on_a_follow_up_the_model_judges_the_answer(judgement, label):
    request = Wait(
        datetime(2026, 1, 1, tzinfo=UTC), templates.REPRODUCTION, answered_at=datetime(2026, 1, 2, tzinfo=UTC)
    )
    history = History(wait=request, templates_sent=frozenset({templates.REPRODUCTION}))
    issue = replace(BUG, comments=(Comment("reporter", "Here you are."),), history=history)

    plan = triage(issue, answer(reproduction=claim(judgement), labels=[claim("module: nn")])).plan

    assert set(plan.add_labels) == {"module: nn", label, "bot-triaged"}
    assert plan.templates == ()
