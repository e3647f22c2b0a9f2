import gzip
import json
from datetime import timedelta

import pytest

from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, WORKFLOW_TOKEN, Fault
from triage.errors import TriageError
from triage.learn.history import read_history
from triage.live.export import export_issues, repository_labels, without_giveaways


def export(bot, out, **options):
    with bot.connect(token=PERSONAL_TOKEN) as repository:
        return export_issues(repository, bot.config, out, **options)


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def backlog(bot, count):
    return [bot.open(f"bug {index}", age=timedelta(hours=count - index)) for index in range(count)]


@pytest.mark.parametrize("token", [WORKFLOW_TOKEN, APP_TOKEN, PERSONAL_TOKEN])
def test_rows_tell_our_guesses_from_peoples_labels_and_corrections(bot, tmp_path, token):
    bot.token, issue = token, bot.open("crash", "It dies.\ncc @alice @bob")
    bot.open("a pull request", pull=True)
    bot.event(issue)
    issue.unlabel("module: nn", "module: crash")
    issue.label("module: cuda", "module: crash", by="operator")
    issue.close()
    export(bot, tmp_path / "out.jsonl")
    (row,) = rows(tmp_path / "out.jsonl")
    assert (row["format_version"], row["number"], row["state"], row["body"]) == (1, 1, "closed", "It dies.\n")
    assert row["labels"] == ["module: cuda", "module: crash"]
    assert row["bot_labels"] == ["triage review", "bot-triaged"]
    assert row["removed_labels"] == ["module: nn"]
    (learned,) = read_history([tmp_path / "out.jsonl"])
    assert learned.history.removed_labels == {"module: nn"}


def test_a_second_export_fetches_only_what_changed(bot, tmp_path):
    out, issues, progress = tmp_path / "out.jsonl.gz", backlog(bot, 120), []
    assert export(bot, out, progress=lambda *counts: progress.append(counts)).changed == 120
    assert progress == [(50, 120), (100, 120), (120, 120)]
    issues[3].label("module: cuda")
    bot.open("bug new")
    report = export(bot, out)
    assert (report.issues, report.changed, report.requests) == (121, 2, 1)
    assert json.loads(gzip.decompress(out.read_bytes()).splitlines()[3])["labels"] == ["module: cuda"]


def test_it_stops_short_of_the_rate_limit_and_goes_on_later(bot, tmp_path):
    backlog(bot, 260)
    bot.github.limits.primary["graphql"] = (5, timedelta(hours=1))
    first = export(bot, tmp_path / "out.jsonl")
    assert (first.issues, "hourly" in first.stopped) == (200, True)
    bot.github.clock.advance(hours=1)
    assert export(bot, tmp_path / "out.jsonl").stopped is None
    assert [row["number"] for row in rows(tmp_path / "out.jsonl")] == list(range(1, 261))
    assert not bot.github.limits.tripped


def test_an_outage_keeps_what_was_fetched(bot, tmp_path):
    backlog(bot, 120)
    bot.github.faults.append(Fault(502, matches=lambda _: True, skip=1, times=3))
    with pytest.raises(TriageError, match="502"):
        export(bot, tmp_path / "out.jsonl")
    assert len(rows(tmp_path / "out.jsonl")) == 50
    assert export(bot, tmp_path / "out.jsonl").changed == 70


ROW = {
    "format_version": 1,
    "repository": "pytorch/pytorch",
    "number": 1,
    "title": "",
    "updated_at": "2026-01-01T00:00Z",
}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# My notes", "not from an export"),
        (json.dumps(ROW | {"repository": "pytorch/vision"}), "is from pytorch/vision"),
        (json.dumps(ROW | {"format_version": 2}), "format version 2"),
    ],
)
def test_another_file_is_never_overwritten(bot, tmp_path, content, message):
    (out := tmp_path / "out").write_text(content)
    with pytest.raises(TriageError, match=message):
        export(bot, out)
    assert out.read_text() == content


def test_an_empty_repository_can_be_exported_twice(bot, tmp_path):
    assert [export(bot, tmp_path / "out.jsonl.gz").issues for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    "line",
    ["/kind bug", " /area api\r", "/remove-sig node", "@rustbot label +A-parser", "@rustbot modify labels: +C-bug"],
)
def test_commands_to_bots_are_removed(line):
    assert without_giveaways(f"a\n{line}\nb") == "a\nb"


@pytest.mark.parametrize(
    "line", ["/usr/bin/ld: error", "/area/x.py", "/cc1plus failed", "I ran /kind bug", "@bot why?"]
)
def test_paths_and_prose_stay(line):
    assert without_giveaways(line) == line


def test_labels_come_with_descriptions_and_without_the_archived(bot):
    other = bot.github.add_repository("pytorch/other", ["bug", "old"])
    other.add_label("area/api", "The API")
    other.labels["old"].archived = True
    with bot.connect("pytorch/other") as repository:
        found = [(label.name, label.description) for label in repository_labels(repository)]
    assert found == [("bug", ""), ("area/api", "The API")]
