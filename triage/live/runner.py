"""One run: issues are read and written in order, while their classification runs ahead."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from uuid import uuid4

from triage.apply.applier import Applier
from triage.apply.record import Record
from triage.errors import ConfigError, TriageError
from triage.github.errors import Denied, GitHubError, Gone, NoRepository, NotFound, OutOfBudget
from triage.github.repository import Repository
from triage.github.thread import Thread
from triage.issue import Issue
from triage.live import events, sweep
from triage.live.reconcile import GONE, Reconciler, Task
from triage.live.related import search_related
from triage.live.results import Failure, Left, Result, RunReport, skipped
from triage.live.selection import Event, Numbers, Selection, Sweep
from triage.pipeline import Pipeline, Verdict


class _Stop(Exception):
    """The run ends here, with the reason as its message."""


def run(
    repository: Repository,
    pipeline: Pipeline,
    selection: Selection,
    *,
    apply: bool,
    record_path: Path | None,
    on_result: Callable[[Result], None] | None = None,
) -> RunReport:
    """Raises only before any write: when the repository cannot be found, or does not fit the configuration."""
    report, config = RunReport(), pipeline.config
    record = Record(
        run=uuid4().hex,
        repository=repository.name,
        started_at=repository.clock.now(),
        dry_run=not apply,
        marker_label=config.playbook.labels.marker,
        changes=[],
    )
    record.save(record_path)
    if isinstance(selection, Event) or (isinstance(selection, Numbers) and len(set(selection.numbers)) == 1):
        search = partial(search_related, repository, report.warn) if config.playbook.related.search else None
        pipeline = replace(pipeline, workers=1, find_related=pipeline.find_related or search)
    repository.warn_of_hidden_roles = None if apply else report.warn
    applier = Applier(repository, config, record, record_path) if apply else None
    reconciler = Reconciler(repository, pipeline, applier, report.warn, takes_undone=isinstance(selection, Numbers))
    session = _Run(reconciler, report, on_result)
    if isinstance(selection, Event):
        session.take_event(selection)
    elif isinstance(selection, Numbers):
        session.take_numbers(selection.numbers)
    else:
        session.take_backlog(selection)
    report.requests = repository.requests
    return report


@dataclass
class _Run:
    reconciler: Reconciler
    report: RunReport
    on_result: Callable[[Result], None] | None
    unsettled: dict[int, None] = field(default_factory=dict)
    bounds: Sweep | None = None
    changed: int = 0

    @property
    def repository(self) -> Repository:
        return self.reconciler.repository

    def take_event(self, event: Event) -> None:
        issue, pipeline = events.event_issue(event), self.reconciler.pipeline
        if reason := events.reason_to_ignore(event, issue, pipeline, self.repository.clock.now()):
            self._tell(Result(skipped(issue, reason)))
            return
        self.reconciler = replace(self.reconciler, arrived=issue.history.transferred_in)
        if events.raises_priority(event, pipeline):
            self.reconciler = replace(self.reconciler, checks_undone_for_release=True)
        self.take_numbers([issue.number])

    def take_numbers(self, numbers: Iterable[int]) -> None:
        self.unsettled = dict.fromkeys(numbers)
        try:
            self._work(self._tasks((number, None) for number in list(self.unsettled)))
        except (_Stop, OutOfBudget) as stop:  # nothing comes back for these by itself, so each is a failure
            self.report.failures += [Failure(number, str(stop)) for number in self.unsettled]

    def take_backlog(self, bounds: Sweep) -> None:
        backlog = sweep.Backlog(self.repository, self.reconciler.pipeline, bounds)
        self.unsettled, self.bounds = backlog.unsettled, bounds
        self.reconciler = replace(self.reconciler, quiet_time=sweep.QUIET_TIME)
        with self.repository.client.budget.bounded(sweep.SPARE, bounds.time_limit):
            try:
                if self.reconciler.applier:
                    backlog.count_earlier_writes()
                self._work(self._fairly(self._tasks(backlog)))
            except (_Stop, GitHubError) as stop:
                if not isinstance(stop, _Stop | OutOfBudget):
                    self.report.failures.append(Failure(None, str(stop)))
                if self.unsettled or not backlog.is_listed:
                    self.report.left = Left(str(stop), tuple(self.unsettled), more=not backlog.is_listed)

    def _tasks(self, found: Iterable[tuple[int, Thread | None]]) -> Iterator[Task]:
        for number, thread in found:
            task = None
            with self._contained(number):
                task = self._prepared(number, thread)
            if task and task.verdict and not task.verdict.plan.changes_issue:
                self._tell(Result(task.verdict), quietly=self.bounds is not None)
            elif task:
                yield task

    def _prepared(self, number: int, thread: Thread | None) -> Task | None:
        self.repository.client.budget.check()
        try:
            return self.reconciler.prepare(thread or self.repository.thread(number))
        except (Gone, NotFound) as error:
            _ = self.repository.labels  # raises if it is the whole repository that is missing
            if isinstance(error, NotFound):
                raise
            self._tell(Result(skipped(Issue(number, title=""), GONE)), quietly=self.bounds is not None)
            return None

    def _fairly(self, tasks: Iterable[Task]) -> Iterator[Task]:
        postponed = []
        for task in tasks:
            if sweep.may_change_nothing(task):
                postponed.append(task)
            else:
                yield task
        yield from sweep.in_turn(postponed, self.repository)

    def _work(self, tasks: Iterable[Task]) -> None:
        workers = self.reconciler.pipeline.workers
        if workers == 1:
            for task in tasks:
                self._finish(task, partial(self.reconciler.classify, task))
            return
        ahead: deque[tuple[Task, Future[Verdict]]] = deque()
        pool = ThreadPoolExecutor(workers)
        try:
            for task in tasks:
                ahead.append((task, pool.submit(self.reconciler.classify, task)))
                while ahead and len(ahead) >= min(2 * workers, self._room() or 2 * workers):
                    first, verdict = ahead.popleft()
                    self._finish(first, verdict.result)
            for task, verdict in ahead:
                self._finish(task, verdict.result)
        finally:
            pool.shutdown(cancel_futures=True)

    def _room(self) -> int | None:
        return self.bounds.max_issues - self.changed if self.bounds and self.bounds.max_issues else None

    def _finish(self, task: Task, classified: Callable[[], Verdict]) -> None:
        self.repository.client.budget.check()
        verdict = None
        with self._contained(task.issue.number, task):
            verdict = self.reconciler.finish(task, classified())
        if verdict:
            self.changed += verdict.plan.changes_issue
            self._tell(Result(verdict))
        if self._room() == 0:
            raise _Stop(f"The limit of {self.changed:,} issue{'s' * (self.changed != 1)} is reached.")

    @contextmanager
    def _contained(self, number: int, task: Task | None = None) -> Iterator[None]:
        """One issue's failure is that issue's alone, unless the token is at fault."""
        try:
            yield
        except (OutOfBudget, ConfigError, NoRepository):
            raise
        except Exception as error:
            message = str(error) if isinstance(error, TriageError) else f"{type(error).__name__}: {error}"
            if task and task.verdict:
                self._tell(Result(task.verdict, message))
            else:
                self.unsettled.pop(number, None)
                self.report.failures.append(Failure(number, message))
            if isinstance(error, Denied):
                raise _Stop("GitHub does not accept the token for this.") from None

    def _tell(self, result: Result, quietly: bool = False) -> None:
        self.unsettled.pop(result.verdict.issue.number, None)
        if quietly:
            return
        self.report.results.append(result)
        if self.on_result:
            self.on_result(result)
