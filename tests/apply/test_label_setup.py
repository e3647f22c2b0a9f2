import pytest

from tests.live.harness import LINK, plan_of
from triage.support.errors import ConfigError


def withdraw(bot, name, how):
    if how == "archived":
        bot.repository.labels[name].archived = True
    else:
        del bot.repository.labels[name]


def test_labels_are_sent_in_the_repositorys_spelling(bot):
    for name in ("module: nn", "bot-triaged"):
        bot.repository.labels[name].name = name.upper()
    issue = bot.open("bug")
    assert plan_of(bot.event(issue)).add_labels == ("MODULE: NN", "triaged", "BOT-TRIAGED")
    assert bot.github.writes[0].body == {"labels": ["MODULE: NN", "triaged", "BOT-TRIAGED"]}


@pytest.mark.parametrize("how", ["missing", "archived"])
@pytest.mark.parametrize(
    ("title", "lacking", "outcome", "labels"),
    [
        ("feature", "feature", "triaged", {"module: nn", "triaged"}),
        ("bug", "module: nn", "review", {"triage review"}),
        ("jit", "oncall: jit", "review", {"triage review"}),
        ("bug", "triaged", "labelled", {"module: nn"}),
        ("rounding", "module: edge cases", "closed", set()),
    ],
)
def test_a_label_that_cannot_be_added_is_left_out(bot, how, title, lacking, outcome, labels):
    withdraw(bot, lacking, how)
    known, issue = set(bot.repository.labels), bot.open(title)
    report = bot.event(issue)
    plan = plan_of(report)
    assert plan.outcome == outcome
    assert set(issue.labels) == set(plan.add_labels) == {*labels, "bot-triaged"}
    assert {label for reason in plan.reasons for label in reason.labels} == set(issue.labels)
    assert lacking in report.warnings[0]
    assert set(bot.repository.labels) == known
    assert bot.is_idle(issue)


def test_6_no_marker_when_all_else_is_left_out(bot):
    withdraw(bot, "triaged", "missing")
    assert plan_of(bot.event(bot.open("bug", labels=["module: nn"]))).outcome == "skipped"
    assert not bot.github.writes


@pytest.mark.parametrize("name", ["bot-triaged", "triage review"])
def test_nothing_is_written_without_the_two_essential_labels_but_a_dry_run_works(bot, name):
    withdraw(bot, name, "missing")
    issue = bot.open("crash")
    assert name in plan_of(bot.manual(issue, apply=False)).add_labels
    with pytest.raises(ConfigError, match=f"{name}.*--create-labels"):
        bot.sweep()
    assert not bot.github.writes


@pytest.mark.parametrize("link", [LINK, "https://we.tl/a", "we.tl/a"])
def test_a_redacted_body_still_fits_githubs_limit(bot, link):
    issue = bot.open("bug", f"{link} ".ljust(65_536, "é"))
    plan = plan_of(bot.event(issue))
    assert plan.new_body == issue.body
    assert link not in issue.body
    assert issue.body.count("é") == 65_536 - len(link) - 1
