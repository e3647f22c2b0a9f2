"""A sweep: finds the issues that may be owed something, reads no more than it must, and does the urgent first."""

import random
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta

from triage.config import Config
from triage.config.playbook import NOTICE
from triage.decide import Case, Duty, decide
from triage.github import queries
from triage.github.client import HOUR
from triage.github.errors import GitHubError, OutOfBudget, Unavailable
from triage.github.repository import Repository
from triage.github.snapshot import Snapshot, snapshot_from_graphql
from triage.live.events import QUIET_TIME, Signs, may_be_owed, may_hold_an_order
from triage.live.reconcile import Task
from triage.live.runner import Runner
from triage.live.selection import Failure, Leftover, Sweep, max_age
from triage.pipeline import Pipeline
from triage.read.standing import RECENT

_SPARE = 0.2  # the share of each hourly limit that a sweep leaves to the runs for new issues
_APPEAL_TIME = timedelta(days=14)  # how far back a sweep looks for replies to our closes that no event's run took up
_TIME_TO_NOTICE = timedelta(days=7)  # a wait that has run out stays in the listing for at least this long
_BATCH = 50  # issues read in one request
_PAGES_A_BATCH = 20  # pages listed before a batch is read even though it is not full


def take_backlog(runner: Runner, bounds: Sweep) -> None:
    """Work through the backlog until it is done or a limit is reached, and report what is left."""
    repository, pipeline = runner.repository, runner.reconciler.pipeline
    backlog, budget, now = Backlog(repository, pipeline, bounds), repository.client.budget, repository.clock.now()
    runner.unsettled, runner.max_issues = backlog.unsettled, bounds.max_issues
    with budget.bounded(_SPARE, bounds.time_limit):
        try:
            if runner.reconciler.apply:
                budget.assume_writes(repository.recent_writes(pipeline.config.playbook.labels.signature, now - HOUR))
            tasks = _likely_changes_first(runner.tasks(backlog), pipeline.config, now)
            for task in _shuffled(runner.work(tasks, can_wait=_gets_only_suggestions), now):
                runner.finish(task)
        except GitHubError as stop:
            if not isinstance(stop, OutOfBudget):
                runner.report.failures.append(Failure(None, str(stop)))
            if backlog.unsettled or not backlog.is_listed:
                runner.report.left = Leftover(str(stop), tuple(backlog.unsettled), more=not backlog.is_listed)


def _likely_changes_first(tasks: Iterable[Task], config: Config, now: datetime) -> Iterator[Task]:
    """Put last the issues that may need no change. Every sweep meets those again, so they must not use it up."""
    names, postponed = config.playbook.labels, []
    for task in tasks:
        is_labelled_enough = names.triaged is None and any(map(config.label, task.issue.labels))
        is_with_people = task.issue.has_label(names.review) or task.issue.history.removed_labels
        if task.owed in (Duty.RELEASE_CHECK, Duty.EDITED) or is_with_people or is_labelled_enough:
            postponed.append(task)
        else:
            yield task
    yield from _shuffled(postponed, now)


def _gets_only_suggestions(case: Case) -> bool:
    """Judged by a trial plan, which needs no request. The real plan's look-ups cost some, so such an issue can wait."""
    return case.duty is Duty.FIRST_PASS and not decide(case).changes_issue


def _shuffled(tasks: list[Task], now: datetime) -> list[Task]:
    """Each sweep takes these in another order, so each is reached some time even if no sweep gets through them all."""
    return random.Random(now.timestamp()).sample(tasks, len(tasks))


class Backlog:
    """The issues that a sweep may owe something."""

    def __init__(self, repository: Repository, pipeline: Pipeline, bounds: Sweep) -> None:
        self.unsettled: dict[int, None] = {}  # listed as perhaps owed something, in order; the run takes them off
        self.is_listed = False
        self._repository, self._pipeline, self._playbook = repository, pipeline, pipeline.config.playbook
        self._now = repository.clock.now()
        self._max_age, waiting = max_age(bounds.max_age_days), self._playbook.waiting
        longest_wait = max(timedelta(days=max(waiting.days, waiting.close_after_days or 0)), NOTICE)
        # The start of a wait counts as a change, so this reaches every wait, however old its issue is.
        self._changed_since = self._now - longest_wait - max(self._max_age, _TIME_TO_NOTICE)

    def __iter__(self) -> Iterator[tuple[int, Snapshot | None]]:
        """Each number with its snapshot, or with None when that has to be read singly."""
        batch: list[Snapshot] = []
        try:
            for pages, wanted in enumerate(self._listed(), start=1):
                batch += wanted
                while len(batch) >= _BATCH or (batch and pages % _PAGES_A_BATCH == 0):
                    first, batch = batch[:_BATCH], batch[_BATCH:]
                    yield from self._read(first)
        except Unavailable:  # what was listed is still worked on
            yield from self._read(batch)
            raise
        yield from self._read(batch)

    def _listed(self) -> Iterator[list[Snapshot]]:
        yield self._noted(self._closed_with_replies())
        for page in self._repository.issue_pages(queries.OPEN_ISSUES, since=self._changed_since.isoformat()):
            wanted = self._noted(map(snapshot_from_graphql, page["nodes"]))
            self.is_listed = not page["pageInfo"]["hasNextPage"]
            yield wanted
            if not self.is_listed:
                self._repository.client.budget.check()
        yield self._noted(self._old_waits())

    def _old_waits(self) -> Iterator[Snapshot]:
        """The issues that have had the waiting label for longer than the listing reaches, and are not flagged."""
        label, review = self._playbook.waiting.label, self._playbook.labels.review
        nodes = self._repository.with_label(label, datetime.fromtimestamp(0, UTC), "OPEN") if label else ()
        listed = map(snapshot_from_graphql, nodes)
        return (each for each in listed if each.updated_at < self._changed_since and not each.issue.has_label(review))

    def _closed_with_replies(self) -> Iterator[Snapshot]:
        """The closed issues of ours that may hold an appeal (W3): a comment besides our own, or a later change."""
        for node in self._repository.with_label(self._playbook.labels.signature, self._now - _APPEAL_TIME, "CLOSED"):
            comments = node["comments"]["totalCount"]
            if comments > 1 or (comments and node["updatedAt"] > node["closedAt"]):
                yield snapshot_from_graphql(node)

    def _noted(self, listed: Iterable[Snapshot]) -> list[Snapshot]:
        wanted = list(filter(self._may_be_owed, listed))
        self.unsettled |= dict.fromkeys(snapshot.issue.number for snapshot in wanted)
        return wanted

    def _read(self, batch: list[Snapshot]) -> Iterator[tuple[int, Snapshot | None]]:
        if not batch:
            return
        self._repository.client.budget.check()
        try:
            snapshots = self._repository.snapshots([listed.issue.number for listed in batch])
        except Unavailable:  # one issue that GitHub cannot serve must not hold up the others
            snapshots = {}
        yield from ((listed.issue.number, snapshots.get(listed.issue.number)) for listed in batch)

    def _may_be_owed(self, snapshot: Snapshot) -> bool:
        issue, playbook, has_release = snapshot.issue, self._playbook, self._pipeline.release is not None
        is_recent = self._now - snapshot.updated_at <= RECENT
        # A rule that takes its own label off leaves no sign of its order, if the run fails just after that.
        spent = (name for rule in playbook.rules for name in rule.remove if rule.obeys(name) and not rule.close)
        signs = Signs(
            has_comments=snapshot.comment_count > 0,
            has_edit=snapshot.edited_at is not None and self._now - snapshot.edited_at <= RECENT,
            has_order=is_recent and may_hold_an_order(playbook, [*issue.labels, *spent], snapshot.comment_count > 0),
            # Most completed issues are people's closes, so reading them all would cost more than it could find.
            has_reply=issue.close_reason != "completed" or any(rule.close == "completed" for rule in playbook.rules),
        )
        is_young = self._now - (issue.created_at or self._now) <= self._max_age
        is_begun = issue.has_label(playbook.labels.signature) or issue.has_label(playbook.waiting.label)
        # A run that was cut off just after its comment has left no label.
        may_be_begun = signs.has_comments and is_recent
        is_in_reach = is_young or is_begun or may_be_begun or signs.has_order
        is_quiet = self._now - snapshot.updated_at >= QUIET_TIME
        return is_quiet and is_in_reach and may_be_owed(issue, playbook, signs, has_release)
