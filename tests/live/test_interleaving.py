"""Seeded stories in which people act between any two requests, and in any wait, of runs, resumed runs and undo."""

import random

import pytest

from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, WORKFLOW_TOKEN, Fault
from tests.live.harness import LINK, form
from tests.live.referee import Referee

STORIES = 24  # for each kind of plan
RUNS = 3  # in each story
MOST_MOMENTS = 10  # about as many requests and waits as the longest plan has

PLANS = {
    "label": ("crash", "A body"),
    "comment": ("edge", "A body"),
    "request": ("vague", "A body"),
    "edit": ("bug", LINK),
    "close": ("question", "A body"),
    "close with a label": ("rounding", "A body"),
    "transfer": ("vision", "A body"),
    "edit and transfer": ("vision", LINK),
    "rules assign": ("bug", form()),
    "rules ask": ("bug", form("CPU", version="")),
}


def our_comments(issue):
    return [comment for comment in issue.comments if comment.body.startswith("<!--")]


def on_and_off(issue, *names):
    issue.label(*names)
    issue.unlabel(*names)


ACTS = [
    lambda issue: issue.comment("Any news?"),
    lambda issue: issue.comment("Noted.", by="insider"),
    lambda issue: (issue.comment("Ours."), issue.label("oncall: jit")),
    lambda issue: issue.label("triaged"),
    lambda issue: on_and_off(issue, "module: nn", "module: edge cases", "module: cuda"),
    lambda issue: issue.unlabel(*issue.labels[:1]),
    lambda issue: issue.edit(f"{form('CUDA')} now: bug"),
    lambda issue: issue.edit(form("CPU")),
    lambda issue: issue.edit(f"Keep this: {LINK}", by="maintainer"),
    lambda issue: issue.retitle("crash in torch.save"),
    lambda issue: issue.close(),
    lambda issue: (issue.close(), issue.reopen()),
    lambda issue: issue.reopen(by="reporter"),
    lambda issue: [issue.delete_comment(comment) for comment in our_comments(issue)],
    lambda issue: (issue.assign("maintainer"), issue.unassign(*issue.assignees)),
    lambda issue: (issue.set_type("Task"), issue.set_type(None)),
]


class Crowd:
    """People who act when a countdown of requests and waits runs out."""

    def __init__(self, github, chance):
        self.issue, self.countdown, self._chance = None, -1, chance
        github.after_request.append(self.tick)
        github.clock.during_wait.append(self.tick)

    def tick(self, _):
        self.countdown -= 1
        if self.countdown == 0:
            self.act()

    def act(self):
        if self.issue.is_here:
            self._chance.choice(ACTS)(self.issue)


def hazard(chance):
    """Nothing, a run that is cut off at a write, or a rate limit that is waited out at any request."""
    cut_off = Fault(502, after_effect=chance.random() < 0.5, skip=chance.randrange(3))
    limit = Fault(403, matches=lambda _: True, skip=chance.randrange(MOST_MOMENTS), headers={"retry-after": "40"})
    return chance.choice([[], [cut_off], [cut_off], [limit]])


def live_through(bot, referee, crowd, chance):
    issue, records = crowd.issue, []
    for _ in range(RUNS):
        bot.github.faults[:] = hazard(chance)
        crowd.countdown = chance.randrange(MOST_MOMENTS * 3 // 2)
        referee.is_undoing = bool(records) and chance.random() < 0.25
        if referee.is_undoing:
            bot.undo(chance.choice(records), chance.choice([PERSONAL_TOKEN, bot.token]))
        else:
            chance.choice([lambda: bot.event(issue, "edited"), bot.sweep, lambda: bot.manual(issue)])()
            records.append(bot.record_path)
        if chance.random() < 0.6:
            crowd.act()
        bot.github.clock.advance(days=chance.choice([0, 0, 0, 40]))
    bot.github.faults.clear()
    crowd.countdown, referee.is_undoing = -1, False


@pytest.mark.parametrize("plan", PLANS)
def test_nobody_is_overruled_and_the_bot_comes_to_rest(bot, plan):
    chance = random.Random(plan)
    referee, crowd = Referee(bot.github), Crowd(bot.github, chance)
    if plan.startswith("rules"):
        bot.configure()
    for story in range(STORIES):
        bot.token = chance.choice([WORKFLOW_TOKEN, APP_TOKEN, PERSONAL_TOKEN])
        issue = referee.issue = crowd.issue = bot.open(*PLANS[plan])
        live_through(bot, referee, crowd, chance)
        assert not any(bot.manual(issue).failed for _ in range(2))  # a resumed plan may leave W1 or W2 owed
        writes = referee.writes.total()
        bot.manual(issue)
        assert (referee.fouls, referee.writes.total()) == ([], writes), f"story {story}"
        issue.delete()  # so that later sweeps take only their own story's issue
    assert referee.writes.total() > STORIES
