"""Estimates the chance that people will give an issue one of a few labels, such as those that mean "grave"."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from triage.assessment import Finding
from triage.model.explanation import is_telling
from triage.model.features import BODY_SHARES, TITLE_SHARES, Excerpt, Terms, Vocabulary
from triage.model.keywords import logistic
from triage.model.storage import Array, require
from triage.model.words import WORD, forms

# The first three constants were chosen by cross-validation.
_BODY_LENGTH = 1.4  # of the body's vector, where the title's has length 1
_TERMS_OF_A_FULL_BODY = 150  # a shorter body counts for less, or each of its few words would count for too much
_TRAIT_SIZE = 0.4  # of a trait: a cue signal, the presence of a part, or the length of the prose or the code
_PARTS_THAT_COUNT = ("prose", "code", "errors", "frames", "output", "environment")
_LOG_OF_LONG_TEXT = 6  # about 400 characters
_MOST_WORDS_SHOWN = 3  # as evidence
_SMALLEST_CHANCE = 1e-6  # keeps the log-odds finite


@dataclass(frozen=True)
class Resemblance:
    """One logistic regression for each label, joined as independent chances and then calibrated."""

    vocabulary: Vocabulary
    signals: Array  # the names of the cue signals that it reads
    weights: Array  # a column for each label; a row for each term, and then for each trait
    bias: Array
    calibration: Array  # the slope, and the constants for an issue without a body and with one

    def __post_init__(self) -> None:
        rows = len(self.vocabulary.keys) + len(self.signals) + len(_PARTS_THAT_COUNT) + 2
        require(self.signals.dtype.kind == "U" and self.calibration.shape == (3,), "resemblance")
        require(self.bias.ndim == 1 and self.weights.shape == (rows, len(self.bias)), "resemblance")

    def judge(self, excerpt: Excerpt, terms: Terms, signals: Mapping[str, float]) -> Finding:
        """Estimate the chance for one issue. `signals` says how strongly the cues speak for each signal."""
        rows, values = describe(excerpt, terms, [signals.get(name, 0.0) for name in self.signals], self.vocabulary)
        margins = values @ self.weights[rows] + self.bias
        slope, *constants = self.calibration
        log_odds = slope * log_odds_of_any(margins) + constants[bool(excerpt.body.strip())]
        words = self._telling_words(excerpt.title, int(margins.argmax()))
        return Finding(confidence=float(logistic(log_odds)), evidence=", ".join(words))

    def _telling_words(self, title: str, column: int) -> list[str]:
        """The title's words that speak most for the likeliest label."""
        words = list(filter(is_telling, dict.fromkeys(WORD.findall(title))))
        rows, known = self.vocabulary.find(np.array([forms(word)[0] for word in words], dtype=np.uint32))
        pulls = self.weights[rows, column] * known
        return [words[place] for place in np.argsort(-pulls, kind="stable")[:_MOST_WORDS_SHOWN] if pulls[place] > 0]


def describe(excerpt: Excerpt, terms: Terms, signals: list[float], vocabulary: Vocabulary) -> tuple[Array, Array]:
    """An issue as the rows and values of a sparse vector: its terms, then its traits. A row may come twice."""
    title_rows, title = vocabulary.weigh(terms, TITLE_SHARES)
    body_rows, body = vocabulary.weigh(terms, BODY_SHARES)
    body = body * (_BODY_LENGTH * min(len(body) / _TERMS_OF_A_FULL_BODY, 1) ** 0.5)
    has_part = [bool(getattr(excerpt, part)) for part in _PARTS_THAT_COUNT]
    lengths = np.log1p([len(excerpt.prose), len(excerpt.code)]) / _LOG_OF_LONG_TEXT
    traits = _TRAIT_SIZE * np.array([*signals, *has_part, *lengths], dtype=np.float32)
    trait_rows = len(vocabulary.keys) + np.arange(len(traits))
    return np.concatenate([title_rows, body_rows, trait_rows]), np.concatenate([title, body, traits])


def log_odds_of_any(margins: Array) -> Array:
    """The log-odds that at least one label is given, when the last axis holds each label's log-odds."""
    log_chance_of_none = np.minimum(-np.logaddexp(0, margins).sum(axis=-1), -_SMALLEST_CHANCE)
    return np.asarray(np.log(-np.expm1(log_chance_of_none)) - log_chance_of_none)
