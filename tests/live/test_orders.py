"""Maintainers' labels and commands, the waits that they start, and rules that close."""

from datetime import timedelta

import pytest

from tests.fakes.github import PERSONAL_TOKEN
from tests.live.harness import ORDERS, plan_of, state
from tests.live.test_waiting import CLOSING, every_token
from triage.read.references import read_commands


@pytest.fixture(autouse=True)
def _rules(bot):
    bot.configure(f"{CLOSING}\n{ORDERS}")
    bot.open("bug", labels=["triaged"])  # the original


def triaged(bot, title="bug", **options):
    issue = bot.open(title, **options)
    bot.event(issue)
    return issue


def said(issue):
    return [each.body.partition("-->")[2].strip() for each in issue.comments if each.body.startswith("<!--")]


@every_token
@pytest.mark.parametrize("title", ["bug", "crash", "jit"])
def test_a_label_asks_even_where_step_0_and_A11_hold_and_the_answer_ends_the_wait(bot, title, token):
    bot.token = token
    issue = triaged(bot, title)
    issue.comment("I cannot reproduce this.", by="maintainer")
    plan = plan_of(bot.order(issue, "needs reproduction"))
    assert "because a maintainer added needs reproduction" in plan.reasons[0].text
    assert said(issue) == ["@reporter, please add a script, as {this} shows."]
    assert ("needs info" in issue.labels, "triage review" in issue.labels) == (True, False)
    assert bot.is_idle(issue) and bot.classifier.seen == [2]
    bot.reply(issue, "Here it is.")
    assert ("needs info" in issue.labels, "triage review" in issue.labels) == (False, title == "crash")
    assert bot.is_idle(issue)


def test_an_order_runs_once_for_each_act(bot):
    issue = triaged(bot)
    for times in (1, 2):
        bot.order(issue, "needs reproduction")
        assert bot.is_idle(issue) and len(said(issue)) == times
        issue.unlabel("needs reproduction")


def test_an_orders_comment_that_was_deleted_is_not_posted_again(bot):
    issue = triaged(bot)
    bot.order(issue, "needs reproduction")
    issue.delete_comment(issue.comments[0])
    bot.sweep()
    assert not issue.comments


@pytest.mark.parametrize(("hours", "runs"), [(47, True), (49, False)])
def test_a_sweep_makes_up_for_a_missed_order_for_two_days_and_starts_no_first_pass(bot, hours, runs):
    issue = bot.open("vague", age=timedelta(days=900))
    issue.label("module: fft")
    bot.github.clock.advance(hours=hours)
    bot.sweep()
    assert (bool(issue.assignees), issue.comments, bot.classifier.seen) == (runs, [], [])


def test_an_order_that_comes_before_the_first_pass_shares_its_run(bot):
    issue = bot.open("crash")
    bot.order(issue, "needs reproduction")
    assert set(issue.labels) == {"needs reproduction", "module: nn", "module: crash", "needs info", "bot-triaged"}
    assert len(issue.comments) == 1 and bot.is_idle(issue)


def test_owners_take_turns_whatever_the_issues_numbers_and_ages(bot):
    issues = [bot.open("bug", labels=["triaged"]) for _ in range(8)][::-2]
    for issue in issues:
        bot.order(issue, "module: fft")
    assert [issue.assignees for issue in issues] == [["maintainer"], ["insider"]] * 2


def test_A4_an_order_overrules_nobody(bot):
    issue = triaged(bot, labels=["module: linear algebra"])
    issue.unlabel("module: linear algebra")
    bot.order(issue, "module: fft")
    issue.unassign("maintainer")
    assert "module: linear algebra" not in issue.labels and bot.is_idle(issue)


def test_one_status_replaces_the_others_and_a_later_order_brings_one_back(bot):
    rules = (
        f'[[rules]]\nwhen = {{ command = "{x}" }}\nadd = "module: {x}"\nremove = "module: *"\n' for x in ("nn", "fft")
    )
    bot.configure("".join(rules))
    issue = triaged(bot)
    for word in ("fft", "nn"):
        bot.reply(issue, f"/{word}", by="insider")
        assert [name for name in issue.labels if "module" in name] == [f"module: {word}"] and bot.is_idle(issue)


@every_token
def test_a_command_closes_as_a_duplicate_for_good(bot, token):
    bot.token = token
    issue = triaged(bot)
    plan = plan_of(bot.reply(issue, "Thanks!\r\n/DUP #1", by="insider"))
    assert (plan.duplicates, issue.state_reason, issue.duplicate_of.number) == ((1,), "duplicate", 1)
    assert said(issue) == ["See #1."]
    bot.reply(issue, "No, it is not.")
    assert issue.state == "closed"
    issue.reopen()
    assert bot.is_idle(issue)


@pytest.mark.parametrize("by", ["reporter", "bystander", "github-actions[bot]", "Copilot", None])
def test_only_a_maintainer_gives_orders(bot, by):
    issue = triaged(bot, body="/dup #1\n@someone")
    issue.comment("/dup #1 @someone {reporter}", by=by)
    if by not in ("bystander", None):  # who cannot label
        issue.label("needs reproduction", by=by)
    assert bot.is_idle(issue)


def test_a_forms_label_is_no_order(bot):
    issue = triaged(bot, labels=["needs reproduction"])
    assert not issue.comments


def test_a_bot_that_reports_is_not_mentioned(bot):
    issue = triaged(bot, author="renovate[bot]")
    bot.order(issue, "needs reproduction")
    assert "@" not in said(issue)[0]


@pytest.mark.parametrize(
    "text",
    [
        *("> /dup #1", "```\n/dup #1\n```", "    /dup #1", "`/dup #1`", "`a\n/dup #1\nb`", "Try /dup #1", "- /dup #1"),
        *("<!--\n/dup #1\n-->", "<blockquote>\n/dup #1\n</blockquote>", "/dup/file #1"),
    ],
)
def test_code_and_quotations_hold_no_command(text):
    assert read_commands(text, "a/b") == {}


def test_an_event_that_no_rule_names_takes_no_request_where_no_order_can_be_pending(bot):
    issue = triaged(bot, "crash")
    requests = len(bot.github.requests)
    bot.order(issue, "module: cpu")
    bot.reply(issue, "/duplicate #1", by="maintainer")
    bot.order(bot.open("bug", labels=["triaged", "bot-triaged"]), "module: fft", by="other[bot]")
    assert len(bot.github.requests) == requests


@every_token
@pytest.mark.parametrize("labels", [[], ["triaged"], ["oncall: jit"]])
def test_anyones_waiting_label_is_warned_closed_and_reopened(bot, labels, token):
    bot.token, issue = token, bot.open("bug", labels=labels, age=timedelta(days=900))
    issue.comment("Which version?", by="maintainer")
    issue.label("needs info")
    bot.sweep_after(12)
    assert not bot.github.writes
    bot.sweep_after(1, 7)
    assert (issue.state, len(said(issue))) == ("closed", 2)
    bot.reply(issue, "It is 2.12.")
    assert (issue.state, "triage review" in issue.labels, "needs info" in issue.labels) == ("open", True, False)
    assert bot.is_idle(issue)


@every_token
@pytest.mark.parametrize("by", ["maintainer", "other[bot]"])
def test_anyones_waiting_label_comes_off_with_each_answer(bot, by, token):
    bot.token = token
    issue = triaged(bot)
    for _ in range(2):
        issue.label("needs info", by=by)
        issue.comment("Which version?", by="insider")
        assert bot.is_idle(issue)
        bot.reply(issue, "It is 2.12.")
        assert "needs info" not in issue.labels


def test_a_maintainers_wait_that_may_not_close_goes_to_a_person_once(bot):
    bot.configure('[waiting]\nlabel = "needs info"')
    issue = triaged(bot)
    issue.label("needs info")
    issue.retitle("bug in the title", by="maintainer")
    bot.sweep_after(14)
    issue.unlabel("triage review")
    bot.sweep_after(1)
    assert (issue.labels[-1], bot.classifier.seen) == ("needs info", [2, 2])


@every_token
@pytest.mark.parametrize(
    "order",
    [
        lambda bot, issue: issue.label("needs reproduction"),
        lambda bot, issue: issue.label("module: fft"),
        lambda bot, issue: issue.comment("/dup #1", by="maintainer"),
    ],
    ids=["ask", "assign", "close"],
)
def test_an_order_can_be_undone_and_then_stays_undone(bot, order, token):
    bot.token, issue = token, bot.open("bug", labels=["triaged", "triage review"])
    order(bot, issue)
    before = state(issue)
    assert plan_of(bot.sweep()).changes_issue
    assert bot.undo(token=PERSONAL_TOKEN)[0].left_alone == []
    bot.sweep()
    assert state(issue) == before


def test_a_known_issue_is_closed_as_a_duplicate_and_can_be_appealed(bot):
    issue = triaged(bot, "vague", body="No module named widget._core")
    assert (issue.state_reason, issue.duplicate_of.number, issue.labels) == ("duplicate", 1, ["bot-triaged"])
    assert said(issue)[0].startswith("See #1.") and "reopens" in said(issue)[0]
    bot.reply(issue, "Mine is different.")
    assert (issue.state, "triage review" in issue.labels) == ("open", True)


@pytest.mark.parametrize(
    ("title", "act"),
    [
        ("crash", lambda issue: None),
        ("bug", lambda issue: issue.comment("Hm.", by="insider")),
        ("bug", lambda issue: (issue.close(), issue.reopen())),
        ("bug", lambda issue: issue.repository.issues[1].delete()),
    ],
    ids=["A8", "A11", "A4", "the original is gone"],
)
def test_a_rule_closes_nothing_that_the_playbook_protects(bot, title, act):
    issue = bot.open(title, "No module named widget._core")
    act(issue)
    bot.event(issue)
    assert (issue.state, said(issue)) == ("open", [])


def test_a_rule_may_test_the_issues_type(bot):
    bot.configure('[[rules]]\nwhen = { type = "bug" }\nadd = "module: cpu"')
    typed, other = bot.open("bug"), bot.open("bug")
    typed.set_type("Bug", by="reporter")
    bot.sweep()
    assert ("module: cpu" in typed.labels, "module: cpu" in other.labels) == (True, False)
