"""What each piece of evidence is worth where a history has too few pointers of its own.

`python -m benchmarks.duplicates CORPUS` fits these numbers to the histories of several projects.
"""

import numpy as np

from triage.model.duplicates.evidence import EVIDENCE
from triage.model.storage import Array

# Each weight with the sentence encoder, and without it.
_WEIGHTS = {
    "words": (-1.36, -1.57),
    "embedding": (1.3, 0.0),
    "joined_words": (1.25, -3.56),
    "joined_embedding": (0.8, 0.0),
    "title": (-0.64, 1.82),
    "title_length": (-0.39, -0.33),
    "same_error": (1.12, 1.0),
    "other_names": (0.13, 0.07),
    "age": (-0.35, -0.01),
    "cited": (0.08, -0.37),
    "cited_lately": (0.24, -0.16),
    "points_elsewhere": (0.46, 0.44),
    "is_open": (0.8, -0.57),
    "by_maintainer": (0.06, -0.17),
    "lead": (10.16, 17.13),
    "constant": (-3.28, 3.1),
}


def bundled_weights(*, with_encoder: bool) -> Array:
    """A weight for each entry of `EVIDENCE`, and then the constant."""
    return np.array([_WEIGHTS[name][not with_encoder] for name in (*EVIDENCE, "constant")])
