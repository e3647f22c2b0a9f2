"""Model files of formats 2 and 3 open whole. A sample is never regenerated: a new format adds a folder.

Each was learned from the first 250 issues of `marked_history` in tests/learn/test_gravity.py.
"""

from pathlib import Path

import pytest

from triage.assemble import ClassifierSettings, assemble
from triage.config import load_config
from triage.issue import Issue


@pytest.fixture(params=[2, 3])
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
