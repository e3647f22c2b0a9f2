"""Who added a label decides gate 2 of 5b, also when our account is a person's or another workflow's."""

import pytest

from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, WORKFLOW_TOKEN
from tests.live.harness import plan_of


@pytest.mark.parametrize("token", [WORKFLOW_TOKEN, APP_TOKEN, PERSONAL_TOKEN])
@pytest.mark.parametrize("trigger", ["event", "sweep"])
@pytest.mark.parametrize("title", ["bug", "crash", "vague"])
def test_5b_runs_by_itself_when_a_person_adds_high_priority(bot, title, trigger, token):
    bot.token, issue = token, bot.open(title)
    bot.event(issue)
    issue.label("high priority", by="operator")
    before = set(issue.labels)
    report = bot.event(issue, "labeled", "operator", label="high priority") if trigger == "event" else bot.sweep()
    assert plan_of(report).outcome == "labelled"
    assert set(issue.labels) - before == {"release triage"}
    assert bot.is_idle(issue)
    issue.unlabel("release triage")
    assert bot.is_idle(issue)


def test_5b_by_itself_does_not_end_a_wait(bot):
    issue = bot.open("vague")
    bot.event(issue)
    issue.label("high priority")
    bot.sweep()
    assert plan_of(bot.reply(issue, "now: bug")).outcome == "triaged"


@pytest.mark.parametrize(
    ("title", "labels", "by"),
    [("bug", [], "pytorch-bot[bot]"), ("bug", ["oncall: jit"], "maintainer"), ("feature", [], "maintainer")],
)
def test_5c_not_for_a_bots_label_a_teams_issue_or_a_request(bot, title, labels, by):
    issue = bot.open(title, labels=["triaged", *labels])
    issue.label("high priority", by=by)
    bot.event(issue, "labeled", by, label="high priority")
    assert bot.is_idle(issue)
    assert not bot.github.writes


def test_another_workflows_labels_are_no_pass_of_ours(bot):
    issue = bot.open("bug")
    issue.label("module: cuda", by="github-actions[bot]")
    assert plan_of(bot.sweep()).outcome == "triaged"


@pytest.mark.parametrize("token", [WORKFLOW_TOKEN, APP_TOKEN, PERSONAL_TOKEN])
@pytest.mark.parametrize("removed", [["triaged"], ["bot-triaged", "triaged"], ["module: nn", "triaged"]])
def test_A4_a_finished_issue_stays_finished_when_people_remove_our_labels(bot, removed, token):
    bot.token, issue = token, bot.open("bug")
    bot.event(issue)
    issue.unlabel(*removed, by="operator")
    bot.token = WORKFLOW_TOKEN
    assert bot.is_idle(issue)
    assert bot.classifier.seen == [1]


def test_5c_a_labelled_request_costs_no_classification(bot):
    bot.open("feature", labels=["triaged", "feature", "high priority"])
    assert not bot.sweep().results
    assert not bot.classifier.seen
