"""Splits an issue's text into terms, and weighs them.

A term is a word, a piece of an identifier, a pair of neighbouring words or a run of characters. It is known only by
its key, a 32-bit hash, so a model's weights come with no text.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from math import sqrt
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np

from triage.model.storage import Array, require
from triage.read.parts import Parts
from triage.support.patterns import regex

WORD = regex(r"\w{1,60}(?:\+\+)?|\?")
EVERYDAY_WORDS = frozenset(
    """about all an and any are as at be been but by can do does for from has have how if in into is issue issues it its
    more no not of on only or other our pull related relating request requests should such than that the their them
    there this to use used using was we what when where which will with""".split()  # noqa: SIM905
)
_PIECE = regex(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]{2,}|[\u3040-\u9fff\uac00-\ud7af]{2}")
_NUMBER = regex(r"\d{3,}|0x[0-9a-f]+")
_ENDING = regex(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$")
MIXER = 0x9E3779B1  # an odd multiplier that spreads numbers evenly over 32 bits
_RUN = 4  # the number of characters in a run


def key_of(term: str) -> int:
    return crc32(term.encode(errors="replace"))


def words(text: str) -> list[int]:
    """Return the keys of the words and their pieces: `LayerNorm` gives `layernorm`, `layer` and `norm`."""
    return list(chain.from_iterable(_read(text)))


def pairs(text: str) -> list[int]:
    """Return a key for each pair of neighbouring words. Pairs capture dotted names, paths and error messages."""
    return [(first[0] * MIXER + second[0]) & 0xFFFFFFFF for first, second in pairwise(_read(text))]


def runs(text: str) -> list[int]:
    """Return a key for each run of four characters. Runs survive typing slips and words run together."""
    return list(chain.from_iterable(map(_runs_of_word, text.lower().split())))


@lru_cache(maxsize=10_000)
def _runs_of_word(word: str) -> tuple[int, ...]:
    padded = f" {word} "
    return tuple(key_of(f"~{padded[start : start + _RUN]}") for start in range(len(padded) - _RUN + 1))


def pieces(word: str) -> list[str]:
    return [piece.lower() for piece in _PIECE.findall(word)]


@lru_cache(maxsize=16)  # each part of an issue is asked for several times
def _read(text: str) -> tuple[tuple[int, ...], ...]:
    return tuple(map(forms, WORD.findall(text)))


@lru_cache(maxsize=50_000)
def forms(word: str) -> tuple[int, ...]:
    """Return the keys of a word and of its pieces, without endings such as "ing". The whole word is first."""
    whole = word.lower().strip("_")
    if _NUMBER.fullmatch(whole):  # addresses and line numbers differ between reports of one fault
        return (key_of("0"),)
    return tuple({key_of(_ENDING.sub("", form)): None for form in (whole, *pieces(word))})


class Excerpt(NamedTuple):
    """What the model reads of an issue. The limits keep its cost flat, however long the body."""

    title: str
    form: str
    prose: str
    code: str
    errors: str
    frames: str
    output: str
    environment: str

    @classmethod
    def of(cls, parts: Parts) -> Self:
        return cls(
            title=parts.title[:300],
            form=parts.form[:200],
            prose=parts.prose[:2000],
            code=parts.code[:2000],
            errors="\n".join((*parts.errors[:1], *parts.errors[1:][-2:])),
            frames="\n".join("/".join(path.split("/")[-3:]) for path in parts.frames[-4:]),
            output=parts.output[:1500],
            environment=parts.environment[:400],
        )

    @property
    def body(self) -> str:
        """The parts in which the reporter speaks of the problem."""
        return "\n".join([self.prose, self.code, self.errors, self.frames])

    @property
    def has_body(self) -> bool:
        return bool(self.body.strip())


class Terms(NamedTuple):
    """An issue's terms as parallel arrays, with an entry for each term of each block, in the order of the keys."""

    keys: Array
    strengths: Array
    blocks: Array

    @classmethod
    def of(cls, excerpt: Excerpt, blocks: Sequence["TermBlock"]) -> Self:
        found = [block.split(getattr(excerpt, block.part)) for block in blocks]
        numbers = np.repeat(np.arange(len(blocks)), list(map(len, found)))
        keys = np.fromiter(chain.from_iterable(found), dtype=np.int64, count=len(numbers))
        entries, counts = np.unique(keys << 8 | numbers, return_counts=True)
        return cls((entries >> 8).astype(np.uint32), 1 + np.log(counts, dtype=np.float32), entries.astype(np.uint8))

    @property
    def distinct_keys(self) -> Array:
        # Asking for the counts makes numpy sort, which is faster than its hashing and does not import `numpy.ma`.
        return np.unique(self.keys, return_counts=True)[0]


class TermBlock(NamedTuple):
    """One way of splitting one part of an issue into terms, with its share of the vector."""

    part: str  # of the excerpt
    split: Callable[[str], list[int]]
    share: float


def _headings(form: str) -> list[int]:
    return [key_of(f"#{line.lower()}") for line in form.splitlines()]


# A word is one term in whichever part it stands, so that what titles teach holds for bodies too.
BLOCKS = (
    TermBlock("title", words, 1.0),
    TermBlock("title", pairs, 0.5),
    TermBlock("title", runs, 1.0),
    TermBlock("prose", words, 1.6),
    TermBlock("prose", pairs, 1.5),
    TermBlock("code", words, 0.6),
    TermBlock("errors", words, 0.5),
    TermBlock("frames", words, 0.3),
    TermBlock("form", words, 0.3),
    TermBlock("form", _headings, 0.4),
    TermBlock("environment", words, 0.35),
)
SHARES = np.array([block.share for block in BLOCKS])
TITLE_SHARES = SHARES * [block.part == "title" for block in BLOCKS]  # to read the title alone
BODY_SHARES = SHARES - TITLE_SHARES  # to read everything else


class Hint(IntEnum):
    """Evidence for one target in particular. Its worth is learned from all targets, which helps the rare ones."""

    CLAIM = 0  # the title has the label's keyword, or its name as a tag
    TITLE = 1  # how strongly the title names the label
    BODY = 2  # and the body
    CUE = 3  # what its cues say for it, less what they say against it
    KIND = 4  # how likely the kind is that it stands for, going by other projects
    DESCRIPTION = 5  # how close its description is to the issue in meaning
    ARRIVED = 6  # the issue came with this label


@dataclass(frozen=True)
class Features:
    """All that the scorer knows of one issue."""

    terms: Terms
    has_body: bool
    traits: Mapping[str, float]  # by name, such as a label that it arrived with or a signal that its cues give
    hints: Mapping[tuple[str, Hint], float]  # by target
    embedding: Array | None = None  # the sentence encoder's vector
    excerpt: Excerpt | None = None  # goes with `embedding`, since a `Correction` reads both


def hint_tables(batch: Sequence[Features], targets: Mapping[str, int]) -> Array:
    """A table for each issue, with a row for each of these targets and a column for each `Hint`."""
    tables = np.zeros((len(batch), len(targets), len(Hint)), dtype=np.float32)
    for table, features in zip(tables, batch, strict=True):
        for (target, hint), value in features.hints.items():
            if target in targets:
                table[targets[target], int(hint)] = value  # numpy is slow to index by an enumeration
    return tables


@dataclass(frozen=True)
class Vocabulary:
    """The terms that a model knows. A term's position in `keys` is its row in the model's tables."""

    keys: Array  # sorted
    rarity: Array  # grows with the inverse document frequency

    def __post_init__(self) -> None:
        require(0 < len(self.keys) == len(self.rarity) and self.rarity.min() > 0, "vocabulary")

    @cached_property
    def highest_rarity(self) -> float:
        return float(self.rarity.max())

    def find(self, keys: Array) -> tuple[Array, Array]:
        """Each key's row, and whether the key is known at all."""
        rows = self.keys.searchsorted(keys) % len(self.keys)
        return rows, self.keys.take(rows) == keys

    def weigh(self, terms: Terms, shares: Array) -> tuple[Array, Array]:
        """The rows and values of a vector of length one, in which each block has its share."""
        rows, known = self.find(terms.keys)
        entries = (known & (shares.take(terms.blocks) > 0)).nonzero()[0]
        rows, blocks = rows.take(entries), terms.blocks.take(entries).astype(np.intp)
        values = terms.strengths.take(entries) * self.rarity.take(rows)
        values = values * shares.take(blocks) / np.sqrt(np.bincount(blocks, values * values)).take(blocks)
        return unit_vector(rows, values)


def unit_vector(keys: Array, values: Array) -> tuple[Array, Array]:
    """Return each key once with the sum of its values, scaled to length one. The keys must be in ascending order."""
    is_first = np.empty(len(keys), dtype=bool)
    is_first[:1], is_first[1:] = True, keys[1:] != keys[:-1]
    starts = is_first.nonzero()[0]
    sums = np.add.reduceat(values, starts, dtype=float)
    return keys.take(starts), (sums / (sqrt(sums @ sums) or 1)).astype(np.float32)
