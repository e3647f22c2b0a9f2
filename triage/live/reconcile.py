"""What every run does with one issue: ask what is owed, classify, decide, look up what the plan rests on, and write.

A change by someone else, or a write that GitHub refuses, starts that again from a newer snapshot.
"""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from triage.apply.kinds import writes_for
from triage.apply.kinds.comment import PostComment, RewriteMarker, react_once
from triage.apply.label_setup import essential_labels, require_labels
from triage.apply.queue import as_a_maintainers
from triage.apply.write import Planned, Write
from triage.apply.writer import Writer
from triage.config.labels import tick_label
from triage.config.rules import Rule
from triage.decide import Case, Duty, needs_classifier, owed
from triage.decide.case import UNASSESSED, WHOLE_PASSES
from triage.decide.duplicates import likely_duplicates
from triage.decide.orders import faulty_commands, standing_orders
from triage.decide.waiting import may_close_for_silence
from triage.github.errors import Delayed, GitHubError, Gone, Refused, Unavailable
from triage.github.lookups import Lookups
from triage.github.snapshot import Snapshot
from triage.issue import Act, Issue, Order, is_bot
from triage.live.events import QUIET_TIME
from triage.live.related import as_they_are_now, stale_related, with_originals
from triage.pipeline import Pipeline, Verdict, skipped
from triage.plan import RULE_PREFIX, Outcome, Plan, Reason
from triage.support.errors import Warn
from triage.timeline.history import Timeline, Trigger

GONE = "The issue has been transferred or deleted."
_JUST_CHANGED = Reason(rule="0", text="The issue has just changed, so the run for that change takes it.")


@dataclass
class Task:
    """One issue on its way through a run."""

    timeline: Timeline
    owed: Duty | Reason  # the work to do, or the reason to leave the issue alone
    maintainers: int  # how many maintainers the run knew of when it read the timeline
    case: Case | None = None  # once it is read for the classifier
    verdict: Verdict | None = None  # once it is decided
    decided: list[tuple[Plan, list[Write]]] = field(default_factory=list)  # each plan so far, with its writes
    faulty: list[tuple[Order, str]] = field(default_factory=list)  # commands that cannot be obeyed, and why

    @property
    def issue(self) -> Issue:
        return self.timeline.issue

    @property
    def sent(self) -> list[Write]:
        return [write for _, writes in self.decided for write in writes if write.confirmed]


@dataclass(frozen=True)
class Reconciler:
    """Takes a task through `begin`, `read`, `classify` and `finish`, in that order."""

    writer: Writer
    pipeline: Pipeline
    warn: Warn
    apply: bool  # False in a dry run
    trigger: Trigger

    @property
    def lookups(self) -> Lookups:
        return self.writer.lookups

    def begin(self, snapshot: Snapshot, has_written: bool = False) -> Task:
        """Read the issue's timeline, and ask what is owed."""
        repository, config, now = self.writer.repository, self.pipeline.config, self.writer.repository.clock.now()
        timeline = Timeline(snapshot, config, repository.name, self.lookups, self.trigger)
        is_busy = self.trigger.is_sweep and not has_written and now - snapshot.updated_at < QUIET_TIME
        duty = _JUST_CHANGED if is_busy else owed(timeline.issue, config, self.pipeline.release, now)
        is_closing = duty is Duty.UNANSWERED and may_close_for_silence(timeline.issue, config.playbook)
        if is_closing and self.lookups.has_parent_or_status(snapshot.issue.number):
            timeline = replace(timeline, has_parent_or_status=True)
            duty = owed(timeline.issue, config, self.pipeline.release, now)
        return Task(timeline, duty, sum(self.lookups.roles.values()))

    def read(self, task: Task) -> Case:
        """Gather what the classifier is shown. It may send requests, so the classifier's threads must not call it."""
        assert isinstance(task.owed, Duty)
        case = self.pipeline.read(task.issue, task.owed, self.writer.repository.clock.now())
        try:
            self.lookups.look_up(issues=stale_related(case.related) if self.pipeline.sends_precedents else ())
        except (Unavailable, Delayed, Refused) as error:
            self.warn(f"The language model is shown fewer related issues, since a look-up failed. {error}")
        return case

    def classify(self, task: Task) -> Case:
        """Ask the classifier. A language model is never sent an indexed title that may have been deleted since."""
        assert task.case
        related = task.case.related
        shown = as_they_are_now(related, self.lookups.other_issues) if self.pipeline.sends_precedents else related
        return self.pipeline.classify(task.case, shown)

    def finish(self, task: Task) -> Verdict:
        """Decide and write, and report what was done. After a failure, `task.verdict` holds what was meant."""
        try:
            is_settled = self.writer.carry_out(task.timeline.snapshot, lambda snapshot: self._writes(task, snapshot))
            ending = None if is_settled else "The issue keeps changing, so it is left to the next run."
        except Gone:
            ending = GONE
        for order, why in () if ending else task.faulty:
            self._turn_down(task.issue, order, why)
        for why in self.lookups.refusals.values():
            self.warn(why)
        last = skipped(task.issue, ending) if ending else task.verdict
        assert last
        return _as_carried_out(task, last)

    def _writes(self, task: Task, snapshot: Snapshot) -> list[Write]:
        """Decide the issue as the snapshot shows it, and turn the plan into writes."""
        task.verdict = self._decide(task, snapshot)
        if isinstance(task.owed, Reason):
            return []
        plan = task.verdict.plan
        for name in plan.missing_labels:
            self.warn(f"{self.writer.repository.name} has no usable label {name!r}. See `triage doctor`.")
        planned = Planned(plan, task.timeline.ledger, self.lookups, self.writer.record.run)
        writes = writes_for(planned) if self.apply else []
        if self.apply and task.owed is Duty.TICKED:
            writes = as_a_maintainers(writes, planned)
        noted = (write for write in task.sent if isinstance(write, PostComment | RewriteMarker))
        if writes and not all(write.is_done(snapshot) for write in noted):
            task.verdict = skipped(task.issue, "GitHub does not show our comment, so the next run goes on from here.")
            return []
        task.decided.append((plan, writes))
        return writes

    def _decide(self, task: Task, snapshot: Snapshot) -> Verdict:
        """Decide with what is known, look up what that plan rests on, and repeat until the answers change nothing.

        Each look-up costs a request, while deciding costs about a millisecond.
        """
        self.lookups.forget_what_runs_change()
        now, plan, task.faulty = self.writer.repository.clock.now(), None, []
        while True:
            if snapshot is not task.timeline.snapshot or task.maintainers != sum(self.lookups.roles.values()):
                self._read_again(task, snapshot)
            if isinstance(task.owed, Reason):
                return skipped(task.issue, task.owed)
            assert task.case
            case = _with_lookups(task.case, self.lookups, now)
            # After the first round the likely duplicates have been looked up, and some may be gone or closed.
            if plan and likely_duplicates(case):
                case = replace(case, related=with_originals(case.related, case.facts, self.lookups))
            verdict = self.pipeline.decide(case)
            if verdict.plan == plan:
                task.faulty = list(faulty_commands(case))
                return verdict
            plan = verdict.plan
            self._look_up(task.case, plan)

    def _read_again(self, task: Task, snapshot: Snapshot) -> None:
        """The issue has changed, or someone has turned out to be a maintainer. Either can change what is owed."""
        fresh, earlier = self.begin(snapshot, has_written=bool(task.sent)), task.case
        task.timeline, task.owed, task.maintainers = fresh.timeline, fresh.owed, fresh.maintainers
        if isinstance(task.owed, Reason):
            return
        is_wanted = needs_classifier(task.owed, task.issue, self.pipeline.config.playbook)
        is_known = earlier and earlier.assessment is not UNASSESSED and _words(earlier.issue) == _words(task.issue)
        if earlier and is_known and is_wanted:
            task.case = replace(earlier, facts=earlier.facts.about(task.issue), duty=task.owed)
        else:
            task.case = self.read(task)
            task.case = self.classify(task)

    def _look_up(self, case: Case, plan: Plan) -> None:
        """Ask GitHub for all that the plan takes for granted: roles, turns, suggestions, labels and other issues."""
        lookups, issue = self.lookups, case.issue
        cited = {reason.rule for reason in plan.reasons}
        rules = [rule for rule in case.playbook.rules if f"{RULE_PREFIX}{rule.title}" in cited]
        for login in _people_to_check(case, plan, rules):
            if issue.by_maintainer or (login and not is_bot(login) and lookups.is_maintainer(login)):
                break  # one maintainer is enough to settle what the issue may get
        lookups.look_up_turns({login for rule in rules if rule.rotate and plan.assignees for login in rule.assign})
        if plan.suggest_labels or (plan.add_labels and _may_have_dismissals(case, self.trigger)):
            lookups.look_up_suggestions(issue.number)

        of_rules = {rule.original for rule in rules if rule.original}
        ticked = (int(box.value) for box in issue.history.ticked if box.act is Act.DUPLICATE)
        named = {plan.original, *of_rules, *ticked, *(order.original for order in standing_orders(case))}
        # The run's first look-up is sent in any case, so the related issues go with it even if they are only listed.
        related = stale_related(case.related) if likely_duplicates(case) or not lookups.spellings else ()
        # This request comes last, because it also serves as the last look at the issue before a write.
        last_look = issue.number if self.apply else None
        lookups.look_up(_labels_to_check(case, plan), related, originals=[*filter(None, named)], with_issue=last_look)
        if case.duty is not Duty.TICKED:  # a tick needs no label but its own
            require_labels(lookups, case.config, writing=self.apply)
        for why in filter(None, (lookups.state.why_no_original(number, issue.number) for number in sorted(of_rules))):
            self.warn(f"{why}.")

    def _turn_down(self, issue: Issue, order: Order, why: str) -> None:
        """Warn of a command that cannot be obeyed, and react to its comment. The reaction keeps later runs quiet."""
        warning = f"The command `/{order.command}` on #{issue.number} is not carried out: {why}."
        try:
            if not react_once(self.writer.repository, order.comment_id, apply=self.apply):
                return
        except GitHubError as error:
            warning += f" Its comment could not be given a reaction. {error}"
        self.warn(warning)


def _with_lookups(case: Case, lookups: Lookups, now: datetime) -> Case:
    """The case with all that the run has found out. A dismissed suggestion counts as a label that was taken off."""
    issue, history = case.issue, case.issue.history
    history = replace(history, removed_labels=history.removed_labels | lookups.dismissed(issue.number))
    return replace(case, facts=case.facts.about(replace(issue, history=history, repository=lookups.state)), now=now)


def _people_to_check(case: Case, plan: Plan, rules: list[Rule]) -> list[str]:
    """The people whose role could change the plan. It must be asked for, as GitHub hides private members."""
    issue, history = case.issue, case.issue.history
    # An issue that a maintainer has opened or commented on may only be labelled (A11).
    oversteps = (
        plan.intervenes
        or Duty.RESUME in case.duty
        # A flag may stand in for a second request, or for a close of expected rounding.
        or (plan.is_flagged and (history.wait or case.holds(case.assessment.edge_case)))
        or any(rule.does_more_than_label and not rule.is_order for rule in rules)
    )
    may_be_in_hand = case.duty is Duty.FIRST_PASS and history.maintainers_labels
    is_our_change = plan.changes_issue and not plan.for_maintainer
    if case.duty is Duty.UNANSWERED or (is_our_change and (oversteps or may_be_in_hand)):
        return [issue.author, *(comment.author for comment in issue.comments)]
    # A rule that fails on the author's role leaves no trace in the plan.
    tests_author = any(each.author for rule in case.playbook.rules for each in rule.conditions)
    return [issue.author] if tests_author and case.duty is not Duty.TICKED else []


def _may_have_dismissals(case: Case, trigger: Trigger) -> bool:
    """Only the prompt run for an issue's opening can be sure that no earlier run has made a suggestion."""
    created = case.issue.created_at
    is_new = trigger.is_opening and created and case.now - created < QUIET_TIME
    return bool(case.duty & (WHOLE_PASSES | Duty.EDITED)) and not is_new


def _labels_to_check(case: Case, plan: Plan) -> list[str]:
    """The plan's labels, and those that a second decision is likely to want, since they cost no further request."""
    config, found = case.config, case.assessment
    likely = [choice.value for choice in (*found.labels, *found.suggestions)]
    likely += [*case.playbook.labels.signals.values(), *(name for rule in case.playbook.rules for name in rule.add)]
    if case.duty is Duty.TICKED:
        likely.append(tick_label(case.playbook.labels.signature))
    return [*plan.add_labels, *plan.suggest_labels, *map(config.canonical, likely), *essential_labels(config)]


def _words(issue: Issue) -> tuple[str, ...]:
    """All that a classifier reads. While it is the same, the classifier is not asked again."""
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
