"""Model files of formats 2, 3 and 4 open whole. A sample is never regenerated: a new format adds a folder.

Each `config` was learned from the first 250 issues of `marked_history` in tests/learn/test_gravity.py.

Commit 9c5f6ec learned `format-2/with-encoder` from the last two words of each title in `history(60, noise=0.1)`, and
gave the scores and areas in its `plans.jsonl`. The stand-in encoder is stored too, since a model knows it by its bytes.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.learn.histories import TOPICS
from tests.related.encoders import write_encoder
from triage.assemble import ClassifierSettings, assemble
from triage.config import load_config
from triage.issue import Issue
from triage.model import ModelError, load_model

WITH_ENCODER = Path(__file__).parents[1] / "data/format-2/with-encoder"
OLD_PLANS = [json.loads(line) for line in (WITH_ENCODER / "plans.jsonl").read_text().splitlines()]


@pytest.fixture(params=[2, 3, 4])
def plan(request):
    config = load_config(Path(__file__).parents[1] / f"data/format-{request.param}/config")
    pipeline = assemble(config, ClassifierSettings("local"), None, pytest.fail)
    return lambda title, body="large second option": pipeline.plan(Issue(999, title, body)).plan


def test_its_weights_choose_the_labels(plan):
    assert set(plan("Broken lexer grammar").add_labels) == {"area/parser", "bug", "bot-triaged"}


def test_its_gravity_flags_a_grave_issue(plan):
    grave, ordinary = plan("Broken lexer grammar outage"), plan("Broken lexer grammar")
    assert "triage review" in grave.add_labels
    assert ordinary.gravity < 0.15 and grave.gravity > 0.5


def test_its_index_names_a_duplicate(plan):
    assert plan("Broken token semicolon 1", "second release first option grammar").duplicates == (1,)


def test_its_cue_weights_hold_back_a_cue_that_history_contradicts(plan):
    assert plan("Broken lexer grammar", "large second server").scores.get("area/storage", 0) < 0.1


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(WITH_ENCODER, tmp_path / "config")


def plans(folder, warn=pytest.fail):
    pipeline = assemble(load_config(folder), ClassifierSettings("local"), None, warn)
    return [pipeline.plan(Issue(999, old["title"], old["body"])).plan for old in OLD_PLANS]


def rewrite_model(folder, change):
    with np.load(folder / "model.npz") as stored:
        arrays = change(dict(stored))
    np.savez(folder / "model.npz", **arrays)


def test_what_format_2_learned_with_the_encoder_gives_the_same_scores_and_areas():
    for old, new in zip(OLD_PLANS, plans(WITH_ENCODER), strict=True):
        for name in TOPICS:
            assert new.scores.get(name, 0) == pytest.approx(old["scores"].get(name, 0), abs=0.002)
        assert [name for name in new.add_labels if name.startswith("area/")] == old["added"]


def test_its_types_share_the_same_chance_and_follow_a_clear_kind():
    """The bundled model of kinds, which changes with each release, decides how the two types share it."""
    for old, new in zip(OLD_PLANS, plans(WITH_ENCODER), strict=True):
        were, are = ([scores.get(name, 0) for name in ("bug", "feature")] for scores in (old["scores"], new.scores))
        if max(were) > 0.9:
            assert are[np.argmax(were)] > 0.9
        else:
            assert sum(are) == pytest.approx(sum(were), abs=0.002)


def test_it_survives_being_saved_again(folder):
    load_model(folder / "model.npz").save(folder / "model.npz")
    assert plans(folder) == plans(WITH_ENCODER)


@pytest.mark.parametrize("has_another", [False, True])
def test_without_its_encoder_it_goes_by_its_words(folder, has_another):
    shutil.rmtree(folder / "encoder")
    if has_another:
        write_encoder(folder / "encoder", scale=2)
    warnings = []
    scores = [each.scores for each in plans(folder, warnings.append)]
    assert len(warnings) == 1 and "encoder" in warnings[0]
    rewrite_model(folder, lambda arrays: {name: each for name, each in arrays.items() if "meaning." not in name})
    assert scores == [each.scores for each in plans(folder, warnings.append)]


@pytest.mark.parametrize(("given", "may_be_added"), [(1, False), (2, True)])
def test_a_label_that_words_never_foretold_is_added_only_if_people_gave_it_twice(folder, given, may_be_added):
    def without_foresight(arrays):
        row = arrays["learned.linear.targets"].tolist().index("area/parser")
        for name in ("predicted", "right"):
            arrays[f"learned.calibration.{name}"][row] = given * np.eye(20)[0]
        return arrays

    rewrite_model(folder, without_foresight)
    assert any("area/parser" in each.add_labels for each in plans(folder)) == may_be_added


def test_a_correction_whose_arrays_disagree_is_refused_on_loading(folder):
    rewrite_model(folder, lambda arrays: arrays | {"meaning.trust": arrays["meaning.trust"][1:]})
    with pytest.raises(ModelError, match="damaged"):
        load_model(folder / "model.npz")
