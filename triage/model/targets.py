"""What the scorer gives a chance to: the labels, the general queue, the kinds, gravity and a lacking reproduction."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from triage.config import Config
from triage.config.labels import matches
from triage.model.storage import Array

# No label's name begins with a space.
GENERAL = " general"
GRAVE = " grave"
UNREPRODUCIBLE = " unreproducible"


def kind_target(kind: str) -> str:
    return f" kind {kind}"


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


RISKS = (Group.GRAVE, Group.UNREPRODUCIBLE)  # no word foretells these, and many words each say a little


@dataclass(frozen=True)
class Targets:
    names: tuple[str, ...]  # the labels first, in the order of `config.proposable`
    groups: Array

    @classmethod
    def of(cls, config: Config) -> Self:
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
        if playbook.queue_labels:
            groups[GENERAL] = Group.QUEUE
        if playbook.labels.grave:
            groups[GRAVE] = Group.GRAVE
        if playbook.labels.needs_reproduction:
            groups[UNREPRODUCIBLE] = Group.UNREPRODUCIBLE
        return cls(tuple(groups), np.array(list(groups.values()), dtype=np.uint8))


def meanings_of(label: str, config: Config) -> list[str]:
    """The targets that a label stands for: itself, its queue, its sub-queue, its kind and so on."""
    name, playbook = config.canonical(label), config.playbook
    families = {kind_target(kind): names for kind, names in playbook.labels.kinds.items()}
    families |= playbook.distributed.sub_queues if playbook.distributed else {}
    families |= {GRAVE: playbook.labels.grave, UNREPRODUCIBLE: playbook.labels.needs_reproduction}
    implied = (family for family, members in families.items() if matches(name, map(config.canonical, members)))
    return [name, *filter(None, [config.queue_of(name)]), *implied]
