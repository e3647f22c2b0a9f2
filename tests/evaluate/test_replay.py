import subprocess
import sys

import pytest

from tests.evaluate.support import history, replay, repository, seldom_labelled
from tests.fakes.openai_server import FakeOpenAI, claim, error
from triage.assemble import ClassifierSettings
from triage.config import load_config
from triage.learn import train
from triage.read.history import read_history

PARSER = {"kind": claim("bug"), "labels": [claim("area/parser")]}


def test_it_trains_on_the_past_and_tests_on_what_came_after(tmp_path):
    rows = history(100)
    for row in rows[80:]:  # a model that had seen these would get them right
        row["labels"] = ["area/network" if "area/parser" in row["labels"] else "area/parser"]

    honest, swapped = (replay(tmp_path, issues, split="0.2") for issues in (history(100), rows))

    assert (honest.issues, honest.trained_on, honest.warnings) == (20, 80, ())
    assert (honest.figures["top1"].value, swapped.figures["top1"].value) == (1, 0)
    assert not (tmp_path / "model.npz").exists()


def test_it_warns_when_the_model_has_seen_the_issues(tmp_path):
    assert replay(tmp_path, history(50)).seen == 0
    config, warnings = repository(tmp_path), []
    train(read_history([tmp_path / "history.jsonl"]), config, index=False).save(tmp_path / "model.npz")

    evaluation = replay(tmp_path, history(60), warn=warnings.append)

    assert evaluation.seen == 50
    assert "learned from 50 of these 60" in warnings[0]
    assert evaluation.warnings == tuple(warnings)


def test_the_classifier_sees_nothing_that_came_after_filing(tmp_path):
    row = history(1)[0] | {"state": "closed", "locked": True, "body": "It fails.\n\ncc @owner", "comments": ["Fixed."]}
    with FakeOpenAI(PARSER) as server:
        replay(tmp_path, [row], ClassifierSettings("llm", base_url=server.url))

    data = server.requests[0]["messages"][1]["content"]
    assert "It fails." in data
    assert [leak for leak in ("area/network", "@owner", "Fixed.") if leak in data] == []


def test_a_language_models_tokens_and_cost(tmp_path):
    with FakeOpenAI(PARSER) as server:
        evaluation = replay(tmp_path, history(), ClassifierSettings("llm", base_url=server.url, model="m"), limit=10)

    spent = evaluation.spending
    assert (spent.requests, spent.input_tokens, spent.output_tokens, spent.fallbacks) == (10, 10_000, 1000, 0)
    assert spent.dollars == pytest.approx(0.0015)
    assert evaluation.figures["top1"].count_text == "5 of 10"
    assert all("case5" in str(request) or "case60" in str(request) for request in server.requests)


def test_figures_that_are_really_the_local_classifiers_say_so(tmp_path):
    with FakeOpenAI(error(401, "No")) as server:
        outage, caution = replay(tmp_path, history(5), ClassifierSettings("auto", base_url=server.url)).warnings

    assert "refused access" in outage
    assert caution == "For 5 of 5 issues these figures are the local classifier's."


def test_only_what_people_did_is_judged(tmp_path):
    rows = history(4)
    rows[0]["labels"] = []
    rows[1]["bot_labels"] = rows[1]["labels"]
    rows[2]["opening_labels"] = rows[2]["labels"]

    evaluation = replay(tmp_path, rows)

    assert (evaluation.issues, evaluation.handled, evaluation.figures["top1"].total) == (4, 1, 1)


def test_a_limit_is_spent_on_handled_issues_even_where_none_got_a_label(tmp_path):
    rows = [row | {"labels": [], "state": "open" if row["number"] % 2 else "closed"} for row in history(100)]

    whole, limited = (replay(tmp_path, rows, split="0.2", limit=limit) for limit in (None, 8))

    assert (whole.trained_on, whole.issues, whole.handled, whole.figures["labelled"].hits) == (80, 20, 10, 0)
    assert (limited.issues, limited.handled) == (8, 8)


def test_each_lower_target_gives_what_that_setting_would(tmp_path):
    rows, config = seldom_labelled(), repository(tmp_path)
    targets = replay(tmp_path, rows, config=config, split="0.2").targets
    with (tmp_path / "playbook.toml").open("a") as playbook:
        playbook.write("[certainty]\ntarget_precision = 0.4\n")

    figures = replay(tmp_path, rows, config=load_config(tmp_path), split="0.2").figures

    assert [each.setting for each in targets] == [0.8, 0.7, 0.6, 0.5, 0.4, 0.3]
    assert (targets[4].agreed, targets[4].recall) == (figures["agreed"], figures["recall"])
    assert targets[0].agreed.total < targets[4].agreed.total


def test_a_history_that_nobody_reviewed_gives_no_figures(tmp_path):
    evaluation = replay(tmp_path, [row | {"bot_labels": row["labels"]} for row in history(4)])

    assert (evaluation.issues, evaluation.misses) == (0, ())


def test_the_action_can_evaluate_without_the_command_lines_libraries():
    code = "import sys, triage.report.evaluation; print({'click', 'rich', 'openai', 'sklearn'} & set(sys.modules))"

    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
