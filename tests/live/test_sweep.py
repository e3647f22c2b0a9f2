import threading
from datetime import timedelta

import pytest

from tests.fakes.github import READ_ONLY_TOKEN, Fault
from tests.live.backlog import fill, sweep_until_done
from tests.live.harness import ScriptedClassifier
from triage.live import Sweep

DAY = timedelta(days=1)


def numbers(report):
    return [result.verdict.plan.number for result in report.results]


def test_repeated_sweeps_triage_each_issue_once_within_the_limits(bot):
    owed = fill(bot, items=600, untriaged=360, labels=600)
    tally = sweep_until_done(bot, pause=timedelta(minutes=25))
    assert tally.sweeps > 2  # so one began while the last one's writes still counted
    assert tally.times_changed == {issue.number: 1 for issue in owed}
    assert not bot.github.limits.tripped
    assert tally.requests <= 4 * len(owed)
    assert all(len(issue.comments) <= 1 and "bot-triaged" in issue.labels for issue in owed)
    assert sum("fragment Candidate" in str(request.body) for request in bot.github.requests) <= tally.sweeps


def test_it_leaves_room_for_a_new_issue(bot):
    bot.github.limits.primary["graphql"] = (40, timedelta(hours=1))
    issues = [bot.open("bug", age=DAY) for _ in range(40)]
    report = bot.sweep()
    assert not report.failed
    assert "hourly requests" in report.left.reason
    assert set(report.left.numbers) == {issue.number for issue in issues if not issue.labels}
    assert not bot.event(bot.open("bug")).failed
    assert not bot.github.limits.tripped


def test_0_it_takes_only_what_is_young_open_and_not_just_updated(bot):
    bot.open("bug", age=31 * DAY)
    wanted = bot.open("bug", age=29 * DAY)
    bot.open("bug", age=DAY, pull=True)
    bot.open("bug", age=DAY, labels=["Oncall: PT2"])
    bot.open("bug", age=DAY).lock()
    bot.open("bug", age=DAY).close()
    bot.github.clock.advance(hours=1)
    bot.open("bug", age=DAY).comment("Just now")
    report = bot.run(Sweep())
    assert (numbers(report), report.left) == ([wanted.number], None)
    assert numbers(bot.run(Sweep(max_age_days=0))) == [1]


@pytest.mark.parametrize("workers", [1, 4])
def test_waiting_failing_and_unchanging_issues_neither_starve_others_nor_count(bot, workers):
    bot.workers = workers
    owed = [bot.open("bug", age=DAY) for _ in range(3)]
    for _ in range(3):
        bot.event(bot.open("vague"))
        bot.open("unscripted")
        bot.open("bug", labels=["module: nn", "triage review"])
    bot.classifier.seen.clear()
    report = bot.sweep(max_issues=2)
    assert numbers(report) == [3, 2]
    assert len(report.failures) == 3
    assert len(bot.classifier.seen) == 3 + 2
    assert "The limit of 2 issues is reached. Left for the next run: 4 issues seen." in str(report.left)
    bot.sweep(max_issues=2)
    assert all("triaged" in issue.labels for issue in owed)


def test_an_issue_whose_writes_always_fail_holds_up_no_other(bot):
    good, bad = bot.open("bug"), bot.open("bug")
    bot.github.faults.append(Fault(500, matches=lambda request: request.path.endswith("/2/labels"), times=99))
    report = bot.sweep(max_issues=1)
    assert [bool(result.error) for result in report.results] == [True, False]
    assert ("triaged" in good.labels, bad.labels) == (True, [])


def test_a_batch_that_github_cannot_serve_is_read_issue_by_issue(bot):
    issues = [bot.open("bug") for _ in range(2)]
    bot.github.faults.append(Fault(502, matches=lambda request: "query Snapshots" in str(request.body), times=99))
    assert not bot.sweep().failed
    assert all("triaged" in issue.labels for issue in issues)


def test_issues_that_leave_after_the_listing_are_passed_over(bot):
    stays, deleted, moved = (bot.open("bug") for _ in range(3))
    leave = lambda: (deleted.delete(), moved.transfer(bot.vision))  # noqa: E731
    bot.github.faults.append(Fault("proceed", True, lambda request: "OpenIssues" in str(request.body), meanwhile=leave))
    report = bot.sweep()
    assert (numbers(report), report.failed) == ([stays.number], False)


def test_it_stops_cleanly_at_its_time_limit_and_the_next_goes_on(bot):
    issues = [bot.open("bug", age=DAY) for _ in range(30)]
    first = bot.sweep(time_limit=timedelta(seconds=15))
    assert "time limit" in first.left.reason
    assert not first.failed
    assert numbers(first) + numbers(bot.sweep()) == [issue.number for issue in reversed(issues)]


@pytest.mark.parametrize(("seconds", "done"), [(30, 2), (600, 0)])
def test_retry_after_is_honoured_up_to_a_cap(bot, seconds, done):
    bot.open("bug"), bot.open("bug")
    bot.github.faults.append(Fault(403, headers={"retry-after": str(seconds)}))
    report = bot.sweep()
    assert (len(report.results), report.failed) == (done, False)
    assert (report.left and report.left.numbers) == (None if done else (2, 1))


def test_a_failed_listing_or_a_refused_token_is_a_failure(bot):
    bot.open("bug"), bot.open("bug")
    bot.github.faults.append(Fault(502, matches=lambda _: True, times=3))
    assert bot.sweep().failures[0].number is None
    bot.token = READ_ONLY_TOKEN
    report = bot.sweep()
    assert (report.failed, report.left.numbers, len(bot.github.writes)) == (True, (1,), 1)


def test_classification_runs_concurrently_and_writes_run_in_order(bot):
    together = threading.Barrier(4, timeout=60)

    class Gathering(ScriptedClassifier):
        def assess(self, facts, precedents=()):
            together.wait()
            return super().assess(facts, precedents)

    bot.classifier, bot.workers = Gathering(), 4
    for _ in range(8):
        bot.open("bug")
    assert not bot.sweep().failed
    assert [int(request.path.split("/")[-2]) for request in bot.github.writes] == list(range(8, 0, -1))


def test_an_issue_that_changes_during_the_sweep_is_left_to_its_own_event(bot):
    issue = bot.open("vague")
    is_batch = lambda request: "query Snapshots" in str(request.body)  # noqa: E731
    bot.github.faults.append(Fault("proceed", True, is_batch, meanwhile=lambda: issue.comment("One more thing")))
    assert not bot.sweep().failed
    assert not bot.github.writes


def test_what_was_listed_before_an_outage_is_still_triaged(bot):
    for _ in range(100):
        bot.open("bug", labels=["triaged"], age=DAY)
    issue = bot.open("bug")
    bot.github.faults.append(Fault(502, matches=lambda request: "OpenIssues" in str(request.body), skip=1, times=3))
    report = bot.sweep()
    assert (report.failed, report.left.more, "triaged" in issue.labels) == (True, True, True)
