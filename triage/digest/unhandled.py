"""Finds the new issues that the bot should have handled by now, which show that it has stopped running."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from triage.decide import Duty
from triage.digest.handling import Handling
from triage.digest.pending import duty_of
from triage.digest.reading import read_bodies
from triage.github.repository import Repository
from triage.pipeline import Pipeline

_OVERDUE = timedelta(days=1)  # the daily sweep has had its turn by then
_MOST_PLANNED = 25  # of the newest labelled issues, so that their bodies cost one request


def find_unhandled(
    repository: Repository, issues: Sequence[Handling], pipeline: Pipeline, since: datetime, now: datetime
) -> list[int]:
    """An issue that came with labels, as from a form, may have needed nothing, so it is planned to find out."""
    untouched = [each for each in issues if _is_untouched(each, since, now)]
    labelled = [each for each in untouched if _has_known_label(each)][-_MOST_PLANNED:]
    bodies = read_bodies(repository, [each.history.snapshot for each in labelled])
    readable = (each.history.issue() for each in labelled if each.issue.number in bodies)
    whole = (replace(issue, body=bodies[issue.number]) for issue in readable)
    owed_a_change = [issue.number for issue in whole if pipeline.plan(issue, now).plan.add_labels]
    return sorted([*owed_a_change, *(each.issue.number for each in untouched if not _has_known_label(each))])


def _is_untouched(handling: Handling, since: datetime, now: datetime) -> bool:
    opened = handling.issue.created_at
    if opened is None or not since <= opened <= now - _OVERDUE or handling.is_handled:
        return False
    return not handling.history.authorship.undone and duty_of(handling, now) is Duty.FIRST_PASS


def _has_known_label(handling: Handling) -> bool:
    return any(map(handling.history.config.label, handling.issue.labels))
