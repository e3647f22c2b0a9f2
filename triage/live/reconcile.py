"""The one reconciliation behind every trigger: read the issue as it is now, and do what is still owed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from triage.apply.applier import Applier, Overtaken
from triage.apply.fit import fit_plan, require_fit
from triage.apply.resume import body_before_our_edit, unfinished_plan
from triage.assessment import Assessment
from triage.decide import Duty
from triage.github.errors import Delayed, Gone
from triage.github.history import Story, at_its_most_owed
from triage.github.repository import Repository
from triage.github.thread import Thread
from triage.issue import Issue, Related
from triage.live.results import skipped
from triage.pipeline import Pipeline, Verdict
from triage.plan import Outcome, Plan, Reason
from triage.read.facts import Facts

GONE = "It has been transferred or deleted."
_MOST_READINGS = 4


@dataclass
class Task:
    """One issue on its way through a run."""

    story: Story
    issue: Issue
    verdict: Verdict | None = None  # None until it is classified, where that is needed
    duty: Duty | None = None  # None when no classifier is needed


@dataclass(frozen=True)
class _Remembered:
    """A classifier that repeats an assessment, so that deciding again costs no second request to a model."""

    assessment: Assessment

    def assess(self, facts: Facts, precedents: Sequence[Related] = ()) -> Assessment:
        return self.assessment


@dataclass(frozen=True)
class Reconciler:
    repository: Repository
    pipeline: Pipeline
    applier: Applier | None  # None in a dry run
    warn: Callable[[str], None]
    takes_undone: bool = False
    quiet_time: timedelta | None = None  # an issue updated more recently is left to its own event's run
    checks_undone_for_release: bool = False  # 5b by itself
    arrived: bool = False  # the event says that it came by transfer, which its timeline may not show yet

    def prepare(self, thread: Thread, is_begun: bool = False) -> Task:
        """All that can be settled without a classifier."""
        story, now = Story(thread, self.repository, self.pipeline.config), self.repository.clock.now()
        if isinstance(ruled_out := self.pipeline.owed(at_its_most_owed(thread.issue), now), Reason):
            return Task(story, thread.issue, skipped(thread.issue, ruled_out))
        if self.quiet_time and not is_begun and now - thread.updated_at < self.quiet_time:
            return Task(story, thread.issue, skipped(thread.issue, "It has just changed, so its own run takes it."))
        issue = story.issue()
        if self.arrived:
            issue = replace(issue, history=replace(issue.history, transferred_in=True))
        if story.labelling.undone and not self.takes_undone:
            issue = replace(issue, history=replace(issue.history, finished=True, request=None))
            if self.checks_undone_for_release and self.pipeline.owed(issue, now) is Duty.RELEASE_CHECK:
                return Task(story, issue, duty=Duty.RELEASE_CHECK)
            return Task(story, issue, skipped(issue, "Its triage was undone; only a manual run takes it up again."))
        is_open_to_us = self.pipeline.owed(at_its_most_owed(issue, issue.history.our_labels), now) is Duty.ANSWERED
        owed = (unfinished_plan(story) if is_open_to_us else None) or self.pipeline.owed(issue, now)
        if isinstance(owed, Reason):
            return Task(story, issue, skipped(issue, owed))
        require_fit(self.repository, self.pipeline.config, writing=self.applier is not None)
        if isinstance(owed, Plan):
            return Task(story, issue, Verdict(issue, owed))
        return Task(story, replace(issue, body=body_before_our_edit(story) or issue.body), duty=owed)

    def classify(self, task: Task) -> Verdict:
        """Safe to call from several threads."""
        return task.verdict or self.pipeline.plan(task.issue, self.repository.clock.now())

    def finish(self, task: Task, verdict: Verdict) -> Verdict:
        """Carry it out, starting over when a person gets there first. After a failure, `task` holds the intent."""
        begun: list[Plan] = []
        for _ in range(_MOST_READINGS):
            task.verdict = verdict = self._settled(task, verdict)
            if self.applier is None or not verdict.plan.changes_issue:
                return _joined(begun, verdict)
            if any(set(part.templates) & set(verdict.plan.templates) for part in begun):
                return _joined(
                    begun, skipped(task.issue, "GitHub does not show our comment yet; the next run goes on.")
                )
            written = len(self.applier.record.changes)
            try:
                try:
                    plan = self.applier.carry_out(verdict.plan, verdict.issue, task.story.thread)
                    return _joined(begun, replace(verdict, plan=plan))
                except (Overtaken, Delayed):
                    begun.append(self.applier.part_done(verdict.plan, written))
                    written = len(self.applier.record.changes)
                    verdict = self._start_over(task, verdict, any(part.changes_issue for part in begun))
            except Gone:
                return _joined([*begun, self.applier.part_done(verdict.plan, written)], skipped(task.issue, GONE))
        return _joined(begun, skipped(task.issue, "It keeps changing, so it is left to the next run."))

    def _start_over(self, task: Task, earlier: Verdict, is_begun: bool) -> Verdict:
        fresh = self.prepare(self.repository.thread(task.issue.number), is_begun)
        same_text = _text(fresh.issue) == _text(task.issue)
        task.story, task.issue, task.duty = fresh.story, fresh.issue, fresh.duty
        if fresh.verdict is None and earlier.assessment and same_text:
            return self._decide_again(fresh.issue, earlier.assessment, earlier.related)
        return self.classify(fresh)

    def _settled(self, task: Task, verdict: Verdict) -> Verdict:
        """The verdict, corrected by what only the repository can tell."""
        assessment = verdict.assessment
        if assessment is None:
            return verdict
        if assessment.transfer and self.repository.is_named(assessment.transfer.value):
            assessment = assessment.model_copy(update={"transfer": None})
            verdict = self._decide_again(task.issue, assessment, verdict.related)
        only_labels = not verdict.plan.model_copy(update={"add_labels": ()}).changes_issue
        if not only_labels and task.story.has_maintainer():
            with_roles = replace(task.story.issue(), history=task.issue.history)
            verdict = self._decide_again(with_roles, assessment, verdict.related)
        plan, dropped = fit_plan(verdict.plan, verdict.issue, self.repository, self.pipeline.config)
        for name in dropped:
            self.warn(f"{self.repository.name} has no usable label {name!r}, so it was left out. See `triage doctor`.")
        return replace(verdict, plan=plan)

    def _decide_again(self, issue: Issue, assessment: Assessment, related: tuple[Related, ...]) -> Verdict:
        pipeline = replace(self.pipeline, classifier=_Remembered(assessment), find_related=lambda _: related)
        return pipeline.plan(issue, self.repository.clock.now())


def _text(issue: Issue) -> tuple[str, ...]:
    return issue.title, issue.body, *(comment.body for comment in issue.comments if not comment.by_bot)


def _joined(begun: list[Plan], verdict: Verdict) -> Verdict:
    """The verdict, with the writes that were made before the run had to start over."""
    plan = verdict.plan
    for part in reversed([part for part in begun if part.changes_issue]):
        merged = {
            "outcome": plan.outcome if plan.changes_issue else Outcome.LABELLED,
            "add_labels": tuple(dict.fromkeys([*part.add_labels, *plan.add_labels])),
            "templates": (*part.templates, *plan.templates),
            "new_body": part.new_body if plan.new_body is None else plan.new_body,
            "reasons": (*part.reasons, *plan.reasons),
        }
        plan = plan.model_copy(update=merged)
    return replace(verdict, plan=plan)
