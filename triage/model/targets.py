"""What the model scores: the labels, and beside them the general queue and the kinds of issue."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from triage.config import Config
from triage.model.storage import Array

GENERAL = " general"  # no label's name begins with a space


def kind_target(kind: str) -> str:
    return f" kind {kind}"


class Group(IntEnum):
    """Targets that compete with one another, and are calibrated together."""

    AREA = 0
    QUEUE = 1
    SUB_QUEUE = 2
    TYPE = 3
    KIND = 4
    OTHER = 5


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
        if playbook.queue_labels:
            groups[GENERAL] = Group.QUEUE
        groups |= {kind_target(kind): Group.KIND for kind in playbook.labels.kinds}
        return cls(tuple(groups), np.array(list(groups.values()), dtype=np.uint8))
