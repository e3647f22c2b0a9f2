"""A model file of format 2 opens whole. The sample is never regenerated: a new format adds a folder.

`triage learn` made it from the first 250 issues of `marked_history` in tests/learn/test_resemblance.py.
"""

from pathlib import Path

import pytest

from triage.assemble import ClassifierSettings, assemble
from triage.config import load_config
from triage.issue import Issue

STORED = Path(__file__).parents[1] / "data/format-2/config"


def verdict(title, body="large second option"):
    return assemble(load_config(STORED), ClassifierSettings("local"), None, pytest.fail).plan(Issue(999, title, body))


def test_its_weights_choose_the_labels():
    assert set(verdict("Broken lexer grammar").plan.add_labels) == {"area/parser", "bug", "bot-triaged"}


def test_its_gravity_flags_a_grave_issue():
    grave, ordinary = verdict("Broken lexer grammar outage").plan, verdict("Broken lexer grammar").plan
    assert "triage review" in grave.add_labels
    assert ordinary.gravity < 0.15 and grave.gravity > 0.5


def test_its_index_names_a_duplicate():
    assert verdict("Broken token semicolon 1", "second release first option grammar").plan.duplicates == (1,)


def test_its_cue_weights_hold_back_a_cue_that_history_contradicts():
    assert verdict("Broken lexer grammar", "large second server").plan.scores.get("area/storage", 0) < 0.1
