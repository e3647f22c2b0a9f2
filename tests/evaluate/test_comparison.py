import pytest

from tests.classify.llm.support import other_repository
from tests.evaluate.support import compare
from triage.evaluate.comparison import Guess


@pytest.mark.parametrize(
    ("theirs", "ours", "right"),
    [
        (["Module: NN", "module: cuda"], ["module: nn", "module: cpu"], True),
        (["module: nn"], ["module: cuda"], False),
        (["triaged"], ["module: cuda"], True),
        (["oncall: cpu inductor"], ["oncall: pt2", "module: inductor"], True),
        (["oncall: distributed infra", "module: c10d"], ["oncall: distributed"], True),
        (["oncall: pt2", "module: dynamo"], ["module: dynamo"], False),
        (["module: dynamo"], ["oncall: pt2", "module: dynamo"], False),
    ],
)
def test_a_plan_is_right_with_their_queue_and_one_of_their_areas(theirs, ours, right):
    assert compare(theirs, ours).right is right


def test_an_area_outside_the_catalogue_is_no_answer():
    assert compare(["module: retired"], scores={"module: nn": 0.9}).subject is None


@pytest.mark.parametrize(("score", "guess"), [(0.5, Guess(0.5, True)), (0.25, Guess(0.75, False))])
def test_the_general_queue_is_best_when_no_other_reaches_a_half(score, guess):
    assert compare(["oncall: jit"], scores={"oncall: jit": score}).queue == guess


def test_a_repository_with_only_types_is_judged_by_them(tmp_path):
    playbook = '[labels]\ntypes = ["bug", "question"]\nkinds = { question = ["question"] }'
    config = other_repository(tmp_path, ["bug", "question"], playbook)

    found = compare(["question"], ["bug"], {"bug": 0.6, "question": 0.3}, config=config)

    assert (found.subject, found.queue, found.routed, found.right) == (Guess(0.6, False), None, True, False)
    assert not compare(["question"], config=config, close=True).wrongly_ejected
    assert compare(["bug"], config=config, close=True).wrongly_ejected
