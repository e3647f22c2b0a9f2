"""Fetches a repository's issues into an export, and drops those that have been deleted or transferred since."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Any

from triage.config import Config
from triage.config.labels import Label
from triage.export.file import ExportFile, ExportRow, open_export
from triage.export.rows import EXPORT_QUERY, ISSUES_A_PAGE, row_from_graphql
from triage.github import queries
from triage.github.client import PAGE_SIZE
from triage.github.errors import OutOfBudget, Refused, Unavailable
from triage.github.lookups import Lookups
from triage.github.repository import Repository

_SPARE = 0.2  # of the hourly requests, left to the runs for new issues
_SAVE_EVERY = timedelta(seconds=30)  # so a run that is killed loses little
_SMALL_FILE = 10_000  # rows; each save writes the whole file, so one of twice this size is saved half as often
_SPANS = 50  # of time, whose issues one request counts

Page = dict[str, Any]


@dataclass(frozen=True)
class ExportReport:
    issues: int  # in the file
    changed: int  # added, brought up to date or dropped by this run
    requests: int
    stopped: str | None = None  # why it is incomplete; calling `export_issues` again fetches the rest
    left_out: tuple[int, ...] = ()  # issues on which GitHub timed out, even when asked for each alone

    @property
    def warnings(self) -> list[str]:
        return [f"GitHub times out on #{number}, so the export goes on without it." for number in self.left_out]


def repository_labels(repository: Repository) -> list[Label]:
    """The labels that can be applied, with their descriptions."""
    usable = (label for label in repository.list_labels().values() if not label.archived and label.name.strip())
    return [Label(name=label.name, description=label.description) for label in usable]


def export_issues(
    repository: Repository,
    config: Config,
    out: Path,
    progress: Callable[[int, int], None] | None = None,
    *,
    time_limit: timedelta | None = None,
    share: float = 1,
) -> ExportReport:
    """Fetch what has changed since the file's newest row, and then go further back in time from where it stopped.

    So an export that is stopped early holds the newest issues. `progress` gets the number fetched so far and the
    number to fetch. `share` is how much it takes of the requests that this run may still use.
    """
    file = open_export(out, repository)
    exporter, stopped = _Exporter(repository, config, file, progress, repository.clock.now()), None
    if share < 1 and (quota := repository.client.budget.quotas.get("graphql")):
        exporter.points_to_leave = quota.remaining - share * (quota.remaining - _SPARE * quota.limit)
    try:
        with repository.client.budget.bounded(_SPARE, time_limit):
            exporter.fetch()
    except OutOfBudget as stop:
        stopped = str(stop)
    finally:
        if exporter.pages:
            file.save()
    if not out.exists():
        file.save()
    left_out = tuple(sorted(exporter.left_out))
    return ExportReport(len(file.rows), len(exporter.changed), repository.requests, stopped, left_out)


@dataclass
class _Exporter:
    repository: Repository
    config: Config
    file: ExportFile
    progress: Callable[[int, int], None] | None
    saved_at: datetime
    points_to_leave: float = 0  # of GraphQL's hourly limit, for what the run does next
    pages: int = 0
    on_github: int = 0  # how many issues the repository has
    changed: set[int] = field(default_factory=set)
    left_out: set[int] = field(default_factory=set)

    def fetch(self) -> None:
        """Issues are fetched in the order of their last change, so the next export finds any that change meanwhile."""
        if self.file.has_no_gaps:
            self._fetch_changes()
            if self.file.older_after:
                self._go_back_in_time()
            self._drop_what_has_gone()  # first, since no new fetch would mend the labels of such a row
            self.file.has_no_gaps = not self._has_outdated_labels()
        if not self.file.has_no_gaps:
            self._go_back_in_time()
            for number in self.left_out:  # its old row may hold the old name, which would restart every export
                self.file.rows.pop(number, None)
            self._drop_what_has_gone()

    def _has_outdated_labels(self) -> bool:
        """Renaming or deleting a label changes no issue's time, so then every issue has to be fetched again."""
        rows = (row.model_extra or {} for row in self.file.rows.values())
        names = {name for row in rows for key in ("labels", "automated_labels") for name in row.get(key) or ()}
        lookups = Lookups(self.repository)
        lookups.look_up(sorted(names))
        return any(not lookups.usable_label(name) and name not in lookups.labels for name in names)

    def _go_back_in_time(self) -> None:
        stored_cursor = self.file.older_after
        try:
            self._fetch_older(stored_cursor)
        except Refused:
            if stored_cursor is None:
                raise
            self._fetch_older(None)  # GitHub no longer takes that cursor, so start again from the newest issue
        if self.pages > 1:
            self._fetch_changes()

    def _drop_what_has_gone(self) -> None:
        """A maintainer may have deleted an issue for what it disclosed, so its row must not outlive it."""
        if len(self.file.rows.keys() | self.left_out) > self.on_github:
            rows = sorted(self.file.rows.values(), key=lambda row: row.updated_at)
            for number in _gone_among(self.repository, rows):
                del self.file.rows[number]
                self.changed.add(number)

    def _fetch_changes(self) -> None:
        newest = max((row.updated_at for row in self.file.rows.values()), default=None)
        fetched = 0
        for page in self._pages("ASC", since=newest.isoformat() if newest else None):
            fetched += len(page["nodes"])
            self._keep(page)
            if self.progress and page["totalCount"] > ISSUES_A_PAGE:
                self.progress(fetched, max(page["totalCount"], fetched))

    def _fetch_older(self, cursor: str | None) -> None:
        fetched = len(self.file.rows) if cursor else 0
        for page in self._pages("DESC", after=cursor):
            fetched += len(page["nodes"])
            self._keep(page)
            self.file.has_no_gaps, self.file.older_after = True, _next_cursor(page)
            if self.progress:
                self.progress(fetched, max(page["totalCount"], fetched))

    def _keep(self, page: Page) -> None:
        rows = [row_from_graphql(node, self.repository, self.config) for node in page["nodes"] if node]
        self.changed.update(row.number for row in rows if self.file.add(row))
        self.pages += 1
        if self.repository.clock.now() - self.saved_at >= _SAVE_EVERY * max(1, len(self.file.rows) / _SMALL_FILE):
            self.file.save()
            self.saved_at = self.repository.clock.now()

    def _pages(self, direction: str, since: str | None = None, after: str | None = None) -> Iterator[Page]:
        budget = self.repository.client.budget
        while True:
            budget.check()
            if (quota := budget.quotas.get("graphql")) and quota.remaining < self.points_to_leave:
                raise OutOfBudget("The export's share of the hourly requests is used.")
            page = self._page(direction=direction, since=since, after=after)
            yield page
            if (after := _next_cursor(page)) is None:
                return

    def _page(self, **position: str | None) -> Page:
        """The next issues. One that GitHub cannot serve even alone is stepped over, or it would block every export."""
        owner, name = self.repository.name.split("/")
        variables = {"owner": owner, "name": name, **position}

        def ask(size: int, whole: bool) -> Page:
            data = self.repository.client.query_page(EXPORT_QUERY, size, whole=whole, **variables)
            self.on_github = data["repository"]["all"]["totalCount"]
            return dict(data["repository"]["issues"])

        try:
            return ask(ISSUES_A_PAGE, whole=True)
        except Unavailable:
            numbers_only = ask(1, whole=False)  # in an outage this fails too
        try:
            return ask(1, whole=True)  # the outage may just have ended
        except Unavailable:
            self.left_out.update(node["number"] for node in numbers_only["nodes"] if node)
            return numbers_only | {"nodes": []}


def _next_cursor(page: Page) -> str | None:
    return page["pageInfo"]["endCursor"] if page["pageInfo"]["hasNextPage"] else None


def _gone_among(repository: Repository, rows: Sequence[ExportRow], until: datetime | None = None) -> Iterator[int]:
    """Find the rows whose issues have been deleted or transferred, without listing every issue.

    GitHub tells how many issues have changed since any moment. Where it counts fewer than the export holds between two
    moments, one has gone. That span is then divided until it is short enough to look each issue up.
    The rows must be up to date, sorted by their last change, and without gaps. `until` is the moment at which their
    span ends, and is None for the newest rows.
    """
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
