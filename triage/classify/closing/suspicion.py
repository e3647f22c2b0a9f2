"""How likely a clause is to tell of a fault or a wish, as learned from model-written and model-labelled examples.

Each word is weighed in its context, and the clause is harmless only if every word is. So a harmless word can never
make up for a suspect one. `python -m benchmarks.suspicion` builds the file of weights.
"""

import math
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from triage.classify import english
from triage.classify.closing.clauses import Clause, word_classes
from triage.model.words import key_of

SUSPICION_FILE = Path(__file__).with_name("suspicion.npz")
PRIOR = -4.0  # the log-odds of a word before its features are added

_PARTS_OF_SPEECH = ("AUXILIARIES", "DETERMINERS", "PREPOSITIONS", "FILLERS")
_CLASSES = ("trouble", "outcomes", "wanting", "knowing", "advice", "choice", "sources", "materials", "working")
_ENDING = re.compile(r"(?:ing|ed|ly|s|)$")


def suspicion(clause: Clause) -> float:
    """The chance that at least one word is suspect."""
    weights = _weights()
    log_odds = (PRIOR + sum(weights.get(key_of(name), 0) for name in word) for word in features(clause))
    return 1 - math.prod(1 / (1 + math.exp(each)) for each in log_odds)


def features(clause: Clause) -> Iterator[list[str]]:
    """The names of each word's features: the word, its neighbours, and what the clause has said before it."""
    setting = clause.look
    words = ("^", f"^{clause.joiner}", *clause.words, "$")
    classes, shapes = zip(*map(_class_and_shape, words), strict=True)
    of_the_clause = [f"opens {setting} {classes[2]}", f"opens {setting} {shapes[2:4]}", f"joins {setting} {words[1]}"]
    of_the_clause.append(f"follows {_class_and_shape(clause.before)[1]} {words[1]} {shapes[2]}")
    for at in range(2, len(words) - 1):
        earlier = set(classes[2:at])
        told = "goal" if "WANTING" in earlier else "personal" if earlier & {"i", "we"} else setting
        mood = setting if setting == "question" else told
        names = [*of_the_clause, f"mood {mood}", f"mood {mood} {classes[at]}", f"mood {mood} {shapes[at - 1 : at + 1]}"]
        for view, row in (("word", words), ("class", classes)):
            names += (f"{view} {row[at]}", f"{view} {row[at - 1]} [{row[at]}]", f"{view} [{row[at]}] {row[at + 1]}")
        names += (f"around {shapes[at - 1 : at + 2]}", f"behind {shapes[at - 2 : at + 1]}")
        yield [*names, *(f"after {each}" for each in sorted(earlier))]


@lru_cache(maxsize=10_000)
def _class_and_shape(word: str) -> tuple[str, str]:
    """A word of grammar is its own class, and its shape is its part of speech. An unlisted word has only its ending."""
    if word in english.GRAMMAR or not word[0].isalpha():
        return word, next((name for name in _PARTS_OF_SPEECH if word in getattr(english, name)), word)
    listed = next((name.upper() for name in _CLASSES if word in getattr(word_classes(), name)), None)
    listed = listed or ("COURTESY" if word in english.COURTESY else None)
    return (listed or f"-{_ENDING.findall(word)[0]}",) * 2


@cache
def _weights() -> dict[int, float]:
    with np.load(SUSPICION_FILE, allow_pickle=False) as arrays:
        return dict(zip(arrays["features"].tolist(), arrays["weights"].tolist(), strict=True))
