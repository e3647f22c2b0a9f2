"""The wait for a reporter ends, and its label comes off, however late or oddly the answer comes (W1, W2)."""

from datetime import timedelta

import pytest

from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, WORKFLOW_TOKEN, Fault
from tests.live.harness import LINK, plan_of

WITH_LABEL = '[waiting]\nlabel = "needs info"'
CLOSING = f"{WITH_LABEL}\nclose_after_days = 20"

every_token = pytest.mark.parametrize("token", [WORKFLOW_TOKEN, APP_TOKEN, PERSONAL_TOKEN])


def asked(bot, settings, **options):
    bot.configure(settings)
    issue = bot.open("vague", **options)
    assert plan_of(bot.event(issue)).outcome == "waiting"
    return issue


@every_token
@pytest.mark.parametrize("trigger", ["event", "sweep"])
def test_an_answer_that_comes_after_the_wait_has_run_out_takes_the_label_off(bot, token, trigger):
    bot.token = token
    issue = asked(bot, WITH_LABEL)
    bot.github.clock.advance(days=15)
    bot.sweep()
    assert {"needs info", "triage review"} < set(issue.labels)
    assert bot.is_idle(issue)
    answer = issue.comment("Sorry for the delay.")
    bot.event(issue, "created", comment=answer) if trigger == "event" else bot.sweep()
    assert set(issue.labels) == {"module: nn", "triage review", "bot-triaged"}
    assert bot.is_idle(issue)


@every_token
def test_an_answer_between_our_closing_comment_and_the_close_keeps_the_issue_open(bot, token):
    bot.token = token
    issue = asked(bot, CLOSING)
    bot.sweep_after(14)
    bot.github.clock.advance(days=7)
    bot.github.faults.append(Fault("proceed", after_effect=True, meanwhile=lambda: issue.comment("Here it is.")))
    bot.sweep()
    assert (issue.state, set(issue.labels)) == ("open", {"module: nn", "triage review", "bot-triaged"})
    assert bot.is_idle(issue)


@pytest.mark.parametrize(("title", "waits"), [("jit", False), ("vision", False), ("compile", True)])
def test_an_issue_that_leaves_our_reach_gets_no_waiting_label_which_nothing_would_take_off(bot, title, waits):
    bot.configure(WITH_LABEL)
    assert ("needs info" in plan_of(bot.event(bot.open(title, LINK))).add_labels) == waits


def test_silence_is_noticed_on_an_issue_that_was_asked_near_the_end_of_a_sweeps_reach(bot):
    issue = bot.open("vague", age=timedelta(days=29))
    assert plan_of(bot.sweep()).outcome == "waiting"
    bot.github.clock.advance(days=14)
    bot.sweep()
    assert "triage review" in issue.labels


def test_an_assignee_that_the_issue_form_set_does_not_keep_a_silent_issue_open(bot):
    issue = asked(bot, CLOSING)
    issue.assign("maintainer", by="reporter")  # GitHub names the reporter for what a form assigns
    bot.sweep_after(14, 7)
    assert issue.state == "closed"


def test_a_late_answer_does_not_close_an_issue_whose_flag_a_person_has_lifted(bot):
    bot.configure(WITH_LABEL)
    issue = bot.open("unclear")
    bot.event(issue)
    bot.github.clock.advance(days=15)
    bot.sweep()
    issue.unlabel("triage review")
    bot.reply(issue, "now: question")
    assert (issue.state, issue.labels) == ("open", ["bot-triaged"])


@every_token
@pytest.mark.parametrize("seconds_before", [0, 1])
@pytest.mark.parametrize(
    "answer", [lambda issue: issue.edit("now: bug"), lambda issue: issue.comment("now: bug")], ids=["edit", "comment"]
)
def test_an_answer_that_crosses_our_request_counts(bot, token, seconds_before, answer):
    def cross():
        with bot.github.world.serving():  # so that no other time passes
            answer(issue)
        bot.github.clock.advance(seconds=seconds_before)

    bot.configure(CLOSING)
    bot.token, issue = token, bot.open("vague")
    bot.github.faults.append(Fault("proceed", meanwhile=cross))
    bot.event(issue)
    bot.github.clock.advance(days=21)
    bot.sweep()
    assert (issue.state, set(issue.labels)) == ("open", {"module: nn", "triaged", "bot-triaged"})


def test_an_issue_that_an_earlier_bot_left_waiting_is_not_asked_again(bot):
    issue = bot.open("vague")
    issue.comment("Could you add a script?", by="earlier-bot[bot]")
    issue.label("bot-triaged", by="earlier-bot[bot]")
    bot.sweep()
    assert len(issue.comments) == 1 and "triage review" in issue.labels
