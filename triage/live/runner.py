"""Works through a run's issues in order, keeps one issue's failure from the others, and reports each result."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta

from triage.apply.queue import find_queue
from triage.decide import Case, Duty
from triage.github.errors import Delayed, Denied, GitHubError, Gone, NoRepository, OutOfBudget, Unavailable
from triage.github.repository import Repository
from triage.github.snapshot import Snapshot
from triage.issue import Issue, Tick, is_bot
from triage.live import events
from triage.live.reconcile import GONE, Reconciler, Task
from triage.live.selection import Event, Failure, Result, RunReport, Selection, max_age
from triage.pipeline import skipped
from triage.plan import Reason
from triage.read.standing import RECENT
from triage.support.errors import ConfigError, TriageError
from triage.support.parallel import look_ahead
from triage.support.wording import counted
from triage.timeline.history import Trigger
from triage.timeline.queue import Queue


class Stop(OutOfBudget):
    """The run ends here for a reason of its own, in the same way as when it meets a rate limit."""


@dataclass
class Runner:
    """The progress of one run."""

    reconciler: Reconciler
    report: RunReport
    on_result: Callable[[Result], None] | None
    unsettled: dict[int, None] = field(default_factory=dict)  # the numbers that are still to do, in order
    max_issues: int = 0  # the run stops once it has changed this many; 0 for no limit
    changed: int = 0
    has_lasting_error: bool = False  # some error was not a temporary one, so trying again will not help

    @property
    def repository(self) -> Repository:
        return self.reconciler.writer.repository

    def take_event(self, event: Event) -> None:
        """Triage the event's issue, and note whether a sweep would make up for a failure."""
        issue, pipeline, now = events.event_issue(event), self.reconciler.pipeline, self.repository.clock.now()
        if reason := events.reason_to_ignore(event, pipeline.config.playbook, pipeline.release is not None, now):
            self._tell(Result(skipped(issue, reason)))
            return
        self.take_numbers([issue.number])
        is_young = now - (issue.created_at or now) < max_age(event.max_age_days) - timedelta(days=1)
        is_swept = is_young or issue.has_label(pipeline.config.playbook.labels.signature)
        self.report.sweep_will_finish = self.report.failed and is_swept and not self.has_lasting_error

    def take_ticks(self, selection: Selection) -> None:
        """Carry out every tick that is still owed, since GitHub may have cancelled the run for an earlier one."""
        try:
            ticks = self._maintainers_ticks(selection)
            only_ticks = Trigger(too_old_before=self.repository.clock.now(), ticks=ticks)
            self.reconciler = replace(self.reconciler, trigger=only_ticks)
            numbers = list(dict.fromkeys(tick.box.number for tick in ticks))
            snapshots = self.repository.snapshots(numbers) if ticks else {}
            for number in numbers:
                if (task := self._begin(number, snapshots.get(number))) and task.owed is Duty.TICKED:
                    self.work([task])
        except GitHubError as stop:
            self.report.failures.append(Failure(None, f"Ticks in the queue are left to the next run. {stop}"))
        self.report.sweep_will_finish = self.report.failed and not self.has_lasting_error

    def take_numbers(self, numbers: Iterable[int]) -> None:
        self.unsettled = dict.fromkeys(numbers)
        try:
            self.work(self.tasks((number, None) for number in list(self.unsettled)))
        except OutOfBudget as stop:  # no later run takes these numbers up unasked, so each is a failure
            self.report.failures += [Failure(number, str(stop)) for number in self.unsettled]

    def tasks(self, found: Iterable[tuple[int, Snapshot | None]]) -> Iterator[Task]:
        """The tasks for those issues that are owed something. The others are reported as skipped."""
        for number, snapshot in found:
            task = self._begin(number, snapshot)
            if task and isinstance(task.owed, Reason):
                self._tell(Result(skipped(task.issue, task.owed)), is_idle=True)
            elif task:
                yield task

    def work(self, tasks: Iterable[Task], can_wait: Callable[[Case], bool] = lambda _: False) -> list[Task]:
        """Classify the tasks, several at a time, and finish each in turn. Those that can wait are returned."""
        reconciler, postponed = self.reconciler, list[Task]()
        ahead = look_ahead(reconciler.classify, filter(self._read, tasks), reconciler.pipeline.workers, self._room)
        with closing(ahead) as classified:
            for task, answer in classified:
                self.repository.client.budget.check()
                with self._contained(task.issue.number):
                    task.case = answer()
                    if can_wait(task.case):
                        postponed.append(task)
                    else:
                        self.finish(task)
        return postponed

    def finish(self, task: Task) -> None:
        """Decide and write one classified issue, and stop the run if that reaches its limit."""
        self.repository.client.budget.check()
        verdict = None
        with self._contained(task.issue.number, task):
            verdict = self.reconciler.finish(task)
        if verdict:
            self.changed += verdict.plan.changes_issue or bool(task.sent)
            is_idle = not (verdict.plan.changes_issue or verdict.assessment or task.sent)
            self._tell(Result(verdict), is_idle)
        if self._room() == 0:
            raise Stop(f"The limit of {counted(self.changed, 'issue')} is reached.")

    def _maintainers_ticks(self, selection: Selection) -> tuple[Tick, ...]:
        """Read the queue into the report, and return the recent ticks that maintainers made in it."""
        repository, people = self.repository, self.reconciler.writer.lookups
        if isinstance(selection, Event):
            named = Queue(repository.snapshot(events.event_issue(selection).number))
            queue = named if named.is_ours(people) else None
        else:
            queue = find_queue(repository)
        self.report.queue, self.report.is_queue_read = queue, True
        if queue is None or queue.snapshot.issue.closed:
            return ()
        if not queue.has_our_text:
            self.report.warn(
                "The queue has been edited too often for its ticks to be read. The next sweep rewrites it."
            )
        recent = (tick for tick in queue.ticks() if repository.clock.now() - tick.at <= RECENT)
        return tuple(tick for tick in recent if tick.by and not is_bot(tick.by) and people.is_maintainer(tick.by))

    def _begin(self, number: int, snapshot: Snapshot | None) -> Task | None:
        """None if the issue is gone or cannot be read, which has then been reported."""
        with self._contained(number):
            self.repository.client.budget.check()
            try:
                return self.reconciler.begin(snapshot or self.repository.snapshot(number))
            except Gone:
                self._tell(Result(skipped(Issue(number, title=""), GONE)), is_idle=True)
        return None

    def _read(self, task: Task) -> bool:
        """Prepare the task for the classifier, and say whether that worked."""
        with self._contained(task.issue.number):
            task.case = self.reconciler.read(task)
        return task.case is not None

    def _room(self) -> int | None:
        """How many more issues the run may change, if it has such a limit."""
        return self.max_issues - self.changed if self.max_issues else None

    @contextmanager
    def _contained(self, number: int, task: Task | None = None) -> Iterator[None]:
        """Report an error as this issue's failure and go on, unless it would hit every other issue too."""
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
                raise Stop("GitHub does not accept the token for this.") from None

    def _tell(self, result: Result, is_idle: bool = False) -> None:
        """Report a result. A sweep meets many issues that need nothing, and leaves those out."""
        self.unsettled.pop(result.verdict.issue.number, None)
        if is_idle and self.reconciler.trigger.is_sweep:
            return
        self.report.results.append(result)
        if self.on_result:
            self.on_result(result)
