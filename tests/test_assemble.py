from pathlib import Path

import pytest

from tests.learn.histories import configure, history, write
from tests.scripted import pytorch_config
from triage.assemble import ClassifierSettings, assemble, choose_model
from triage.evaluate import evaluate
from triage.issue import Issue
from triage.learn import learn
from triage.support.errors import ConfigError


def test_a_cached_model_for_other_labels_gives_way_to_the_configurations():
    warnings = []
    model = choose_model(pytorch_config(), Path(__file__).parent / "data/format-1/model.npz", warnings.append)
    assert "another configuration" in warnings[0] and model.index is None


def test_another_projects_history_is_refused_by_the_bundled_configuration(tmp_path):
    files = [write(tmp_path / "history.jsonl", history(50))]
    with pytest.raises(ConfigError, match="triage init"):
        learn(files, pytorch_config(), tmp_path / "model.npz")
    with pytest.raises(ConfigError, match="triage init"):
        evaluate(files, pytorch_config(), ClassifierSettings("local"), None, pytest.fail)
    assert not (tmp_path / "model.npz").exists()


def test_with_no_history_at_all_general_evidence_gives_the_type(tmp_path):
    learn([write(tmp_path / "history.jsonl", [])], configure(), tmp_path / "model.npz")
    pipeline = assemble(configure(), ClassifierSettings("local", model_path=tmp_path / "model.npz"), None, pytest.fail)
    found = pipeline.plan(Issue(1, "The server fails on start", "It throws an error.")).assessment
    assert [(label.value, "of the kind `bug`" in label.because) for label in found.labels] == [("bug", True)]
