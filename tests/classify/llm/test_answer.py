import json

import jsonschema
import pytest

from tests.classify.llm.support import other_repository, pytorch
from tests.fakes.openai_server import answer, claim, strict_schema_faults
from triage.classify.llm.answer import ModelAnswer, Reply, UnusableAnswerError, parse_answer
from triage.classify.llm.prompt import answer_schema


def test_the_schema_asks_for_what_is_read_and_binds_the_queues():
    schema = answer_schema(pytorch())
    validator = jsonschema.Draft202012Validator(schema)

    assert schema["properties"].keys() - ModelAnswer.model_fields.keys() == {"root_cause"}
    assert validator.is_valid(answer(labels=[claim("module: nn")]))
    assert not validator.is_valid(answer(queue=claim("oncall: invented")))


@pytest.mark.parametrize(
    ("count", "width", "bound"), [(0, 1, False), (100, 40, True), (251, 10, False), (995, 4, False)]
)
def test_any_catalogue_gives_a_schema_within_the_limits(tmp_path, count, width, bound):
    schema = answer_schema(other_repository(tmp_path, [f"{number:0{width}}" for number in range(count)]))

    assert list(strict_schema_faults(schema)) == []
    assert ("enum" in schema["properties"]["labels"]["items"]["properties"]["value"]) is bound


@pytest.mark.parametrize("wrapping", ["```json\n%s\n```", "Sure {so}: %s Done.", '<think>{"kind": 1}?</think>%s'])
def test_an_answer_is_found_in_what_an_unbound_model_puts_round_it(wrapping):
    assert parse_answer(Reply(wrapping % json.dumps(answer()))).kind.value == "bug"


@pytest.mark.parametrize(("confidence", "probability"), [(90, 0.9), (0.9, 0.9), ("90", 0.9), (1, 0.01)])
def test_a_confidence_is_a_percentage_or_a_fraction(confidence, probability):
    assert parse_answer(Reply(json.dumps(answer(kind=claim("bug", confidence))))).kind.probability == probability


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(answer())[:-20],
        json.dumps(answer(kind=claim("bug", 101))),
        json.dumps(answer(kind=claim("bug", float("nan")))),
        json.dumps(answer(labels=["module: nn"])),
        '{"kind":' * 5000,
    ],
    ids=["cut short", "over 100", "nan", "bare label", "nested"],
)
def test_anything_else_is_unusable(text):
    with pytest.raises(UnusableAnswerError):
        parse_answer(Reply(text))


@pytest.mark.parametrize("nothing", [claim(None, None), claim("None"), {}])
def test_a_claim_of_nothing_is_no_claim(nothing):
    assert parse_answer(Reply(json.dumps(answer(sub_queue=nothing)))).sub_queue is None
