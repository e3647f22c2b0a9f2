"""A run looks up all that its decision rests on, and nothing for an issue that it will not change."""

import pytest

from tests.live.harness import form, plan_of


def test_a_dismissed_label_is_not_added_for_a_changed_answer(bot):
    bot.configure()
    bot.repository.takes_suggestions = True
    issue = bot.open("unsure", form("CPU"))
    bot.event(issue)
    issue.suggestions[0].state = "dismissed"
    bot.github.clock.advance(hours=1)
    issue.edit(form("CUDA"))
    bot.event(issue, "edited", "reporter")
    assert "module: cuda" not in issue.labels


def test_a_dismissed_label_is_not_added_after_a_quick_reply(bot):
    bot.configure()
    bot.repository.takes_suggestions = True
    issue = bot.open("unsure", form("Other", version=""))
    bot.event(issue)
    issue.suggestions[0].state = "dismissed"
    bot.github.clock.advance(minutes=5)
    bot.reply(issue, "now: cuda")
    assert "module: cuda" not in issue.labels


def test_a_label_that_a_request_holds_back_is_sent_as_a_suggestion(bot):
    bot.repository.takes_suggestions = True
    issue = bot.open("vague")
    assert plan_of(bot.event(issue)).suggest_labels == ("module: nn",)
    assert [each.label for each in issue.suggestions] == ["module: nn"]


@pytest.mark.parametrize(("title", "label"), [("crash", "module: crash"), ("edge", "module: edge cases")])
def test_a_rule_that_follows_a_steps_label_takes_turns(bot, title, label):
    bot.configure(f'[[rules]]\nwhen = {{ label = "{label}" }}\nassign = ["maintainer", "insider"]\nrotate = true')
    assigned = []
    for _ in range(2):
        bot.open("bug", labels=["triaged"])  # so that the numbers alone would pick the same person
        issue = bot.open(title)
        bot.event(issue)
        assigned += issue.assignees
        bot.github.clock.advance(minutes=1)
    assert sorted(assigned) == ["insider", "maintainer"]


@pytest.mark.parametrize(("title", "label"), [("crash", "module: crash"), ("edge", "module: edge cases")])
def test_a_rule_that_follows_a_steps_label_names_no_missing_original(bot, title, label):
    bot.configure(f'[[rules]]\nwhen = {{ label = "{label}" }}\noriginal = 999\ncomment = "known"')
    issue = bot.open(title)
    bot.event(issue)
    assert label in issue.labels
    assert not any("#999" in comment.body for comment in issue.comments)


def test_a_sweep_sends_no_request_for_each_issue_that_needs_no_change(bot):
    bot.configure('off = ["triaged"]')
    bot.repository.takes_suggestions = True
    for number in range(20):
        bot.open("nothing")
        bot.open("bug", author=f"reporter-{number}").label("module: nn", by="maintainer")
    assert bot.sweep().requests < 10


def test_a_crash_does_not_wait_behind_labelled_issues_that_only_get_suggestions(bot):
    bot.configure('off = ["triaged"]')
    bot.repository.takes_suggestions = True
    crash = bot.open("crash", labels=["module: nn"])
    for _ in range(100):
        bot.open("unsure-feature", labels=["feature"])
    bot.sweep(max_issues=1)
    assert "triage review" in crash.labels


def test_a_private_members_wait_is_not_given_up_on_the_day_of_an_outsiders_warning(bot):
    bot.configure('[waiting]\nlabel = "needs info"\ndays = 30\nclose_after_days = 14')
    issue = bot.open("bug", author="insider")
    bot.event(issue)
    bot.github.clock.advance(minutes=5)
    issue.label("needs info", by="maintainer")
    bot.sweep_after(8)
    assert ("triage review" in issue.labels, issue.comments) == (False, [])
    bot.sweep_after(23)
    assert "triage review" in issue.labels
