from dataclasses import replace
from datetime import UTC, datetime

import pytest

from triage.evaluate.replay import split_history
from triage.issue import Issue
from triage.support.errors import InputError

ISSUES = [
    Issue(day, "Title", labels=("bug",), created_at=datetime(2026, 1, day, tzinfo=UTC)) for day in range(10, 0, -1)
]


@pytest.mark.parametrize("split", ["0.2", " 20% ", "2026-01-09", "2026-01-08T12:00:00+02:00"])
def test_the_newest_are_tested(split):
    past, after = split_history(ISSUES, split)

    assert [issue.number for issue in after] == [9, 10]
    assert [issue.number for issue in past] == list(range(1, 9))


@pytest.mark.parametrize("split", ["20", "0", "-0.2", "nan", "01/02/2026", "2026-13-01", "soon"])
def test_anything_else_says_what_to_give(split):
    with pytest.raises(InputError, match="YYYY-MM-DD"):
        split_history(ISSUES, split)


def test_an_issue_that_was_closed_after_the_split_is_open_in_the_past():
    issues = [replace(each, closed=True, closed_at=each.created_at.replace(day=each.number + 2)) for each in ISSUES]

    past, _ = split_history(issues, "0.2")

    assert [issue.number for issue in past if not issue.closed] == [7, 8]


def test_an_empty_side_is_an_error():
    with pytest.raises(InputError, match="10 issues to train on and 0 to test on"):
        split_history(ISSUES, "2030-01-01")


def test_a_date_needs_dated_issues():
    with pytest.raises(InputError, match="Issue 11 has no created_at"):
        split_history([*ISSUES, Issue(11, "Title")], "2026-01-09")
