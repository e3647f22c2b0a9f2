"""Corrects the labels' chances by what the sentence encoder makes of an issue, where words have little to go on."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from triage.config import Config
from triage.config.labels import Label
from triage.model.encoder import Encoder, unit
from triage.model.features import Excerpt
from triage.model.keywords import logistic
from triage.model.storage import Array, require
from triage.model.words import MIXER

_DESCRIPTION_WORTH = 5.0  # in log-odds, for a cosine with an area's description that is 1 above the other areas'
_DESCRIPTION_COST = 1.0  # in log-odds; without it, the areas that resemble an issue would come out too sure
_SPELLING_BITS = 12  # runs of characters are counted in 2 to this power buckets
_FORM_SHARE = 0.55  # of the form's spelling beside the whole text's, chosen by cross-validation
_SUREST = 1e-4  # how near to 0 or 1 a chance may be when it is turned into log-odds
_PREFIX = re.compile(r"^(?:\w+ ?[:/] ?|[A-Z]-)")


@dataclass(frozen=True)
class Meaning:
    """Corrections learned from a small history with the sentence encoder.

    A target's new log-odds are `trust` x its log-odds by words + `weights` x `views` + `offsets`.
    """

    encoder: Array  # the `identity` of the encoder that it was learned with
    targets: Array  # case-folded names
    trust: Array
    weights: Array  # a row for each target
    offsets: Array

    def __post_init__(self) -> None:
        require(self.targets.shape == self.trust.shape == self.offsets.shape == self.weights.shape[:1], "meaning")


class MeaningBlend:
    """One correction for each of a configuration's targets, from its history or else from its description."""

    def __init__(
        self, encoder: Encoder, meaning: Meaning | None, config: Config, names: Sequence[str], taught: Collection[str]
    ) -> None:
        """Prepare the corrections for `names`. `taught` are those of them that the word model has learned."""
        self._encoder = encoder
        self._corrections = _from_descriptions(encoder, config, [name for name in config.areas if name not in taught])
        if meaning and str(meaning.encoder) == encoder.identity:
            rows = zip(meaning.trust, meaning.weights, meaning.offsets, strict=True)
            self._corrections |= dict(zip(meaning.targets.tolist(), rows, strict=True))
        self._names = [name.casefold() for name in names]

    def correct(self, chances: Array, excerpt: Excerpt) -> Array:
        if not self._corrections:
            return chances
        vector, odds = np.concatenate(views(self._encoder, excerpt)), log_odds(chances)
        corrected = chances.copy()
        for place, name in enumerate(self._names):
            if name in self._corrections:
                trust, weights, offset = self._corrections[name]
                corrected[place] = logistic(trust * odds[place] + weights @ vector[: len(weights)] + offset)
        return corrected


def views(encoder: Encoder, excerpt: Excerpt) -> tuple[Array, Array]:
    """Two vectors that see what single words miss: the issue's meaning, and how all of it is spelled and laid out."""
    whole = _spelling(excerpt.title, excerpt.form, excerpt.prose[:1500], excerpt.environment, excerpt.output[:300])
    form = _spelling(excerpt.form, excerpt.environment[:150], excerpt.prose[:40])  # what an issue form puts there
    return encoder.vector(excerpt), np.concatenate([whole, _FORM_SHARE * form])


def _spelling(*pieces: str) -> Array:
    """How often each run of three or four characters occurs, as a vector of length one."""
    text = f" {' '.join(' '.join(pieces).lower().split())} "
    letters = np.frombuffer(text.encode(errors="replace"), dtype=np.uint8).astype(np.uint32)
    threes = letters[:-2] << 16 | letters[1:-1] << 8 | letters[2:]
    runs = np.concatenate([threes, threes[:-1] << 8 | letters[3:]])
    return unit(np.log1p(np.bincount((runs * np.uint32(MIXER)) >> (32 - _SPELLING_BITS), minlength=2**_SPELLING_BITS)))


def log_odds(chances: Array) -> Array:
    bounded = np.clip(chances, _SUREST, 1 - _SUREST)
    odds: Array = np.log(bounded / (1 - bounded))
    return odds


def _from_descriptions(encoder: Encoder, config: Config, areas: list[str]) -> dict[str, tuple[float, Array, float]]:
    """Make corrections that favour the areas whose descriptions are closest to an issue in meaning.

    Their weights cover only the first of the `views`.
    """
    if len(areas) < 2:
        return {}
    vectors = np.array([encoder.encode_text(_in_words(config.proposable[name])) for name in areas])
    weights = _DESCRIPTION_WORTH * (vectors - vectors.mean(axis=0))
    return {name.casefold(): (1.0, row, -_DESCRIPTION_COST) for name, row in zip(areas, weights, strict=True)}


def _in_words(label: Label) -> str:
    """Describe a label for the encoder, without a prefix such as `area: ` or `A-`."""
    name = _PREFIX.sub("", label.name).replace("-", " ")
    return f"{name}. {label.description}" if label.description else name
