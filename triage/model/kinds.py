"""The kind of an issue in any repository, by a scorer that learned from the public issues of several projects.

`python -m benchmarks.general_model CORPUS` builds its file.
"""

from functools import cache

import numpy as np

from triage.assessment import Kind
from triage.config.config import BUNDLED
from triage.model.cues.reader import CueTotals
from triage.model.features import Features, Hint, Terms
from triage.model.scorer import Learned, Scorer
from triage.model.storage import read_arrays, unpack
from triage.model.targets import Group, Targets, kind_target

KINDS_FILE = BUNDLED / "kinds.npz"
KINDS = (Kind.BUG, Kind.FEATURE, Kind.DOCS, Kind.TASK, Kind.QUESTION)
KIND_TARGETS = Targets(tuple(map(kind_target, KINDS)), np.full(len(KINDS), Group.KIND, dtype=np.uint8))
_CUE_SIZE = 0.3  # of a kind's cues as a trait, by which they also speak against the other kinds


def kind_features(terms: Terms, has_body: bool, signals: CueTotals) -> Features:
    """The features that mean the same in every repository: the words, and the cues for each kind."""
    cues = {kind_target(kind): signals[kind].strength for kind in KINDS}
    cues[kind_target(Kind.QUESTION)] += signals["just_asking"].strength
    traits = {f"cue{target}": _CUE_SIZE * value for target, value in cues.items() if value}
    return Features(terms, has_body, traits, {(target, Hint.CUE): value for target, value in cues.items()})


def general_kinds(features: Features) -> dict[Kind, float]:
    """The chance of each kind. An issue has exactly one, so they add up to 1."""
    scores = np.array([*_scorer().score(features).values()]) + np.finfo(float).eps
    return dict(zip(KINDS, (scores / scores.sum()).tolist(), strict=True))


@cache
def _scorer() -> Scorer:
    return Scorer(unpack(read_arrays(KINDS_FILE), Learned, "learned."), KIND_TARGETS)
