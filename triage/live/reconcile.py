"""What every trigger does with an issue.

Read it, tell its state, ask what is owed, classify it if that needs it, gather, decide, and write. Only a change by
someone else, or a write that GitHub refuses, starts that again.
"""

from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

from triage.apply.kinds import KINDS
from triage.apply.kinds.comment import PostComment, RewriteMarker, has_reacted, react
from triage.apply.queue import as_a_maintainers
from triage.apply.write import Planned, Write
from triage.apply.writer import Writer
from triage.decide import Case, Duty, needs_classifier
from triage.decide.case import UNASSESSED
from triage.decide.orders import faulty_commands
from triage.github.errors import GitHubError, Gone
from triage.github.snapshot import Snapshot
from triage.issue import Issue, Order
from triage.live.gathering import gather, is_foreseen
from triage.live.selection import skipped
from triage.pipeline import Pipeline, Verdict
from triage.plan import Outcome, Plan, Reason
from triage.support.errors import Warn
from triage.timeline.history import Timeline, Trigger

GONE = "The issue has been transferred or deleted."
_JUST_CHANGED = Reason(rule="0", text="The issue has just changed, so its own run takes it.")


@dataclass
class Task:
    """One issue on its way through a run."""

    timeline: Timeline
    owed: Duty | Reason  # or the reason to leave it alone
    case: Case | None = None  # once it is classified
    verdict: Verdict | None = None  # once it is decided
    decided: list[tuple[Plan, list[Write]]] = field(default_factory=list)  # each plan so far, with its writes
    faulty: list[tuple[Order, str]] = field(default_factory=list)  # the commands that the last plan left, and why

    @property
    def issue(self) -> Issue:
        return self.timeline.issue

    @property
    def sent(self) -> list[Write]:
        return [write for _, writes in self.decided for write in writes if write.confirmed]


@dataclass(frozen=True)
class Reconciler:
    writer: Writer
    pipeline: Pipeline
    warn: Warn
    apply: bool  # False in a dry run
    trigger: Trigger
    quiet_time: timedelta | None = None  # a sweep leaves an issue that changed more recently to its own event's run

    def begin(self, snapshot: Snapshot, has_written: bool = False) -> Task:
        """Tell the issue's state, and ask what is owed."""
        repository, now = self.writer.repository, self.writer.repository.clock.now()
        timeline = Timeline(snapshot, self.pipeline.config, repository.name, self.writer.lookups, self.trigger)
        if self.quiet_time and not has_written and now - snapshot.updated_at < self.quiet_time:
            return Task(timeline, _JUST_CHANGED)
        return Task(timeline, self.pipeline.owed(timeline.issue, now))

    def classify(self, task: Task) -> Case:
        """Ask the classifier, unless it has read the same words already. Safe to call from several threads."""
        assert isinstance(task.owed, Duty)
        issue, earlier, now = task.issue, task.case, self.writer.repository.clock.now()
        is_wanted = needs_classifier(task.owed, issue, self.pipeline.config.playbook)
        if earlier and earlier.assessment is not UNASSESSED and is_wanted and _words(earlier.issue) == _words(issue):
            return replace(earlier, facts=earlier.facts.about(issue), duty=task.owed, now=now)
        return self.pipeline.classify(issue, task.owed, now)

    def finish(self, task: Task) -> Verdict:
        """Decide and write, and report what was done. After a failure, `task.verdict` holds what was meant."""
        try:
            is_settled = self.writer.carry_out(task.timeline.snapshot, lambda snapshot: self._writes(task, snapshot))
            ending = None if is_settled else "The issue keeps changing, so it is left to the next run."
        except Gone:
            ending = GONE
        for order, why in () if ending else task.faulty:
            self._turn_down(task.issue, order, why)
        for why in self.writer.lookups.refusals.values():
            self.warn(why)
        last = skipped(task.issue, ending) if ending else task.verdict
        assert last
        return _as_carried_out(task, last)

    def _writes(self, task: Task, snapshot: Snapshot) -> list[Write]:
        if task.decided:  # the writer has come back with a newer snapshot
            fresh = self.begin(snapshot, has_written=bool(task.sent))
            task.timeline, task.owed, task.faulty = fresh.timeline, fresh.owed, []
            task.case = self.classify(task) if isinstance(task.owed, Duty) else task.case
        if isinstance(task.owed, Reason):
            task.verdict = skipped(task.issue, task.owed)
            return []
        assert task.case
        case, task.verdict = self._decide(task.case)
        task.faulty = list(faulty_commands(case))
        planned = Planned(task.verdict.plan, task.timeline.ledger, self.writer.lookups, self.writer.record.run)
        writes = [write for kind in KINDS for write in kind.carrying_out(planned)] if self.apply else []
        if self.apply and case.duty is Duty.TICKED:
            writes = as_a_maintainers(writes, planned)
        noted = (write for write in task.sent if isinstance(write, PostComment | RewriteMarker))
        if writes and not all(write.is_done(snapshot) for write in noted):
            task.verdict = skipped(task.issue, "GitHub does not show our comment, so the next run goes on from here.")
            return []
        task.decided.append((task.verdict.plan, writes))
        return writes

    def _decide(self, classified: Case) -> tuple[Case, Verdict]:
        lookups = self.writer.lookups
        case = gather(lookups, classified, self.warn, writing=self.apply)
        verdict = self.pipeline.decide(case)
        if not is_foreseen(verdict.plan, case, lookups):
            case = gather(lookups, classified, self.warn, writing=self.apply, unforeseen=verdict.plan)
            verdict = self.pipeline.decide(case)
        for name in verdict.plan.missing_labels:
            self.warn(f"{lookups.repository.name} has no usable label {name!r}. See `triage doctor`.")
        return case, verdict

    def _turn_down(self, issue: Issue, order: Order, why: str) -> None:
        """Our reaction shows that this has been done, so later runs say nothing. Its failure fails no run."""
        repository = self.writer.repository
        warning = f"The command `/{order.command}` on #{issue.number} is not carried out: {why}."
        try:
            if has_reacted(repository, order.comment_id):
                return
            if self.apply:
                react(repository, order.comment_id)
        except GitHubError as error:
            warning += f" Its comment could not be given a reaction. {error}"
        self.warn(warning)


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
