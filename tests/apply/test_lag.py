"""GitHub may serve a read from a copy that is a moment behind, and writes its timeline after the issue's fields."""

from datetime import timedelta

import pytest

from tests.fakes.github import Fault
from tests.live.harness import LINK, plan_of, state

LAG = timedelta(seconds=1.5)


def lagging_timeline(github, issue):
    """Hide the entries that are newer than `LAG` from every read."""
    hidden = []

    def hide(request):
        if not request.is_write:
            hidden[:] = [item for item in issue.timeline if github.clock.now() - item.at < LAG]
            issue.timeline[:] = [item for item in issue.timeline if item not in hidden]

    def show(_request):
        issue.timeline += hidden
        hidden.clear()

    github.before_request.append(hide)
    github.after_request.insert(0, show)


@pytest.mark.parametrize(("title", "body"), [("question", "A body"), ("bug", LINK), ("vision", LINK)])
def test_a_plan_is_carried_out_whole_when_our_own_writes_show_late(bot, title, body):
    twin, issue = bot.open(title, body), bot.open(title, body)
    expected, writes = plan_of(bot.event(twin)), len(bot.github.writes)
    lagging_timeline(bot.github, issue)
    assert plan_of(bot.event(issue)).outcome == expected.outcome
    assert (state(issue), len(bot.github.writes)) == (state(twin), 2 * writes)


def test_a_new_title_stops_a_close_before_the_timeline_shows_it(bot):
    issue = bot.open("question")

    def retitle():
        bot.github.clock.advance(seconds=5)  # our own writes show by now
        with bot.github.world.serving():  # and no more time passes
            issue.retitle("Segfault in torch.save")

    lagging_timeline(bot.github, issue)
    bot.github.faults.append(Fault("proceed", after_effect=True, meanwhile=retitle))
    assert plan_of(bot.event(issue)).outcome == "review"
    assert issue.state == "open"
