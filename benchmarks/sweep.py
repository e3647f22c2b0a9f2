"""Sweeps a fake repository of 20,000 open items until its backlog is gone: python -m benchmarks.sweep

The fake enforces the workflow token's limits on a simulated clock, and the classifier is scripted.
"""

import argparse
import re
import sys
from collections import Counter
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.fakes.github import FakeGitHub
from tests.fakes.github.faults import Request
from tests.live.backlog import fill, sweep_until_done
from tests.live.harness import Bot

MOST_REQUESTS_AN_ISSUE = 4
PURPOSES = {"OneSnapshot": "last looks", "OpenIssues": "listing", "permission": "roles"}  # by query or path


def _purpose(request: Request) -> str:
    if request.is_write:
        return "writes"
    operation = re.match(r"query (\w+)", (request.body or {}).get("query", ""))
    return PURPOSES.get(operation[1] if operation else request.path.rpartition("/")[2], "others")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=20_000)
    parser.add_argument("--untriaged", type=int, default=2_000)
    parser.add_argument(
        "--max-issues", type=int, default=100, help="of one sweep, as in the action; 0 leaves it to the rate limits"
    )
    parser.add_argument("--pause", type=int, default=60, help="simulated minutes between two sweeps")
    options = parser.parse_args()
    with FakeGitHub() as github, TemporaryDirectory() as directory:
        github.keeps_answers = False
        bot = Bot(github, Path(directory))
        owed, start = fill(bot, options.items, options.untriaged, labels=600), github.clock.now()
        tally = sweep_until_done(bot, timedelta(minutes=options.pause), options.max_issues)
    once = sum(tally.times_changed[issue.number] == 1 for issue in owed)
    average = tally.requests / len(owed)
    print(f"Triaged exactly once  {once:,} of {len(owed):,}, and {len(tally.times_changed) - once} others changed")
    print(f"Sweeps                {tally.sweeps}, over {(github.clock.now() - start) / timedelta(hours=1):.1f} hours")
    print(f"Requests              {tally.requests:,}, of which {tally.writes:,} writes: {average:.2f} an issue")
    for purpose, count in Counter(map(_purpose, github.requests)).most_common():
        print(f"  {purpose:<20}{count / len(owed):.2f}")
    print(f"Limits tripped        {len(github.limits.tripped)}")
    is_exact = once == len(owed) == len(tally.times_changed)
    return 0 if is_exact and average <= MOST_REQUESTS_AN_ISSUE and not github.limits.tripped else 1


if __name__ == "__main__":
    sys.exit(main())
