"""Finds the issues that keep being reported again: those that maintainers pointed several new ones to."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from triage.github.snapshot import Snapshot

_LEAST_REPORTS = 2
_MOST_LISTED = 20


def reported_again(snapshots: Sequence[Snapshot], repository: str, since: datetime) -> dict[int, tuple[int, ...]]:
    """For each such issue, the ones opened since then that were pointed to it. The most reported comes first."""
    reports: dict[int, list[int]] = defaultdict(list)
    for snapshot in snapshots:
        issue = snapshot.issue
        if issue.created_at and issue.created_at >= since:
            for number in {*snapshot.citations(repository), issue.duplicate_of or 0} - {0}:
                reports[number].append(issue.number)
    often = [number for number in reports if len(reports[number]) >= _LEAST_REPORTS]
    often.sort(key=lambda number: (-len(reports[number]), number))
    return {number: tuple(reports[number]) for number in often[:_MOST_LISTED]}
