"""What every trigger does with an issue: read it as it is now, decide what is still owed, and have that written."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

from triage.apply.kinds import KINDS
from triage.apply.kinds.comment import PostComment, RewriteMarker
from triage.apply.write import Planned, Write
from triage.apply.writer import Writer
from triage.assessment import Assessment
from triage.decide import Duty
from triage.decide.duty import untouchable
from triage.github.errors import Gone
from triage.github.history import HistoryReader
from triage.github.repository import Repository
from triage.github.snapshot import Snapshot
from triage.github.undos import undo_label
from triage.issue import Issue, Related
from triage.live.gathering import gather, look_up_reporter
from triage.live.related import as_they_are_now
from triage.live.results import skipped
from triage.pipeline import Pipeline, Verdict
from triage.plan import Outcome, Plan, Reason
from triage.read.facts import Facts
from triage.warnings import Warn

GONE = "The issue has been transferred or deleted."


@dataclass
class Task:
    """One issue on its way through a run."""

    snapshot: Snapshot
    issue: Issue
    verdict: Verdict | None = None  # the latest one; at first only a skipped issue has one
    duty: Duty | None = None  # None when it is skipped
    decided: list[tuple[Plan, list[Write]]] = field(default_factory=list)  # each plan so far, with its writes

    @property
    def sent(self) -> list[Write]:
        return [write for _, writes in self.decided for write in writes if write.confirmed]


@dataclass(frozen=True)
class _RememberedAssessment:
    """A classifier that repeats an assessment, so that deciding again costs no second request to a model."""

    assessment: Assessment

    def assess(self, facts: Facts, precedents: Sequence[Related] = ()) -> Assessment:
        return self.assessment


@dataclass(frozen=True)
class Reconciler:
    writer: Writer
    pipeline: Pipeline
    warn: Warn
    apply: bool  # False in a dry run
    takes_undone: bool = False
    quiet_time: timedelta | None = None  # an issue updated more recently is left to its own event's run
    max_age: timedelta | None = None  # an older issue gets no first pass
    request_was_deleted: bool = False  # the event says so
    checks_undone_for_release: bool = False  # a person has just raised its priority (5b)
    arrived: bool = False  # the event says that it came by transfer, which its timeline may not show yet

    @property
    def repository(self) -> Repository:
        return self.writer.repository

    def prepare(self, snapshot: Snapshot, is_begun: bool = False) -> Task:
        """Settle all that can be settled without a classifier."""
        config, now, issue = self.pipeline.config, self.repository.clock.now(), snapshot.issue
        if why := untouchable(replace(issue, closed=False)):
            return Task(snapshot, issue, skipped(issue, why))
        if self.quiet_time and not is_begun and now - snapshot.updated_at < self.quiet_time:
            return Task(snapshot, issue, skipped(issue, "The issue has just changed, so its own run takes it."))
        if issue.has_label(undo_label(config.playbook.labels.marker)):
            return Task(snapshot, issue, skipped(issue, "An undo is under way. If it was cut off, run it again."))
        reader = self._reader(snapshot)
        issue = self._issue(reader)
        duty = self.pipeline.owed(issue, now)
        is_left = isinstance(duty, Reason) or (duty is Duty.RELEASE_CHECK and not self.checks_undone_for_release)
        if is_left and reader.ledger.undone and not self.takes_undone:
            return Task(snapshot, issue, skipped(issue, "Its triage was undone; only a manual run takes it up again."))
        if isinstance(duty, Reason):
            is_old = self._is_too_old(issue) and not reader.ledger.traces and not issue.history.wait
            return Task(snapshot, issue, skipped(issue, "The issue is too old for a first pass." if is_old else duty))
        look_up_reporter(self.repository, config, issue)
        return Task(snapshot, self._issue(reader), duty=duty)

    def classify(self, task: Task) -> Verdict:
        """Safe to call from several threads."""
        return task.verdict or self.pipeline.plan(task.issue, self.repository.clock.now())

    def finish(self, task: Task, verdict: Verdict) -> Verdict:
        """Carry the issue's plan out, and report what was done. After a failure, `task.verdict` holds the intent."""
        task.verdict = verdict
        try:
            is_settled = self.writer.carry_out(task.snapshot, lambda snapshot: self._writes(task, snapshot))
            ending = None if is_settled else "The issue keeps changing, so it is left to the next run."
        except Gone:
            ending = GONE
        for why in self.repository.refusals.values():
            self.warn(why)
        return _as_carried_out(task, skipped(task.issue, ending) if ending else task.verdict)

    def _writes(self, task: Task, snapshot: Snapshot) -> list[Write]:
        repository = self.repository
        task.verdict = self._decide(task, snapshot)
        planned = Planned(task.verdict.plan, self._reader(snapshot).ledger, repository, self.writer.record.run)
        writes = [write for kind in KINDS for write in kind.carrying_out(planned)] if self.apply else []
        noted = (write for write in task.sent if isinstance(write, PostComment | RewriteMarker))
        if writes and not all(write.is_done(snapshot) for write in noted):
            task.verdict = skipped(task.issue, "GitHub does not show our comment, so the next run goes on from here.")
            return []
        task.decided.append((task.verdict.plan, writes))
        return writes

    def _decide(self, task: Task, snapshot: Snapshot) -> Verdict:
        """Gather what only the repository knows, and then decide."""
        draft = task.verdict
        if draft is None or snapshot is not task.snapshot:
            fresh = self.prepare(snapshot, is_begun=bool(task.sent))
            if fresh.verdict:
                return fresh.verdict
            draft = self._plan(fresh.issue, draft)
        gather(self.repository, self.pipeline.config, draft, self.warn, writing=self.apply)
        if draft.plan.duplicates:  # nothing is written about an issue that has gone since the index was made
            draft = replace(draft, related=as_they_are_now(draft.related, self.repository.other_issues))
        return self._plan(self._issue(self._reader(snapshot)), draft)

    def _plan(self, issue: Issue, earlier: Verdict | None) -> Verdict:
        """Ask the classifier again only when the words that it reads have changed."""
        pipeline = self.pipeline
        if earlier and earlier.assessment and _words(earlier.issue) == _words(issue):
            classifier, related = _RememberedAssessment(earlier.assessment), earlier.related
            pipeline = replace(pipeline, classifier=classifier, find_related=lambda _: related)
        return pipeline.plan(issue, self.repository.clock.now())

    def _reader(self, snapshot: Snapshot) -> HistoryReader:
        config = self.pipeline.config
        return HistoryReader(snapshot, self.repository, config, self.takes_undone, self.request_was_deleted)

    def _issue(self, reader: HistoryReader) -> Issue:
        """The issue with its history, and with what the trigger adds to that."""
        issue = reader.issue()
        history = replace(
            issue.history,
            transferred_in=issue.history.transferred_in or self.arrived,
            finished=issue.history.finished or self._is_too_old(issue),
        )
        return replace(issue, history=history)

    def _is_too_old(self, issue: Issue) -> bool:
        return bool(self.max_age and issue.created_at and self.repository.clock.now() - issue.created_at > self.max_age)


def _words(issue: Issue) -> tuple[str, ...]:
    return issue.title, issue.body, *(comment.body for comment in issue.comments if not comment.by_bot)


def _as_carried_out(task: Task, last: Verdict) -> Verdict:
    """What to report: the last plan as GitHub took it, together with what earlier plans had already written."""
    report = last.plan
    for plan, writes in reversed(task.decided):
        sent = (write for write in writes if write.confirmed)
        done = {name: getattr(write, name, getattr(plan, name)) for write in sent for name in write.plan_fields}
        if done and plan is not last.plan:
            done["reasons"] = tuple(reason for reason in plan.reasons if "add_labels" in done or not reason.labels)
            done = {name: _together(value, getattr(report, name)) for name, value in done.items()}
            done["outcome"] = report.outcome if report.changes_issue else Outcome.LABELLED
        report = report.model_copy(update=done)
    return replace(last, plan=report)


def _together(earlier: Any, later: Any) -> Any:
    return tuple(dict.fromkeys((*earlier, *later))) if isinstance(earlier, tuple) else later or earlier
