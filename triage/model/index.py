"""The index of a repository's issues: their words in an inverted table, and what else tells a duplicate."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from triage.issue import Related
from triage.model.encoder import Vectors
from triage.model.features import Excerpt, TermBlock, Terms, Vocabulary, unit_vector
from triage.model.sparse import Table
from triage.model.storage import Array, require
from triage.model.words import key_of, pairs, runs, words

LEVELS = 255  # a stored weight is a whole number of these steps
_MOST_TERMS = 200  # of one issue; the most telling are kept
_TEST_NAME = re.compile(r"\btest_\w{1,200}")
_VARYING = re.compile(r"\S*[\d/\\]\S*")  # paths, addresses and line numbers differ between reports of one error


def _test_templates(text: str) -> list[int]:
    """Return keys for the beginnings of each test's name, which the variants of one test share."""
    names = (name.lower().split("_") for name in _TEST_NAME.findall(text))
    return [key_of(f"test:{'_'.join(name[:end])}") for name in names for end in range(2, min(len(name), 6) + 1)]


BLOCKS = (
    TermBlock("title", words, 1.8),
    TermBlock("title", pairs, 0.8),
    TermBlock("title", runs, 0.4),
    TermBlock("title", _test_templates, 1.5),
    TermBlock("prose", words, 1.0),
    TermBlock("prose", pairs, 0.35),
    TermBlock("code", words, 0.7),
    TermBlock("code", pairs, 0.35),
    TermBlock("errors", words, 1.0),
    TermBlock("errors", pairs, 0.7),  # with its numbers masked, an error's signature
    TermBlock("frames", words, 0.5),
    TermBlock("output", words, 0.5),
    TermBlock("output", pairs, 0.25),
)
_SHARES = np.array([block.share for block in BLOCKS])


def word_vector(terms: Terms, vocabulary: Vocabulary) -> tuple[Array, Array]:
    """The keys, ascending, and the values of an issue's most telling terms. The vector has length one.

    A term that the vocabulary lacks counts as the rarest, or one shared word would make a duplicate.
    """
    rows, known = vocabulary.find(terms.keys)
    rarity = np.where(known, vocabulary.rarity[rows], vocabulary.highest_rarity)
    keys, values = unit_vector(terms.keys, terms.strengths * _SHARES[terms.blocks] * rarity)
    best = np.sort(np.argsort(-values, kind="stable")[:_MOST_TERMS])
    return unit_vector(keys[best], values[best])


def in_vocabulary(keys: Array, values: Array, vocabulary: Vocabulary) -> tuple[Array, Array]:
    """The rows and values of the terms that the vocabulary has."""
    rows, known = vocabulary.find(keys)
    return rows[known], values[known]


def error_key(excerpt: Excerpt) -> int:
    """Hash an issue's last error with the file that raised it. Returns 0 when there is no error."""
    error, frame = excerpt.errors.rpartition("\n")[2], excerpt.frames.rpartition("\n")[2].rpartition("/")[2]
    return key_of(" ".join([*_VARYING.sub("", error).split(), frame])) if error else 0


@dataclass(frozen=True)
class Index:
    """A repository's issues, stored to be searched. A model file of format 1 lacks the fields that may be None."""

    numbers: Array  # ascending
    vocabulary: Vocabulary
    postings: Table  # a row for each term, a column for each issue
    entries: Array  # each issue's `[title, labels]` as UTF-8 JSON, one after another
    entry_starts: Array
    errors: Array | None = None  # each issue's `error_key`
    originals: Array | None = None  # the number of the issue that each is a recorded duplicate of, or 0
    closed: Array | None = None  # None when the history shows no state
    newest: Array | None = None  # when its newest issue was opened, in seconds since 1970
    vectors: Vectors | None = None  # None when it was made without a sentence encoder
    ranking: Array | None = None  # weights learned from its own duplicates, where those beat the general ones

    def __post_init__(self) -> None:
        self.postings.check(len(self.vocabulary.keys), len(self.numbers), "index")
        require(self.entry_starts.shape == (len(self.numbers) + 1,), "index")
        require(self.entry_starts[-1] == len(self.entries), "index")
        columns = self.errors, self.originals, self.closed, self.vectors.fingerprints if self.vectors else None
        require(all(column is None or column.shape == self.numbers.shape for column in columns), "index")

    @property
    def complete_until(self) -> datetime | None:
        return None if self.newest is None else datetime.fromtimestamp(int(self.newest), UTC)

    def similarities(self, keys: Array, values: Array) -> Array:
        """The cosine of each issue's words with a `word_vector`."""
        return self.postings.product(*in_vocabulary(keys, values, self.vocabulary), len(self.numbers)) / LEVELS

    def describe(self, place: int) -> Related:
        title, labels = json.loads(self.entries[self.entry_starts[place] : self.entry_starts[place + 1]].tobytes())
        closed = None if self.closed is None else bool(self.closed[place])
        return Related(int(self.numbers[place]), title=title, labels=tuple(labels), closed=closed)


def storable(number: int) -> int:
    """Cap an issue's number at the largest that the index can hold."""
    return min(number, np.iinfo(np.int64).max)
