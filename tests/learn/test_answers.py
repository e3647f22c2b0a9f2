from functools import cache

import pytest

from triage.config import load_config
from triage.issue import History, Issue
from triage.model.targets import GENERAL, Targets, kind_target
from triage.model.training.examples import Answers

config = cache(load_config)


def answer(target, labels=(), ours=(), removed=(), **fields):
    history = History(removed_labels=frozenset(removed), our_labels=frozenset(ours))
    issue = Issue(1, "t", labels=labels, history=history, **fields)
    targets = Targets.of(config())
    answers, column = Answers.of([issue], config(), targets), targets.names.index(target)
    return bool(answers.given[0, column]) if answers.is_known[0, column] else None


@pytest.mark.parametrize(
    ("target", "labels", "expected"),
    [
        ("module: nn", ("Module: NN",), True),
        ("module: nn", ("module: cuda",), False),
        ("module: nn", ("triaged",), False),
        ("feature", ("triaged",), False),
        ("feature", (), None),
        ("oncall: pt2", ("oncall: cpu inductor",), True),
        ("oncall: distributed", ("oncall: distributed infra",), True),
        ("oncall: distributed infra", ("module: nccl",), True),
        ("oncall: distributed infra", ("oncall: distributed",), None),
        (GENERAL, ("module: nn",), True),
        (GENERAL, ("oncall: jit",), False),
        (GENERAL, (), None),
        (kind_target("feature"), ("enhancement",), True),
    ],
)
def test_what_peoples_labels_say(target, labels, expected):
    assert answer(target, labels) is expected


def test_only_a_handled_issue_is_a_no():
    assert answer("module: nn", closed=True) is False
    assert answer("module: nn", ("feature",), opening_labels=("feature",)) is None
    assert answer("module: nn", ("bot-triaged",), ours={"bot-triaged"}) is None


def test_the_bots_guess_is_neither_yes_nor_no():
    assert answer("module: nn", ("module: cuda", "module: nn"), ours={"module: nn"}) is None
    assert answer(GENERAL, ("module: cuda",), ours={"oncall: pt2"}) is None


def test_a_removal_is_a_no_even_with_no_other_label():
    assert answer("module: nn", ours={"module: nn"}, removed={"module: nn"}) is False
    assert answer("module: cuda", removed={"module: nn"}) is None
