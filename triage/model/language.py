"""Tells prose in another language than English.

The bot leaves such an issue to a person (A8), unless the repository's own history is written in that language.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence, Set
from functools import cache

import numpy as np

from triage.assessment import Finding
from triage.config.config import BUNDLED
from triage.model.features import key_of
from triage.read.parts import Parts
from triage.support.patterns import regex

LEXICON_FILE = BUNDLED / "english.npy"  # hashes of words; `python -m benchmarks.general_model` builds it
_CONFIDENCE = 0.8
_MOST_READ = 2000  # characters of prose
_MOST_SPELT_OUT = 300  # characters of the text, and of each line, whose words are looked up
_OPENING_LINES = 8  # these are also judged one by one
_LEAST_FOREIGN_WORDS = 4
_STEM = 4  # letters
_SHARED_LENGTH = 3  # letters; words this short are shared by many languages and abbreviations
_OTHER_LETTERS = 2  # how many words one with accents or in another script counts for
_LEAST_OWN_SHARE = 0.1  # if this share of a history is not in English, its other languages count as its own
_LEAST_USES = 0.01  # the share of the issues, and two at least, in which a word of that language must stand
_FOREIGN_SHARE = 0.65  # a text is not English if this share of its words is unknown

_NOT_PROSE = regex(r"`[^`\n]*`|(?<!\S)[!-~]*[_/\\=(\d][!-~]*|(?<!\S)[!-~]+\.[a-z][!-~]*")
_ONLY_IN_ENGLISH = regex(r"\b(?:the|and|with|should|this|that|not|from)\b")
# Scripts that put no space between words count two characters as one word.
_UNSPACED = r"[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]"
_WORD = regex(rf"{_UNSPACED}{{1,2}}|(?:(?!{_UNSPACED})[^\W\d_]){{2,}}")
_ASCII_WORD = regex(r"[A-Za-z]{2,}")  # the same for plain Latin letters, and much quicker


def is_english(word: str) -> bool:
    return key_of(word) in _lexicon()


@cache
def _lexicon() -> frozenset[int]:
    return frozenset(np.load(LEXICON_FILE, allow_pickle=False).tolist())


def judge_foreign(parts: Parts, is_known: Callable[[str], bool] = is_english) -> Finding:
    """Whether too much of the prose is in words that are not known."""
    text = f"{parts.title}\n{parts.prose[:_MOST_READ]}"
    # The reporter's own words often stand between lines of an English form.
    for piece in (text, *text.splitlines()[:_OPENING_LINES]):
        if unknown := _foreign_words(piece[:_MOST_SPELT_OUT], is_known):
            return Finding(confidence=_CONFIDENCE, evidence=" ".join(unknown[:6]))
    return Finding()


def own_words(history: Sequence[Parts]) -> list[int]:
    """The keys of the usual words of the other languages that a history is written in, if there are any."""
    foreign = [parts for parts in history if judge_foreign(parts).confidence]
    if len(foreign) < _LEAST_OWN_SHARE * len(history):
        return []
    texts = (f"{parts.title}\n{parts.prose[:_MOST_READ]}" for parts in foreign)
    uses = Counter(key for text in texts for key in {key for word in _words(text) for key in _keys(word)})
    return sorted(key for key, count in uses.items() if count >= max(_LEAST_USES * len(history), 2))


def is_in_own_language(parts: Parts, own: Set[int]) -> bool:
    return bool(own) and not judge_foreign(parts, lambda word: is_english(word) or own >= {*_keys(word)}).confidence


def _keys(word: str) -> list[int]:
    """Few words recur in a short history, so a word is known by its first letters, or else by each character."""
    return [key_of(part) for part in (word if re.match(_UNSPACED, word) else [word[:_STEM]])]


def _words(text: str) -> list[str]:
    """The words that can show a language. Code, names in mixed case and very short words cannot."""
    found = (_ASCII_WORD if text.isascii() else _WORD).findall(_NOT_PROSE.sub(" ", text))
    words = [word.lower() for word in found if word[1:] == word[1:].lower()]
    return [word for word in words if len(word) > _SHARED_LENGTH or not word.isascii()]


def _foreign_words(text: str, is_known: Callable[[str], bool]) -> list[str]:
    """The words that are not known, if they are too many."""
    if text.isascii() and _ONLY_IN_ENGLISH.search(text):
        return []
    words = _words(text)
    unknown = [word for word in words if not is_known(word)]
    # Jargon and typing slips are unknown too, so a word in plain Latin letters counts for less.
    count = sum(1 if word.isascii() else _OTHER_LETTERS for word in set(unknown))
    is_foreign = count >= _LEAST_FOREIGN_WORDS and len(unknown) >= _FOREIGN_SHARE * len(words)
    return unknown if is_foreign else []
