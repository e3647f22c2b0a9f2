"""What every trigger does with an issue: read it as it is now, decide what is still owed, and have that written."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

from triage.apply.kinds import KINDS
from triage.apply.kinds.comment import PostComment
from triage.apply.label_setup import require_labels
from triage.apply.write import Planned, Write
from triage.apply.writer import Writer
from triage.assessment import Assessment
from triage.decide import Duty
from triage.decide.duty import assuming_unfinished
from triage.decide.resume import resume
from triage.github.authorship import undo_label
from triage.github.errors import Gone
from triage.github.history import HistoryReader
from triage.github.repository import Repository
from triage.github.snapshot import Snapshot
from triage.issue import Issue, Related, is_bot
from triage.live.results import skipped
from triage.pipeline import Pipeline, Verdict
from triage.plan import Outcome, Plan, Reason
from triage.read.facts import Facts
from triage.warnings import Warn

GONE = "The issue has been transferred or deleted."
_TOO_NEW_FOR_A_DISMISSAL = timedelta(minutes=10)


@dataclass
class Task:
    """One issue on its way through a run."""

    snapshot: Snapshot
    issue: Issue
    verdict: Verdict | None = None  # the latest one; None until a classifier has been asked, where one is needed
    duty: Duty | None = None  # None when no classifier is needed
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
    checks_undone_for_release: bool = False  # a person has just raised its priority (5b)
    arrived: bool = False  # the event says that it came by transfer, which its timeline may not show yet

    @property
    def repository(self) -> Repository:
        return self.writer.repository

    def prepare(self, snapshot: Snapshot, is_begun: bool = False) -> Task:
        """Settle all that can be settled without a classifier."""
        config, now, issue = self.pipeline.config, self.repository.clock.now(), snapshot.issue
        if isinstance(ruled_out := self.pipeline.owed(assuming_unfinished(issue, config.playbook), now), Reason):
            return Task(snapshot, issue, skipped(issue, ruled_out))
        if self.quiet_time and not is_begun and now - snapshot.updated_at < self.quiet_time:
            return Task(snapshot, issue, skipped(issue, "The issue has just changed, so its own run takes it."))
        if issue.has_label(undo_label(config.playbook.labels.marker)):
            return Task(snapshot, issue, skipped(issue, "An undo is under way. If it was cut off, run it again."))
        reader = HistoryReader(snapshot, self.repository, config)
        issue = reader.issue()
        if self.arrived:
            issue = replace(issue, history=replace(issue.history, transferred_in=True))
        if reader.authorship.undone and not self.takes_undone:
            issue = replace(issue, history=replace(issue.history, finished=True, request=None, appealed=False))
            if self.checks_undone_for_release and self.pipeline.owed(issue, now) is Duty.RELEASE_CHECK:
                return Task(snapshot, issue, duty=Duty.RELEASE_CHECK)
            return Task(snapshot, issue, skipped(issue, "Its triage was undone; only a manual run takes it up again."))
        if (rest := reader.unfinished()) and (plan := resume(issue, config, rest)):
            return Task(snapshot, issue, Verdict(issue, plan))
        if isinstance(duty := self.pipeline.owed(issue, now), Reason):
            return Task(snapshot, issue, skipped(issue, duty))
        return Task(snapshot, replace(issue, body=reader.body_before_our_edit() or issue.body), duty=duty)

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
        task.verdict = self._decide(task, snapshot)
        repository, config = self.repository, self.pipeline.config
        planned = Planned(
            task.verdict.plan, snapshot, config, repository.name, self.writer.record.run, repository.suggestions
        )
        writes = [write for kind in KINDS for write in kind.carrying_out(planned)] if self.apply else []
        if writes and any(isinstance(write, PostComment) and not write.is_done(snapshot) for write in task.sent):
            task.verdict = skipped(task.issue, "GitHub does not show our comment, so the next run goes on from here.")
            return []
        task.decided.append((task.verdict.plan, writes))
        return writes

    def _decide(self, task: Task, snapshot: Snapshot) -> Verdict:
        """Decide, look up the labels and roles on which that plan rests, and decide again until nothing is new."""
        earlier = task.verdict
        while True:
            fresh, known = self.prepare(snapshot, is_begun=bool(task.sent)), self._knowledge()
            verdict = fresh.verdict or self._plan(fresh.issue, earlier)
            if verdict.plan.changes_issue or fresh.duty:
                self._look_up(fresh.issue, verdict.plan)
            if self._knowledge() == known:
                return verdict
            earlier = verdict

    def _plan(self, issue: Issue, earlier: Verdict | None) -> Verdict:
        """Ask the classifier again only when the words that it reads have changed."""
        pipeline = self.pipeline
        if earlier and earlier.assessment and _words(earlier.issue) == _words(issue):
            classifier, related = _RememberedAssessment(earlier.assessment), earlier.related
            pipeline = replace(pipeline, classifier=classifier, find_related=lambda _: related)
        return pipeline.plan(issue, self.repository.clock.now())

    def _knowledge(self) -> tuple[int, ...]:
        repository = self.repository
        return len(repository.spellings), len(repository.roles), len(repository.suggestions.issues)

    def _look_up(self, issue: Issue, plan: Plan) -> None:
        """A role costs a request, so people are looked up only before doing more than labelling (A11)."""
        repository, playbook = self.repository, self.pipeline.config.playbook
        require_labels(repository, self.pipeline.config, [*plan.add_labels, *plan.suggest_labels], writing=self.apply)
        # A label that is sure today may have been suggested, and dismissed, under an earlier model.
        is_new = issue.created_at and repository.clock.now() - issue.created_at < _TOO_NEW_FOR_A_DISMISSAL
        if plan.suggest_labels or (plan.add_labels and not is_new):
            repository.suggestions.look_up(repository, issue.number)
        for name in plan.add_labels:
            if not repository.usable_label(name):
                self.warn(f"{repository.name} has no usable label {name!r}. See `triage doctor`.")
        people = [issue.author] if any(each.author for rule in playbook.rules for each in rule.conditions) else []
        if plan.model_copy(update={"add_labels": (), "remove_labels": ()}).changes_issue:
            people = [issue.author, *(comment.author for comment in issue.comments)]
        for login in people:
            if issue.by_maintainer or (login and not is_bot(login) and repository.is_maintainer(login)):
                break  # one maintainer settles it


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
