import pytest

from tests.classify.llm.support import BUG, Scripted, classifier, other_repository, pytorch, triage
from tests.fakes.openai_server import FakeOpenAI, Response, answer, claim, completion, error
from triage.assessment import Usage
from triage.read.facts import Facts


def test_one_request_labels_an_issue():
    verdict = triage(BUG, answer(labels=[claim("module: empty tensor", 90, "wrong shape for empty input")]))

    assert verdict.plan.add_labels == ("module: empty tensor", "triaged", "bot-triaged")
    assert verdict.plan.reasons[0].evidence == "wrong shape for empty input"
    assert verdict.assessment.usage == Usage(requests=1, input_tokens=1000, output_tokens=100)
    assert (verdict.assessment.classifier, verdict.warnings) == ("llm", ())


def test_scores_hold_every_queue_and_an_area_even_when_the_model_names_none():
    scores = triage(BUG, answer(queue=claim("oncall: jit", 80))).plan.scores

    assert scores.keys() == {"module: nn", *pytorch().playbook.queue_labels}
    assert [name for name, score in scores.items() if score > 0.5] == ["oncall: jit"]


@pytest.mark.parametrize("combine", [True, False])
def test_only_auto_shows_the_local_scores(combine):
    with FakeOpenAI() as server:
        classifier(server, combine=combine).assess(Facts(BUG, pytorch().playbook))

    assert ("module: nn 30%" in server.requests[0]["messages"][1]["content"]) is combine


@pytest.mark.parametrize(
    ("reply", "warning"),
    [
        (completion(None, refusal="I cannot help with that."), "refused"),
        (completion(None, finish_reason="content_filter"), "refused"),
        (completion("", finish_reason="length"), "ran out of tokens"),
        (completion("  "), "is empty"),
        (completion("It is a bug."), "not the JSON object"),
        (answer(kind=claim("catastrophe")), "is invalid (kind"),
        (Response({"choices": []}), "does not answer as OpenAI's does"),
        (Response("<html>Sign in</html>"), "does not answer as OpenAI's does"),
    ],
)
def test_the_local_classifier_stands_in_with_a_warning(reply, warning):
    local = Scripted()
    found = triage(BUG, reply, local).assessment

    assert found.model_dump(exclude={"usage", "warnings"}) == local.assessment.model_dump(exclude={"usage", "warnings"})
    assert warning in found.warnings[0]
    assert found.usage.requests == 1


def test_a_repository_with_no_queues_is_labelled(tmp_path):
    reply = {"kind": claim("bug"), "labels": [claim("area/parser")], "findings": []}

    assert triage(BUG, reply, config=other_repository(tmp_path)).plan.add_labels == ("area/parser", "bot-triaged")


@pytest.mark.parametrize(
    ("reply", "problem"), [(error(401, "No"), "check the API key"), (error(404, "No such model"), "name, fake")]
)
def test_check_access_names_the_problem(reply, problem):
    with FakeOpenAI(reply) as server:
        assert problem in classifier(server).check_access()


def test_check_access_finds_nothing_wrong_with_a_working_server():
    with FakeOpenAI() as server:
        assert classifier(server).check_access() is None
