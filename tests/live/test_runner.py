import pytest

from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, READ_ONLY_TOKEN, WORKFLOW_TOKEN, Fault
from tests.live.harness import LINK, plan_of
from triage.live import Numbers
from triage.support.errors import ConfigError, TriageError


@pytest.mark.parametrize("token", [WORKFLOW_TOKEN, APP_TOKEN, PERSONAL_TOKEN])
@pytest.mark.parametrize(
    ("title", "body", "outcome", "labels", "comments", "writes"),
    [
        ("bug", None, "triaged", {"module: nn", "triaged"}, 0, 1),
        ("crash", "", "review", {"module: nn", "module: crash", "triage review"}, 0, 1),
        ("jit", "", "redirected", {"oncall: jit"}, 0, 1),
        ("unclear", "", "waiting", set(), 1, 2),
        ("bug", LINK, "waiting", {"module: nn"}, 1, 3),
        ("edge", LINK, "waiting", {"module: nn", "module: edge cases"}, 1, 3),
        ("question", "", "closed", set(), 1, 3),
        ("rounding", "", "closed", {"module: edge cases"}, 1, 3),
        ("vision", "", "transferred", set(), 0, 2),
    ],
)
def test_each_outcome_takes_the_fewest_writes_once(bot, token, title, body, outcome, labels, comments, writes):
    bot.token, issue = token, bot.open(title, body)
    plan = plan_of(bot.event(issue))
    assert plan.outcome == outcome
    assert set(issue.labels) == set(plan.add_labels) == {*labels, "bot-triaged"}
    assert len(issue.comments) == comments
    assert LINK not in (issue.body or "")
    assert issue.state_reason == ("not_planned" if outcome == "closed" else None)
    assert bool(issue.moved_to) == (outcome == "transferred")
    assert len(bot.github.writes) == writes
    assert bot.is_idle(issue)
    assert bot.classifier.seen == [issue.number]


def test_labelling_a_new_issue_takes_four_requests_however_many_labels_there_are(bot):
    for number in range(600 - len(bot.repository.labels)):
        bot.repository.add_label(f"release notes: {number}")
    report = bot.event(bot.open("bug in torch.nn.Linear"))
    assert report.requests == len(bot.github.requests) == 4
    assert len(bot.github.writes) == 1


def test_a_dry_run_plans_and_writes_nothing(bot):
    assert plan_of(bot.manual(bot.open("question"), apply=False)).close
    assert not bot.github.writes


def test_one_bad_issue_does_not_stop_the_others(bot):
    unscripted, good, deleted, pull = bot.open("boom"), bot.open("bug"), bot.open("bug"), bot.open("bug", pull=True)
    deleted.delete()
    report = bot.run(Numbers([99, unscripted.number, deleted.number, pull.number, good.number, good.number]))
    assert [failure.number for failure in report.failures] == [99, unscripted.number]
    assert [result.verdict.plan.outcome for result in report.results] == ["skipped", "skipped", "triaged"]
    assert report.failed
    assert not unscripted.timeline


def test_a_token_that_cannot_write_stops_the_run_and_names_the_cure(bot):
    bot.token = READ_ONLY_TOKEN
    report = bot.manual(bot.open("bug"), bot.open("bug"))
    assert "issues: write" in report.results[0].error
    assert [failure.number for failure in report.failures] == [2]
    assert len(bot.github.writes) == 1


def test_a_rate_limit_beyond_the_cap_fails_an_event_run(bot):
    bot.github.faults.append(Fault(429, headers={"retry-after": "3000"}))
    report = bot.event(bot.open("bug"))
    assert "rate limit" in report.failures[0].error


def test_a_repository_with_other_labels_gets_an_error_and_no_write(bot):
    other = bot.github.add_repository("pytorch/other", ["bug", "enhancement", "bot-triaged", "triage review"])
    with pytest.raises(ConfigError, match=r"do not fit.*triage init"):
        bot.event(other.open_issue("question"))
    assert not bot.github.writes


def test_a_missing_or_renamed_repository_is_an_error_not_a_skipped_issue(bot):
    with pytest.raises(TriageError, match="no repository pytorch/nothing"):
        bot.run(Numbers([1]), name="pytorch/nothing")
    bot.open("bug")
    bot.repository.name = "pytorch/renamed"
    with pytest.raises(TriageError, match="renamed"):
        bot.run(Numbers([1]))
