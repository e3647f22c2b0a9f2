"""Finds the issues that a sweep owes something, newest first, reading no more than it has to."""

import random
from collections.abc import Iterator
from datetime import timedelta

from triage.decide import Duty
from triage.github import queries
from triage.github.budget import HOUR
from triage.github.errors import Unavailable
from triage.github.history import at_its_most_owed
from triage.github.repository import Repository
from triage.github.thread import Thread, thread_from_graphql
from triage.live.reconcile import Task
from triage.live.selection import Sweep
from triage.pipeline import Pipeline

SPARE = 0.2  # of each hourly limit, left to the runs for new issues
QUIET_TIME = timedelta(minutes=15)
_BATCH, _PAGES_A_BATCH = 50, 20  # a thin backlog is not kept waiting until a long listing ends


class Backlog:
    def __init__(self, repository: Repository, pipeline: Pipeline, bounds: Sweep) -> None:
        self.unsettled: dict[int, None] = {}  # listed as perhaps owed something, in order; the run takes them off
        self.is_listed = False
        self._repository, self._pipeline = repository, pipeline
        self._now = repository.clock.now()
        self._max_age = timedelta(days=min(bounds.max_age_days or timedelta.max.days, timedelta.max.days))

    def count_earlier_writes(self) -> None:
        marker = self._pipeline.config.playbook.labels.marker
        self._repository.client.budget.assume_writes(self._repository.recent_writes(marker, self._now - HOUR))

    def __iter__(self) -> Iterator[tuple[int, Thread | None]]:
        """Each number with its thread, or with None when that has to be read singly."""
        batch: list[Thread] = []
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

    def _listed(self) -> Iterator[list[Thread]]:
        for page in self._repository.issue_pages(queries.OPEN_ISSUES):
            threads = [thread for thread in map(thread_from_graphql, page["nodes"]) if self._is_young(thread)]
            wanted = [thread for thread in threads if self._may_be_owed(thread)]
            self.unsettled |= dict.fromkeys(thread.issue.number for thread in wanted)
            self.is_listed = len(threads) < len(page["nodes"]) or not page["pageInfo"]["hasNextPage"]
            yield wanted
            if self.is_listed:
                return
            self._repository.client.budget.check()

    def _read(self, batch: list[Thread]) -> Iterator[tuple[int, Thread | None]]:
        if not batch:
            return
        self._repository.client.budget.check()
        try:
            threads = self._repository.threads(batch)
        except Unavailable:  # one issue that GitHub cannot serve must not hold up the others
            threads = {}
        yield from ((listed.issue.number, threads.get(listed.issue.number)) for listed in batch)

    def _is_young(self, thread: Thread) -> bool:
        return self._now - (thread.issue.created_at or self._now) <= self._max_age

    def _may_be_owed(self, thread: Thread) -> bool:
        if self._now - thread.updated_at < QUIET_TIME:
            return False
        issue = thread.issue
        may_wait = thread.comment_count > 0 and issue.has_label(self._pipeline.config.playbook.labels.marker)
        return isinstance(self._pipeline.owed(at_its_most_owed(issue) if may_wait else issue, self._now), Duty)


def may_change_nothing(task: Task) -> bool:
    """Such a pass leaves no trace, so every sweep meets it again. It must not come before the others."""
    if task.duty is None:
        return False
    issue, config = task.issue, task.story.config
    names = config.playbook.labels
    is_labelled_enough = names.triaged is None and any(map(config.label, issue.labels))
    is_with_people = issue.has_label(names.review) or bool(issue.history.removed_labels)
    return task.duty is Duty.RELEASE_CHECK or is_with_people or is_labelled_enough


def in_turn(tasks: list[Task], repository: Repository) -> list[Task]:
    """In another order each time, so that every one is reached even if no sweep gets through them all."""
    return random.Random(repository.clock.now().timestamp()).sample(tasks, len(tasks))
