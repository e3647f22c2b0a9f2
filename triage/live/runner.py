"""One run: issues are read and written in order, while their classification runs ahead."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from uuid import uuid4

from triage.apply.queue import find_queue
from triage.apply.writer import Record, Writer
from triage.config.playbook import Playbook
from triage.decide import Duty, needs_classifier
from triage.github.errors import Delayed, Denied, GitHubError, Gone, NoRepository, OutOfBudget, Refused, Unavailable
from triage.github.lookups import Lookups
from triage.github.repository import Repository
from triage.github.snapshot import Snapshot
from triage.issue import Issue, Tick, is_bot
from triage.live import events, sweep
from triage.live.events import QUIET_TIME
from triage.live.gathering import may_only_suggest
from triage.live.reconcile import GONE, Reconciler, Task
from triage.live.related import as_they_are_now, stale_related, with_current_related, with_live_candidates
from triage.live.selection import (
    Event,
    Failure,
    Leftover,
    Numbers,
    Result,
    RunReport,
    Selection,
    Sweep,
    max_age,
    skipped,
)
from triage.pipeline import Pipeline
from triage.plan import Reason
from triage.read.facts import Facts
from triage.read.standing import RECENT
from triage.support.errors import ConfigError, TriageError
from triage.support.parallel import look_ahead
from triage.timeline.history import Trigger
from triage.timeline.queue import Queue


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
    with_ticks: bool = False,
) -> RunReport:
    """Triage the selected issues. It raises only when the repository is missing or does not fit the configuration.

    `with_ticks` first carries out what maintainers have ticked in the queue, except on another issue's event.
    """
    report, config = RunReport(), pipeline.config
    record = Record(
        run=uuid4().hex,
        repository=repository.name,
        started_at=repository.clock.now(),
        dry_run=not apply,
        signature=config.playbook.labels.signature,
        changes=[],
    )
    record.save(record_path)
    is_single = isinstance(selection, Event) or (isinstance(selection, Numbers) and len(set(selection.numbers)) == 1)
    pipeline = replace(pipeline, workers=1) if is_single else pipeline
    pipeline = with_live_candidates(pipeline, repository, report.warn, single=is_single)
    lookups = Lookups(repository, warn_of_hidden_roles=None if apply else report.warn)
    if pipeline.sends_precedents:  # a title that only the index has told of may have been deleted since
        lookups.with_text = True
        pipeline = replace(pipeline, screen_precedents=partial(as_they_are_now, current=lookups.other_issues))
    trigger = _trigger(selection, config.playbook, repository.clock.now())
    quiet_time = QUIET_TIME if isinstance(selection, Sweep) else None
    reconciler = Reconciler(Writer(lookups, record, record_path), pipeline, report.warn, apply, trigger, quiet_time)
    session = _Run(reconciler, report, on_result)
    if with_ticks and (not isinstance(selection, Event) or events.event_issue(selection).looks_like_the_queue):
        ticks_only = replace(reconciler, trigger=Trigger(too_old_before=record.started_at), quiet_time=None)
        _Run(ticks_only, report, on_result).take_ticks(selection)
    if isinstance(selection, Event):
        if not report.queue:
            session.take_event(selection)
    elif isinstance(selection, Numbers):
        session.take_numbers(selection.numbers)
    else:
        session.take_backlog(selection)
    _refresh_related(report, lookups)
    report.requests = repository.requests
    return report


def _trigger(selection: Selection, playbook: Playbook, now: datetime) -> Trigger:
    if isinstance(selection, Event):
        return events.trigger_of(selection, playbook, now)
    if isinstance(selection, Sweep):
        return Trigger(too_old_before=now - max_age(selection.max_age_days))
    return Trigger(is_manual=True)


def _refresh_related(report: RunReport, lookups: Lookups) -> None:
    """One look-up at the end serves every issue's report."""
    try:
        lookups.look_up(issues=stale_related(other for each in report.results for other in each.verdict.related))
    except GitHubError as error:
        report.warn(f"Related issues are left out, since they could not be looked up. {error}")
    current = lookups.other_issues
    report.results = [replace(each, verdict=with_current_related(each.verdict, current)) for each in report.results]


@dataclass
class _Run:
    """The progress of one run."""

    reconciler: Reconciler
    report: RunReport
    on_result: Callable[[Result], None] | None
    unsettled: dict[int, None] = field(default_factory=dict)  # the numbers that are still to do, in order
    bounds: Sweep | None = None
    suggesting: list[Task] = field(default_factory=list)  # classified in a sweep, and likely to get only suggestions
    changed: int = 0
    has_lasting_error: bool = False

    @property
    def repository(self) -> Repository:
        return self.reconciler.writer.repository

    def take_event(self, event: Event) -> None:
        issue, pipeline, now = events.event_issue(event), self.reconciler.pipeline, self.repository.clock.now()
        if reason := events.reason_to_ignore(event, pipeline.config.playbook, pipeline.release is not None, now):
            self._tell(Result(skipped(issue, reason)))
            return
        self.take_numbers([issue.number])
        is_young = now - (issue.created_at or now) < max_age(event.max_age_days) - timedelta(days=1)
        is_swept = is_young or issue.has_label(pipeline.config.playbook.labels.signature)
        self.report.sweep_will_finish = self.report.failed and is_swept and not self.has_lasting_error

    def take_ticks(self, selection: Selection) -> None:
        """Any event on the queue has them all read, since it may have displaced the run for a tick."""
        try:
            ticks = self._maintainers_ticks(selection)
            self.reconciler = replace(self.reconciler, trigger=replace(self.reconciler.trigger, ticks=ticks))
            self.unsettled = dict.fromkeys(tick.box.number for tick in ticks)
            snapshots = self.repository.snapshots(list(self.unsettled)) if ticks else {}
            for number in list(self.unsettled):
                task = None
                with self._contained(number):
                    task = self._prepared(number, snapshots.get(number))
                self._work([task] if task and task.owed is Duty.TICKED else [])
        except (_Stop, GitHubError) as stop:
            self.report.failures.append(Failure(None, f"Ticks in the queue are left to the next run. {stop}"))
        self.report.sweep_will_finish = self.report.failed and not self.has_lasting_error

    def _maintainers_ticks(self, selection: Selection) -> tuple[Tick, ...]:
        repository, people = self.repository, self.reconciler.writer.lookups
        if isinstance(selection, Event):
            named = Queue(repository.snapshot(events.event_issue(selection).number))
            queue = named if named.is_ours(people) else None
        else:
            queue = find_queue(repository)
        self.report.queue, self.report.is_queue_read = queue, True
        if queue is None or queue.snapshot.issue.closed:
            return ()
        recent = (tick for tick in queue.ticks() if repository.clock.now() - tick.at <= RECENT)
        return tuple(tick for tick in recent if tick.by and not is_bot(tick.by) and people.is_maintainer(tick.by))

    def take_numbers(self, numbers: Iterable[int]) -> None:
        self.unsettled = dict.fromkeys(numbers)
        try:
            self._work(self._tasks((number, None) for number in list(self.unsettled)))
        except (_Stop, OutOfBudget) as stop:  # nothing comes back for these by itself, so each is a failure
            self.report.failures += [Failure(number, str(stop)) for number in self.unsettled]

    def take_backlog(self, bounds: Sweep) -> None:
        backlog = sweep.Backlog(self.repository, self.reconciler.pipeline, bounds)
        self.unsettled, self.bounds = backlog.unsettled, bounds
        with self.repository.client.budget.bounded(sweep.SPARE, bounds.time_limit):
            try:
                if self.reconciler.apply:
                    backlog.count_earlier_writes()
                self._work(self._likely_changes_first(self._tasks(backlog)))
                for task in sweep.in_turn(self.suggesting, self.repository):
                    self._finish(task)
            except (_Stop, GitHubError) as stop:
                if not isinstance(stop, _Stop | OutOfBudget):
                    self.report.failures.append(Failure(None, str(stop)))
                if self.unsettled or not backlog.is_listed:
                    self.report.left = Leftover(str(stop), tuple(self.unsettled), more=not backlog.is_listed)

    def _tasks(self, found: Iterable[tuple[int, Snapshot | None]]) -> Iterator[Task]:
        for number, snapshot in found:
            task = None
            with self._contained(number):
                task = self._prepared(number, snapshot)
            if task and isinstance(task.owed, Reason):
                self._tell(Result(skipped(task.issue, task.owed)), quietly=self.bounds is not None)
            elif task:
                yield task

    def _prepared(self, number: int, snapshot: Snapshot | None) -> Task | None:
        self.repository.client.budget.check()
        try:
            return self.reconciler.begin(snapshot or self.repository.snapshot(number))
        except Gone:
            self._tell(Result(skipped(Issue(number, title=""), GONE)), quietly=self.bounds is not None)
            return None

    def _likely_changes_first(self, tasks: Iterable[Task]) -> Iterator[Task]:
        postponed = []
        for task in tasks:
            if sweep.may_change_nothing(task, self.reconciler.pipeline.config):
                postponed.append(task)
            else:
                yield task
        yield from sweep.in_turn(postponed, self.repository)

    def _work(self, tasks: Iterable[Task]) -> None:
        workers = self.reconciler.pipeline.workers
        if self.reconciler.pipeline.sends_precedents:
            tasks = filter(self._look_up_precedents, tasks)
        with closing(look_ahead(self.reconciler.classify, tasks, workers, self._room)) as classified:
            for task, case in classified:
                self.repository.client.budget.check()
                with self._contained(task.issue.number):
                    task.case = case()
                if task.case and self.bounds and may_only_suggest(task.case):
                    self.suggesting.append(task)
                elif task.case:
                    self._finish(task)

    def _look_up_precedents(self, task: Task) -> bool:
        """Say whether the task goes on. The classifier's threads cannot ask, since they must not share the client."""
        pipeline, issue = self.reconciler.pipeline, task.issue
        playbook = pipeline.config.playbook
        assert isinstance(task.owed, Duty)
        with self._contained(issue.number):
            related = pipeline.related(Facts(issue, playbook)) if needs_classifier(task.owed, issue, playbook) else ()
            try:
                self.reconciler.writer.lookups.look_up(issues=stale_related(related))
            except (Unavailable, Delayed, Refused) as error:
                self.report.warn(f"The language model is shown fewer related issues, since a look-up failed. {error}")
            return True
        return False

    def _room(self) -> int | None:
        """How many more issues a sweep may change, if it has such a limit."""
        return self.bounds.max_issues - self.changed if self.bounds and self.bounds.max_issues else None

    def _finish(self, task: Task) -> None:
        self.repository.client.budget.check()
        verdict = None
        with self._contained(task.issue.number, task):
            verdict = self.reconciler.finish(task)
        if verdict:
            self.changed += verdict.plan.changes_issue or bool(task.sent)
            is_idle = not (verdict.plan.changes_issue or verdict.assessment or task.sent)
            self._tell(Result(verdict), quietly=is_idle and self.bounds is not None)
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
            self.has_lasting_error |= not isinstance(error, Unavailable | Delayed)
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
