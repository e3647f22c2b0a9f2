"""Finds the rows of an export whose issues have been deleted or transferred, without listing every issue.

GitHub tells how many issues have changed since any moment. Where it counts fewer than the export holds between two
moments, one has gone. So that span is divided until it is short enough to look each issue up.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise

from triage.export.file import ExportRow
from triage.github import queries
from triage.github.client import PAGE_SIZE
from triage.github.lookups import Lookups
from triage.github.repository import Repository

_SPANS = 50  # that one request counts


def gone_issues(repository: Repository, rows: Sequence[ExportRow]) -> Iterator[int]:
    """The rows must be up to date, and leave no gap between the oldest change among them and now."""
    return _gone_among(repository, sorted(rows, key=lambda row: row.updated_at), None)


def _gone_among(repository: Repository, rows: Sequence[ExportRow], until: datetime | None) -> Iterator[int]:
    times = [row.updated_at for row in rows]
    starts = sorted({bisect_left(times, moment) for moment in times[:: len(rows) // _SPANS + 1]})
    repository.client.budget.check()
    if len(rows) <= PAGE_SIZE or len(starts) == 1:
        lookups = Lookups(repository)
        lookups.look_up(issues=[row.number for row in rows])
        yield from (row.number for row in rows if lookups.other_issues[row.number] is None)
        return
    moments = [*(times[start] for start in starts), until]
    counts = _changed_since(repository, [moment for moment in moments if moment]) + [0] * (until is None)
    for span, (start, end) in enumerate(pairwise([*starts, len(rows)])):
        if counts[span] - counts[span + 1] < end - start:
            yield from _gone_among(repository, rows[start:end], moments[span + 1])


def _changed_since(repository: Repository, moments: Sequence[datetime]) -> list[int]:
    variables = {f"since{index}": moment.isoformat() for index, moment in enumerate(moments)}
    answer = repository.query(queries.counts_since(len(moments)), **variables)
    return [answer[name]["totalCount"] for name in variables]
