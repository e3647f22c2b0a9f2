"""The index of a repository's issues: their words in an inverted table, and what else tells a duplicate."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

import numpy as np

from triage.issue import Related
from triage.model.encoder import Vectors
from triage.model.features import Excerpt, TermBlock, Terms, Vocabulary, key_of, pairs, runs, unit_vector, words
from triage.model.storage import Array, SparseTable, require
from triage.support.patterns import regex

LEVELS = 255  # a stored weight is a whole number of these steps
STILL_OPEN = np.iinfo(np.int64).max
MOST_TERMS = 200  # the terms of one issue that are kept, the most telling first
_TEST_NAME = regex(r"\btest_\w{1,200}")
_VARYING = regex(r"\S*[\d/\\]\S*")  # paths, addresses and line numbers differ between reports of one error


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
    best = np.sort(np.argsort(-values, kind="stable")[:MOST_TERMS])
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
class Records:
    """What is known of the indexed issues besides their words."""

    errors: Array  # each issue's `error_key`
    originals: Array  # the number of the issue that each is a recorded duplicate of, or 0
    open_until: Array  # the number of the last issue that was opened before each was closed, or `STILL_OPEN`
    by_maintainer: Array


@dataclass(frozen=True)
class Pointers:
    """Each time that maintainers pointed from one issue to another, by citing it or by marking a duplicate.

    An issue is also found by the words of those that were pointed to it. Their vectors are added to its own, and the
    lengths of those sums are kept here, so that a search needs only each single issue's cosine.
    """

    sources: Array  # numbers, ascending
    targets: Array
    word_lengths: Array  # the length of the target's sum, once this source has joined it
    embedding_lengths: Array

    def __post_init__(self) -> None:
        require(len({column.shape for column in vars(self).values()}) == 1, "index")


NO_POINTERS = Pointers(*np.zeros((2, 0), dtype=np.int64), *np.zeros((2, 0)))


@dataclass(frozen=True)
class Index:
    """A repository's issues, stored to be searched."""

    numbers: Array  # ascending
    vocabulary: Vocabulary
    postings: SparseTable  # a row for each term, a column for each issue
    entries: Array  # each issue's `[title, labels]` as UTF-8 JSON, one after another
    entry_starts: Array
    records: Records
    pointers: Pointers = NO_POINTERS
    newest: Array | None = None  # when its newest issue was opened, in seconds since 1970
    vectors: Vectors | None = None  # None when it was made without a sentence encoder
    weights: Array | None = None  # the weights of `finder.EVIDENCE`, if this history has taught its own

    def __post_init__(self) -> None:
        self.postings.check(len(self.vocabulary.keys), len(self.numbers), "index")
        require(self.entry_starts.shape == (len(self.numbers) + 1,), "index")
        require(self.entry_starts[-1] == self.entries.nbytes, "index")
        records = self.records
        columns = [records.errors, records.originals, records.open_until, records.by_maintainer]
        columns += [self.vectors.fingerprints] if self.vectors else []
        require(all(column.shape == self.numbers.shape for column in columns), "index")

    @property
    def complete_until(self) -> datetime | None:
        return None if self.newest is None else datetime.fromtimestamp(int(self.newest), UTC)

    def similarities(self, keys: Array, values: Array) -> Array:
        """The cosine of each issue's words with a `word_vector`."""
        return self.postings.product(*in_vocabulary(keys, values, self.vocabulary), len(self.numbers)) / LEVELS

    def describe(self, number: int) -> Related:
        """The issue as it was when indexed. If no issue is closed, the history may lack states, so none is given."""
        place = int(np.searchsorted(self.numbers, number))
        title, labels = json.loads(self.entries[self.entry_starts[place] : self.entry_starts[place + 1]].tobytes())
        closed = bool(self.records.open_until[place] != STILL_OPEN) if self._shows_states else None
        return Related(number, title=title, labels=tuple(labels), closed=closed)

    @cached_property
    def _shows_states(self) -> bool:
        return bool((self.records.open_until != STILL_OPEN).any())


def final_originals(numbers: Array, originals: Array) -> Array:
    """For each of the ascending numbers, the place where its chain of duplicates ends, which is mostly its own."""
    own, named = np.arange(len(numbers)), places_of(originals, numbers)
    places = np.where(named >= 0, named, own)
    for _ in range(4):  # each turn doubles the length of the chains that are followed
        places = places[places]
    return np.where(named[places] < 0, places, own)  # issues that name one another stay as they are


def places_of(wanted: Array, numbers: Array) -> Array:
    """The place of each wanted number among the ascending ones, or -1."""
    places = np.searchsorted(numbers, wanted)
    return np.where(np.append(numbers, -1)[places] == wanted, places, -1)


def storable(number: int) -> int:
    """Cap an issue's number at the largest that the index can hold."""
    return min(number, np.iinfo(np.int64).max)
