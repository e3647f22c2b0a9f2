"""Waits, commands and displaced orders come to what the maintainer meant."""

import json

import pytest

from tests.fakes.github import PERSONAL_TOKEN, Fault
from tests.live.harness import NAME, ORDERS
from tests.live.test_orders import said, triaged
from tests.live.test_waiting import CLOSING, WITH_LABEL, every_token

MORE_RULES = """
[[rules]]
when = { command = "info" }
add = "needs info"

[[rules]]
when = { command = "known" }
original = 1
close = "duplicate"

[[rules]]
when = { command = "gpu-dup", label = "module: cuda" }
close = "duplicate"
"""
STARTS = {
    "label": lambda bot, issue: bot.order(issue, "needs info"),
    "ordered request": lambda bot, issue: bot.order(issue, "needs reproduction"),
    "command": lambda bot, issue: bot.reply(issue, "/info", by="maintainer"),
}
every_start = pytest.mark.parametrize("start", STARTS.values(), ids=STARTS)


@pytest.fixture(autouse=True)
def _rules(bot):
    bot.configure(f"{CLOSING}\n{ORDERS}\n{MORE_RULES}")
    bot.open("bug", labels=["triaged"])  # the original


def reactions(issue):
    return [content for comment in issue.comments for _, content in comment.reactions]


def is_a_reaction(request):
    return request.is_write and request.path.endswith("/reactions")


@every_token
@every_start
def test_the_waiting_label_and_then_the_question_expires(bot, start, token):
    bot.token = token
    start(bot, issue := triaged(bot))
    bot.github.clock.advance(minutes=50)
    issue.comment("Which version is this?", by="maintainer")
    issue.label("module: cpu")
    bot.sweep_after(14, 8)
    assert issue.state == "closed"


@every_start
@pytest.mark.parametrize(("by", "minutes"), [("maintainer", 61), ("insider", 5)])
def test_a_later_word_or_another_maintainers_keeps_a_silent_issue_open(bot, start, by, minutes):
    start(bot, issue := triaged(bot))
    bot.github.clock.advance(minutes=minutes)
    issue.comment("Confirmed.", by=by)
    bot.sweep_after(14, 8)
    assert (issue.state, "needs info" in issue.labels) == ("open", True)


@pytest.mark.parametrize("title", ["bug", "vague"], ids=["a maintainer's wait", "ours"])
@pytest.mark.parametrize(
    "text",
    ["+1", "👍", "@maintainer Same here, any updates on this? :eyes:", f"> {'word ' * 9}`x`\n\nMe too", "我也遇到了"],
)
def test_a_bystanders_few_words_are_no_answer_and_no_interest(bot, title, text):
    issue = triaged(bot, title)
    issue.label("needs info")
    bot.reply(issue, text, by="bystander")
    assert "needs info" in issue.labels
    bot.sweep_after(14, 8)
    assert issue.state == "closed"


@pytest.mark.parametrize(
    ("by", "text"),
    [
        ("reporter", "Yes"),
        ("bystander", "It fails for me too, whenever the batch is empty."),
        ("bystander", "Same on 2.12"),
        ("bystander", "```\nconv(x[:0])\n```"),
    ],
)
def test_the_reporters_short_reply_and_a_bystanders_report_are_answers(bot, by, text):
    bot.order(issue := triaged(bot), "needs info")
    bot.reply(issue, text, by=by)
    assert "needs info" not in issue.labels


def test_a_bystanders_few_words_cost_no_look_up_where_nothing_closes(bot):
    bot.configure(WITH_LABEL)
    bot.order(issue := triaged(bot), "needs info")
    assert bot.reply(issue, "+1", by="bystander").requests == 1


@pytest.mark.parametrize("length", [2, 3, 5])
@pytest.mark.parametrize("trigger", ["event", "sweep"])
def test_commands_close_no_ring_of_duplicates(bot, length, trigger):
    ring = [triaged(bot) for _ in range(length)]
    for issue, original in zip(ring, [*ring[1:], ring[0]], strict=True):
        comment = issue.comment(f"/dup #{original.number}", by="maintainer")
        if trigger == "event":
            report = bot.event(issue, "created", comment=comment)
    if trigger == "sweep":
        report = bot.sweep()
    (left,) = [issue for issue in ring if issue.state == "open"]
    assert (said(left), reactions(left)) == ([], ["confused"])
    assert any(f"leads back to #{left.number}" in warning for warning in report.warnings) and bot.is_idle(left)


def test_a_sweep_reads_anew_an_original_that_it_has_closed_since_it_first_looked(bot):
    older, original, newer = (triaged(bot) for _ in range(3))
    for issue, other in ((newer, original), (original, older), (older, original)):
        issue.comment(f"/dup #{other.number}", by="maintainer")
    bot.sweep()
    assert ([issue.state for issue in (newer, original, older)], said(older)) == (["closed", "closed", "open"], [])


def test_a_ring_that_another_run_begins_after_our_comment_is_not_closed(bot):
    issue, other = triaged(bot), triaged(bot)
    bot.github.faults.append(Fault("proceed", after_effect=True, meanwhile=lambda: other.close_as_duplicate(issue)))
    report = bot.reply(issue, f"/dup #{other.number}", by="maintainer")
    assert (issue.state, reactions(issue), report.failed) == ("open", ["confused"], False)
    assert bot.is_idle(issue)


def test_a_rule_closes_no_ring_of_duplicates(bot):
    issue = bot.open("bug", "No module named widget._core")
    bot.repository.issues[1].close_as_duplicate(issue)
    bot.event(issue)
    assert (issue.state, said(issue)) == ("open", [])


@pytest.mark.parametrize("where", ["here", "a ring of others", "elsewhere", "out of sight"])
def test_an_original_may_be_a_duplicate_of_a_third_issue(bot, where):
    issue, original = triaged(bot), bot.repository.issues[1]
    third = triaged(bot) if where in ("here", "a ring of others") else [bot.vision.open_issue("x") for _ in "ab"][-1]
    original.close_as_duplicate(third)
    if where == "a ring of others":
        third.close_as_duplicate(original)
    bot.vision.is_public = where != "out of sight"
    bot.reply(issue, "/dup #1", by="maintainer")
    assert issue.duplicate_of is original


@pytest.mark.parametrize(
    "text",
    [
        *("/dup of #1", "/dup: #1.", "/dup #1, and not #7", "/dup (#1)", f"/dup {NAME}#1", "/dup #1\nAny questions?"),
        *(f"/dup https://github.com/{NAME}/issues/1?q=x#issuecomment-5", "/dup #7?\n/dup #1", "/known"),
    ],
)
def test_an_original_that_follows_at_once_or_after_of_closes(bot, text):
    report = bot.reply(issue := triaged(bot), text, by="maintainer")
    assert (issue.duplicate_of.number, reactions(issue), list(report.warnings)) == (1, [], [])
    assert "pair" not in json.loads(bot.record_path.read_text())["changes"][-1]


@pytest.mark.parametrize(
    "text",
    [
        *("/dup is what I'd use, but it's not the same as #1", "/dup not of #1", "/dup `maybe` #1"),
        *("/dup #1?", "/dup of #1 ?", "/dup #1, or is it?", f"/dup https://github.com/{NAME}/issues/1?", "/known #7?"),
        *("/dup", "/dup #2", "/dup #99", "/dup pytorch/vision#1", "/dup pytorch/vision#7 #1"),
    ],
)
def test_a_faulty_command_closes_nothing_and_gets_a_warning_and_a_reaction(bot, text):
    report = bot.reply(issue := triaged(bot), text, by="maintainer")
    assert (issue.state, said(issue), reactions(issue), report.failed) == ("open", [], ["confused"], False)
    (warning,) = report.warnings
    assert "on #2 is not carried out" in warning


@every_token
def test_a_faulty_command_is_turned_down_once_and_never_by_a_dry_run(bot, token):
    bot.token = token
    issue = triaged(bot)
    comment = issue.comment("/dup #1?", by="maintainer")
    assert list(bot.manual(issue, apply=False).warnings) and not comment.reactions
    comment.reactions.append(("bystander", "confused"))
    assert list(bot.sweep().warnings) and len(comment.reactions) == 2
    assert json.loads(bot.record_path.read_text())["changes"] == []
    assert bot.is_idle(issue) and not list(bot.sweep().warnings)


@pytest.mark.parametrize("status", [403, 404, 502])
def test_a_reaction_that_fails_fails_no_run_and_is_made_up_for(bot, status):
    bot.github.faults.append(Fault(status, matches=is_a_reaction))
    report = bot.reply(issue := triaged(bot), "/dup", by="maintainer")
    assert not report.failed and "could not be given a reaction" in next(iter(report.warnings))
    bot.sweep()
    assert reactions(issue) == ["confused"]


@pytest.mark.parametrize(("by", "text"), [("bystander", "/dup"), ("maintainer", "/other"), ("maintainer", "/gpu-dup")])
def test_what_no_rule_would_carry_out_gets_no_reaction(bot, by, text):
    report = bot.reply(issue := triaged(bot), text, by=by)
    assert (reactions(issue), list(report.warnings)) == ([], [])


DISPLACING = {
    "a label": lambda bot, issue: bot.order(issue, "module: cpu"),
    "a maintainer's comment": lambda bot, issue: bot.reply(issue, "Thanks!", by="maintainer"),
    "a bystander's comment": lambda bot, issue: bot.reply(issue, "+1", by="bystander"),
    "a bot's comment": lambda bot, issue: bot.reply(issue, "Hello.", by="other[bot]"),
    "an edit": lambda bot, issue: bot.event(issue, "edited", "maintainer"),
    "an assignment": lambda bot, issue: bot.event(issue, "assigned", "maintainer"),
}


@pytest.mark.parametrize("later", DISPLACING.values(), ids=DISPLACING)
def test_the_run_that_displaced_an_orders_run_carries_it_out(bot, later):
    commanded, labelled = triaged(bot), triaged(bot)
    commanded.comment("/dup #1", by="maintainer")
    labelled.label("module: fft")
    for issue in (commanded, labelled):
        later(bot, issue)
    assert (commanded.state, len(labelled.assignees)) == ("closed", 1)


def test_the_run_for_our_own_comment_carries_out_an_order_that_it_displaced(bot):
    bot.token = PERSONAL_TOKEN
    issue = triaged(bot, "vague")
    issue.label("module: fft")
    bot.event(issue, "created", comment=issue.comments[0])
    assert issue.assignees
