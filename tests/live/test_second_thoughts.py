"""People change their minds, their labels and their rules while a wait, an order or an appeal is under way."""

import json
import re
from datetime import timedelta

import pytest

from tests.fakes.github import Fault
from tests.live.harness import RULES, form
from triage.config import load_config
from triage.live import Event

LABELS = ["area: cli", "area: api", "bug", "enhancement", "needs info", "needs repro", "confirmed", "help wanted"]
LABELS += ["needs triage", "status: blocked", "status: ready", "status: new", "close: support", "wontfix"]
BASE = """derive = false
[project]
name = "widget"
[labels]
areas = ["area: *"]
types = ["enhancement", "bug"]
kinds = { feature = ["enhancement"], bug = ["bug"] }
[waiting]
label = "needs info"
close_after_days = 14
"""
TEXTS = {
    "details": "Please fill in:",
    "dated": "Please fill in by {deadline}:",
    "repro": "Please add a script.",
    "known": "See {original}.",
    "welcome": "Pull requests are welcome.",
    "support": "Please ask in the forum.",
}
ASK = 'when = { empty = "Version" }\nask = "details"'
KNOWN = 'when = { body = "widget._core" }\noriginal = 1\ncomment = "known"\nclose = "duplicate"'
DUP = 'when = { command = "dup" }\nclose = "duplicate"'
CLI = 'when = { field = "Device", is = "CUDA" }\nadd = "area: cli"'
WELCOME = 'when = { added = "help wanted" }\ncomment = "welcome"'
SUPPORT = 'when = { added = "close: support" }\ncomment = "support"\nremove = "close: support"\nclose = "not planned"'


def configure(bot, *rules, base=BASE, labels=LABELS):
    """A repository of its own, like examples/rules."""
    folder = bot.directory
    (folder / "labels.json").write_text(json.dumps({"labels": [{"name": x, "description": ""} for x in labels]}))
    (folder / "templates.json").write_text(json.dumps({"templates": {k: {"comment": v} for k, v in TEXTS.items()}}))
    (folder / "playbook.toml").write_text(base + "".join(f"\n[[rules]]\n{rule}\n" for rule in rules))
    bot.config = load_config(folder)
    for name in labels:
        bot.repository.add_label(name)
    if not bot.repository.issues:
        bot.open("nothing", age=timedelta(days=400))  # the original


def new(bot, body=None, title="nothing", **options):
    issue = bot.open(title, body or form(), **options)
    assert not bot.event(issue).failed
    bot.github.clock.advance(minutes=5)
    return issue


def failing(method, part):
    return Fault(matches=lambda r: r.method == method and part in r.path)


def failing_close():
    return Fault(matches=lambda r: r.method == "PATCH" and (r.body or {}).get("state") == "closed")


def said(issue):
    return [each.body.partition("-->")[2].strip() or each.body for each in issue.comments if each.actor != "reporter"]


def test_silence_closes_and_a_reply_reopens(bot):
    configure(bot, ASK, KNOWN)
    issue, known = new(bot, form(version="")), new(bot, "widget._core")
    bot.sweep_after(7, 7)
    assert (issue.state, known.state) == ("closed", "closed")
    bot.reply(issue, "2.1"), bot.reply(known, "Mine differs")
    assert (issue.state, known.state) == ("open", "open")


def test_a_refused_dup_stays_refused_when_that_number_comes_to_exist(bot):
    configure(bot, DUP)
    issue = new(bot)
    bot.reply(issue, "/dup #3", by="maintainer")  # a slip: there is no #3
    assert issue.state == "open" and issue.comments[-1].reactions
    bot.github.clock.advance(hours=5)
    assert new(bot, "Something else entirely").number == 3
    bot.sweep()
    assert issue.state == "open"


@pytest.mark.parametrize("how", ["command", "label"])
def test_a_wait_that_an_order_called_off_does_not_close(bot, how):
    configure(
        bot,
        'when = { added = "needs repro" }\nask = "repro"'
        if how == "label"
        else 'when = { command = "repro" }\nask = "repro"',
        'when = { added = "confirmed" }\nremove = "needs info"',
    )
    issue = new(bot)
    bot.order(issue, "needs repro") if how == "label" else bot.reply(issue, "/repro", by="maintainer")
    bot.github.clock.advance(minutes=20)
    bot.order(issue, "confirmed")
    assert "needs info" not in issue.labels
    bot.sweep_after(7, 8)
    assert issue.state == "open"


def test_a_closing_label_that_the_maintainer_took_back_closes_nothing(bot):
    configure(bot, SUPPORT)
    issue = new(bot)
    issue.label("close: support")
    payload = bot.github.payload("labeled", issue, "maintainer", label="close: support")
    issue.unlabel("close: support")  # a misclick, mended before the job has started
    bot.run(Event("issues", payload))
    assert (issue.state, said(issue)) == ("open", [])


@pytest.mark.parametrize("trigger", ["event", "sweep"])
def test_an_appeal_outlasts_the_removal_of_the_rule_that_closed(bot, trigger):
    configure(bot, KNOWN)
    issue = new(bot, "No module named widget._core")
    assert issue.state == "closed" and "reopens" in said(issue)[0]
    configure(bot, DUP)  # the known issue is fixed, so its rule goes
    comment = issue.comment("I still get this on the new release.")
    bot.event(issue, "created", comment=comment) if trigger == "event" else bot.sweep()
    assert issue.state == "open"


def test_a_maintainer_who_reopens_and_asks_keeps_the_waiting_label(bot):
    configure(bot, KNOWN)
    issue = new(bot, "No module named widget._core")
    issue.comment("Not the same, I think. Which version?", by="maintainer")
    issue.reopen()
    issue.label("needs info")
    bot.event(issue, "reopened", "maintainer")
    assert "needs info" in issue.labels


def test_undo_of_a_request_that_a_maintainer_had_touched_up_ends_in_no_close(bot):
    configure(bot, ASK)
    issue = new(bot, form(version=""))
    record, request = bot.record_path, issue.comments[0]
    issue.edit_comment(request, request.body + "\n\nEdit: ignore this, our bot was set up wrongly.")
    bot.undo(record)
    assert "needs info" not in issue.labels
    bot.sweep_after(7, 8)
    assert issue.state == "open"


@pytest.mark.parametrize("then", ["order", "answer"])
def test_an_undone_triage_does_not_come_back(bot, then):
    configure(bot, CLI, 'when = { added = "confirmed" }\nremove = "needs triage"')
    issue = bot.open("nothing", form(), labels=["needs triage"])
    bot.event(issue)
    bot.undo()
    assert issue.labels == ["needs triage"]
    if then == "order":
        bot.order(issue, "confirmed")
    else:
        bot.order(issue, "needs info")
        bot.reply(issue, "Here it is.")
    bot.sweep()
    assert "area: cli" not in issue.labels


def test_an_undone_request_is_not_posted_again(bot):
    configure(bot, ASK, 'when = { added = "confirmed" }\nremove = "needs triage"')
    issue = bot.open("nothing", form(version=""), labels=["needs triage"])
    bot.event(issue)
    bot.undo()
    bot.order(issue, "confirmed")
    bot.sweep()
    assert said(issue) == []


def test_an_orders_comment_is_not_repeated_after_its_label_is_renamed(bot):
    configure(bot, WELCOME)
    issue = new(bot)
    bot.order(issue, "help wanted")
    bot.repository.rename_label("help wanted", "contributions welcome")
    labels = [x.replace("help wanted", "contributions welcome") for x in LABELS]
    configure(bot, WELCOME.replace("help wanted", "contributions welcome"), labels=labels)
    bot.sweep()
    assert len(said(issue)) == 1


def test_an_orders_comment_that_a_maintainer_rewrote_is_not_posted_again(bot):
    configure(bot, WELCOME)
    issue = new(bot)
    bot.order(issue, "help wanted")
    issue.edit_comment(issue.comments[0], "Please talk to us before you start on this one.")
    bot.sweep()
    assert len(said(issue)) == 1


@pytest.mark.parametrize("edit", ["date", "whole"])
def test_a_warning_that_a_maintainer_changed_does_not_close_on_the_old_day(bot, edit):
    configure(bot)
    issue = new(bot)
    bot.order(issue, "needs info")
    bot.sweep_after(7)
    warning = issue.comments[-1]
    later = re.sub(r"issue on \S+", "issue on 2026-09-01.", warning.body)
    issue.edit_comment(warning, later if edit == "date" else "No hurry, we are keeping this open.")
    bot.sweep_after(1, 8)
    assert issue.state == "open"


def test_a_reporter_who_answers_by_editing_their_comment_is_not_closed(bot):
    configure(bot)
    issue = new(bot)
    comment = issue.comment("Log to follow.")
    issue.comment("Please add the log to your comment above.", by="maintainer")
    bot.order(issue, "needs info")
    bot.sweep_after(7)
    assert "a reply or an edit" in said(issue)[-1]
    issue.edit_comment(comment, "Log:\n```\nerror 12\n```", by="reporter")
    bot.sweep_after(8)
    assert issue.state == "open"


def test_a_command_to_wait_after_an_answer_that_no_run_has_seen(bot):
    configure(bot, 'when = { command = "info" }\nadd = "needs info"')
    issue = new(bot)
    bot.reply(issue, "/info", by="maintainer")
    issue.comment("It is 2.1.")
    bot.reply(issue, "And which OS?\n/info", by="maintainer")
    bot.sweep()
    assert "needs info" in issue.labels


def test_two_statuses_picked_together_do_not_both_come_off(bot):
    configure(bot, 'when = { added = "status: *" }\nremove = "status: *"')
    issue = new(bot, labels=["status: new"])
    issue.label("status: ready", "status: blocked")
    bot.event(issue, "labeled", "maintainer", label="status: blocked")
    assert any(x in issue.labels for x in ("status: ready", "status: blocked"))


@pytest.mark.parametrize("how", ["label", "type"])
def test_a_closing_rule_closes_an_issue_whose_form_set_its_type(bot, how):
    configure(bot, KNOWN)
    issue = bot.open("nothing", "No module named widget._core")
    issue.label("bug", by="reporter") if how == "label" else issue.set_type("Bug", by="reporter")
    bot.event(issue)
    assert issue.state == "closed"


def test_a_closing_rule_spares_an_issue_with_a_milestone_and_a_pull_request(bot):
    configure(bot, ASK, 'when = { field = "Version", matches = "^1" }\ncomment = "support"\nclose = "not planned"')
    issue = new(bot, form(version=""))
    issue.milestone, issue.linked_pull_requests = 1, 1
    issue.label("confirmed")
    issue.edit(form(version="1.9"))
    bot.event(issue, "edited")
    assert issue.state == "open"


@pytest.mark.parametrize("age", [0, 90])
def test_an_order_that_took_its_label_off_and_then_failed_is_finished(bot, age):
    configure(bot, SUPPORT.replace('comment = "support"\n', ""))
    issue = bot.open("vague-crash", form(), age=timedelta(days=age, minutes=5))
    bot.github.faults.append(failing_close())
    if not age:
        bot.event(issue)
    report = bot.order(issue, "close: support")
    assert report.failed and issue.state == "open"
    bot.sweep_after(0, 1)
    assert issue.state == "closed"


def test_an_answer_whose_run_failed_after_the_label_came_off_is_still_flagged(bot):
    configure(bot, CLI)
    issue = new(bot)
    bot.order(issue, "needs info")
    bot.github.faults.append(failing("POST", "/labels"))
    report = bot.reply(issue, "now: vague-crash")
    assert report.failed
    bot.sweep_after(0, 1)
    assert "triage review" in issue.labels


def test_a_field_changed_in_answer_on_a_triaged_issue_runs_its_rules(bot):
    bot.configure(RULES)
    issue = new(bot, form("CUDA"), title="bug")
    assert "triaged" in issue.labels
    bot.order(issue, "needs info")
    issue.edit(form("CPU"))
    bot.event(issue, "edited")
    bot.sweep()
    assert "module: cpu" in issue.labels and "module: cuda" not in issue.labels


def test_a_label_put_on_again_begins_a_new_wait(bot):
    configure(bot, ASK)
    issue = new(bot, form(version=""))
    issue.unlabel("needs info")
    bot.github.clock.advance(days=13)
    issue.comment("And which OS?", by="maintainer")
    bot.order(issue, "needs info")
    bot.sweep_after(1)
    assert "triage review" not in issue.labels


def test_a_label_that_undo_put_back_comes_off_with_the_next_answer(bot):
    configure(
        bot,
        CLI,
        ASK,
        'when = { added = "area: api" }\nassign = "insider"',
        base=BASE.replace("close_after_days = 14", ""),
    )
    issue = new(bot)
    bot.order(issue, "needs info")
    bot.reply(issue, "One moment.")
    bot.undo()
    assert "needs info" in issue.labels
    bot.reply(issue, "Here is the version: 2.1")
    bot.sweep_after(0, 15)
    assert "needs info" not in issue.labels


def test_a_hand_made_wait_outlasts_the_undo_of_the_first_pass(bot):
    configure(bot, CLI)
    issue = new(bot)
    record = bot.record_path
    bot.order(issue, "needs info")
    bot.undo(record)
    bot.reply(issue, "Here is the version: 2.1")
    bot.sweep_after(0, 15)
    assert "needs info" not in issue.labels


def test_undo_takes_back_or_lists_a_label_that_was_renamed(bot):
    configure(bot, CLI)
    issue = new(bot)
    bot.repository.rename_label("area: cli", "area: terminal")
    (result,) = bot.undo()
    assert "area: terminal" not in issue.labels or result.left_alone


def test_a_transferred_waiting_issue_is_not_closed_or_asked_twice(bot):
    configure(bot, ASK)
    issue = new(bot, form(version=""))
    bot.sweep_after(7)
    bot.vision.add_label("needs info")
    back = issue.transfer(bot.vision).transfer(bot.repository)
    bot.event(back)
    bot.sweep_after(8, 8)
    assert back.state == "open" and len(said(back)) == 2
    bot.reply(back, "2.1")
    assert "needs info" not in back.labels


def test_an_ordered_close_after_our_failed_close_is_not_appealed(bot):
    configure(bot, KNOWN, 'when = { added = "wontfix" }\nclose = "not planned"')
    issue = bot.open("nothing", "widget._core")
    bot.github.faults.append(failing_close())
    bot.event(issue)
    bot.order(issue, "wontfix")
    assert issue.state == "closed"
    bot.reply(issue, "Pity.")
    assert issue.state == "closed"


def test_nothing_is_closed_once_a_person_has_taken_off_the_label_by_which_an_appeal_is_found(bot):
    configure(bot, CLI)
    issue = new(bot)
    issue.unlabel("bot-triaged")
    bot.order(issue, "needs info")
    bot.sweep_after(7, 8)
    assert (issue.state, said(issue), "triage review" in issue.labels) == ("open", [], True)


@pytest.mark.parametrize("how", ["label", "type"])
def test_a_closing_rule_spares_an_issue_to_which_a_maintainer_gave_its_type(bot, how):
    configure(bot, KNOWN)
    issue = bot.open("nothing", "No module named widget._core")
    bot.github.clock.advance(minutes=5)
    issue.label("bug") if how == "label" else issue.set_type("Bug")
    bot.event(issue)
    assert issue.state == "open"


@pytest.mark.parametrize(("parent", "state"), [(None, "closed"), (1, "open")])
def test_a_server_without_statuses_is_still_asked_for_the_parent(bot, parent, state):
    configure(bot, ASK)
    bot.github.unknown_fields = ["status {"]
    issue = new(bot, form(version=""))
    issue.parent = parent
    bot.sweep_after(7, 8)
    assert issue.state == state


def test_a_token_that_cannot_see_pull_requests_closes_nothing_for_silence_and_still_fills_the_queue(bot):
    configure(bot, ASK)
    silent, crash = new(bot, form(version="")), new(bot, title="vague-crash")
    silent.linked_pull_requests = crash.linked_pull_requests = None
    bot.sweep_after(7, 8)
    assert silent.state == "open" and f"/{crash.number})" in bot.keep_queue().body


@pytest.mark.parametrize("how", ["milestone", "parent"])
@pytest.mark.parametrize("days", [7, 14])
def test_a_planned_issue_is_not_flagged_before_its_days_are_up(bot, how, days):
    configure(bot, base=BASE.replace("= 14", f"= {days}"))
    issue = new(bot)
    setattr(issue, how, 1)
    bot.order(issue, "needs info")
    bot.sweep_after(days - 7)
    assert "triage review" not in issue.labels


@pytest.mark.parametrize("how", ["milestone", "parent"])
def test_a_planned_wait_whose_flag_was_taken_off_comes_to_rest(bot, how):
    configure(bot, CLI)
    issue = new(bot)
    setattr(issue, how, 1)
    issue.label("triage review"), issue.unlabel("triage review")
    bot.order(issue, "needs info")
    bot.sweep_after(15, 1, 8)
    bot.classifier.seen.clear()
    bot.sweep_after(1, 1, 1)
    assert bot.classifier.seen == []


@pytest.mark.parametrize("title", ["bug", "crash"])
@pytest.mark.parametrize("wait", ["before", "after"])
def test_an_answer_does_not_bring_back_an_undone_triage(bot, title, wait):
    bot.configure('[waiting]\nlabel = "needs info"')
    issue = new(bot, title=title)
    record = bot.record_path
    if wait == "before":
        bot.order(issue, "needs info")
    bot.undo(record)
    if wait == "after":
        bot.order(issue, "needs info")
    assert issue.labels == ["needs info"]
    bot.reply(issue, "Here it is.")
    if wait == "before":
        assert not {"triaged", "triage review"} & set(issue.labels), issue.labels
    else:
        assert "triaged" not in issue.labels or "module: nn" in issue.labels, issue.labels


def test_after_an_undo_and_a_manual_run_a_field_rule_works(bot):
    configure(bot, CLI, CLI.replace("CUDA", "CPU").replace("cli", "api"))
    issue = new(bot)
    bot.undo()
    issue.edit(form("CPU"))
    bot.manual(issue)
    assert "area: api" in issue.labels
    issue.edit(form("CUDA"))
    bot.event(issue, "edited")
    assert "area: cli" in issue.labels, issue.labels


def test_after_an_undo_a_half_failed_manual_transfer_is_finished(bot):
    issue = new(bot, "A body", title="bug")
    bot.undo()
    issue.retitle("vision", by="maintainer")
    bot.github.faults.append(Fault(matches=lambda r: r.is_write and r.path.endswith("/graphql")))
    assert bot.manual(issue).failed
    bot.sweep_after(0, 1)
    assert issue.moved_to, issue.labels


def test_a_mended_command_beside_another_gets_its_comment(bot):
    configure(
        bot,
        'when = { command = "forum" }\ncomment = "support"',
        'when = { command = "dup" }\ncomment = "known"\nclose = "duplicate"',
    )
    issue = new(bot)
    bot.reply(issue, "/forum\n/dup #99", by="maintainer")
    issue.edit_comment(issue.comments[0], "/forum\n/dup #1")
    bot.sweep()
    assert issue.state == "closed" and "See #1." in said(issue), said(issue)


@pytest.mark.parametrize("label", ["area: cli", "sev1"])
def test_a_closing_rule_spares_another_bots_label(bot, label):
    configure(bot, KNOWN, base=BASE.replace("[waiting]", 'forbidden = ["sev*"]\n[waiting]'))
    issue = bot.open("nothing", "No module named widget._core")
    bot.github.clock.advance(minutes=5)
    issue.label(label, by="project-helper[bot]")
    bot.event(issue)
    assert issue.state == "open"


def test_an_ordered_request_whose_rule_removes_a_pattern_still_waits(bot):
    configure(bot, 'when = { added = "needs repro" }\nask = "repro"\nremove = "needs *"')
    issue = new(bot)
    bot.order(issue, "needs info")
    bot.order(issue, "needs repro")
    bot.sweep_after(7, 8)
    assert issue.state == "closed" or "triage review" in issue.labels, (issue.labels, said(issue))


def test_a_slip_with_the_waiting_label_leaves_the_answer_its_whole_triage(bot):
    configure(bot, ASK, 'when = { field = "Version", is = "2.12" }\nassign = "insider"')
    issue = new(bot, form(version=""))
    issue.unlabel("needs info"), issue.label("needs info")
    issue.edit(form())
    bot.event(issue, "edited")
    bot.sweep()
    assert issue.assignees == ["insider"] and bot.is_idle(issue)


def test_a_command_whose_rule_does_not_apply_begins_no_wait(bot):
    configure(bot, 'when = { command = "info" }\nunless = { label = "confirmed" }\nadd = "needs info"')
    issue = new(bot)
    bot.reply(issue, "/info", by="maintainer")
    bot.github.clock.advance(days=3)
    issue.label("confirmed")
    bot.github.clock.advance(days=1)
    bot.reply(issue, "/info", by="insider")
    bot.sweep_after(7, 8)
    assert issue.state == "open"


def test_an_edit_of_an_earlier_comment_does_not_stop_a_later_close(bot):
    configure(bot, WELCOME, 'when = { command = "info" }\nadd = "needs info"')
    issue = new(bot)
    bot.order(issue, "help wanted")
    issue.edit_comment(issue.comments[0], issue.comments[0].body + " Thanks!")
    bot.github.clock.advance(days=5)
    bot.reply(issue, "/info", by="maintainer")
    bot.sweep_after(7, 8)
    assert issue.state == "closed"


def test_a_closing_rule_spares_a_grave_label_from_the_form(bot):
    configure(bot, KNOWN, base=BASE.replace("[waiting]", 'grave = ["bug"]\n[waiting]'))
    issue = bot.open("nothing", "No module named widget._core")
    issue.label("bug", by="reporter")
    bot.event(issue)
    assert issue.state == "open"


@pytest.mark.parametrize("how", ["other label", "same label again"])
def test_a_closing_rule_spares_a_form_bug_that_a_maintainer_has_labelled(bot, how):
    configure(bot, KNOWN)
    issue = bot.open("nothing", "No module named widget._core")
    issue.label("bug", by="reporter")
    bot.github.clock.advance(minutes=5)
    if how == "other label":
        issue.label("confirmed")
    else:
        issue.unlabel("bug"), issue.label("bug")
    bot.sweep()
    assert issue.state == "open"


def test_a_sweep_finishes_an_order_that_took_its_label_off_and_does_not_close(bot):
    configure(bot, CLI, 'when = { added = "status: ready" }\nremove = "status: ready"\nadd = "confirmed"')
    issue = bot.open("nothing", form(), age=timedelta(days=90))
    bot.github.faults.append(failing("POST", "/labels"))
    assert bot.order(issue, "status: ready").failed
    bot.sweep_after(0, 1)
    assert "confirmed" in issue.labels


def test_a_closing_order_whose_removal_failed_is_finished(bot):
    configure(bot, CLI, SUPPORT)
    issue = new(bot)
    bot.github.faults.append(failing("DELETE", "/labels"))
    assert bot.order(issue, "close: support").failed
    bot.sweep_after(0, 1)
    bot.manual(issue)
    assert issue.state == "closed" and "close: support" not in issue.labels, issue.labels


def test_an_ordered_request_and_its_answer_do_not_bring_back_an_undone_label(bot):
    configure(bot, CLI, 'when = { added = "needs repro" }\nask = "repro"')
    issue = new(bot)
    bot.undo()
    assert issue.labels == []
    bot.github.clock.advance(minutes=5)
    bot.order(issue, "needs repro")
    bot.github.clock.advance(minutes=5)
    bot.reply(issue, "Here it is.")
    assert "area: cli" not in issue.labels


def test_deleting_an_ordered_comment_does_not_bring_back_an_undone_triage(bot):
    configure(bot, CLI, WELCOME, 'when = { label = "area: cli" }\nassign = "insider"')
    issue = new(bot)
    bot.undo()
    bot.github.clock.advance(minutes=5)
    bot.order(issue, "help wanted")
    issue.delete_comment(issue.comments[0])
    bot.sweep()
    assert "area: cli" not in issue.labels and not issue.assignees
