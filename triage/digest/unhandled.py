"""Finds the new issues that the bot should have handled by now, which show that it has stopped running."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from triage.decide import Duty
from triage.digest.handling import Handling
from triage.digest.pending import duty_of
from triage.pipeline import Verdict

_OVERDUE = timedelta(days=1)  # the daily sweep has had its turn by then


def untouched(issues: Sequence[Handling], since: datetime, now: datetime) -> list[Handling]:
    """The issues that may be owed a first pass. Many need nothing, which only a plan can tell."""
    return [
        each
        for each in issues
        if each.issue.created_at and since <= each.issue.created_at <= now - _OVERDUE and not each.is_handled
        if not each.history.ledger.undone and duty_of(each, now) is Duty.FIRST_PASS
    ]


def unhandled(issues: Sequence[Handling], verdicts: Mapping[int, Verdict]) -> list[int]:
    """Those of the untouched issues that their plans would change."""
    planned = (verdicts[each.issue.number].plan for each in issues)
    return [plan.number for plan in planned if plan.add_labels]
