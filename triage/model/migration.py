"""Brings a model file of format 1, 2 or 3 into today's format, 4. No other module knows those formats.

From formats 1 and 2, the labels' weights, curves and records carry over, and so does the index. Format 2 kept gravity
and the need for a reproduction in side models, whose weights become two more targets. The gains of a label's cues
become one average. Its corrections by queue and its ranking of duplicates are dropped.

What format 2 learned with the sentence encoder becomes a `Correction`, which is saved with the model from then on.
It cannot join `LinearModel`, because it applies after the curves and reads runs of characters that are not terms.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from triage.config import Config
from triage.model.encoder import unit
from triage.model.features import MIXER, Excerpt, Features, Hint, key_of
from triage.model.featuriser import LEAST_KIND_CHANCE, SIGNAL_SIZE, mention_trait, signal_trait
from triage.model.index import STILL_OPEN
from triage.model.scorer import (
    BINS,
    INPUTS,
    LEAST_HISTORY,
    SUREST,
    TYPICAL_CURVE,
    Learned,
    Scorer,
    curve,
    log_odds,
    logistic,
    rising,
)
from triage.model.storage import Array, require
from triage.model.targets import GRAVE, UNREPRODUCIBLE, Group, Targets

# Format 2 computed its correction with these numbers. Stored weights depend on them, so they must not change.
_SPELLING_BITS = 12  # runs of characters are counted in 2 to this power buckets
_FORM_SHARE = 0.55  # the weight of the form's spelling beside that of the whole text
_LEAST_CHANCE = 1e-4  # keeps log-odds finite
_KIND_POWER = 0.4  # how far other projects' view of the kind counts beside this project's own

Arrays = dict[str, Array]

_LINEAR, _CALIBRATION = "learned.linear.", "learned.calibration."
_OLD_INPUTS = ("constant", "margin", "low_bend", "high_bend", "rival", "TITLE", "BODY")
_SIDE_MODELS = {"gravity": (GRAVE, Group.GRAVE), "reproduction": (UNREPRODUCIBLE, Group.UNREPRODUCIBLE)}
_OLD_INDEX = ("index.errors", "index.originals", "index.closed", "index.ranking")
_TRUSTED_CLAIM = 0.7  # format 2 stored how often a claim was right, and added the label from about this share on
_ASSUMED_PER_BIN = 2.0  # perfectly calibrated predictions that format 2 added to a record before it chose a cut-off
_LEAST_GIVEN = 2  # only a label given this often gets those, so that naming a rare label cannot set it
_OLD_TRAIT_SIZE = 0.4
# A side model's last traits were the presence of six parts, and two lengths. These are an average issue's.
_USUAL_LAST_TRAITS = np.array([1, 0.5, 0.3, 0.15, 0.3, 0.4, 0.9, 0.4])
_BODY_STRETCH = 1.6  # a side model's vector of a title with its body was about this much longer than the scorer's
# With these two, the gravity of real issues is spread as it was before the migration.
_SHARE_POWER = 0.7
_LOST_LOG_ODDS = 0.8


def migrated(arrays: Arrays) -> Arrays:
    version = int(arrays["format_version"])
    arrays = _from_format_2(arrays) if version <= 2 else arrays
    return _from_format_3(arrays) if version <= 3 else arrays


def _from_format_3(arrays: Arrays) -> Arrays:
    """Count every label as in use, and every issue learned from as handled, since format 3 recorded neither.

    Its measured accuracy was counted in another way, so it is cleared and no new model is compared with it.
    """
    if f"{_LINEAR}targets" not in arrays:
        return arrays
    return arrays | {
        f"{_CALIBRATION}in_use": np.ones(len(arrays[f"{_LINEAR}targets"])),
        "learned.measured": np.zeros(2),
        "handled": np.array(max(len(arrays["learned.seen"]), LEAST_HISTORY)),
    }


def _from_format_2(arrays: Arrays) -> Arrays:
    dropped = (f"{_CALIBRATION}corrections.", f"{_LINEAR}mention_weights", "meaning.", *_SIDE_MODELS, *_OLD_INDEX)
    new = {name: array for name, array in arrays.items() if not name.startswith(dropped)}
    if f"{_LINEAR}targets" in arrays:
        new |= _labels(arrays)
        new |= _correction(arrays) | _corrected_record(arrays) if "meaning.targets" in arrays else {}
        for piece, (target, group) in _SIDE_MODELS.items():
            side = {name.partition(".")[2]: array for name, array in arrays.items() if name.startswith(f"{piece}.")}
            new |= _with_side_model(new, side, target, group) if side else {}
    return new | (_index(arrays) if "index.numbers" in arrays else {})


def _index(old: Arrays) -> Arrays:
    numbers = old["index.numbers"]
    closed = old.get("index.closed", np.zeros(len(numbers), dtype=bool))
    return {
        "index.records.errors": old.get("index.errors", np.zeros(len(numbers), dtype=np.uint32)),
        "index.records.originals": old.get("index.originals", np.zeros_like(numbers)),
        "index.records.open_until": np.where(closed, numbers[-1], STILL_OPEN),
        "index.records.by_maintainer": np.zeros_like(closed),
    }


def _labels(old: Arrays) -> Arrays:
    targets = old[f"{_LINEAR}targets"]
    coefficients = np.zeros((len(targets), len(INPUTS)))
    usual, with_body = np.split(old[f"{_CALIBRATION}coefficients"], [len(_OLD_INPUTS)], axis=1)
    coefficients[:, [INPUTS.index(name) for name in _OLD_INPUTS]] = usual
    coefficients[:, [INPUTS.index("constant"), INPUTS.index("low_bend")]] += with_body  # nearly every issue has one
    gains = old.get(f"{_CALIBRATION}corrections.cue_gains", np.ones(0))
    coefficients[:, INPUTS.index("CUE")] = TYPICAL_CURVE[INPUTS.index("CUE")] * (gains.mean() if len(gains) else 1)
    claims = old.get(f"{_CALIBRATION}corrections.claim_chances", np.zeros(len(targets)))
    return {
        f"{_LINEAR}traits": np.array([mention_trait(name) for name in targets.tolist()]),
        f"{_LINEAR}trait_weights": old[f"{_LINEAR}mention_weights"],
        f"{_CALIBRATION}coefficients": rising(coefficients),
        "learned.trusts_claims": claims >= _TRUSTED_CLAIM,
    }


def _correction(old: Arrays) -> Arrays:
    names = [name.casefold() for name in old[f"{_LINEAR}targets"].tolist()]
    claims = dict(zip(names, old.get(f"{_CALIBRATION}corrections.claim_chances", np.zeros(len(names))), strict=True))
    arrays = {name: old[f"meaning.{name}"] for name in ("encoder", "targets", "trust", "weights", "offsets")}
    arrays |= {name: old.get(f"{_CALIBRATION}corrections.{name}", np.zeros(0)) for name in ("cue_keys", "cue_gains")}
    arrays["claim_chances"] = np.array([claims.get(name, 0.0) for name in arrays["targets"].tolist()])
    return {f"correction.{name}": array for name, array in arrays.items()}


def _corrected_record(old: Arrays) -> Arrays:
    """The record counted scores by words alone, so it misses the labels that only the correction foretells.

    The correction was itself calibrated on held-out issues, so its labels keep the predictions that format 2 assumed.
    """
    predicted, right = old[f"{_CALIBRATION}predicted"], old[f"{_CALIBRATION}right"]
    is_corrected = np.isin([name.casefold() for name in old[f"{_LINEAR}targets"].tolist()], old["meaning.targets"])
    is_known = np.rint(right.sum(axis=1)) >= _LEAST_GIVEN  # issues were weighted, so the sums are not whole
    assumed = _ASSUMED_PER_BIN * (is_corrected & is_known)[:, None]
    return {
        f"{_CALIBRATION}predicted": predicted + assumed,
        f"{_CALIBRATION}right": right + assumed * (np.arange(BINS) + 0.5) / BINS,
    }


def _with_side_model(new: Arrays, side: Arrays, target: str, group: Group) -> Arrays:
    """The arrays that change when a side model becomes one more target.

    It had a column for each grave label, and gave the chance of any. An average of the columns would understate that,
    so each counts for somewhat more than its label's share.
    """
    terms, signals = len(side["vocabulary.keys"]), side["signals"].tolist()
    weights = side["weights"].astype(float) @ np.exp(side["bias"] - np.logaddexp.reduce(side["bias"])) ** _SHARE_POWER
    of_terms, of_signals, of_shape = np.split(weights, [terms, terms + len(signals)])
    keys = new[f"{_LINEAR}vocabulary.keys"]
    places = np.searchsorted(side["vocabulary.keys"], keys) % terms
    of_terms = _BODY_STRETCH * of_terms[places] * (side["vocabulary.keys"][places] == keys)
    # The weights are shrunk until they fit a byte at the labels' scale, and the curve's slope makes up for it.
    shrink = max(np.abs(of_terms).max() / (127 * new[f"{_LINEAR}scale"]), 1)
    steps = np.rint(of_terms / shrink / new[f"{_LINEAR}scale"])
    size, starts = len(new[f"{_LINEAR}targets"]), new[f"{_LINEAR}weights.starts"]
    traits = list(dict.fromkeys([*new[f"{_LINEAR}traits"].tolist(), *map(signal_trait, signals)]))
    trait_weights = np.pad(new[f"{_LINEAR}trait_weights"], ((0, len(traits) - len(new[f"{_LINEAR}traits"])), (0, 1)))
    rows = [traits.index(signal_trait(name)) for name in signals]
    trait_weights[rows, -1] = of_signals * _OLD_TRAIT_SIZE / SIGNAL_SIZE / shrink
    bias = np.logaddexp.reduce(side["bias"]) + _OLD_TRAIT_SIZE * of_shape @ _USUAL_LAST_TRAITS
    slope, _, constant = side["calibration"]
    appended = {
        f"{_LINEAR}targets": target,
        f"{_LINEAR}bias": bias / shrink,
        f"{_CALIBRATION}groups": group,
        f"{_CALIBRATION}coefficients": curve(constant=constant + _LOST_LOG_ODDS, margin=slope * shrink),
        f"{_CALIBRATION}predicted": np.zeros(BINS),
        f"{_CALIBRATION}right": np.zeros(BINS),
        "learned.trusts_claims": False,
    }
    return {name: np.concatenate([new[name], [value]]) for name, value in appended.items()} | {
        f"{_LINEAR}traits": np.array(traits),
        f"{_LINEAR}trait_weights": trait_weights,
        f"{_LINEAR}weights.starts": starts + np.arange(len(starts)),
        f"{_LINEAR}weights.columns": np.insert(new[f"{_LINEAR}weights.columns"].astype(np.uint16), starts[1:], size),
        f"{_LINEAR}weights.values": np.insert(new[f"{_LINEAR}weights.values"], starts[1:], steps),
    }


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

    def score(self, batch: Sequence[Features]) -> list[dict[str, float]]:
        return list(map(self._corrected, batch))

    def _corrected(self, features: Features) -> dict[str, float]:
        if features.embedding is None or features.excerpt is None:
            return super().score([features])[0]
        correction, hints = self._correction, features.hints
        cues = {(name, Hint.CUE) for name in self._rows}
        [scores] = super().score([replace(features, hints={key: hints[key] for key in hints.keys() - cues})])
        shifts = correction.weights @ np.concatenate([features.embedding, _spelling(features.excerpt)])
        for name, row in self._rows.items():
            by_words = max(scores[name], hints.get((name, Hint.CLAIM), 0) * correction.claim_chances[row])
            by_cues = self._cue_worths[self.taught[name]] * hints.get((name, Hint.CUE), 0)
            corrected = (
                correction.trust[row] * log_odds(by_words, _LEAST_CHANCE) + shifts[row] + correction.offsets[row]
            )
            scores[name] = float(logistic(corrected + by_cues))
        self._weigh_kinds(scores, features)
        return {name: round(min(score, SUREST), 4) for name, score in scores.items()}

    def _weigh_kinds(self, scores: dict[str, float], features: Features) -> None:
        """A kind's cues raise its labels. The types then keep their sum, but the likely kinds get more of it."""
        for (name, kind), gain in self._kind_gains.items():
            if cue := features.traits.get(signal_trait(kind), 0) / SIGNAL_SIZE:
                by_cues = -gain * np.log(max(1 - cue, _LEAST_CHANCE))
                scores[name] = float(logistic(log_odds(scores[name], _LEAST_CHANCE) + by_cues))
        kinds = {name: LEAST_KIND_CHANCE ** (1 - features.hints.get((name, Hint.KIND), 0)) for name in self._types}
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
