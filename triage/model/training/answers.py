"""What history says about each target of each issue: yes, no, or nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import Self

import numpy as np

from triage.config import Config
from triage.issue import Issue
from triage.model.storage import Array
from triage.model.targets import GENERAL, Group, Targets, meanings_of

_WEAK_NO = 0.5  # the weight of a missing area, on an issue to which a maintainer gave a type and no area


@dataclass(frozen=True)
class Answers:
    """Tables with a row for each issue and a column for each target."""

    given: Array  # a person added it after the issue had arrived
    weight: Array  # how far that answer counts: 0 where people have not said
    was_open: Array  # people dealt with the issue, and neither its form nor a bot had put the label on before

    @classmethod
    def of(cls, issues: Sequence[Issue], config: Config, targets: Targets) -> Self:
        as_rows = _TargetRows(config, targets)
        theirs = as_rows([_peoples_labels(issue, config) for issue in issues])
        arrived = as_rows([issue.opening_labels for issue in issues])
        guessed = as_rows([issue.history.unjudged_labels for issue in issues])
        refused = as_rows([issue.history.removed_labels for issue in issues], implied=False) & ~arrived
        is_judged = np.array([issue.closed or bool(_peoples_labels(issue, config)) for issue in issues], dtype=bool)
        if GENERAL in targets.names:
            queues, general = targets.groups == Group.QUEUE, targets.names.index(GENERAL)
            guessed[:, general] = (guessed & ~theirs)[:, queues].any(axis=1)
            theirs[:, general] = is_judged & ~(theirs | guessed)[:, queues].any(axis=1)
        given = theirs & ~arrived
        was_open = given | refused | (is_judged[:, None] & ~arrived & ~guessed)
        weight = was_open.astype(np.float16)
        got_a_type = given[:, targets.groups == Group.TYPE].any(axis=1, keepdims=True)
        for group in _sorts_for_every_issue(config):
            own = targets.groups == group
            otherwise = _WEAK_NO * got_a_type * (group is Group.AREA)
            weight[:, own] *= np.where(theirs[:, own].any(axis=1, keepdims=True), 1, otherwise)
        return cls(given, np.maximum(weight, refused), was_open)

    def __getitem__(self, place: Array | slice | tuple[slice, Array]) -> Self:
        return type(self)(*(getattr(self, each.name)[place] for each in fields(self)))


def was_labelled_by_us(issue: Issue, config: Config) -> bool:
    """Whether the bot gave the issue a label that it scores. People then correct, and do not say what they agree to."""
    history = issue.history
    touched = history.our_labels | history.removed_labels.difference(map(str.casefold, issue.opening_labels))
    is_marked = config.playbook.labels.marker.casefold() in touched
    return is_marked and any(config.canonical(name) in config.proposable for name in touched)


def _sorts_for_every_issue(config: Config) -> list[Group]:
    """The groups of which some label fits any issue, so that an issue with none says that nobody chose."""
    return [Group.AREA, Group.SUB_QUEUE, *([Group.TYPE, Group.KIND] if config.types_fit_every_issue else [])]


def _peoples_labels(issue: Issue, config: Config) -> list[str]:
    by_bots = issue.history.bots_labels | {config.playbook.labels.marker.casefold()}
    return [name for name in issue.labels if name.casefold() not in by_bots]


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
