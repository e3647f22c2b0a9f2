"""Brings the arrays of a model file of format 1 or 2 into today's format. No other module knows those formats.

The labels' weights, curves and records carry over as they are, and so does the index. Format 2 kept gravity and the
need for a reproduction in models of their own, whose weights become two more targets. Its corrections by queue and
by the sentence encoder have no counterpart, and its weights were calibrated without the latter. Its own ranking of
duplicates gave no chance, so the bundled weights take its place.
"""

import numpy as np

from triage.model.calibration import BINS, INPUTS, TYPICAL_CURVE, curve, rising
from triage.model.featuriser import SIGNAL_SIZE, mention_trait, signal_trait
from triage.model.index import STILL_OPEN
from triage.model.storage import FORMAT_VERSION, Array
from triage.model.targets import GRAVE, UNREPRODUCIBLE, Group

Arrays = dict[str, Array]

_LINEAR, _CALIBRATION = "learned.linear.", "learned.calibration."
_OLD_INPUTS = ("constant", "margin", "low_bend", "high_bend", "rival", "TITLE", "BODY")
_SIDE_MODELS = {"gravity": (GRAVE, Group.GRAVE), "reproduction": (UNREPRODUCIBLE, Group.UNREPRODUCIBLE)}
_OLD_INDEX = ("index.errors", "index.originals", "index.closed", "index.ranking")
_TRUSTED_CLAIM = 0.7  # format 2 stored how often a claim was right, and added the label from about this share on
_OLD_TRAIT_SIZE = 0.4
# A side model's last traits were the presence of six parts, and two lengths. These are an average issue's.
_USUAL_LAST_TRAITS = np.array([1, 0.5, 0.3, 0.15, 0.3, 0.4, 0.9, 0.4])
_BODY_STRETCH = 1.6  # a side model's vector of a title with its body was about this much longer than the scorer's
# With these two, the gravity of real issues is spread as it was before the migration.
_SHARE_POWER = 0.7
_LOST_LOG_ODDS = 0.8


def migrated(arrays: Arrays) -> Arrays:
    if int(arrays["format_version"]) == FORMAT_VERSION:
        return arrays
    dropped = (f"{_CALIBRATION}corrections.", f"{_LINEAR}mention_weights", "meaning.", *_SIDE_MODELS, *_OLD_INDEX)
    new = {name: array for name, array in arrays.items() if not name.startswith(dropped)}
    if f"{_LINEAR}targets" in arrays:
        new |= _labels(arrays)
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
