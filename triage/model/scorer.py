"""The one scorer: learned weights, which give each target a margin, and their calibration."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from triage.model.calibration import UNLEARNED_CURVE, UNLEARNED_MARGIN, Calibration, chances, curve_inputs
from triage.model.features import SHARES, Features, Vocabulary
from triage.model.storage import Array, SparseTable, require
from triage.model.targets import ISSUE_TYPE, Targets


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


LEAST_HISTORY = 40  # handled issues, below which nothing is learned
SHORT_HISTORY = 300  # handled issues, below which a label that none of them got may well be given to the next


@dataclass(frozen=True)
class Learned:
    """What a history has taught, as a model file stores it."""

    linear: LinearModel
    calibration: Calibration
    trusts_claims: Array  # for each target: too few titles have claimed it to learn from, and those were mostly right
    seen: Array  # hashes of the titles learned from
    measured: Array  # the share of right first guesses on later issues and the number of those issues, or zeros

    def __post_init__(self) -> None:
        require(self.calibration.groups.shape == self.trusts_claims.shape == self.linear.targets.shape, "targets")
        require(self.measured.shape == (2,), "targets")

    @property
    def issue_types(self) -> list[str]:
        return [name.removeprefix(ISSUE_TYPE) for name in self.linear.targets.tolist() if name.startswith(ISSUE_TYPE)]


class Scorer:
    """Scores a list of targets. One that history has not taught goes by its hints alone, and has no cut-off."""

    def __init__(self, learned: Learned | None, targets: Targets, handled: int = 0) -> None:
        """`handled` is the number of issues in the history that maintainers dealt with."""
        self._learned = learned
        self._places = {name: place for place, name in enumerate(targets.names)}
        known = learned.linear.columns if learned else {}
        self.taught = {name: known[name.casefold()] for name in targets.names if name.casefold() in known}
        self._taught_places = np.array([self._places[name] for name in self.taught], dtype=np.intp)
        self._columns = np.array([*self.taught.values()], dtype=np.intp)
        self._groups, self._coefficients = targets.groups.copy(), np.tile(UNLEARNED_CURVE, (len(targets.names), 1))
        self.handled = handled
        # The longer that maintainers have done without a label, the less likely they are to give it now.
        self._in_use = np.full(len(targets.names), SHORT_HISTORY / (SHORT_HISTORY + handled))
        if learned:
            self._in_use[self._taught_places] = learned.calibration.in_use[self._columns]
            self._groups[self._taught_places] = learned.calibration.groups[self._columns]
            self._coefficients[self._taught_places] = learned.calibration.coefficients[self._columns]

    def score(self, features: Features) -> dict[str, float]:
        """Each target's chance."""
        margins = np.full(len(self._places), UNLEARNED_MARGIN)
        if self._learned:
            margins[self._taught_places] = self._learned.linear.margins(features)[self._columns]
        inputs = curve_inputs(margins, features.hint_table(self._places), self._groups)
        scores = self._in_use * chances(inputs, self._coefficients)
        return dict(zip(self._places, scores.round(4).tolist(), strict=True))

    def in_use(self, target: str) -> float:
        """The most that the target can score: 1, or less where maintainers now give it less."""
        return float(self._in_use[self._places[target]])

    def share_given(self, target: str) -> float:
        """The share of the issues in its record that maintainers gave the target, or 0 if it has no record."""
        if not self._learned or target not in self.taught:
            return 0.0
        record, column = self._learned.calibration, self.taught[target]
        return float(record.right[column].sum() / max(record.predicted[column].sum(), 1))

    def cutoffs(self, target_precision: float) -> dict[str, float]:
        """The score from which each taught target was right that often."""
        cutoffs = self._learned.calibration.cutoffs(target_precision).tolist() if self._learned else []
        return {name: cutoffs[column] for name, column in self.taught.items()}

    def trusts_claim(self, label: str) -> bool:
        """Whether the label's keyword in a title is enough, since history has little to say against it."""
        return not self._learned or label not in self.taught or bool(self._learned.trusts_claims[self.taught[label]])
