"""Scores as format 2 did with the sentence encoder. No newer model learns such a correction, but one may inherit it.

It cannot become part of `LinearModel`: it comes after the curves, and it reads runs of characters that are no terms.
"""

from dataclasses import dataclass, replace

import numpy as np

from triage.config import Config
from triage.model.calibration import INPUTS, log_odds, logistic
from triage.model.encoder import unit
from triage.model.features import Excerpt, Features, Hint
from triage.model.featuriser import SIGNAL_SIZE, signal_trait
from triage.model.scorer import Learned, Scorer
from triage.model.storage import Array, require
from triage.model.targets import Targets
from triage.model.words import MIXER, key_of

# These are format 2's own numbers. Stored weights depend on them, so they must not change.
_SPELLING_BITS = 12  # runs of characters are counted in 2 to this power buckets
_FORM_SHARE = 0.55  # of the form's spelling beside the whole text's
_LEAST_CHANCE = 1e-4  # keeps log-odds finite
_KIND_POWER = 0.4  # how far other projects' view of the kind counts beside this project's own

_SUREST = 0.99  # as for any other score
_LEAST_KIND_CHANCE = 0.01  # what a `Hint.KIND` of 0 stands for


@dataclass(frozen=True)
class Correction:
    """A target's log-odds are `trust` x those by words + `weights` x the meaning and the spelling + `offsets`."""

    encoder: Array  # the `identity` of the encoder that it was learned with
    targets: Array  # case-folded names
    trust: Array
    weights: Array  # a row for each target; the encoder's dimensions come first
    offsets: Array
    claim_chances: Array  # each target's least chance by words when the title claims it
    cue_keys: Array  # the hash of each pair of a label and a cue that history saw often enough
    cue_gains: Array  # by how much that cue's strength is multiplied

    def __post_init__(self) -> None:
        by_target = self.targets, self.trust, self.weights, self.offsets, self.claim_chances
        require(len(set(map(len, by_target))) == 1 and self.weights.shape[1] > 2 * 2**_SPELLING_BITS, "correction")
        require(self.cue_keys.shape == self.cue_gains.shape, "correction")


class CorrectedScorer(Scorer):
    """Takes format 2's steps in their order: the words, the correction, the cues, and the issue's kind."""

    def __init__(
        self, learned: Learned, targets: Targets, handled: int, correction: Correction, config: Config
    ) -> None:
        super().__init__(learned, targets, handled)
        self._correction = correction
        rows = {name: row for row, name in enumerate(correction.targets.tolist())}
        self._rows = {name: rows[name.casefold()] for name in self.taught if name.casefold() in rows}
        self._cue_worths = learned.calibration.coefficients[:, INPUTS.index(Hint.CUE.name)]
        gains = dict(zip(correction.cue_keys.tolist(), correction.cue_gains.tolist(), strict=True))
        self._kind_gains = {
            (config.canonical(label), kind): gains.get(key_of(f"{label.casefold()}\n{kind}"), 1.0)
            for kind, labels in config.playbook.labels.kinds.items()
            for label in labels
            if config.canonical(label) in self.taught
        }
        self._types = list(dict.fromkeys(name for name, _ in self._kind_gains if name in config.types))

    def score(self, features: Features) -> dict[str, float]:
        if features.embedding is None or features.excerpt is None:
            return super().score(features)
        correction, hints = self._correction, features.hints
        cues = {(name, Hint.CUE) for name in self._rows}
        scores = super().score(replace(features, hints={key: hints[key] for key in hints.keys() - cues}))
        shifts = correction.weights @ np.concatenate([features.embedding, _spelling(features.excerpt)])
        for name, row in self._rows.items():
            by_words = max(scores[name], hints.get((name, Hint.CLAIM), 0) * correction.claim_chances[row])
            by_cues = self._cue_worths[self.taught[name]] * hints.get((name, Hint.CUE), 0)
            corrected = (
                correction.trust[row] * log_odds(by_words, _LEAST_CHANCE) + shifts[row] + correction.offsets[row]
            )
            scores[name] = float(logistic(corrected + by_cues))
        self._weigh_kinds(scores, features)
        return {name: round(min(score, _SUREST), 4) for name, score in scores.items()}

    def _weigh_kinds(self, scores: dict[str, float], features: Features) -> None:
        """A kind's cues raise its labels. The types then keep their sum, but the likely kinds get more of it."""
        for (name, kind), gain in self._kind_gains.items():
            if cue := features.traits.get(signal_trait(kind), 0) / SIGNAL_SIZE:
                by_cues = -gain * np.log(max(1 - cue, _LEAST_CHANCE))
                scores[name] = float(logistic(log_odds(scores[name], _LEAST_CHANCE) + by_cues))
        kinds = {name: _LEAST_KIND_CHANCE ** (1 - features.hints.get((name, Hint.KIND), 0)) for name in self._types}
        shares = {name: scores[name] * chance**_KIND_POWER for name, chance in kinds.items()}
        scale = sum(scores[name] for name in shares) / (sum(shares.values()) or 1)
        scores |= {name: share * scale for name, share in shares.items()}


def _spelling(excerpt: Excerpt) -> Array:
    """How the whole issue is spelled, and then how the part that an issue form fills is."""
    whole = _runs(excerpt.title, excerpt.form, excerpt.prose[:1500], excerpt.environment, excerpt.output[:300])
    form = _runs(excerpt.form, excerpt.environment[:150], excerpt.prose[:40])
    return np.concatenate([whole, _FORM_SHARE * form])


def _runs(*pieces: str) -> Array:
    """How often each run of three or four characters occurs, as a vector of length one."""
    text = f" {' '.join(' '.join(pieces).lower().split())} "
    letters = np.frombuffer(text.encode(errors="replace"), dtype=np.uint8).astype(np.uint32)
    threes = letters[:-2] << 16 | letters[1:-1] << 8 | letters[2:]
    runs = np.concatenate([threes, threes[:-1] << 8 | letters[3:]])
    return unit(np.log1p(np.bincount((runs * np.uint32(MIXER)) >> (32 - _SPELLING_BITS), minlength=2**_SPELLING_BITS)))
