"""Turns a language model's confidence in a label or a duplicate, together with the local chance, into one chance."""

import json
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from triage.config import Config
from triage.config.config import BUNDLED
from triage.model.scorer import BINS, INPUTS, Calibration, log_odds, logistic
from triage.model.storage import Array, require

CURVE_FILE = BUNDLED / "opinion.json"  # the curve for labels
_LEAST_CHANCE = 0.001
_LEAST_CONFIDENCE = 0.02  # a model's 0 and 100 mean no more than its 2 and 98


@dataclass(frozen=True)
class OpinionCurve:
    """How often maintainers agreed with what a language model named, and chose what it passed over."""

    unnamed: list[float]  # a constant, and the weight of the local chance
    named: list[float]  # the same, and the weight of the model's confidence
    # Only a curve for labels has a record: how many named labels' scores fell into each bin, and how many were right.
    predicted: list[float] = field(default_factory=list)
    right: list[float] = field(default_factory=list)

    def chances(self, local: Array, in_use: Array | float, confidence: Array) -> Array:
        """The chance that maintainers choose each. The confidence in one that the model did not name is 0.

        No model can know that maintainers have given up a label, so `in_use` bounds this as it does the local chance.
        """
        ours = log_odds(local / np.maximum(in_use, _LEAST_CHANCE), _LEAST_CHANCE)
        theirs = log_odds(confidence, _LEAST_CONFIDENCE)
        unnamed = self.unnamed[0] + self.unnamed[1] * ours
        named = self.named[0] + self.named[1] * ours + self.named[2] * theirs
        # To be named, however faintly, is never worse than to be passed over.
        chances: Array = in_use * logistic(np.where(confidence > 0, np.maximum(named, unnamed), unnamed))
        return chances

    def cutoff(self, target_precision: float) -> float:
        """The score from which a named label is added. All named labels share one record."""
        record = np.array([self.predicted]), np.array([self.right])
        calibration = Calibration(np.zeros(1), np.zeros((1, len(INPUTS))), *record, in_use=np.ones(1))
        return float(calibration.cutoffs(target_precision)[0])


@dataclass(frozen=True)
class OwnCurves:
    """The curves that `learn` has fitted, as a model file stores them: a row for each language model."""

    names: Array
    unnamed: Array
    named: Array
    predicted: Array
    right: Array

    def __post_init__(self) -> None:
        shapes = [each.shape for each in (self.unnamed, self.named, self.predicted, self.right)]
        require(shapes == [(len(self.names), width) for width in (2, 3, BINS, BINS)], "language models' curves")

    @classmethod
    def of(cls, curves: Mapping[str, OpinionCurve]) -> Self:
        return cls(np.array(list(curves)), *map(np.array, zip(*map(astuple, curves.values()), strict=True)))

    def by_name(self) -> dict[str, OpinionCurve]:
        columns = (each.tolist() for each in (self.names, self.unnamed, self.named, self.predicted, self.right))
        return {name: OpinionCurve(*numbers) for name, *numbers in zip(*columns, strict=True)}


def revisable(config: Config) -> list[str]:
    """The labels that the model is asked about. A sub-queue has a claim of its own, which is not scored."""
    return [name for name in config.proposable if config.queue_of(name) in (None, name)]


@cache
def bundled_curve(path: Path = CURVE_FILE) -> OpinionCurve:
    return OpinionCurve(**json.loads(path.read_bytes()))
