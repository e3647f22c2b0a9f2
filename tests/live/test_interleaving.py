"""Seeded stories in which people act between any two requests, and in any wait, of runs, resumed runs and undo.

Set SEED to play other ones.
"""

import os
import random

import pytest

from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, WORKFLOW_TOKEN, Fault
from tests.live.harness import LINK, ORDERS, RULES, form
from tests.live.referee import Referee
from triage.github.lookups import Lookups
from triage.timeline.history import Timeline

STORIES = 14  # random ones for each kind of plan, besides those that put an act between its writes
ACTS_A_POINT = 10  # drawn anew for each point between its writes
WORKFLOW = "github-actions[bot]"
RUNS = 3  # in each story
MOST_MOMENTS = 10  # about as many requests and waits as the longest plan has

PLANS = {
    "label": ("crash", "A body"),
    "comment": ("edge", "A body"),
    "edit": ("bug", LINK),
    "close": ("question", "A body"),
    "transfer": ("vision", "A body"),
    "edit and transfer": ("vision", LINK),
    "rules assign": ("bug", form()),
    "rules ask": ("bug", form("CPU", version="")),
    "rules close": ("bug", "No module named widget._core"),
    "rules obey": ("crash", "A body"),
}


def our_comments(issue):
    return [comment for comment in issue.comments if "<!--" in comment.body]


def on_and_off(issue, *names):
    issue.label(*names)
    issue.unlabel(*names)


ACTS = [
    lambda issue: issue.comment("Any news?"),
    lambda issue: issue.comment("Noted.", by="insider"),
    lambda issue: (issue.comment("Ours.", by="maintainer"), issue.label("oncall: jit")),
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
    lambda issue: issue.label("module: cpu", by=WORKFLOW),
    lambda issue: issue.delete_comment(issue.comment("Welcome!", by=WORKFLOW)),
    lambda issue: issue.label("module: sparse", by="operator"),
    lambda issue: [issue.edit_comment(each, f"A note.\n\n{each.body}") for each in our_comments(issue)],
    lambda issue: issue.label("needs reproduction"),
    lambda issue: issue.label("needs info", by="insider"),
    lambda issue: issue.comment("/dup #1", by="insider"),
    lambda issue: issue.comment("/dup #1 @insider", by="reporter"),
]


class Crowd:
    """People who act when a countdown of requests and waits runs out."""

    def __init__(self, github, chance):
        self.issue, self.countdown, self.acts, self._chance = None, -1, ACTS, chance
        github.after_request.append(self.tick)
        github.clock.during_wait.append(self.tick)

    def tick(self, _):
        self.countdown -= 1
        if self.countdown == 0:
            self.act()

    def act(self):
        if self.issue.is_here:
            self._chance.choice(self.acts)(self.issue)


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
        referee.has_undone |= referee.is_undoing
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
    assert not any(bot.manual(issue).failed for _ in range(2))  # a resumed plan may leave W1 or W2 owed
    writes = referee.writes.total()
    bot.manual(issue)
    assert referee.writes.total() == writes, "the bot never comes to rest"
    if not referee.has_undone:
        bot.sweep_after(0, 34, 8)
        assert not is_stranded(bot, issue), [(item.event, item.actor, item.label) for item in issue.timeline]


def is_stranded(bot, issue):
    """Whether a wait or an appeal is still open that no person has been called to or has taken over."""
    if not issue.is_here or not our_comments(issue):
        return False
    with bot.connect() as repository:
        history = Timeline(
            repository.snapshot(issue.number), bot.config, repository.name, Lookups(repository)
        ).issue.history
    was_flagged = any(item.label == "triage review" for item in issue.timeline)
    is_taken_over = any(name == "triaged" or name.startswith("oncall:") for name in issue.labels)
    waits = issue.state == "open" and history.state == "waiting" and not (was_flagged or is_taken_over)
    return (
        history.appealed
        or waits
        or bool(issue.state == "open" and history.wait and history.wait.answered and history.wait.labels)
    )


def act_before_request(bot, crowd, act, position, chance):
    """Act just before the run's request at `position`, or half of the time while that request waits out a limit."""
    is_limited = chance.random() < 0.5
    limit = Fault(403, matches=lambda _: True, skip=position, headers={"retry-after": "40"})
    bot.github.faults[:] = [limit] if is_limited else []
    crowd.countdown, crowd.acts = position + 2 * is_limited, [act]
    bot.event(crowd.issue)
    crowd.countdown, crowd.acts = -1, ACTS


def act_after_cut_off(bot, issue, act, write):
    bot.github.faults[:] = [Fault(502, skip=write)]
    bot.event(issue)
    act(issue)
    bot.manual(issue)


def stories(bot, plan, referee):
    """Play each story on a new issue, and yield its name."""
    chance = random.Random(plan + os.environ.get("SEED", ""))
    crowd = Crowd(bot.github, chance)

    def new_issue():
        if crowd.issue:
            crowd.issue.delete()  # so that a sweep takes only its own story's issue
        bot.github.clock.advance(minutes=10)  # so that the hourly limits are never met
        bot.token = chance.choice([WORKFLOW_TOKEN, APP_TOKEN, PERSONAL_TOKEN])
        referee.issue = crowd.issue = bot.open(*PLANS[plan])
        referee.has_undone = False
        if plan == "rules obey":
            crowd.issue.label("needs reproduction", "module: fft")
        return crowd.issue

    bot.event(new_issue())
    is_write = [request.is_write for request in bot.github.requests]
    for position in range(is_write.index(True) + 1, len(is_write)):
        for number in chance.sample(range(len(ACTS)), ACTS_A_POINT):
            new_issue()
            act_before_request(bot, crowd, ACTS[number], position, chance)
            yield f"act {number} at request {position}"
    for write in range(1, sum(is_write)):
        for number, act in enumerate(ACTS):
            act_after_cut_off(bot, new_issue(), act, write)
            yield f"act {number} after a cut at write {write}"
    for story in range(STORIES):
        new_issue()
        live_through(bot, referee, crowd, chance)
        yield f"random story {story}"


@pytest.mark.parametrize("plan", PLANS)
def test_nobody_is_overruled_and_every_wait_and_appeal_ends(bot, plan):
    bot.configure(RULES + ORDERS if plan.startswith("rules") else "")
    bot.open("bug", labels=["triaged"])  # the original of every duplicate
    referee = Referee(bot.github)
    for story in stories(bot, plan, referee):
        assert referee.fouls == [], story
    assert referee.writes.total() >= STORIES
