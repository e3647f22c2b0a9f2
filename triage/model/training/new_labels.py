"""Finds the labels that came into use after `labels.json` was written."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from triage.config import Config
from triage.issue import Issue
from triage.read.history import oldest_first


class NewLabels(NamedTuple):
    areas: list[str]  # these fit `labels.areas`, so the model takes them up
    others: list[str]  # nothing says what these are for, so a person has to list them; the most used first


def new_labels(issues: Sequence[Issue], config: Config) -> NewLabels:
    """A label that was in use before is left alone, since somebody has taken it out of `labels.json`."""
    first_use: dict[str, tuple[int, str]] = {}
    for issue in oldest_first(issues):
        for name in issue.labels:
            first_use.setdefault(name.casefold(), (issue.number, name))
    uses = Counter(name.casefold() for issue in issues for name in issue.labels)
    # A file that does not say when it was written is no older than the newest label in it.
    listed = [number for number, name in first_use.values() if config.label(name)]
    written_at = max(listed, default=0) if config.newest_issue is None else config.newest_issue
    names = [name for number, name in first_use.values() if number > written_at and config.is_unknown(name)]
    names.sort(key=lambda name: -uses[name.casefold()])
    return NewLabels(sorted(filter(config.is_area, names)), [name for name in names if not config.is_area(name)])
