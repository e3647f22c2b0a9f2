"""An issue goes through a run once, and what spares a run the reading never costs an issue what it is owed."""

import cProfile
import os
import random

import pytest

from tests.live.harness import ORDERS, RULES
from tests.live.test_interleaving import ACTS, PLANS
from triage.decide import decide, owed
from triage.live import Event, Sweep
from triage.timeline.history import Timeline

STORIES = 12  # for each kind of plan


def calls(action, *functions):
    profile = cProfile.Profile()
    profile.runcall(action)
    counts = {entry.code: entry.callcount for entry in profile.getstats()}
    return [counts.get(function.__code__, 0) for function in functions]


@pytest.mark.parametrize("plan", PLANS)
def test_an_undisturbed_issue_builds_one_history_and_is_decided_at_most_three_times(bot, plan):
    bot.configure(RULES + ORDERS if plan.startswith("rules") else "")
    bot.open("bug", labels=["triaged"])
    issue = bot.open(*PLANS[plan])
    histories, duties, decisions = calls(lambda: bot.event(issue), Timeline._history, owed, decide)
    assert (histories, duties) == (1, 1) and decisions <= 3
    assert bot.github.writes


def would_change(bot, selection):
    return any(result.verdict.plan.changes_issue for result in bot.run(selection, apply=False).results)


def is_owed_a_change(bot, issue):
    (result,) = bot.manual(issue, apply=False).results
    return result.verdict.plan.changes_issue


@pytest.mark.parametrize("plan", PLANS)
def test_the_screens_never_rule_out_an_issue_that_is_owed_a_change(bot, plan):
    """A manual run has no screen, so it shows what is owed. Set SEED to play other stories."""
    bot.configure(RULES + ORDERS if plan.startswith("rules") else "")
    bot.open("bug", labels=["triaged"])
    chance, owing = random.Random(plan + os.environ.get("SEED", "")), 0
    for story in range(STORIES):
        issue = bot.open(*PLANS[plan])
        if chance.random() < 0.7:
            bot.event(issue)
        acts = [chance.randrange(len(ACTS)) for _ in range(chance.randrange(4))]
        for act in acts if issue.is_here else ():
            ACTS[act](issue)
        bot.github.clock.advance(minutes=16)
        if issue.is_here and is_owed_a_change(bot, issue):
            owing += 1
            edit = Event("issues", bot.github.payload("edited", issue, "reporter"))
            assert would_change(bot, Sweep()), f"a sweep, story {story}, acts {acts}"
            assert would_change(bot, edit), f"an event, story {story}, acts {acts}"
        if issue.is_here:
            issue.delete()
    assert owing
