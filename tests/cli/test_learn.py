import json

import pytest

from tests.cli.live import triage
from tests.fakes.openai_server import FakeOpenAI
from tests.learn.histories import history, write
from tests.learn.test_opinion import careful
from triage.model import load_model


@pytest.fixture
def file(bot, tmp_path):
    path = write(tmp_path / "history.jsonl", history(100))
    triage(bot, "init", "--from", path, "--out", tmp_path)
    return path


def test_plan_uses_the_model_and_the_index_that_it_stores(bot, tmp_path, file):
    assert "with an index of 100 issues" in triage(bot, "learn", file, "--config", tmp_path).stdout
    original, copy = history(100)[3], tmp_path / "copy.json"
    copy.write_text(json.dumps({"number": 500, "title": original.title, "body": original.body}))
    plan = json.loads(triage(bot, "plan", copy, "--config", tmp_path, "--format", "json").stdout)
    assert (original.labels[0] in plan["add_labels"], plan["related"][0], plan["close"]) == (True, 4, False)


@pytest.mark.parametrize("labelled", [0, 5])
def test_a_long_history_with_few_labels_is_not_called_too_little(bot, tmp_path, file, labelled):
    rows = (
        {"title": each.title, "state": "closed", "labels": each.labels * (each.number <= labelled)}
        for each in history(320)
    )
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    said = " ".join(triage(bot, "learn", file, "--config", tmp_path, "--no-index").stdout.split())
    assert f"Maintainers labelled {labelled} of them, and closed {320 - labelled} more." in said
    assert "too little history" not in said


def test_another_place_and_no_index(bot, tmp_path, file):
    triage(bot, "learn", file, "--config", tmp_path, "--model-path", tmp_path / "new" / "m.npz", "--no-index")
    assert (load_model(tmp_path / "new" / "m.npz").index, (tmp_path / "model.npz").exists()) == (None, False)


def test_a_bad_file_is_named_and_nothing_is_written(bot, tmp_path, file):
    file.write_text(f"{file.read_text()}{{broken")
    result = triage(bot, "learn", file, "--config", tmp_path)
    assert (result.exit_code, "line 101" in result.stderr, (tmp_path / "model.npz").exists()) == (1, True, False)


@pytest.mark.parametrize(("classifier", "measured"), [("auto", ["small"]), ("local", [])])
def test_a_language_model_is_measured_unless_the_classifier_is_local(bot, tmp_path, file, classifier, measured):
    with FakeOpenAI(careful) as server:
        options = "--base-url", server.url, "--model", "small", "--classifier", classifier
        said = triage(bot, "learn", file, "--config", tmp_path, *options).stdout
    assert list(load_model(tmp_path / "model.npz").own_curves) == measured
    assert bool(server.requests) == ("60 requests" in said) == bool(measured)
