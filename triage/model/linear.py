"""The learned weights, which give each target a margin from an issue's terms and the labels that it names."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from triage.model.features import Vocabulary
from triage.model.keywords import Mentions
from triage.model.sparse import Table
from triage.model.storage import Array, require

TITLE_MENTION = 0.35  # the size of a label's mention in the title, beside a vector of terms of length one
BODY_MENTION = 0.12  # and of a mention in the body


@dataclass(frozen=True)
class Linear:
    targets: Array  # their names
    vocabulary: Vocabulary
    weights: Table  # a row for each term, a column for each target
    scale: Array  # what the one-byte weights are multiplied by
    mention_weights: Array  # what naming one target (row) says about another (column)
    bias: Array

    def __post_init__(self) -> None:
        size = len(self.targets)
        self.weights.check(len(self.vocabulary.keys), size, "weights")
        require(self.targets.dtype.kind == "U" and self.scale.shape == (), "weights")
        require(self.mention_weights.shape == (size, size) and self.bias.shape == (size,), "weights")

    @cached_property
    def columns(self) -> dict[str, int]:
        return {name.casefold(): column for column, name in enumerate(self.targets.tolist())}

    def margins(self, vector: tuple[Array, Array], mentions: Mentions) -> Array:
        """Compute each target's margin: a raw score that is above 0 where the target seems to apply."""
        named = mention_values(mentions)
        found = np.flatnonzero(named)
        from_terms = self.weights.product(*vector, len(self.targets)) * self.scale
        margins: Array = from_terms + named[found] @ self.mention_weights[found] + self.bias
        return margins


def mention_values(mentions: Mentions) -> Array:
    return TITLE_MENTION * mentions.title + BODY_MENTION * mentions.body
