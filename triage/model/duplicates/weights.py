"""What each piece of evidence is worth where a history has too few pointers of its own.

`python -m benchmarks.duplicates CORPUS` fits these numbers to the histories of several projects.
"""

import numpy as np

from triage.model.duplicates.evidence import EVIDENCE
from triage.model.storage import Array

# Each weight with the sentence encoder, and without it.
_WEIGHTS = {
    "words": (-1.41, -1.61),
    "meaning": (1.24, 0.0),
    "joined_words": (1.1, -3.75),
    "joined_meaning": (0.7, 0.0),
    "title": (-0.62, 1.83),
    "same_error": (1.02, 0.92),
    "other_names": (0.08, 0.03),
    "age": (-0.34, 0.0),
    "cited": (0.09, -0.36),
    "cited_lately": (0.19, -0.18),
    "points_elsewhere": (0.45, 0.42),
    "is_open": (0.73, -0.63),
    "by_maintainer": (0.06, -0.16),
    "lead": (10.49, 17.39),
    "constant": (-2.93, 3.38),
}


def bundled_weights(*, with_encoder: bool) -> Array:
    """A weight for each entry of `EVIDENCE`, and then the constant."""
    return np.array([_WEIGHTS[name][not with_encoder] for name in (*EVIDENCE, "constant")])
