"""Related issues: cosine similarity over an inverted index, with the newer issue preferred."""

import json
import re
from dataclasses import dataclass

import numpy as np

from triage.issue import Related
from triage.model.features import Block, Excerpt, Terms, Vocabulary, unit_vector
from triage.model.sparse import Table
from triage.model.storage import Array, require
from triage.model.words import key_of, pairs, runs, words

LEVELS = 255
_TEST_NAME = re.compile(r"\btest_\w{1,200}")
_MOST_TERMS = 200
_LEAST_SIMILARITY = 0.05
# A duplicate mostly follows soon after its original. Age is counted in issues, which suits a slow project too.
_AGE_SCALE, _AGE_POWER = 500, 0.22


def _test_templates(text: str) -> list[int]:
    """Parameters are appended to a test's name, so its cases share their beginnings."""
    names = (name.lower().split("_") for name in _TEST_NAME.findall(text))
    return [key_of(f"test:{'_'.join(name[:end])}") for name in names for end in range(2, min(len(name), 6) + 1)]


BLOCKS = (
    Block("title", words, 1.8),
    Block("title", pairs, 0.8),
    Block("title", runs, 0.4),
    Block("title", _test_templates, 1.5),
    Block("prose", words, 1.0),
    Block("prose", pairs, 0.35),
    Block("code", words, 0.7),
    Block("code", pairs, 0.35),
    Block("errors", words, 1.0),
    Block("errors", pairs, 0.7),  # with its numbers masked, an error's signature
    Block("frames", words, 0.5),
    Block("output", words, 0.5),
    Block("output", pairs, 0.25),
)
_SHARES = np.array([block.share for block in BLOCKS])


def index_vector(terms: Terms, vocabulary: Vocabulary) -> tuple[Array, Array]:
    """The rows and values of an issue's most telling terms.

    A term that no indexed issue has still counts in the length, or one shared word would make a duplicate.
    """
    rows, known = vocabulary.find(terms.keys)
    rarity = np.where(known, vocabulary.rarity[rows], vocabulary.highest_rarity)
    keys, values = unit_vector(terms.keys, terms.strengths * _SHARES[terms.blocks] * rarity)
    best = np.argsort(-values, kind="stable")[:_MOST_TERMS]
    keys, values = unit_vector(keys[best], values[best])
    rows, known = vocabulary.find(keys)
    return rows[known], values[known]


@dataclass(frozen=True)
class Index:
    numbers: Array  # ascending
    vocabulary: Vocabulary
    postings: Table  # a row a term, a column an issue, in `LEVELS` steps
    entries: Array  # each issue's `[title, labels]` as UTF-8 JSON, one after another
    entry_starts: Array

    def __post_init__(self) -> None:
        self.postings.check(len(self.vocabulary.keys), len(self.numbers), "index")
        require(self.entry_starts.shape == (len(self.numbers) + 1,), "index")
        require(self.entry_starts[-1] == len(self.entries), "index")

    def related(self, excerpt: Excerpt, number: int, count: int) -> tuple[Related, ...]:
        older = int(np.searchsorted(self.numbers, storable(number)))
        rows, values = index_vector(Terms.of(excerpt, BLOCKS), self.vocabulary)
        similarities = self.postings.product(rows, values, len(self.numbers))[:older] / LEVELS
        places = np.flatnonzero(similarities >= _LEAST_SIMILARITY)
        ranks = similarities[places] * (1 + (older - places) / _AGE_SCALE) ** -_AGE_POWER
        best = places[np.argsort(-ranks, kind="stable")[:count]]
        if len(best) and (closest := similarities.argmax()) not in best and count > 1:
            best[-1] = closest  # age must not hide an exact copy
        return tuple(self._describe(place, similarities[place]) for place in best)

    def _describe(self, place: int, similarity: float) -> Related:
        title, labels = json.loads(self.entries[self.entry_starts[place] : self.entry_starts[place + 1]].tobytes())
        return Related(int(self.numbers[place]), round(min(float(similarity), 1.0), 3), title, tuple(labels))


def storable(number: int) -> int:
    return min(number, np.iinfo(np.int64).max)
