"""Orders, waits and undo together, under the workflow's token and under one that its owner also acts with."""

import pytest

from tests.fakes.github import PERSONAL_TOKEN, WORKFLOW_TOKEN
from tests.live.harness import ORDERS, state
from tests.live.test_orders import said, triaged
from tests.live.test_waiting import CLOSING, WITH_LABEL

MORE_RULES = """
[[rules]]
when = { command = "accept" }
remove = "triage review"

[[rules]]
when = { command = "info" }
add = "needs info"

[[rules]]
when = { command = "cpu" }
add = "module: cpu"
remove = "module: *"

[[rules]]
when = { command = "nn" }
add = "module: nn"
remove = "module: *"

[[rules]]
when = { added = ["feature", "triage review"] }
mention = "pytorch/leads"
"""


@pytest.fixture(autouse=True, params=[WORKFLOW_TOKEN, PERSONAL_TOKEN])
def _rules(bot, request):
    bot.configure(f"{CLOSING}\n{ORDERS}\n{MORE_RULES}")
    bot.token = request.param
    bot.open("bug", labels=["triaged"])  # the original


@pytest.mark.parametrize("answers", [True, False])
def test_a_second_wait_on_a_triaged_issue_ends_too(bot, answers):
    issue = triaged(bot)
    bot.order(issue, "needs reproduction")
    bot.reply(issue, "Here it is.")
    bot.order(issue, "needs info")
    if answers:
        bot.reply(issue, "And the version.")
    bot.sweep_after(14, 8)
    assert (issue.state, "needs info" in issue.labels) == (("open", False) if answers else ("closed", True))


def test_a_command_can_start_a_wait(bot):
    issue = triaged(bot)
    bot.reply(issue, "/info", by="maintainer")
    bot.sweep_after(14, 8)
    assert issue.state == "closed"


def test_a_wait_from_before_any_sweep_is_warned_and_then_closed(bot):
    issue = bot.open("bug", labels=["triaged"])
    issue.label("needs info")
    bot.sweep_after(200)
    assert (issue.state, len(said(issue))) == ("open", 1)
    bot.sweep_after(8)
    assert issue.state == "closed"


@pytest.mark.parametrize("by", ["maintainer", "operator"])
def test_taking_the_waiting_label_off_withdraws_an_ordered_request(bot, by):
    issue = triaged(bot)
    bot.order(issue, "needs reproduction")
    issue.unlabel("needs info", by=by)
    bot.sweep_after(15, 8)
    assert (issue.state, len(said(issue)), "triage review" in issue.labels) == ("open", 1, False)


def test_a_late_order_does_not_ask_for_what_has_been_answered(bot):
    issue = triaged(bot)
    issue.label("needs reproduction")
    bot.reply(issue, "Here is the script.")
    bot.sweep_after(1, 14, 8)
    assert (issue.state, said(issue)) == ("open", [])


def test_a_label_that_we_add_after_an_answer_is_no_order(bot):
    issue = triaged(bot, "unsure")
    issue.label("needs info")
    bot.reply(issue, "now: feature")
    bot.sweep()
    assert "feature" in issue.labels and said(issue) == []


def test_our_flag_for_silence_is_no_order_and_an_order_can_lift_it(bot):
    bot.configure(f"{WITH_LABEL}\n{MORE_RULES}")
    issue = triaged(bot)
    issue.label("needs info")
    bot.sweep_after(15, 0)
    assert "triage review" in issue.labels
    bot.reply(issue, "/accept", by="maintainer")
    bot.sweep_after(1, 3)
    assert "triage review" not in issue.labels and said(issue) == []


def test_an_order_can_lift_the_flag_of_an_appeal(bot):
    issue = triaged(bot, "question")
    bot.reply(issue, "now: bug")
    bot.reply(issue, "/accept", by="maintainer")
    bot.sweep_after(1, 3)
    assert (issue.state, "triage review" in issue.labels) == ("open", False)


def test_a_later_command_brings_back_what_an_earlier_one_took_off(bot):
    issue = triaged(bot)
    for command in ("/cpu", "/nn"):
        bot.reply(issue, command, by="insider")
    assert [name for name in issue.labels if name.startswith("module")] == ["module: nn"]


def test_an_order_to_close_drops_an_earlier_request(bot):
    issue = triaged(bot)
    issue.label("needs reproduction")
    issue.comment("/dup #1", by="maintainer")
    bot.sweep()
    assert (issue.state, said(issue), "needs info" in issue.labels) == ("closed", ["See #1."], False)


def test_an_order_to_close_says_nothing_once_a_maintainer_has_reopened(bot):
    issue = triaged(bot)
    issue.comment("/dup #1", by="maintainer")
    issue.close()
    issue.reopen()
    bot.sweep()
    assert (issue.state, said(issue)) == ("open", [])


@pytest.mark.parametrize("days", [0, 14], ids=["request", "warning"])
def test_a_comment_that_the_tokens_owner_deletes_stays_gone(bot, days):
    issue = triaged(bot)
    bot.order(issue, "needs reproduction")
    bot.sweep_after(days)
    issue.delete_comment(comment := issue.comments[-1], by="operator")
    left = said(issue)
    bot.event(issue, "deleted", "operator", comment=comment)
    bot.sweep_after(0, 14, 8)
    assert (issue.state, said(issue)) == ("open", left)


def test_undo_puts_back_our_only_label_that_an_order_took_off(bot):
    issue = triaged(bot, "unsure")
    issue.label("needs reproduction")
    before = state(issue)
    bot.sweep()
    bot.undo()
    bot.sweep_after(1)
    assert state(issue) == before


def test_a_wait_outlasts_the_undo_of_another_run(bot):
    issue = triaged(bot, "vague")
    bot.order(issue, "module: fft")
    bot.undo()
    bot.reply(issue, "now: bug")
    assert "needs info" not in issue.labels and "module: nn" in issue.labels


def test_a_manual_run_does_not_repeat_an_undone_order(bot):
    issue = triaged(bot)
    bot.reply(issue, "/dup #1", by="maintainer")
    bot.undo()
    bot.manual(issue)
    assert (issue.state, said(issue)) == ("open", [])


def test_without_a_triaged_label_a_maintainers_area_leaves_ours_a_suggestion(bot):
    bot.configure('off = ["triaged"]')
    issue = bot.open("bug")
    bot.github.clock.advance(minutes=5)
    issue.label("module: cuda")
    (result,) = bot.manual(issue).results
    assert (issue.labels, result.verdict.plan.suggest_labels) == (["module: cuda"], ("module: nn",))
