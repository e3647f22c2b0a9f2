import gzip
import json
import shutil
from datetime import timedelta
from pathlib import Path

import pytest

from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, WORKFLOW_TOKEN, Fault
from tests.fakes.github.graph import HEAVIEST_QUERY
from triage.export import export_issues, repository_labels
from triage.export.rows import without_giveaways
from triage.read.history import read_history
from triage.support.errors import TriageError


def export(bot, out, **options):
    with bot.connect(token=PERSONAL_TOKEN) as repository:
        return export_issues(repository, bot.config, out, **options)


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def numbers(path):
    return [row["number"] for row in rows(path)]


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
    assert (row["format_version"], row["number"], row["state"], row["body"]) == (4, 1, "closed", "It dies.\n")
    assert row["labels"] == ["module: cuda", "module: crash"]
    assert row["bot_labels"] == ["triage review", "bot-triaged"]
    assert (row["removed_labels"], "module: nn" in row["label_fates"]) == (["module: nn"], False)
    (learned,) = read_history([tmp_path / "out.jsonl"])
    assert learned.history.removed_labels == {"module: nn"}


def test_rows_hold_the_author_and_the_assignees_and_type_that_people_chose(bot, tmp_path):
    by_people, by_a_bot = bot.open(author="maintainer"), bot.open(author="Copilot")
    for issue, actor in ((by_people, "maintainer"), (by_a_bot, "github-actions[bot]")):
        issue.assign("insider", by=actor)
        issue.set_type("Bug", by=actor)
    export(bot, tmp_path / "out.jsonl")
    found = [
        (row.author, row.by_maintainer, row.assignees, row.peoples_type)
        for row in read_history([tmp_path / "out.jsonl"])
    ]
    assert found == [("maintainer", True, ("insider",), "Bug"), ("Copilot[bot]", False, (), None)]


def test_rows_tell_a_forms_issue_type_from_a_maintainers_and_a_bots(bot, tmp_path):
    from_form, changed = (bot.open("bug") for _ in range(2))
    for issue in (from_form, changed):
        issue.set_type("Bug", by="reporter")
    chosen, left, corrected = backlog(bot, 3)
    bot.github.clock.advance(minutes=5)
    for issue in (left, corrected):
        issue.set_type("Bug", by="github-actions[bot]")
    for issue in (changed, chosen, corrected):
        issue.set_type("Feature")
    export(bot, out := tmp_path / "out.jsonl")
    assert [tuple(row[f"{key}_type"] for key in ("opening", "issue", "bot", "removed")) for row in rows(out)] == [
        ("Bug", "Bug", None, None),
        ("Bug", "Feature", None, None),
        (None, "Feature", None, None),
        (None, None, "Bug", None),
        (None, "Feature", None, "Bug"),
    ]


def test_githubs_duplicate_marks_are_recorded_while_they_stand(bot, tmp_path):
    original, closed, marked, unmarked, reopened, elsewhere = backlog(bot, 6)
    for issue in (closed, reopened):
        issue.close_as_duplicate(original)
    reopened.reopen()
    for issue in (marked, unmarked):
        issue.mark_duplicate(original)
    unmarked.mark_duplicate(original, marked=False)
    elsewhere.close_as_duplicate(bot.github.add_repository("pytorch/other").open_issue())
    export(bot, tmp_path / "out.jsonl")
    assert [issue.duplicate_of for issue in read_history([tmp_path / "out.jsonl"])] == [None, 1, 1, None, None, None]


def test_a_persons_comment_on_a_closed_issue_names_its_original(bot, tmp_path):
    comments = {
        "Duplicate of #1": 1,
        "Thanks! Closing as a dupe of #1. Is that all right?": 1,
        "Same trace.\r\nduplicate of https://github.com/PyTorch/pytorch/issues/1": 1,
        "This is a duplicate of pytorch/pytorch#1": 1,
        "Duplicate of pytorch/vision#1": None,
        "Duplicate of #1?": None,
        "Not a duplicate of #1": None,
        "> Duplicate of #1\n\nNo.": None,
    }
    _, by_a_bot, still_open = backlog(bot, 3)
    by_a_bot.comment("Duplicate of #1", by="Copilot")
    by_a_bot.close()
    still_open.comment("Duplicate of #1")
    for text, issue in zip(comments, backlog(bot, len(comments)), strict=True):
        issue.comment(text, by="maintainer")
        issue.close()
    export(bot, tmp_path / "out.jsonl")
    assert [row["duplicate_of"] for row in rows(tmp_path / "out.jsonl")] == [None, None, None, *comments.values()]


def test_a_second_export_fetches_only_what_changed(bot, tmp_path):
    out, issues, progress = tmp_path / "out.jsonl.gz", backlog(bot, 80), []
    assert export(bot, out, progress=lambda *counts: progress.append(counts)).changed == 80
    assert progress == [(35, 80), (70, 80), (80, 80)]
    issues[3].label("module: cuda")
    bot.open("bug new")
    report = export(bot, out)
    assert (report.issues, report.changed, report.requests) == (81, 2, 2)
    assert json.loads(gzip.decompress(out.read_bytes()).splitlines()[3])["labels"] == ["module: cuda"]


@pytest.mark.parametrize(
    ("by", "is_merged", "was_handled"),
    [("maintainer", False, True), ("reporter", False, False), ("stale[bot]", False, False), ("bors[bot]", True, True)],
)
def test_only_a_maintainers_close_or_a_merged_fix_shows_that_an_issue_was_handled(
    bot, tmp_path, by, is_merged, was_handled
):
    issue = bot.open("bug")
    issue.is_fixed_by_a_merge = is_merged
    issue.close(by)
    export(bot, tmp_path / "out.jsonl")
    assert [each.was_handled for each in read_history([tmp_path / "out.jsonl"])] == [was_handled]


def test_a_label_that_is_renamed_while_an_export_is_cut_off_has_one_name_at_its_end(bot, tmp_path):
    out = tmp_path / "out.jsonl"
    backlog(bot, 80)[-1].label("module: cuda")
    bot.open("bug newest")
    bot.github.limits.primary["graphql"] = (2, timedelta(hours=1))
    assert export(bot, out).stopped
    bot.github.limits.primary["graphql"] = (1000, timedelta(hours=1))
    bot.github.clock.advance(hours=2)
    bot.repository.rename_label("module: cuda", "module: gpu")
    assert not export(bot, out).stopped
    assert [name for row in rows(out) for name in row["labels"]] == ["module: gpu"]


@pytest.mark.parametrize("label", ["module: cuda", "high priority"])
def test_a_renamed_label_keeps_its_history(bot, tmp_path, label):
    out = tmp_path / "out.jsonl"
    bot.open("bug").label(label)
    backlog(bot, 3)
    export(bot, out)
    bot.repository.rename_label(label, "module: gpu")
    export(bot, out)
    assert rows(out)[0]["labels"] == ["module: gpu"]
    assert export(bot, out).requests == 2


def test_a_first_export_takes_the_newest_issues_and_later_ones_go_back_in_time(bot, tmp_path):
    out, issues = tmp_path / "out.jsonl", backlog(bot, 200)
    bot.github.limits.primary["graphql"] = (5, timedelta(hours=1))
    assert "hourly" in export(bot, out).stopped
    assert numbers(out) == list(range(61, 201))
    bot.github.clock.advance(days=7)
    for issue in (issues[0], issues[60], bot.open("bug new")):
        issue.label("module: cuda")
    report = export(bot, out)
    assert (report.stopped, report.requests, numbers(out)) == (None, 5, list(range(1, 202)))
    assert [row["number"] for row in rows(out) if row["labels"]] == [1, 61, 201]
    assert not bot.github.limits.tripped


def test_an_old_issue_that_changes_during_the_export_is_not_missed(bot, tmp_path):
    oldest = backlog(bot, 40)[0]
    bot.github.faults.append(Fault("proceed", True, lambda _: True, meanwhile=lambda: oldest.label("module: nn")))
    assert export(bot, tmp_path / "out.jsonl").issues == 40


def test_it_stops_at_its_time_limit_and_goes_on_later(bot, tmp_path):
    backlog(bot, 80)
    bot.github.after_request.append(lambda _: bot.github.clock.advance(minutes=20))
    first = export(bot, tmp_path / "out.jsonl", time_limit=timedelta(minutes=30))
    assert (first.issues, first.stopped) == (70, "The time limit is reached.")
    assert export(bot, tmp_path / "out.jsonl").changed == 10


def test_an_outage_keeps_what_was_fetched(bot, tmp_path):
    backlog(bot, 80)
    bot.github.faults.append(Fault(502, matches=lambda _: True, skip=1, times=99))
    with pytest.raises(TriageError, match="502"):
        export(bot, tmp_path / "out.jsonl")
    assert len(rows(tmp_path / "out.jsonl")) == 35
    bot.github.faults.clear()
    assert export(bot, tmp_path / "out.jsonl").changed == 45


@pytest.mark.parametrize("length", range(1, 9))
def test_a_short_outage_leaves_no_issue_out(bot, tmp_path, length):
    backlog(bot, 3)
    bot.github.faults.append(Fault(502, matches=lambda _: True, times=length))
    report = export(bot, tmp_path / "out.jsonl")
    assert (report.issues, report.left_out) == (3, ())


def test_heavy_issues_do_not_block_the_export(bot, tmp_path):
    issues = backlog(bot, 50)
    issues[30].weight, issues[20].weight = HEAVIEST_QUERY, HEAVIEST_QUERY + 1
    report = export(bot, tmp_path / "out.jsonl")
    assert (report.stopped, report.issues, report.left_out) == (None, 49, (21,))
    assert "#21" in report.warnings[0]


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.gz"])
def test_an_export_that_was_cut_short_is_mended(bot, tmp_path, name):
    backlog(bot, 5)
    export(bot, out := tmp_path / name)
    whole = out.read_bytes()
    for size in (0, 5, 40, whole.find(b"\n") + 1, len(whole) // 2, len(whole) - 3):
        out.write_bytes(whole[:size])
        export(bot, out)
        assert out.read_bytes() == whole


def test_a_cursor_that_github_no_longer_takes_starts_the_walk_again(bot, tmp_path):
    backlog(bot, 3)
    export(bot, out := tmp_path / "out.jsonl")
    out.write_text(out.read_text().replace('"older_after": null', '"older_after": "expired"'))
    assert export(bot, out).stopped is None
    assert rows(out)[0]["export"] == {"rows": 3, "older_after": None}


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_a_stored_export_of_each_format_opens_and_is_brought_up_to_date(bot, tmp_path, version):
    out = Path(shutil.copy(Path(__file__).parents[1] / f"data/format-{version}/export.jsonl", tmp_path))
    stored = read_history([out])
    assert (stored[0].labels, stored[0].history.removed_labels) == (("module: cuda",), {"module: nn"})
    bot.github.clock.advance(days=1)
    backlog(bot, 3)
    export(bot, out)
    assert [(row["format_version"], row["author"]) for row in rows(out)] == [(4, "reporter")] * 3


def test_a_key_that_a_user_added_stays_while_the_issue_is_unchanged(bot, tmp_path):
    bot.open()
    export(bot, out := tmp_path / "out.jsonl")
    out.write_text(json.dumps(rows(out)[0] | {"note": "mine"}))
    assert (export(bot, out).changed, rows(out)[0]["note"]) == (0, "mine")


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
        (json.dumps(ROW | {"format_version": 5}), "format version 5"),
        (json.dumps(ROW | {"repository": "pytorch/vision"}) + '\n{"format_version": 1, "rep', "is from pytorch/vision"),
        ('{"title": "Another file, cut sh', "line 1"),
        (f"{json.dumps(ROW)}\nA mistake\n{json.dumps(ROW)}\n", "line 2"),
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


def test_rows_tell_opening_labels_and_other_workflows_from_peoples(bot, tmp_path):
    issue = bot.open("It dies", labels=["module: cuda"])
    bot.github.clock.advance(hours=1)
    issue.label("module: nn", by="Copilot")
    bot.github.clock.advance(hours=1)
    issue.comment("/area cpu", by="maintainer")
    issue.label("module: cpu", by="Copilot")
    issue.label("module: crash")
    issue.retitle("Crash in the CPU kernel")
    export(bot, tmp_path / "out.jsonl")
    (row,) = rows(tmp_path / "out.jsonl")
    assert (row["opening_labels"], row["opening_title"]) == (["module: cuda"], "It dies")
    assert (row["labels"], row["automated_labels"]) == (
        ["module: cuda", "module: cpu", "module: crash"],
        ["module: nn"],
    )


def test_rows_hold_the_older_issues_that_maintainers_pointed_to_and_the_time_of_closing(bot, tmp_path):
    *_, issue, _ = backlog(bot, 6)
    issue.comment("See #1, and https://github.com/pytorch/pytorch/issues/2. Not `#3`, nor #6.", by="maintainer")
    issue.comment("Like pytorch/vision#3.", by="maintainer")
    issue.comment("I think it is #4.", by="bystander")
    issue.close()
    export(bot, tmp_path / "out.jsonl")
    found = read_history([tmp_path / "out.jsonl"])
    assert (found[4].cited, found[4].closed_at, found[3].closed_at) == ((1, 2), issue.closed_at, None)


@pytest.mark.parametrize("count", [5, 400])
def test_deleted_and_transferred_issues_are_dropped_without_reading_the_rest_again(bot, tmp_path, count):
    out, issues = tmp_path / "out.jsonl", backlog(bot, count)
    export(bot, out)
    issues[1].delete()
    issues[-2].transfer(bot.vision)
    bot.open("bug new")
    report = export(bot, out)
    assert set(range(1, count + 2)).difference(numbers(out)) == {2, count - 1}
    assert (report.changed, report.requests <= 4) == (3, True)


def test_rows_tell_what_became_of_a_label(bot, tmp_path):
    issue = bot.open("bug", labels=["module: nn"])
    issue.label("needs reproduction", "triage review")
    issue.unlabel("triage review")
    issue.comment("Here is a script.", by="reporter")
    issue.unlabel("needs reproduction", by="github-actions[bot]")
    issue.close()
    issue.label("skipped")
    export(bot, tmp_path / "out.jsonl")
    assert read_history([tmp_path / "out.jsonl"])[0].history.label_fates == {
        "triage review": "came off",
        "needs reproduction": "answered",
        "skipped": "added at close",
    }


def test_an_export_ends_though_a_deleted_issue_had_a_renamed_label(bot, tmp_path):
    label, count = "module: cuda", 230
    out, issues = tmp_path / "out.jsonl", backlog(bot, count)
    issues[-1].label(label)
    export(bot, out)
    issues[-1].delete()
    bot.repository.rename_label(label, "renamed")
    stops = []
    for _ in range(4):
        bot.github.limits.primary["graphql"] = (10, timedelta(hours=1))
        bot.github.clock.advance(hours=2)
        stops.append(bool(export(bot, out).stopped))
    assert not all(stops) and count not in numbers(out), stops


def test_a_heavy_issue_with_a_renamed_priority_does_not_restart_every_export(bot, tmp_path):
    out, issues = tmp_path / "out.jsonl", backlog(bot, 200)
    issues[0].label("high priority")
    bot.github.clock.advance(hours=1)
    bot.open("bug newest")
    export(bot, out)
    issues[0].weight = HEAVIEST_QUERY + 1
    bot.repository.rename_label("high priority", "urgent")
    requests = [export(bot, out).requests for _ in range(2)]
    assert requests[-1] <= 4, requests


def test_a_bots_close_on_a_maintainers_command_shows_that_the_issue_was_handled(bot, tmp_path):
    issue = bot.open("bug")
    issue.comment("/close", by="maintainer")
    issue.close("helper[bot]")
    export(bot, tmp_path / "out.jsonl")
    assert read_history([tmp_path / "out.jsonl"])[0].was_handled
