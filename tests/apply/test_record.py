import json
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest

from tests.live.harness import LINK, form, plan_of
from triage.apply.writer import load_record
from triage.support.errors import InputError
from triage.timeline.marker import read_marker

DATA = Path(__file__).parents[1] / "data"


def test_it_lists_each_write_in_order_and_no_token(bot):
    bot.event(bot.open("vision", LINK))
    record = load_record(bot.record_path)
    assert [change.kind for change in record.changes] == ["comment", "body", "labels", "transfer"]
    assert all(change.confirmed for change in record.changes)
    assert record.changes[1].old_body == LINK
    assert not any(token in bot.record_path.read_text() for token in bot.github.tokens)


def test_a_dry_run_leaves_one_with_no_change(bot):
    bot.manual(bot.open("bug"), apply=False)
    record = load_record(bot.record_path)
    assert (record.dry_run, record.changes) == (True, [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_loads_as_people_save_it(bot, tmp_path, encoding):
    bot.event(bot.open("bug", f"é\r\n{LINK}"))
    (tmp_path / "saved.json").write_text(bot.record_path.read_text(), encoding=encoding, newline="\r\n")
    assert load_record(tmp_path / "saved.json") == load_record(bot.record_path)


@pytest.mark.parametrize(
    ("content", "message"),
    [("{", "not valid JSON"), ("[]", "not a run record"), (json.dumps({"format_version": 4}), "format version 4")],
)
def test_anything_else_names_the_file_and_the_cause(tmp_path, content, message):
    (tmp_path / "r.json").write_text(content)
    with pytest.raises(InputError, match=rf"r\.json.*{message}"):
        load_record(tmp_path / "r.json")


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_it_is_opened_while_still_zipped(bot, tmp_path):
    bot.event(bot.open("bug", LINK))
    artifact = zipped(tmp_path / "a.zip", {"record.json": bot.record_path.read_text(), "__MACOSX/._record.json": "x"})
    assert load_record(artifact) == load_record(bot.record_path)


def test_a_zip_file_with_two_records_or_cut_short_names_the_cure(tmp_path):
    artifact = zipped(tmp_path / "a.zip", {"one.json": "{}", "two.json": "{}"})
    with pytest.raises(InputError, match="holds 2 JSON files"):
        load_record(artifact)
    artifact.write_bytes(artifact.read_bytes()[:50])
    with pytest.raises(InputError, match="Download it again"):
        load_record(artifact)


def test_version_2_holds_the_new_kinds_and_its_marker_their_plan():
    kinds = [change.kind for change in load_record(DATA / "format-2/record.json").changes]
    assert kinds == ["comment", "body", "assign", "type", "labels"]
    marker = read_marker((DATA / "format-2/comment.md").read_text())
    assert (marker.assignees, marker.issue_type, marker.mentions) == (("insider",), "Bug", ("pytorch/gpu",))


def begun_by_the_first_release(bot):
    """The issue of the stored samples, at the time of their first write."""
    issue = bot.open("bug", f"See {LINK}")
    with bot.github.world.serving():
        issue.comment((DATA / "format-1/comment.md").read_text(), by="github-actions[bot]")
    assert issue.comments[0].at - load_record(DATA / "format-1/record.json").started_at == timedelta()
    return issue


def test_a_plan_in_a_version_1_marker_is_resumed(bot):
    issue = begun_by_the_first_release(bot)
    assert plan_of(bot.sweep()).outcome == "waiting"
    assert (issue.labels, LINK in issue.body, bot.classifier.seen) == (["module: nn", "bot-triaged"], False, [])
    assert plan_of(bot.reply(issue, "Here is a script.")).outcome == "triaged"


def test_a_run_with_a_version_1_record_is_undone(bot):
    issue, path = begun_by_the_first_release(bot), DATA / "format-1/record.json"
    with bot.github.world.serving():
        issue.edit(load_record(path).changes[1].new_body, by="github-actions[bot]")
        issue.label("module: nn", "bot-triaged", by="github-actions[bot]")
    assert len(bot.undo(path)[0].taken_back) == 4
    assert (issue.labels, issue.body, issue.comments) == ([], f"See {LINK}", [])


BOT = "github-actions[bot]"
PLANNED = ["module: nn", "module: cuda", "needs info", "bot-triaged"]


def begun_with_rules(bot, version):
    """The issue of the samples of versions 2 and 3, at the time of their first write."""
    bot.configure()
    issue = bot.open("bug", f"See {LINK}\n\n{form(version='')}")
    with bot.github.world.serving():
        issue.comment((DATA / f"format-{version}/comment.md").read_text(), by=BOT)
    return issue


def carry_out_the_stored_plan(bot, issue):
    with bot.github.world.serving():
        issue.edit(load_record(DATA / "format-2/record.json").changes[1].new_body, by=BOT)
        issue.assign("insider", by=BOT)
        issue.set_type("Bug", by=BOT)
        issue.label(*PLANNED, by=BOT)


@pytest.mark.parametrize("version", [2, 3])
def test_a_plan_in_a_marker_of_version_2_or_3_is_resumed(bot, version):
    issue = begun_with_rules(bot, version)
    assert plan_of(bot.sweep()).outcome == "waiting"
    assert (issue.labels, list(issue.assignees), issue.issue_type) == (PLANNED, ["insider"], "Bug")
    assert (LINK in issue.body, bot.classifier.seen) == (False, [])
    bot.reply(issue, "It is version 2.12.")
    assert "needs info" not in issue.labels


def test_a_run_with_a_version_2_record_is_undone(bot):
    issue = begun_with_rules(bot, 2)
    carry_out_the_stored_plan(bot, issue)
    bot.undo(DATA / "format-2/record.json")
    assert (issue.labels, list(issue.assignees), issue.issue_type, issue.comments) == ([], [], None, [])
    assert LINK in issue.body


def test_a_run_with_a_version_3_record_is_undone(bot):
    issue, path = begun_with_rules(bot, 3), DATA / "format-3/record.json"
    carry_out_the_stored_plan(bot, issue)
    issue.comment("It is version 2.12.", by="reporter")
    bot.github.clock.advance(seconds=(load_record(path).started_at - bot.github.clock.now()).total_seconds())
    with bot.github.world.serving():
        issue.edit_comment(issue.comments[0], (DATA / "format-3/answered-comment.md").read_text(), by=BOT)
        issue.unlabel("needs info", by=BOT)
        issue.label("triaged", by=BOT)
    bot.undo(path)
    assert set(issue.labels) == set(PLANNED)
