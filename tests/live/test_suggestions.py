"""Suggestions go to GitHub only where it takes them, once, and never against a person's dismissal."""

import pytest

from tests.fakes.github import Fault
from tests.live.harness import plan_of


def sent(issue):
    return [(each.label, each.rationale, each.state) for each in issue.suggestions]


def test_a_suggestion_is_sent_once_with_its_reason_and_is_no_label(bot):
    bot.repository.takes_suggestions = True
    issue = bot.open("unsure")
    assert plan_of(bot.event(issue)).suggest_labels == ("module: cuda",)
    assert sent(issue) == [("module: cuda", "`module: cuda` is 60% likely.", "pending")]
    assert "module: cuda" not in issue.labels
    assert bot.is_idle(issue)


def test_none_is_sent_where_the_feature_is_off(bot):
    issue = bot.open("unsure")
    assert plan_of(bot.event(issue)).suggest_labels == ("module: cuda",)
    assert (sent(issue), sorted(issue.labels)) == ([], ["bot-triaged", "triage review"])


def test_a_dismissed_label_is_neither_suggested_nor_added(bot):
    bot.repository.takes_suggestions = True
    unsure, sure = bot.open("unsure"), bot.open("bug")
    unsure.suggest("module: cuda").state = sure.suggest("module: nn").state = "dismissed"
    assert plan_of(bot.event(unsure)).suggest_labels == ()
    bot.sweep()
    assert (len(unsure.suggestions), "module: nn" in sure.labels) == (1, False)


def test_a_refused_suggestion_does_not_cost_the_labels(bot):
    bot.repository.takes_suggestions = True
    bot.github.faults.append(Fault(422, matches=lambda request: "suggest" in str(request.body), times=9))
    issue = bot.open("unsure")
    assert not bot.event(issue).failed
    assert (sent(issue), sorted(issue.labels)) == ([], ["bot-triaged", "triage review"])


def test_a_dry_run_sends_none(bot):
    bot.repository.takes_suggestions = True
    assert plan_of(bot.manual(bot.open("unsure"), apply=False)).suggest_labels == ("module: cuda",)
    assert not bot.github.writes


def test_a_label_is_not_added_while_it_is_unknown_whether_it_was_dismissed(bot):
    bot.repository.takes_suggestions = True
    dismissed, first = bot.open("bug"), bot.open("bug")
    dismissed.suggest("module: nn").state = "dismissed"
    bot.github.faults.append(Fault(502, matches=lambda request: "suggestions" in request.path, times=3))
    assert bot.sweep().failed
    assert (first.labels, "module: nn" in dismissed.labels) == ([], False)


@pytest.mark.parametrize("refused", [0, 1])
def test_one_refused_look_up_does_not_add_dismissed_labels_for_the_rest_of_the_sweep(bot, refused):
    bot.repository.takes_suggestions = True
    issues = [bot.open("bug") for _ in range(5)]
    for issue in issues[:-1]:  # a sweep begins with the newest
        issue.suggest("module: nn").state = "dismissed"
    bot.github.faults.append(Fault(404, matches=lambda request: "suggestions" in request.path, skip=refused))
    bot.sweep()
    assert ["module: nn" in issue.labels for issue in issues] == [False] * 4 + [True]


def test_900_issues_with_only_suggestions_do_not_keep_a_sweep_from_an_older_crash(bot):
    bot.configure('off = ["triaged"]')
    bot.repository.takes_suggestions = True
    crash = bot.open("crash")
    for _ in range(900):
        bot.open("unsure")
    bot.sweep(max_issues=1)
    assert "triage review" in crash.labels
    assert len(bot.github.requests) < 60


def test_a_suggestion_that_is_dismissed_within_minutes_is_not_added_after_an_edit(bot):
    bot.repository.takes_suggestions = True
    issue = bot.open("bug")
    issue.suggest("module: cuda").state = "dismissed"
    issue.retitle("cuda")
    bot.event(issue, "edited", "reporter")
    assert "bot-triaged" in issue.labels and "module: cuda" not in issue.labels
