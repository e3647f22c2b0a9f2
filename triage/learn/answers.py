"""What history says about each target of each issue: yes, no, or nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from triage.config import Config
from triage.issue import Issue
from triage.model.storage import Array
from triage.model.targets import GENERAL, Group, Targets, kind_target

_ONLY_IF_ANY = (Group.AREA, Group.SUB_QUEUE)  # an issue with no label of such a group says nothing about the group


@dataclass(frozen=True)
class Answers:
    """Two tables with a row for each issue and a column for each target."""

    given: Array
    known: Array  # false for the bot's own guesses, and where no person has judged

    @classmethod
    def of(cls, issues: Sequence[Issue], config: Config, targets: Targets) -> Self:
        meanings = _Meanings(config, targets)
        given = meanings.mark([_applied_by_people(issue, config) for issue in issues])
        guessed = meanings.mark([issue.history.our_labels - issue.history.removed_labels for issue in issues])
        refused = meanings.mark([issue.history.removed_labels for issue in issues], implied=False)
        judged = np.array([bool(_applied_by_people(issue, config)) for issue in issues], dtype=bool)
        known = np.repeat(judged[:, None], len(targets.names), axis=1)
        for group in _ONLY_IF_ANY:
            own = targets.groups == group
            known[:, own] &= given[:, own].any(axis=1, keepdims=True)
        if GENERAL in targets.names:
            queues, general = targets.groups == Group.QUEUE, targets.names.index(GENERAL)
            guessed[:, general] = guessed[:, queues].any(axis=1)
            given[:, general] = judged & ~(given | guessed)[:, queues].any(axis=1)
            refused[:, general] = given[:, queues].any(axis=1)
        return cls(given, given | refused | (known & ~guessed))

    def __getitem__(self, place: Array | slice | tuple[slice, Array]) -> Self:
        return type(self)(self.given[place], self.known[place])


def _applied_by_people(issue: Issue, config: Config) -> frozenset[str]:
    ours = issue.history.our_labels | {config.playbook.labels.marker.casefold()}
    return frozenset(name for name in issue.labels if name.casefold() not in ours)


class _Meanings:
    """The targets that a label stands for: itself, and its queue, sub-queue and kind."""

    def __init__(self, config: Config, targets: Targets) -> None:
        self._config = config
        self._columns = {name: column for column, name in enumerate(targets.names)}
        distributed = config.playbook.distributed
        self._families = {kind_target(kind): names for kind, names in config.playbook.labels.kinds.items()}
        self._families |= distributed.sub_queues if distributed else {}

    def mark(self, labels: Sequence[frozenset[str]], *, implied: bool = True) -> Array:
        columns = {name: self._columns_of(name, implied) for name in frozenset().union(*labels)}
        marks = np.zeros((len(labels), len(self._columns)), dtype=bool)
        for row, names in enumerate(labels):
            for name in names:
                marks[row, columns[name]] = True
        return marks

    def _columns_of(self, label: str, implied: bool) -> list[int]:
        canonical = self._config.canonical
        names: list[str | None] = [canonical(label)]
        if implied:
            names.append(self._config.queue_of(label))
            names += (
                family for family, members in self._families.items() if canonical(label) in map(canonical, members)
            )
        return [self._columns[name] for name in names if name in self._columns]
