"""A repository's own rules and the waiting label, carried out on the fake GitHub."""

from datetime import timedelta

import pytest

from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, WORKFLOW_TOKEN
from tests.live.harness import RULES, form, plan_of
from triage.report.actions import plan_in_words


@pytest.fixture(autouse=True)
def _rules(bot):
    bot.configure()


def text_of(comment):
    return comment.body.partition("-->")[2].strip()


def waiting(bot, title="bug"):
    issue = bot.open(title, form("CPU", version=""))
    assert plan_of(bot.event(issue)).outcome == "waiting"
    return issue


def test_one_run_labels_assigns_types_and_posts_one_comment(bot):
    issue = bot.open("bug", f"@someone said:\n\n{form(version='')}")
    plan = plan_of(bot.event(issue))
    assert (issue.assignees, issue.issue_type) == (["insider"], "Bug")
    assert set(issue.labels) == {"module: nn", "module: cuda", "needs info", "bot-triaged"}
    assert list(map(text_of, issue.comments)) == ["Please fill in:\n\n- Version\n\ncc @pytorch/gpu"]
    assert "mention pytorch/gpu · assign insider · set the type Bug" in plan_in_words(plan)
    assert bot.is_idle(issue)


@pytest.mark.parametrize("token", [WORKFLOW_TOKEN, APP_TOKEN, PERSONAL_TOKEN])
def test_the_answer_takes_the_waiting_label_off_and_repeats_nothing(bot, token):
    bot.token, issue = token, bot.open("bug", form(version=""))
    bot.event(issue)
    issue.unassign("insider")
    issue.set_type(None)
    issue.edit(form())
    assert plan_of(bot.event(issue, "edited")).remove_labels == ("needs info",)
    assert set(issue.labels) == {"module: nn", "module: cuda", "triaged", "bot-triaged"}
    assert (issue.assignees, issue.issue_type, len(issue.comments)) == ([], None, 1)
    assert bot.is_idle(issue)


def test_W1_an_answer_that_leaves_the_field_empty_goes_to_a_person(bot):
    issue = waiting(bot)
    assert plan_of(bot.reply(issue, "I do not know.")).outcome == "review"
    assert "needs info" not in issue.labels


def test_a_waiting_label_that_came_with_the_issue_comes_off_too(bot):
    issue = bot.open("bug", form("CPU", version=""), labels=["needs info"])
    bot.event(issue)
    issue.edit(form("CPU"))
    bot.event(issue, "edited")
    assert "needs info" not in issue.labels


def test_A11_a_maintainers_issue_is_only_labelled(bot):
    issue = bot.open("bug", form(version=""), author="insider")
    bot.event(issue)
    assert set(issue.labels) == {"module: nn", "module: cuda", "triaged", "bot-triaged"}
    assert len(bot.github.writes) == 1


def test_a_rule_knows_a_private_member_as_a_maintainer(bot):
    bot.configure('[[rules]]\nwhen = { author = "outsider" }\nadd = "module: cpu"')
    inside, outside = bot.open("bug", author="insider"), bot.open("bug")
    bot.sweep()
    assert ("module: cpu" in inside.labels, "module: cpu" in outside.labels) == (False, True)


def test_values_that_github_drops_are_reported_and_not_sent_again(bot):
    bot.configure(RULES.replace('"insider"', '"stranger"').replace('"Bug"', '"Defect"'))
    issues = [bot.open("bug", form()) for _ in range(2)]
    report = bot.manual(*issues)
    assert [(result.verdict.plan.assignees, result.verdict.plan.issue_type) for result in report.results] == [
        ((), None)
    ] * 2
    assert ("stranger" in report.warnings[0], "Defect" in report.warnings[1], report.failed) == (True, True, False)
    assert len(bot.github.writes) == 2 + 2 * 2
    assert all("triaged" in issue.labels and bot.is_idle(issue) for issue in issues)


def test_of_several_assignees_the_report_names_those_whom_github_took(bot):
    bot.configure(RULES.replace('"insider"', '["stranger", "insider"]'))
    issue = bot.open("bug", form())
    report = bot.event(issue)
    assert (plan_of(report).assignees, issue.assignees) == (("insider",), ["insider"])
    assert "stranger" in report.warnings[0]


@pytest.mark.parametrize("trigger", ["event", "sweep"])
def test_a_changed_field_runs_its_rules_again_each_time(bot, trigger):
    issue = bot.open("bug", form("CPU"))
    bot.event(issue)
    for device, label in [("CUDA", "module: cuda"), ("CPU", "module: cpu")]:
        issue.edit(form(device))
        bot.event(issue, "edited") if trigger == "event" else bot.sweep()
        assert set(issue.labels) == {"module: nn", label, "triaged", "bot-triaged"}
        assert bot.is_idle(issue)
    assert (issue.assignees, len(issue.comments)) == (["insider"], 1)


def test_A4_a_changed_field_leaves_a_persons_labels_as_they_are(bot):
    issue = bot.open("bug", form("CUDA"), labels=["module: cuda", "module: cpu"])
    issue.unlabel("module: cpu")
    bot.event(issue)
    issue.edit(form("CPU"))
    assert bot.is_idle(issue)


@pytest.mark.parametrize(
    "act",
    [
        lambda issue: issue.edit(f"More words.\n\n{form('CPU')}"),
        lambda issue: issue.edit(form("CUDA"), by="maintainer"),
        lambda issue: (issue.unlabel("triaged"), issue.label("triaged"), issue.edit(form("CUDA"))),
    ],
    ids=["other text", "not the reporter", "triaged by a person"],
)
def test_no_other_edit_costs_a_classification(bot, act):
    issue = bot.open("bug", form("CPU"))
    bot.event(issue)
    act(issue)
    assert bot.is_idle(issue)
    assert bot.classifier.seen == [1]


def test_silence_closes_after_the_configured_days_and_a_reply_reopens(bot):
    issue = waiting(bot)
    bot.github.clock.advance(days=32)
    assert bot.is_idle(issue)
    bot.github.clock.advance(days=1)
    bot.sweep()
    assert "@reporter, we still need" in issue.comments[-1].body
    assert f"on {bot.github.clock.now() + timedelta(days=7):%Y-%m-%d}." in issue.comments[-1].body
    bot.github.clock.advance(days=6, hours=22)
    assert bot.is_idle(issue)
    bot.github.clock.advance(hours=2)
    bot.sweep()  # although the issue is older than a sweep's 30 days
    assert (issue.state, issue.state_reason) == ("closed", "not_planned")
    assert "reopens" in issue.comments[-1].body
    bot.reply(issue, "It is 2.12.")
    assert (issue.state, "triage review" in issue.labels, "needs info" in issue.labels) == ("open", True, False)


@pytest.mark.parametrize(
    "act",
    [
        lambda issue: issue.label("triage review"),
        lambda issue: issue.label("high priority"),
        lambda issue: issue.unlabel("needs info"),
        lambda issue: issue.comment("We need this.", by="insider"),
        lambda issue: (issue.close(), issue.reopen()),
        lambda issue: issue.delete_comment(issue.comments[0]),
        lambda issue: issue.retitle("crash"),
        lambda issue: issue.assign("maintainer"),
    ],
    ids=["flagged", "priority", "not waiting", "maintainer", "reopened", "request deleted", "grave", "assigned"],
)
def test_silence_never_closes_an_issue_that_someone_may_want_to_keep(bot, act):
    issue = waiting(bot)
    act(issue)
    bot.github.clock.advance(days=41)
    bot.sweep()
    assert (issue.state, "triage review" in issue.labels) == ("open", True)


@pytest.mark.parametrize("token", [APP_TOKEN, PERSONAL_TOKEN])
def test_a_field_that_changes_twice_loses_the_label_in_between(bot, token):
    bot.token, issue = token, bot.open("bug", form("CPU"))
    bot.event(issue)
    for device in ("CUDA", "Other"):
        issue.edit(form(device))
        bot.event(issue, "edited")
    assert set(issue.labels) == {"module: nn", "triaged", "bot-triaged"}
    assert bot.is_idle(issue)
