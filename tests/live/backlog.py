"""A large repository for the sweep's test and its benchmark."""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

from tests.live.harness import LINK
from triage.live import Sweep

# What the untriaged issues are, in shares of a hundred.
_MIX = {"bug": 38, "compile": 15, "crash": 10, "feature": 8, "jit": 10, "vague": 6, "unclear": 2, "edge": 3}
_MIX |= {"question": 3, "rounding": 1, "vision": 1, "link": 3}


@dataclass
class Tally:
    sweeps: int
    requests: int
    writes: int
    times_changed: Counter


def fill(bot, items, untriaged, labels):
    """A tenth of the items are pull requests. The untriaged issues are strewn among five years of triaged ones."""
    chance = random.Random(0)
    for number in range(labels - len(bot.repository.labels)):
        bot.repository.add_label(f"release notes: {number}")
    roles = ["untriaged"] * untriaged + ["pull"] * (items // 10)
    roles += chance.choices(["triaged", "oncall: jit"], [3, 1], k=items - len(roles))
    chance.shuffle(roles)
    owed = []
    for position, role in enumerate(roles):
        options = {"age": timedelta(days=1825) * (items - position) / items, "author": f"user{position}"}
        if role != "untriaged":
            bot.open("bug", labels=[] if role == "pull" else [role, "module: nn"], pull=role == "pull", **options)
            continue
        (kind,) = chance.choices(list(_MIX), list(_MIX.values()))
        owed.append(bot.open("bug", LINK, **options) if kind == "link" else bot.open(kind, **options))
    return owed


def sweep_until_done(bot, pause, max_issues=0):
    tally = Tally(0, 0, 0, Counter())
    while tally.sweeps < 500:
        report = bot.run(Sweep(max_issues, max_age_days=0))
        assert not report.failed
        tally.sweeps += 1
        tally.times_changed.update(r.verdict.plan.number for r in report.results if r.verdict.plan.changes_issue)
        if report.left is None:
            break
        bot.github.clock.sleep(pause.total_seconds())
    tally.requests, tally.writes = len(bot.github.requests), len(bot.github.writes)
    return tally
