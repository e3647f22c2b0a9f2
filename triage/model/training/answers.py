"""What history says about each target of each issue: yes, no, or nothing.

An issue is *handled* once a person has added a label to it, or it is closed. A handled issue is a yes for the labels
that people gave it, and a no for the others. It says nothing of a label that its form or a bot had put on already.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import Self

import numpy as np

from triage.config import Config
from triage.issue import Issue
from triage.model.storage import Array
from triage.model.targets import GENERAL, Group, Targets, issue_type_target, meanings_of


@dataclass(frozen=True)
class Answers:
    """Tables with a row for each issue and a column for each target."""

    given: Array  # a person added it after the issue had arrived
    is_known: Array  # the answer is a yes or a no
    left_on: Array  # a bot added it, and the people who handled the issue let it stay
    taken_off: Array  # a person removed it, which is a no

    @classmethod
    def of(cls, issues: Sequence[Issue], config: Config, targets: Targets) -> Self:
        as_rows = _TargetRows(config, targets)
        theirs = as_rows([_with_type(each.peoples_labels, each.peoples_type) for each in issues])
        arrived = as_rows([_with_type(each.opening_labels, each.opening_type) for each in issues])
        guessed = as_rows([_with_type(each.history.unjudged_labels, each.history.bots_type) for each in issues])
        removed = [_with_type(each.history.removed_labels, each.history.removed_type) for each in issues]
        taken_off = as_rows(removed, implied=False) & ~arrived & ~theirs
        is_handled = np.array([issue.was_handled for issue in issues], dtype=bool)
        if GENERAL in targets.names:
            queues, general = targets.groups == Group.QUEUE, targets.names.index(GENERAL)
            guessed[:, general] = (guessed & ~theirs)[:, queues].any(axis=1)
            theirs[:, general] = is_handled & ~(theirs | guessed)[:, queues].any(axis=1)
        # The bot never changes an issue type, so an issue that came with one has nothing to teach about them.
        arrived[np.ix_([bool(issue.opening_type) for issue in issues], targets.groups == Group.ISSUE_TYPE)] = True
        was_open = is_handled[:, None] & ~arrived
        given = was_open & theirs
        is_known = given | taken_off | (was_open & ~guessed)
        sub_queues = targets.groups == Group.SUB_QUEUE  # which are scored within their queue
        is_known[:, sub_queues] &= theirs[:, sub_queues].any(axis=1, keepdims=True)
        return cls(given, is_known, was_open & guessed & ~given, taken_off)

    def __getitem__(self, place: Array | slice | tuple[slice, Array]) -> Self:
        return type(self)(*(getattr(self, each.name)[place] for each in fields(self)))


def _with_type(labels: Iterable[str], issue_type: str | None) -> list[str]:
    return [*labels, *([issue_type_target(issue_type)] if issue_type else [])]


class _TargetRows:
    """Turns each issue's labels into a row of the targets that they stand for."""

    def __init__(self, config: Config, targets: Targets) -> None:
        self._columns = {name: column for column, name in enumerate(targets.names)}
        self._meanings = cache(lambda label: meanings_of(label, config))

    def __call__(self, labels: Sequence[Iterable[str]], *, implied: bool = True) -> Array:
        marks = np.zeros((len(labels), len(self._columns)), dtype=bool)
        for row, names in enumerate(labels):
            meant = (target for name in names for target in self._meanings(name)[: None if implied else 1])
            marks[row, [self._columns[target] for target in meant if target in self._columns]] = True
        return marks
