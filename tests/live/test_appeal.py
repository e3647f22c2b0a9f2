"""A close says how to get back, and can be appealed (W3)."""

import json

import pytest

from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, WORKFLOW_TOKEN, Fault
from tests.live.harness import plan_of
from triage.config import load_config


def closed(bot, title="question"):
    issue = bot.open(title)
    assert plan_of(bot.event(issue)).close
    return issue


@pytest.mark.parametrize(("title", "closes"), [("question", True), ("rounding", True), ("edge", False)])
def test_a_comment_says_that_a_reply_reopens_exactly_when_it_closes(bot, title, closes):
    issue = bot.open(title)
    bot.event(issue)
    assert ("closing this issue" in issue.comments[0].body, "reopens" in issue.comments[0].body) == (closes, closes)


@pytest.mark.parametrize(
    ("own", "ending"), [({}, "reopens it and brings it to a maintainer."), ({"closing_notice": "Zu."}, "Zu.")]
)
def test_so_does_a_template_of_the_users_own(bot, tmp_path, own, ending):
    texts = {key: {"comment": text} for key, text in {"redirect_to_forum": "Ask on the forum.", **own}.items()}
    (tmp_path / "templates.json").write_text(json.dumps({"templates": texts}))
    (tmp_path / "labels.json").write_text(json.dumps({"labels": [{"name": "module: nn"}]}))
    (tmp_path / "playbook.toml").write_text("[questions]\nclose = true")
    bot.config = load_config(tmp_path)
    text = closed(bot).comments[0].body
    assert "Ask on the forum." in text and text.endswith(ending)


@pytest.mark.parametrize("token", [WORKFLOW_TOKEN, APP_TOKEN, PERSONAL_TOKEN])
@pytest.mark.parametrize("trigger", ["event", "sweep"])
@pytest.mark.parametrize("title", ["question", "rounding"])
def test_the_reporters_reply_reopens_it_once_for_review(bot, title, trigger, token):
    bot.token = token
    issue = closed(bot, title)
    reply = issue.comment("No, it is broken.")
    plan = plan_of(bot.event(issue, "created", comment=reply) if trigger == "event" else bot.sweep())
    assert (plan.reopen, plan.outcome, issue.state, len(issue.comments)) == (True, "review", "open", 2)
    assert "triage review" in issue.labels
    assert bot.is_idle(issue)
    issue.close(by="reporter", reason="not_planned")
    bot.reply(issue, "Or is it?")
    assert issue.state == "closed"


@pytest.mark.parametrize("by", ["maintainer", "reporter"])
def test_an_issue_that_a_person_reopens_gets_review_and_the_certain_labels_and_nothing_else(bot, by):
    issue = closed(bot)
    issue.edit("now: vague")
    issue.reopen(by=by)
    bot.event(issue, "reopened", by)
    assert (set(issue.labels), len(issue.comments)) == ({"bot-triaged", "triage review", "module: nn"}, 1)
    assert bot.is_idle(issue)


@pytest.mark.parametrize(
    "act",
    [
        lambda issue: issue.comment("The bot is right.", by="maintainer"),
        lambda issue: issue.comment("The bot is right.", by="insider"),
        lambda issue: (issue.reopen(), issue.close(reason="not_planned")),
        lambda issue: issue.lock(),
        lambda issue: issue.label("oncall: jit"),
    ],
    ids=["member's comment", "private member's comment", "closed again", "locked", "routed"],
)
def test_it_stays_closed_once_a_maintainer_has_had_a_say(bot, act):
    issue = closed(bot)
    act(issue)
    bot.reply(issue, "No, it is broken.")
    assert bot.is_idle(issue)
    assert issue.state == "closed"


def test_only_the_reporter_appeals_and_only_against_our_close(bot):
    ours, theirs = closed(bot), bot.open("bug")
    bot.event(theirs)
    theirs.unlabel("triaged")
    theirs.close(reason="not_planned")
    requests = len(bot.github.requests)
    bot.reply(ours, "Same here.", by="bystander")
    assert len(bot.github.requests) == requests
    bot.reply(theirs, "Why?")
    bot.sweep()
    assert (ours.state, theirs.state) == ("closed", "closed")


@pytest.mark.parametrize(("token", "closer"), [(PERSONAL_TOKEN, "operator"), (WORKFLOW_TOKEN, "stale[bot]")])
def test_a_close_that_comes_after_we_gave_ours_up_is_not_appealed(bot, token, closer):
    bot.token, issue = token, bot.open("question")
    bot.github.faults.append(Fault("proceed", after_effect=True, meanwhile=lambda: issue.comment("One more thing.")))
    assert plan_of(bot.event(issue)).outcome == "review"
    issue.close(by=closer, reason="not_planned")
    bot.reply(issue, "Why?")
    assert issue.state == "closed"
