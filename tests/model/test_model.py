import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.learn.histories import configure, history, predict, trained
from triage.config import load_config
from triage.config.labels import Label
from triage.model import Model, load_model


@cache
def bundled():
    config = load_config()
    return load_model(config.model_path).for_config(config)


def test_the_bundled_model_is_small_and_holds_no_titles():
    assert bundled().config.model_path.stat().st_size <= 5_000_000
    assert not bundled().has_index


@pytest.mark.parametrize(
    ("title", "label"),
    [
        ("DataLoader workers never exit with persistent_workers", "module: dataloader"),
        ("torch.linalg.eigh returns unsorted eigenvalues", "module: linear algebra"),
        ("FSDP hangs in all_gather on two nodes", "oncall: distributed"),
        ("torch.jit.script rejects a dataclass", "oncall: jit"),
        ("[risc-v] Use RVV for riscv64 builds", "module: risc-v"),
    ],
)
def test_the_bundled_model_knows_plain_cases(title, label):
    assert predict(bundled(), title).scores[label] >= bundled().cutoff(label, 0.8)


def test_a_script_alone_does_not_send_an_issue_to_a_queue():
    body = "### Describe the bug\n```python\nimport torch\nx = torch.randn(3)\nprint(x.median())\n```\nIt is wrong."
    assert predict(bundled(), "median gives the wrong element", body).general > 0.7


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.text(), st.text())
def test_any_text_gets_a_probability_for_every_label(title, body):
    prediction = predict(bundled(), title, body)
    assert prediction.scores.keys() == bundled().config.proposable.keys()
    assert all(0 <= each <= 1 for each in (*prediction.scores.values(), prediction.general, *prediction.kinds.values()))
    assert len(prediction.explain("module: nn")) <= 3


def test_a_label_made_after_training_is_scored_by_its_keywords():
    model = trained().for_config(configure(Label(name="area/display", keywords=("pixel",))))
    scores = predict(model, "Broken pixel rows", "Each pixel is late.").scores
    assert scores["area/display"] >= model.cutoff("area/display", 0.8)
    assert predict(model, "Broken socket").scores["area/display"] < 0.01


def test_a_label_that_left_the_configuration_is_not_scored():
    config = configure()
    config = replace(config, labels={key: label for key, label in config.labels.items() if key != "area/parser"})
    scores = predict(trained().for_config(config), "Broken socket proxy").scores
    assert ("area/parser" in scores, scores["area/network"] > 0.9) == (False, True)


def test_an_untrained_model_goes_by_names_and_claims_no_kind():
    prediction = predict(Model.untrained(configure("team/web", queues={"redirects": ["team/web"]})), "web: parser bug")
    assert prediction.scores["area/parser"] > 0.4 > prediction.scores["area/storage"]
    assert (prediction.general, prediction.kinds) == (pytest.approx(1 - prediction.scores["team/web"]), {})


def test_it_knows_the_titles_that_it_learned_from():
    assert trained().has_seen(f" {history()[7].title} ")
    assert not trained().has_seen("Another title")


def test_threads_get_what_one_thread_gets():
    model, titles = trained().for_config(configure()), [issue.title for issue in history(100, first=900)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda title: predict(model, title), titles)) == [predict(model, each) for each in titles]


def test_importing_it_loads_no_training_library():
    code = "import sys, triage.model, triage.learn; sys.exit('scipy' in sys.modules or 'sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
