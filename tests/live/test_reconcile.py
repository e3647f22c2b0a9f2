"""Seeded random histories: people, faults, triggers and tokens in any order."""

import random
from collections import Counter

import pytest

from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, WORKFLOW_TOKEN, Fault
from tests.live.harness import LINK, SCRIPT
from triage.github.marker import read_marker

PEOPLE = ("reporter", "maintainer", "insider")


def act(bot, issue, chance):
    kind = chance.choice(list(SCRIPT))
    label = chance.choice(["module: nn", "triage review", "high priority", "module: cuda", "oncall: jit"])
    chance.choice(
        [
            lambda: issue.comment(f"now: {kind}"),
            lambda: issue.comment("Noted.", by="insider"),
            lambda: issue.edit(f"now: {kind} {chance.choice(['', LINK])}"),
            lambda: issue.label(label),
            lambda: issue.labels and issue.unlabel(chance.choice(issue.labels)),
            lambda: issue.reopen(by="reporter"),
            lambda: bot.github.clock.advance(days=15),
        ]
    )()


def check_history(issue):
    removed, reopened, has_maintainer, sent = set(), False, False, Counter()
    for item in issue.timeline:
        if item.actor in PEOPLE:
            removed |= {item.label} if item.event == "unlabeled" else set()
            reopened |= item.event == "reopened"
            has_maintainer |= item.event == "commented" and item.actor == "insider"
            continue
        assert item.event != "unlabeled", "A4"
        assert item.label not in removed, "A4"
        assert not (item.event == "closed" and reopened), "A4"
        assert item.event == "labeled" or not has_maintainer, "A11"
        if item.event == "commented":
            sent.update(read_marker(item.body).templates)
    assert set(sent.values()) <= {1}, "A6"


def live_through(bot, seed):
    chance = random.Random(seed)
    bot.token = chance.choice([WORKFLOW_TOKEN, APP_TOKEN, PERSONAL_TOKEN])
    issue = bot.open(chance.choice(list(SCRIPT)), chance.choice(["A body", LINK]))
    for _ in range(5):
        if chance.random() < 0.5:
            bot.github.faults.append(Fault(502, after_effect=chance.random() < 0.5, skip=chance.randrange(3)))
        chance.choice([lambda: bot.event(issue), bot.sweep, lambda: bot.manual(issue)])()
        bot.github.faults.clear()
        if issue.moved_to:
            break
        for _ in range(chance.randrange(3)):
            act(bot, issue, chance)
    assert not any(bot.manual(issue).failed for _ in range(2))  # a resumed plan may leave W1 or W2 owed
    assert bot.is_idle(issue)
    check_history(issue)


@pytest.mark.parametrize("seed", range(20))
def test_the_rules_hold_and_the_bot_comes_to_rest(bot, seed):
    live_through(bot, seed)
