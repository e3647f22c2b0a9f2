"""The issues that a new one is compared with, from the index or seen since, and how their words and titles compare."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import zip_longest
from typing import NamedTuple, Self

import numpy as np

from triage.issue import Issue, Related
from triage.model.encoder import Encoder
from triage.model.features import EVERYDAY_WORDS, Excerpt, Terms, Vocabulary, forms, words
from triage.model.index import BLOCKS, MOST_TERMS, NO_POINTERS, Index, error_key, places_of, storable, word_vector
from triage.model.storage import Array
from triage.support.patterns import regex

MOST_RECENT = 2000  # issues held beside the index; beyond that, the one seen longest ago is dropped
_RECOUNT_GROWTH = 1.25  # with no index, words are counted again once the candidates have grown by this factor
_EVERYDAY_RARITY = 0.1  # the rarity given to words such as "the", which a handful of issues cannot show to be common
# What is compared of a recent issue, besides its words and its sentence vector.
_RECORD = [("number", "i8"), ("error", "u4"), ("original", "i8"), ("is_open", "?"), ("by_maintainer", "?")]

_TOKEN = regex(r"`?\w{1,200}(?:(?:\.|::|/)\w{1,200}){0,8}")
# Code in backticks, a path, a symbol such as `a.b`, `a_b` or `aB`, or a type such as `float16`.
_NAME = regex(r"^`|[_./:]|[a-z][A-Z]|[A-Za-z]\d")
_CALLED = regex(r"\b(\w+)\(")
_TEST = regex(r"test_?\w{4}")
_FILE_ENDING = regex(r"\.(?:c|cc|cpp|go|h|java|js|md|py|rs|ts)$")
_VERSION = regex(r"`?v?[\d.]+")
_PLATFORMS = frozenset("android arm cpu cuda freebsd gpu ios linux macos mps rocm tpu wasm windows xpu".split())  # noqa: SIM905
_SAME_PATTERN = 0.5  # the share of the longer title's words that two titles of one pattern have in common


class Profile(NamedTuple):
    """What is compared of one issue."""

    excerpt: Excerpt
    terms: Terms
    error: int
    embedding: Array | None

    @classmethod
    def of(cls, excerpt: Excerpt, encoder: Encoder | None) -> Self:
        embedding = encoder.vector(excerpt) if encoder else None
        return cls(excerpt, Terms.of(excerpt, BLOCKS), error_key(excerpt), embedding)


@dataclass(frozen=True)
class Matches:
    """How one issue compares with many: parallel arrays, with an entry for each of those."""

    numbers: Array
    words: Array  # the cosine of their words
    embeddings: Array  # the cosine of their sentence vectors, or 0
    errors: Array  # their `error_key`
    originals: Array  # the number that each is a recorded duplicate of, or 0
    is_open: Array
    by_maintainer: Array

    def __getitem__(self, places: Array | slice) -> Self:
        return type(self)(*(column[places] for column in vars(self).values()))

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(np.append, vars(self).values(), vars(other).values()))


class _Recent(NamedTuple):
    issue: Issue
    profile: Profile
    row: int  # in the tables of `Candidates`


class Candidates:
    """The indexed and the recent issues. One that is added replaces what the index holds under its number."""

    def __init__(self, index: Index | None) -> None:
        self._index = index
        self.pointers = index.pointers if index else NO_POINTERS
        self._recent: dict[int, _Recent] = {}
        self._records = np.zeros(MOST_RECENT, _RECORD)
        self._keys = np.zeros((MOST_RECENT, MOST_TERMS), np.uint32)  # each row is a `word_vector`, filled up with zeros
        self._values = np.zeros((MOST_RECENT, MOST_TERMS), np.float32)
        self._embeddings = np.zeros((MOST_RECENT, 0), np.float32)  # the first embedding sets the width
        self._vocabulary = index.vocabulary if index else _vocabulary_of([])
        self._counted = 0  # with no index: the number of issues that the vocabulary was made from

    def add(self, issue: Issue, profile: Profile) -> None:
        if issue.looks_like_the_queue:
            return
        number = storable(issue.number)
        if self._index and (place := places_of(np.array(number), self._index.numbers)) >= 0:
            issue = replace(issue, duplicate_of=issue.duplicate_of or int(self._index.records.originals[place]))
        row = len(self._recent)
        if number in self._recent or row == MOST_RECENT:
            row = self._recent.pop(number if number in self._recent else next(iter(self._recent))).row
        self._recent[number] = _Recent(issue, profile, row)
        if profile.embedding is not None:
            if not self._embeddings.size:
                self._embeddings = np.zeros((MOST_RECENT, len(profile.embedding)), np.float32)
            self._embeddings[row] = self._centred(profile.embedding)
        original = storable(issue.duplicate_of or 0)
        self._records[row] = number, profile.error, original, not issue.closed, issue.by_maintainer
        self._store_words(row, profile.terms)

    def older_than(self, number: int, profile: Profile) -> Matches:
        """Compare an issue with the candidates that have a lower number, and return them in that order.

        Nothing of a later issue is used, so replaying a history does not give the recorded answer away.
        """
        if self._index is None and len(self._recent) > _RECOUNT_GROWTH * self._counted:
            self._count_words()
        keys, values = word_vector(profile.terms, self._vocabulary)
        matches = self._match_recent(keys, values, profile.embedding)
        if self._index:
            indexed = _match_indexed(self._index, number, keys, values, profile.embedding)
            matches = indexed[places_of(indexed.numbers, np.sort(matches.numbers)) < 0] + matches
        order = np.argsort(matches.numbers, kind="stable")
        return matches[order[: np.searchsorted(matches.numbers[order], number)]]

    def describe(self, number: int) -> Related:
        if self._index and number not in self._recent:
            return self._index.describe(number)
        issue = self._recent[number].issue
        return Related(
            number,
            title=issue.title,
            labels=issue.labels,
            body=issue.body,
            is_current=True,
            closed=issue.closed,
            close_reason=issue.close_reason,
            is_pinned=issue.is_pinned,
        )

    def _match_recent(self, keys: Array, values: Array, embedding: Array | None) -> Matches:
        size = len(self._recent)
        their_keys, their_values = self._keys[:size].ravel(), self._values[:size].ravel()
        # Few keys are shared, and a table of their low bits rules the others out far sooner than a search.
        may_be_shared = np.zeros(2**16, dtype=bool)
        may_be_shared[keys.astype(np.uint16)] = True
        kept = np.flatnonzero(may_be_shared.take(their_keys.astype(np.uint16)))
        places = places_of(their_keys[kept], keys)
        kept, places = kept[places >= 0], places[places >= 0]
        cosines = np.bincount(kept // MOST_TERMS, their_values[kept] * values[places], size).astype(float)
        embeddings: Array = np.zeros(size)
        if size and embedding is not None:
            embeddings = self._embeddings[:size] @ self._centred(embedding)
        numbers, *others = (self._records[name][:size] for name, _ in _RECORD)
        return Matches(numbers, cosines, embeddings, *others)

    def _store_words(self, row: int, terms: Terms) -> None:
        for table, entries in zip((self._keys, self._values), word_vector(terms, self._vocabulary), strict=True):
            table[row, : len(entries)], table[row, len(entries) :] = entries, 0

    def _centred(self, embedding: Array) -> Array:
        vectors = self._index.vectors if self._index else None
        return vectors.centred(embedding) if vectors else embedding

    def _count_words(self) -> None:
        """With no index, the issues at hand must show which words are common, such as those of an issue form."""
        self._vocabulary = _vocabulary_of([each.profile.terms for each in self._recent.values()])
        self._counted = len(self._recent)
        for each in self._recent.values():
            self._store_words(each.row, each.profile.terms)


def _match_indexed(index: Index, number: int, keys: Array, values: Array, embedding: Array | None) -> Matches:
    records, vectors = index.records, index.vectors
    cosines = vectors.similarities(embedding) if vectors and embedding is not None else np.zeros(len(index.numbers))
    return Matches(
        numbers=index.numbers,
        words=index.similarities(keys, values),
        embeddings=cosines,
        errors=records.errors,
        originals=records.originals,
        is_open=records.open_until >= number,
        by_maintainer=records.by_maintainer,
    )


def _vocabulary_of(issues: list[Terms]) -> Vocabulary:
    everyday = np.sort(np.array(words(" ".join(EVERYDAY_WORDS)), dtype=np.uint32))
    keys, counts = np.unique(np.concatenate([everyday, *(each.distinct_keys for each in issues)]), return_counts=True)
    is_everyday = places_of(keys, everyday) >= 0
    return Vocabulary(keys, np.where(is_everyday, _EVERYDAY_RARITY, np.log((len(issues) + 2) / counts)))


@dataclass(frozen=True)
class Title:
    in_order: tuple[str, ...]  # its tokens, without everyday words
    names: frozenset[str]  # the tokens that name a function, a test, a type or a platform
    stems: frozenset[int]  # of the words, and of the pieces of identifiers

    @cached_property
    def tokens(self) -> frozenset[str]:
        return frozenset(self.in_order)

    def overlap(self, other: "Title") -> float:
        """Measure the stems that two titles share, from 0 for none to 1 for all."""
        return 2 * len(self.stems & other.stems) / (len(self.stems) + len(other.stems) or 1)

    def names_something_else(self, other: "Title") -> bool:
        """Whether each names a thing that the other does not. `linalg.svd` and `svd` are one thing."""
        return bool(self.names - other.tokens) and bool(other.names - self.tokens)

    def is_variant_of(self, other: "Title") -> bool:
        """Whether both follow one pattern and fill it in differently, as the issues of a series do."""
        shared = len(self.stems & other.stems) / (max(len(self.stems), len(other.stems)) or 1)
        return shared >= _SAME_PATTERN and bool(self.tokens - other.tokens) and bool(other.tokens - self.tokens)

    def is_sibling_of(self, other: "Title") -> bool:
        """Whether it says the same of another function, test, type or platform."""
        tests, their_tests = (set(filter(_TEST.match, title.names)) for title in (self, other))
        if tests - their_tests and their_tests - tests:
            return True
        swaps = [pair for pair in zip_longest(self.in_order, other.in_order) if pair[0] != pair[1]]
        one_name_swapped = len(swaps) == 1 and not (self.names | other.names).isdisjoint(swaps[0])
        return self.is_variant_of(other) and (one_name_swapped or self.names_something_else(other))


@lru_cache(maxsize=4096)
def read_title(title: str, code: str = "") -> Title:
    """Split a title into tokens, names and stems. A plain word is a name too if the issue's code calls it."""
    written = [token for token in _TOKEN.findall(title) if token.lower() not in EVERYDAY_WORDS]
    plain_names = _PLATFORMS.union(_CALLED.findall(code.lower()))
    names = (token for token in written if _NAME.search(token) or token.lower() in plain_names)
    return Title(
        in_order=tuple(map(_last_part, written)),
        names=frozenset(_last_part(name) for name in names if not _VERSION.fullmatch(name)),
        stems=frozenset(stem for token in written for word in re.findall(r"\w+", token) for stem in forms(word)),
    )


def _last_part(token: str) -> str:
    return re.split(r"[.:/`]", _FILE_ENDING.sub("", token))[-1].lower()
