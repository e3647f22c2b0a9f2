import json

import pytest
from click.testing import CliRunner

from tests.evaluate.support import history, repository, save
from tests.fakes.openai_server import FakeOpenAI, claim
from triage.cli.main import main

HOSTILE = "\x1b[2J[bold]Socket[/nothing] ##[error]x"


@pytest.fixture
def run(tmp_path):
    repository(tmp_path)
    file = save(tmp_path, [*history(60), history(61)[-1] | {"title": HOSTILE}])
    runner = CliRunner(env={"OPENAI_API_KEY": None, "OPENAI_BASE_URL": None, "COLUMNS": "120"})
    return lambda *options: runner.invoke(main, ["evaluate", str(file), "--config", str(tmp_path), *map(str, options)])


@pytest.fixture
def wrong_model():
    with FakeOpenAI({"kind": claim("bug"), "labels": [claim("area/parser")]}) as server:
        yield "--classifier", "llm", "--base-url", server.url, "--limit", 2


def test_the_terminal_shows_figures_labels_misses_and_cost(run, wrong_model):
    output = run(*wrong_model).stdout

    for text in ("0.500", "1 of 2", "Best-scored area", "area/network", "[bold]Socket[/nothing]", "$0.0003"):
        assert text in output
    assert "\x1b" not in output
    assert "##[" not in output


def test_json_is_one_versioned_line(run, wrong_model):
    (line,) = run(*wrong_model, "--format", "json").stdout.splitlines()

    evaluation = json.loads(line)
    assert evaluation["format_version"] == 1
    assert evaluation["figures"]["top1"] == {"hits": 1, "total": 2, "value": 0.5, "interval": [0.0945, 0.9055]}
    assert evaluation["misses"][0]["title"] == HOSTILE
    assert "##[" not in line


def test_a_split_and_a_page(run, tmp_path):
    result = run("--split", "2026-03-01", "--html", tmp_path / "out" / "page.html")

    assert "trained on the 55 before them" in result.stdout
    assert "Precision against coverage" in (tmp_path / "out" / "page.html").read_text(encoding="utf-8")


def test_the_page_never_replaces_the_issues(run, tmp_path):
    result = run("--html", tmp_path / "history.jsonl")

    assert result.exit_code == 1
    assert "would overwrite" in result.stderr


def test_a_bad_split_is_a_message(run):
    result = run("--split", "last year")

    assert (result.exit_code, result.stdout) == (1, "")
    assert "Cannot split" in result.stderr


@pytest.mark.parametrize("split", [(), ("--split", "20%"), ("--split", "2026-01-01")])
@pytest.mark.parametrize("rows", [[], [{"title": "Not labelled yet", "created_at": "2026-02-01"}]])
def test_with_no_history_it_succeeds_and_says_so(run, tmp_path, rows, split):
    save(tmp_path, rows)

    result = run(*split, "--html", tmp_path / "page.html")

    assert (result.exit_code, result.stderr) == (0, "")
    assert "nothing to evaluate yet" in result.stdout
    assert "nothing to evaluate yet" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert json.loads(run(*split, "--format", "json").stdout)["issues"] == 0


def test_a_history_too_short_to_split_is_tested_whole(run, tmp_path):
    save(tmp_path, history(2))

    result = run("--split", "20%")

    assert "Replayed 2 issues" in result.stdout
    assert "too few handled issues to split" in result.stderr


def test_a_section_is_in_the_terminal_the_page_and_the_json(run, tmp_path):
    with (tmp_path / "playbook.toml").open("a") as playbook:
        playbook.write("\n[evidence.labels]\n'area/network' = [{ match = 'socket', weight = 0.9 }]\n")

    shown = run("--cues", "--html", tmp_path / "page.html").stdout
    (section,) = json.loads(run("--cues", "--format", "json").stdout)["sections"]

    assert section["rows"][0][0].split()[0] in shown.partition("Each cue")[2]
    assert "area/network: socket" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert ["area/network: socket", 31] in [row[:2] for row in section["rows"]]
