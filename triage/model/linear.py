"""The learned weights, which give each target a margin from an issue's features."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from triage.model.features import SHARES, Features, Vocabulary
from triage.model.sparse import SparseTable
from triage.model.storage import Array, require


@dataclass(frozen=True)
class EmbeddingWeights:
    """The weights of the sentence encoder's vector."""

    encoder: Array  # the `identity` of the encoder that they were learned with
    centre: Array  # the vector of an average issue, which adds nothing to any margin
    weights: Array  # a row for each dimension, a column for each target


@dataclass(frozen=True)
class LinearModel:
    targets: Array  # their names
    vocabulary: Vocabulary
    weights: SparseTable  # a row for each term, a column for each target
    scale: Array  # what the one-byte weights are multiplied by
    traits: Array  # their names
    trait_weights: Array  # a row for each trait, a column for each target
    bias: Array
    embedding: EmbeddingWeights | None = None

    def __post_init__(self) -> None:
        size = len(self.targets)
        self.weights.check(len(self.vocabulary.keys), size, "weights")
        require(self.trait_weights.shape == (len(self.traits), size) and self.bias.shape == (size,), "weights")
        require(not self.embedding or self.embedding.weights.shape == (*self.embedding.centre.shape, size), "weights")

    @cached_property
    def columns(self) -> dict[str, int]:
        """Each target's column, by its case-folded name."""
        return {name.casefold(): column for column, name in enumerate(self.targets.tolist())}

    def margins(self, features: Features) -> Array:
        """Compute each target's margin: a raw score that is above 0 where the target seems to apply."""
        from_terms = self.weights.product(*self.vocabulary.weigh(features.terms, SHARES), len(self.targets))
        traits = {self._trait_rows[name]: value for name, value in features.traits.items() if name in self._trait_rows}
        margins: Array = from_terms * self.scale + np.array([*traits.values()]) @ self.trait_weights[[*traits]]
        if self.embedding and features.embedding is not None:
            margins += (features.embedding - self.embedding.centre) @ self.embedding.weights
        margins += self.bias
        return margins

    @cached_property
    def _trait_rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.traits.tolist())}
