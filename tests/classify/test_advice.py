"""The proof that an issue only asks for advice. The examples are model-written and model-labelled."""

import json
from pathlib import Path

import numpy as np
import pytest

from benchmarks.suspicion import fit
from triage.classify.question import SUSPICION_FILE, prove_only_asks
from triage.read.parts import Parts

EXAMPLES = Path(__file__).parents[1] / "data/questions.jsonl"  # the only file there that a model is trained on


def is_proven(prose):
    return bool(prove_only_asks(Parts("How do I use Conv3d?", prose=f"Beginner here. {prose} Any tips?")).confidence)


@pytest.mark.parametrize("thing", ["The Python process", "My model", "My laptop", "The tensor", "The gizmo", "It"])
@pytest.mark.parametrize(
    "deed", ["vanishes", "quietly leaves", "went sideways", "does a runner", "trains on", "blorps"]
)
def test_A7_a_thing_that_does_anything_takes_the_proof_away(thing, deed):
    assert not is_proven(f"{thing} {deed}.")
    assert not is_proven(f"{thing} {deed} when I run it on a small dataset for my course.")


@pytest.mark.parametrize(
    "prose",
    ["My dataset has 900 scans of beetles.", "I want to count glaciers for my thesis.", "I have never used it before."],
)
def test_1a_background_and_goals_may_hold_unknown_nouns(prose):
    assert is_proven(prose)


@pytest.mark.parametrize(
    "prose",
    [
        "p has to be a Python float right now.",
        "The size must be an integer at the moment.",
        "The inputs need to be on the CPU for now.",
        "Accepting a tensor would cover my use case nicely.",
        "An option for this would be great.",
        "A flag could simplify my training loop.",
        "Ideally it should take a tensor.",
        "I would love a batched version.",
        "I wish it took a tensor.",
        "Have you thought about shipping a module for it?",
        "An example in the docs would be great.",
    ],
)
def test_A7_a_limit_or_a_wish_takes_the_proof_away(prose):
    assert not is_proven(prose)


@pytest.mark.parametrize(
    "prose",
    [
        "How can I keep the step counter on the CPU after load_state_dict?",
        "How do I preserve the dtype when saving?",
        "How to keep the names of parameters across export?",
    ],
)
def test_A7_asking_how_to_keep_a_thing_says_that_it_is_lost(prose):
    assert not is_proven(prose)


@pytest.mark.parametrize(
    "prose",
    ["An example would help.", "Any help would be appreciated.", "How do I keep the best checkpoint?"],
)
def test_1a_a_wish_for_advice_is_no_request_for_a_feature(prose):
    assert is_proven(prose)


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def texts(path):
    """The titles and bodies in a file, whatever their letter case and spacing."""
    return {" ".join((row.get(part) or "").lower().split()) for row in rows(path) for part in ("title", "body")} - {""}


@pytest.mark.parametrize("path", sorted(set(EXAMPLES.parent.glob("*.jsonl")) - {EXAMPLES}), ids=lambda path: path.name)
def test_no_example_was_trained_on(path):
    assert not texts(path) & texts(EXAMPLES)


def test_the_bundled_weights_are_those_of_todays_examples_and_word_classes():
    with np.load(SUSPICION_FILE) as arrays:
        bundled = dict(zip(arrays["features"].tolist(), arrays["weights"].tolist(), strict=True))
    # The file holds half-precision numbers, and the fit may end a little differently on another processor.
    assert bundled == pytest.approx(fit(rows(EXAMPLES)), abs=0.02), "Run python -m benchmarks.suspicion again."
