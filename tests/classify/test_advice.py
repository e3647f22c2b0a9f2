"""The proof that an issue only asks for advice. The examples are model-written and model-labelled."""

import json
from pathlib import Path

import numpy as np
import pytest

from benchmarks.suspicion import fit
from triage.classify.closing.question import SUSPICION_FILE, prove_only_asks
from triage.read.parts import Parts

EXAMPLES = Path(__file__).parents[1] / "data/questions.jsonl"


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


def test_the_bundled_weights_have_the_features_of_todays_examples_and_word_classes():
    fitted = fit([json.loads(line) for line in EXAMPLES.read_bytes().splitlines()])
    with np.load(SUSPICION_FILE) as bundled:
        assert set(bundled["features"].tolist()) == fitted.keys(), "Run python -m benchmarks.suspicion again."
