import json
import re

import pytest
from click.testing import CliRunner

from tests.learn.histories import LABELS, OPENINGS, TOPICS, history
from tests.related.encoders import write_encoder
from triage.cli.main import main


def triage(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A configuration with an encoder, learned from a history in which the last issue repeats the first."""
    folder = tmp_path_factory.mktemp("config")
    write_encoder(folder / "tiny")
    (folder / "labels.json").write_text(json.dumps({"labels": [{"name": name} for name in (*TOPICS, *OPENINGS)]}))
    (folder / "playbook.toml").write_text(f'[labels]\nareas = {LABELS["areas"]}\n[related]\nencoder = "tiny"\n')
    rows = [{"number": 1, "title": "Window freezes saving picture", "state": "closed"}]
    rows += ({"number": each.number, "title": each.title, "labels": each.labels} for each in history(60, first=2))
    rows.append({"number": 99, "title": "Window freezes storing picture", "duplicate_of": 1})
    (folder / "history.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    learned = triage("learn", folder / "history.jsonl", "--config", folder)
    assert learned.exit_code == 0
    assert "0 of 62 done" in learned.stderr
    return folder


def test_a_draft_is_compared_with_every_indexed_issue(folder, tmp_path):
    (tmp_path / "draft.md").write_text("# Window freezes saving picture\n")
    first = triage("related", tmp_path / "draft.md", "--config", folder).stdout.splitlines()[1]
    assert first.split(maxsplit=3)[1:] == ["#1", "closed", "Window freezes saving picture (likely duplicate)"]
    found = json.loads(triage("related", tmp_path / "draft.md", "--config", folder, "--format", "json").stdout)
    assert (found["number"], found["duplicates"][0], found["related"][0]["closed"]) == (None, 1, True)


def test_a_file_with_no_index_says_how_to_get_one(tmp_path):
    (tmp_path / "draft.md").write_text("# Anything\n")
    result = triage("related", tmp_path / "draft.md")
    assert (result.exit_code, "triage learn" in result.stderr) == (1, True)


def test_a_file_beside_a_number_is_not_taken_for_a_repository(folder):
    assert "Cannot read 12" in triage("related", folder / "history.jsonl", 12, "--config", folder).stderr


def test_the_likeliest_is_listed_first(folder):
    listing = triage("related", folder / "history.jsonl", "--config", folder).stdout
    chances = [list(map(int, re.findall(r"(\d+)%", issue))) for issue in listing.split("\n#")]
    assert any(chances) and all(each == sorted(each, reverse=True) for each in chances)


ADDRESS = "https://github.com/pytorch/pytorch/issues/2"


@pytest.mark.parametrize("issue", ["pytorch/pytorch #2", "pytorch/pytorch#2", ADDRESS, f"pytorch/pytorch {ADDRESS}"])
def test_a_live_issue_needs_no_index_and_nothing_is_written(bot, monkeypatch, issue):
    monkeypatch.setenv("GITHUB_TOKEN", bot.token)
    monkeypatch.setenv("GITHUB_API_URL", bot.github.url)
    for _ in range(2):
        bot.open("Blinking cursor leaves trails")
    assert json.loads(triage("related", *issue.split(), "--format", "json").stdout)["duplicates"] == [1]
    assert not bot.github.writes


def test_learning_again_encodes_nothing(folder):
    result = triage("learn", folder / "history.jsonl", "--config", folder)
    assert (result.exit_code, result.stderr) == (0, "")


def test_a_lost_encoder_is_a_warning_and_words_still_find_the_original(folder, tmp_path):
    for name in ("labels.json", "playbook.toml", "model.npz"):
        (tmp_path / name).write_bytes((folder / name).read_bytes())
    result = triage("plan", folder / "history.jsonl", "--config", tmp_path, "--format", "json")
    assert result.stderr.count("by words alone") == 1
    assert json.loads(result.stdout.splitlines()[-1])["related"][0] == 1


def test_evaluate_reports_how_often_it_points_where_maintainers_did(folder):
    evaluation = json.loads(triage("evaluate", folder / "history.jsonl", "--config", folder, "--format", "json").stdout)
    figures = evaluation["figures"]
    assert (figures["cited3"]["hits"], figures["cited3"]["total"]) == (1, 1)
    assert figures["confirmed"]["total"] == figures["named"]["hits"]
