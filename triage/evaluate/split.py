"""Divides a history into a past to train on and what came after."""

from dataclasses import replace
from datetime import UTC, datetime

from triage.errors import InputError
from triage.issue import Issue
from triage.read.history import oldest_first


def split_history(issues: list[Issue], split: str) -> tuple[list[Issue], list[Issue]]:
    """Divide the issues into those to train on and those to test on.

    `split` is the newest share to test on, as `0.2` or `20%`, or the first day to test on, as `2026-01-31`. If either
    side would have no handled issue, the past is empty and every issue is tested.
    """
    ordered, point = oldest_first(issues), _parse(split.strip())
    if isinstance(point, datetime):
        if undated := next((issue for issue in ordered if issue.created_at is None), None):
            raise InputError(f"Issue {undated.number} has no created_at, so a date cannot split these. Give a share.")
        past = [issue for issue in ordered if issue.created_at and issue.created_at < point]
        after = [issue for issue in ordered if issue.created_at and issue.created_at >= point]
        if len(ordered) > 1 and not (past and after):
            raise InputError(
                f"The split {split} leaves {len(past):,} issues to train on and {len(after):,} to test on. "
                "Choose another day."
            )
    else:
        boundary = len(ordered) - round(len(ordered) * point)
        past, after = ordered[:boundary], ordered[boundary:]
    if then := after[0].created_at if after else None:
        # An issue that was closed later was still open when such a model would have been made.
        past = [replace(each, closed=False) if each.closed_at and each.closed_at >= then else each for each in past]
    can_split = all(any(issue.was_handled for issue in side) for side in (past, after))
    return (past, after) if can_split else ([], ordered)


def _parse(split: str) -> float | datetime:
    try:
        if "-" in split[1:]:
            moment = datetime.fromisoformat(split)
            return moment.replace(tzinfo=moment.tzinfo or UTC)
        share = float(split[:-1]) / 100 if split.endswith("%") else float(split)
        if 0 < share < 1:
            return share
    except ValueError:
        pass
    raise InputError(f"Cannot split at {split!r}. Give a share between 0 and 1, such as 0.2, or a date as YYYY-MM-DD.")
