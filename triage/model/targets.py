"""What the scorer gives a chance to: labels, issue types, the general queue, kinds, gravity and no reproduction."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from triage.config import Config
from triage.config.labels import matches
from triage.model.storage import Array

# The targets that are not labels begin with a space, which no label's name does.
GENERAL = " general"
GRAVE = " grave"
UNREPRODUCIBLE = " unreproducible"
ISSUE_TYPE = " type "  # and then the type's name


def kind_target(kind: str) -> str:
    return f" kind {kind}"


def issue_type_target(name: str) -> str:
    return ISSUE_TYPE + name


class Group(IntEnum):
    """Targets that are calibrated together. Model files hold these numbers."""

    AREA = 0
    QUEUE = 1
    SUB_QUEUE = 2
    TYPE = 3
    KIND = 4
    OTHER = 5
    GRAVE = 6
    UNREPRODUCIBLE = 7
    ISSUE_TYPE = 8


# An issue seldom gets two members of one of these groups, so a strong member lowers the scores of the others.
RIVALS = (Group.AREA, Group.QUEUE, Group.SUB_QUEUE, Group.TYPE, Group.KIND, Group.ISSUE_TYPE)
RISKS = (Group.GRAVE, Group.UNREPRODUCIBLE)  # many words each say a little of these, so they get a logistic fit


@dataclass(frozen=True)
class Targets:
    names: tuple[str, ...]  # the labels first, in the order of `config.proposable`
    groups: Array
    habits: tuple[Group, ...] = ()  # the groups whose members score low once maintainers stop giving them

    @classmethod
    def of(cls, config: Config, issue_types: Iterable[str] = ()) -> Self:
        """List a configuration's targets. No file names the issue types, so a history or a model supplies them."""
        playbook = config.playbook
        groups = dict.fromkeys(config.proposable, Group.OTHER)
        for group, names in (
            (Group.TYPE, config.types),
            (Group.AREA, config.areas),
            (Group.SUB_QUEUE, playbook.distributed.sub_queues if playbook.distributed else ()),
            (Group.QUEUE, playbook.queue_labels),
        ):
            groups |= {name: group for name in names if name in groups}
        groups |= {kind_target(kind): Group.KIND for kind in playbook.labels.kinds}
        groups |= {issue_type_target(name): Group.ISSUE_TYPE for name in issue_types}
        if playbook.queue_labels:
            groups[GENERAL] = Group.QUEUE
        if playbook.labels.grave:
            groups[GRAVE] = Group.GRAVE
        if playbook.labels.needs_reproduction:
            groups[UNREPRODUCIBLE] = Group.UNREPRODUCIBLE
        # The playbook needs its queues and risks whatever maintainers do, and may need an area and a type too.
        is_needed = {Group.AREA: playbook.labels.triaged, Group.TYPE: playbook.labels.always_typed}
        habits = (Group.ISSUE_TYPE, Group.OTHER, *(group for group in is_needed if not is_needed[group]))
        return cls(tuple(groups), np.array(list(groups.values()), dtype=np.uint8), habits)


def meanings_of(label: str, config: Config) -> list[str]:
    """The targets that a label stands for: itself, its queue, its sub-queue, its kind and so on.

    An issue type, given as its target, stands for itself and its kind.
    """
    if label.startswith(ISSUE_TYPE):
        kind = config.kind_of_type(label.removeprefix(ISSUE_TYPE))
        return [label, *([kind_target(kind)] if kind else [])]
    name, playbook = config.canonical(label), config.playbook
    families = {kind_target(kind): names for kind, names in playbook.labels.kinds.items()}
    families |= playbook.distributed.sub_queues if playbook.distributed else {}
    families |= {GRAVE: playbook.labels.grave, UNREPRODUCIBLE: playbook.labels.needs_reproduction}
    implied = (family for family, members in families.items() if matches(name, map(config.canonical, members)))
    return [name, *filter(None, [config.queue_of(name)]), *implied]
