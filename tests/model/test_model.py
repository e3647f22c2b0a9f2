import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.learn.histories import chances, configure, history, plan, trained
from triage.config import load_config
from triage.config.labels import Label
from triage.model import Model, load_model


@cache
def bundled():
    config = load_config()
    return load_model(config.model_path).for_config(config)


def test_the_bundled_model_is_small_and_holds_no_titles():
    assert bundled().config.model_path.stat().st_size <= 5_000_000
    assert bundled().index is None


@pytest.mark.parametrize(
    ("title", "label"),
    [
        ("DataLoader workers never exit with persistent_workers", "module: dataloader"),
        ("torch.linalg.eigh returns unsorted eigenvalues", "module: linear algebra"),
        ("FSDP hangs in all_gather on two nodes", "oncall: distributed"),
        ("torch.jit.script rejects a dataclass", "oncall: jit"),
    ],
)
def test_the_bundled_model_knows_plain_cases(title, label):
    assert chances(bundled(), title)[label] > 0.5


def test_a_script_alone_does_not_send_an_issue_to_a_queue():
    body = "### Describe the bug\n```python\nimport torch\nx = torch.randn(3)\nprint(x.median())\n```\nIt is wrong."
    assert chances(bundled(), "median gives the wrong element", body)["oncall: pt2"] < 0.5


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.text(), st.text())
def test_any_text_gets_a_probability_for_every_label(title, body):
    scores = chances(bundled(), title, body)
    assert scores.keys() >= bundled().config.proposable.keys()
    assert all(0 <= each <= 0.99 for each in scores.values())


def test_a_label_made_after_training_is_scored_by_its_keywords():
    model = trained().for_config(configure(Label(name="area/display", keywords=("pixel",))))
    assert chances(model, "Broken pixel rows", "Each pixel is late.")["area/display"] > 0.4
    assert chances(model, "Broken socket")["area/display"] < 0.01


def test_a_label_that_left_the_configuration_is_not_scored():
    config = configure()
    config = replace(config, labels={key: label for key, label in config.labels.items() if key != "area/parser"})
    scores = chances(trained().for_config(config), "Broken socket proxy")
    assert ("area/parser" in scores, scores["area/network"] > 0.9) == (False, True)


def test_with_no_history_a_guess_from_a_name_is_suggested_without_a_percentage():
    found = plan(Model(config=configure()), "The parser stops", "It is the parser.")
    assert "area/parser" not in found.add_labels and found.suggest_labels[0] == "area/parser"
    assert "%" not in found.suggestion_reasons[0].text


def test_it_knows_the_titles_that_it_learned_from():
    assert trained().has_seen(f" {history()[7].title} ")
    assert not trained().has_seen("Another title")


def test_threads_get_what_one_thread_gets():
    model, titles = trained().for_config(configure()), [issue.title for issue in history(100, first=900)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda title: chances(model, title), titles)) == [chances(model, each) for each in titles]


def test_importing_it_loads_no_training_library():
    code = "import sys, triage.model, triage.learn; sys.exit('scipy' in sys.modules or 'sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
