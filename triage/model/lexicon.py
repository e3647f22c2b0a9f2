"""The English words that public issues of several projects use, known only by their hashes.

`python -m benchmarks.general_model CORPUS` builds the file.
"""

import re
from functools import cache

import numpy as np

from triage.config.config import BUNDLED
from triage.model.words import key_of

LEXICON_FILE = BUNDLED / "lexicon.npz"

_INFLECTED = re.compile(r"\w{2}(?:[^sui]s|ed)$")


def is_english(word: str) -> bool:
    return key_of(word) in _words()["english"]


def may_be_verb(word: str) -> bool:
    """An inflected word counts as a verb unless it is known as a noun."""
    key = key_of(word)
    return key in _words()["verbs"] or (_INFLECTED.search(word) is not None and key not in _words()["nouns"])


@cache
def _words() -> dict[str, frozenset[int]]:
    with np.load(LEXICON_FILE, allow_pickle=False) as arrays:
        return {name: frozenset(arrays[name].tolist()) for name in arrays}
