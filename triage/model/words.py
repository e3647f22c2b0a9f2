"""Splits text into terms: words, the pieces of identifiers, neighbouring pairs and runs of characters.

A term is known only by its key, a 32-bit hash, so a model's weights come with no text.
"""

import re
from functools import lru_cache
from itertools import chain, pairwise
from zlib import crc32

WORD = re.compile(r"\w{1,60}(?:\+\+)?|\?")
EVERYDAY_WORDS = frozenset(
    """about all an and any are as at be been but by can do does for from has have how if in into is issue issues it its
    more no not of on only or other our pull related relating request requests should such than that the their them
    there this to use used using was we what when where which will with""".split()  # noqa: SIM905
)
_PIECE = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]{2,}|[\u3040-\u9fff\uac00-\ud7af]{2}")
_NUMBER = re.compile(r"\d{3,}|0x[0-9a-f]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$")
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
