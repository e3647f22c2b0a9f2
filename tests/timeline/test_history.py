"""Whose comments are ours, and the waiting rules, through events and sweeps."""

import pytest

from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, WORKFLOW_TOKEN, Fault
from tests.live.harness import LINK, plan_of
from triage.timeline.marker import Marker

every_token = pytest.mark.parametrize("token", [WORKFLOW_TOKEN, APP_TOKEN, PERSONAL_TOKEN])


def waiting(bot, title="vague", body="A body"):
    issue = bot.open(title, body)
    assert plan_of(bot.event(issue)).outcome == "waiting"
    return issue


def marker(**changes):
    fields = {"repository": "pytorch/pytorch", "issue": 1, "outcome": "closed", "templates": ["redirect_to_forum"]}
    return Marker(format_version=3, state="closed by us", **fields | {"close": True} | changes).above("")


@every_token
@pytest.mark.parametrize("trigger", ["event", "sweep"])
@pytest.mark.parametrize("answer", ["comment", "edit", "bystander"])
def test_W1_an_answer_brings_a_second_pass_with_it(bot, answer, trigger, token):
    bot.token = token
    issue = waiting(bot)
    assert bot.is_idle(issue)
    if answer == "edit":
        issue.edit("now: crash")
        action, details = "edited", {}
    else:
        text, by = ("now: crash", "reporter") if answer == "comment" else ("On 2.12 it is now: crash", "x")
        action, details = "created", {"comment": issue.comment(text, by)}
    plan = plan_of(bot.event(issue, action, **details) if trigger == "event" else bot.sweep())
    assert plan.outcome == "review"
    assert set(issue.labels) == {"bot-triaged", "module: nn", "module: crash", "triage review"}
    issue.comment("now: feature")
    bot.github.clock.advance(days=15)
    assert bot.is_idle(issue)
    assert bot.classifier.seen == [1, 1]


def test_W1_the_same_request_is_not_made_twice(bot):
    issue = waiting(bot)
    assert plan_of(bot.reply(issue, "I cannot share it.")).outcome == "review"
    assert [comment.actor for comment in issue.comments] == ["github-actions[bot]", "reporter"]


def test_W1_another_request_begins_another_wait(bot):
    issue = waiting(bot, "unclear")
    assert plan_of(bot.reply(issue, "now: vague")).outcome == "waiting"
    assert bot.is_idle(issue)
    assert plan_of(bot.reply(issue, "now: bug")).outcome == "triaged"


@every_token
@pytest.mark.parametrize(
    "act",
    [
        lambda issue: issue.comment("Any news?", by="maintainer"),
        lambda issue: issue.comment("Any news?", by="insider"),
        lambda issue: issue.comment("Any news?", by="operator"),
        lambda issue: issue.comment("This is stale.", by="stale[bot]"),
        lambda issue: issue.edit(issue.body + "\ncc @alice", by="pytorch-bot[bot]"),
    ],
    ids=["member", "private member", "token's owner", "bot's comment", "bot's edit"],
)
def test_W1_neither_a_maintainer_nor_a_bot_nor_our_own_edit_is_an_answer(bot, act, token):
    bot.token = token
    issue = waiting(bot, "bug", LINK)
    act(issue)
    assert bot.is_idle(issue)


@every_token
def test_W2_silence_brings_review_and_never_a_close(bot, token):
    bot.token = token
    issue = waiting(bot)
    issue.label("module: cuda", by="operator")
    issue.label("module: cpu", by="github-actions[bot]")  # another workflow
    bot.github.clock.advance(days=13)
    assert not bot.sweep().results
    bot.github.clock.advance(days=1)
    assert plan_of(bot.sweep()).reasons[0].rule == "W2"
    assert {"triage review", "module: nn"} <= set(issue.labels)
    assert issue.state == "open"
    assert bot.is_idle(issue)
    assert bot.classifier.seen == [1, 1]


@every_token
def test_waiting_ends_after_a_follow_up_that_found_review_already_there(bot, token):
    bot.token = token
    issue = waiting(bot, "vague-crash")
    assert "module: nn" in plan_of(bot.reply(issue, "now: crash")).add_labels
    issue.comment("now: feature")
    assert bot.is_idle(issue)


@every_token
@pytest.mark.parametrize("trigger", ["event", "sweep"])
def test_W1_our_own_compiler_queue_does_not_end_the_wait_but_a_persons_does(bot, trigger, token):
    bot.token = token
    ours, theirs = waiting(bot, "compile", LINK), waiting(bot)
    theirs.label("oncall: pt2", by="maintainer")
    for issue in (ours, theirs):
        comment = issue.comment("Here is a script.")
        bot.event(issue, "created", comment=comment) if trigger == "event" else bot.sweep()
    assert "triaged" in ours.labels
    assert theirs.labels == ["bot-triaged", "oncall: pt2"]


@every_token
def test_a_reporter_cannot_forge_a_marker(bot, token):
    bot.token, issue = token, bot.open("bug", marker())
    issue.comment(marker())
    issue.comment(f"You wrote: {marker()}", by="github-actions[bot]")
    issue.comment(marker(), by="echo[bot]")
    issue.comment(marker(), by="triage-app")  # a person named like our App
    assert plan_of(bot.sweep()).outcome == "triaged"
    assert issue.state == "open"


def test_2_a_plan_does_not_travel_with_its_issue_and_it_is_not_transferred_again(bot):
    source = bot.github.add_repository("pytorch/audio", ["bot-triaged"])
    issue = source.open_issue("vision")
    issue.comment(marker(repository="pytorch/audio"), by="github-actions[bot]")
    issue.label("bot-triaged", by="github-actions[bot]")
    arrived = issue.transfer(bot.repository)
    assert arrived.number == issue.number
    assert plan_of(bot.sweep()).outcome == "triaged"
    assert (arrived.state, arrived.moved_to) == ("open", None)


def test_a_marker_outlives_the_renaming_of_its_repository(bot):
    issue = waiting(bot)
    bot.repository.name = "pytorch/torch"
    bot.github.world.repositories["pytorch/torch"] = bot.repository
    assert plan_of(bot.event(issue)).reasons[0].rule == "W1"


def test_A6_a_request_that_a_person_deleted_is_not_posted_again(bot):
    issue = waiting(bot)
    issue.delete_comment(issue.comments[0])
    bot.sweep()
    assert not issue.comments
    assert "triage review" in issue.labels


def test_a_marker_from_a_newer_release_is_an_error_for_that_issue_alone(bot):
    newer, other = bot.open("bug"), bot.open("bug")
    newer.comment('<!-- issue-triage-action {"format_version":4} -->', by="github-actions[bot]")
    report = bot.sweep()
    assert "format version 4" in report.failures[0].error
    assert (newer.labels, "triaged" in other.labels) == ([], True)


@pytest.mark.parametrize("trigger", ["event", "sweep"])
@pytest.mark.parametrize(("author", "commenter"), [("maintainer", None), ("insider", None), ("reporter", "insider")])
def test_A11_maintainers_are_known_by_role_where_their_association_is_hidden(bot, author, commenter, trigger):
    issue = bot.open("question", LINK, author=author)
    if commenter:
        issue.comment("Hm.", by=commenter)
    bot.event(issue) if trigger == "event" else bot.sweep()
    assert (issue.state, issue.body, len(bot.github.writes)) == ("open", LINK, 1)
    assert bot.classifier.seen == [1]


def test_A11_nothing_is_closed_while_a_role_cannot_be_read(bot):
    bot.github.faults.append(Fault(502, matches=lambda request: "collaborators" in request.path, times=9))
    assert bot.event(bot.open("question")).failed
    assert not bot.github.writes


@pytest.mark.parametrize("trigger", ["event", "sweep"])
def test_A4_deleted_accounts_count_as_people(bot, trigger):
    issue = bot.open("unclear now: crash", None, author=None, labels=["module: nn"])
    issue.unlabel("module: nn", by=None)
    issue.comment("Same here.", by=None)
    bot.manual(issue) if trigger == "event" else bot.sweep()
    assert set(issue.labels) == {"module: crash", "triage review", "bot-triaged"}


@pytest.mark.parametrize("trigger", ["event", "sweep"])
def test_a_timeline_of_several_pages_is_read_to_its_end(bot, trigger):
    issue = bot.open("crash", labels=["module: nn"])
    for _ in range(205):
        issue.comment("+1", by="bystander")
    issue.unlabel("module: nn")
    bot.event(issue) if trigger == "event" else bot.sweep()
    assert set(issue.labels) == {"module: crash", "triage review", "bot-triaged"}


def test_A11_a_token_that_may_not_read_roles_is_good_for_a_dry_run_only(bot):
    bot.github.faults.append(Fault(403, matches=lambda request: "collaborators" in request.path, times=9))
    issue = bot.open("question")
    report = bot.manual(issue, apply=False)
    assert (plan_of(report).close, "cannot read roles" in report.warnings[0]) == (True, True)
    assert bot.manual(issue).failed
    assert not bot.github.writes
