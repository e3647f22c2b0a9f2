"""Finds labels' names, keywords and descriptions in an issue. This needs no history."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import add
from typing import NamedTuple, Self

import numpy as np

from triage.config.labels import Label
from triage.model.features import Excerpt
from triage.model.storage import Array
from triage.model.words import EVERYDAY_WORDS, pieces

_TOKEN = re.compile(r"[^\W_]{1,60}(?:\+\+|#)?")
_TAG = re.compile(r"(?:\s*\[[^\]]{1,30}\])+|[\w ./-]{1,25}:")  # "[parser] ..." or "parser: ..."
_PREFIX = re.compile(
    r"(?:\[[^\]]{1,24}\]|[^:/]{1,24}(?::+|/)) *(?=[^\s:])"  # [Type] Bug, module: nn, area/api
    r"|(?:[A-Z]{1,2}|(?i:[a-z]|area|comp|component|issue|kind|type|topic|team|os)) ?[-_.] ?(?=\w)"  # A-parser
)
_NAME_BESIDE_KEYWORDS = 0.4  # whoever lists keywords has said which words count; the name may be an everyday word
_SHORT_WORD = 4  # letters; "in f" does not say "inf"
_DESCRIPTION_WORD = 0.25


def logistic(values: Array) -> Array:
    chances: Array = 1 / (1 + np.exp(-np.clip(values, -30, 30)))
    return chances


class Phrases(NamedTuple):
    """Each phrase that is found in a place, with the words that say it."""

    tag: dict[str, str]
    title: dict[str, str]
    body: dict[str, str]


@dataclass(frozen=True)
class Mentions:
    """How strongly each label is named, from 0 to 1."""

    tag: Array
    title: Array
    body: Array

    def moved(self, old: Array, new: Array, size: int) -> Self:
        """With the labels in other columns."""
        table = np.zeros((3, size), dtype=np.float32)
        table[:, new] = self.tag[old], self.title[old], self.body[old]
        return type(self)(*table)

    def chances(self) -> Array:
        """For a label with no history. The weights are set near a fit to PyTorch's labels."""
        logit = 1.3 * self.tag + 5.7 * self.title + self.body * (3.6 - 3.0 * self.title) - 5.8
        return logistic(logit)


class Keywords:
    def __init__(self, labels: Sequence[Label | None]) -> None:
        """A column for each entry. None is a target that is no label."""
        self._size = len(labels)
        self._strengths: dict[str, dict[int, float]] = defaultdict(dict)
        described = [_telling_words(label.description) if label else [] for label in labels]
        uses = Counter(word for found in described for word in found)
        self._divisible: set[str] = set()  # the phrases that may be written as several words
        self._beginnings: set[str] = set()  # of those
        for column, label in enumerate(labels):
            if label is None:
                continue
            for word in described[column]:
                if uses[word] <= 2:
                    self._strengths[word][column] = _DESCRIPTION_WORD / uses[word]
            name = bare_name(label.name)
            for alternative in name.split("/"):
                self._add(alternative, column, _NAME_BESIDE_KEYWORDS if label.keywords else 1.0)
            for keyword in label.keywords:
                self._add(keyword, column, 1.0)

    def find(self, excerpt: Excerpt) -> Phrases:
        tag = _TAG.match(excerpt.title)
        return Phrases(*map(self._matches, (tag[0] if tag else "", excerpt.title, excerpt.body)))

    def mentions(self, phrases: Phrases) -> Mentions:
        return Mentions(*map(self._weigh, phrases))

    def quote(self, column: int, phrases: Phrases) -> list[str]:
        """The words that name a label: the title's first, and the strongest first."""
        return [
            found[key]
            for found in (phrases.title, phrases.body)
            for key in sorted(found, key=lambda key: -self._strengths[key].get(column, 0))
            if column in self._strengths[key]
        ]

    def _add(self, phrase: str, column: int, strength: float) -> None:
        """Spacing and punctuation do not count: `cuda graph`, `CUDAGraph` and `cuda_graphs` are one phrase."""
        tokens = _TOKEN.findall(phrase)
        joined = "".join(tokens).lower()
        if len(joined) > 1:
            self._strengths[_singular(joined)][column] = strength
        if len(tokens) > 1 or len(joined) > _SHORT_WORD:
            self._divisible.add(_singular(joined))
            self._beginnings.update(f"{joined}s"[:end] for end in range(2, len(joined) + 2))

    def _weigh(self, found: dict[str, str]) -> Array:
        total = np.zeros(self._size, dtype=np.float32)
        for key in found:
            for column, strength in self._strengths[key].items():
                total[column] += strength
        return np.minimum(total, 1)

    def _matches(self, text: str) -> dict[str, str]:
        tokens = _TOKEN.findall(text)
        found = {key: token for token in dict.fromkeys(tokens) for key in _keys(token) if key in self._strengths}
        lowered, beginnings = list(map(str.lower, tokens)), self._beginnings
        for start in [place for place, pair in enumerate(map(add, lowered, lowered[1:])) if pair in beginnings]:
            joined, end = lowered[start], start + 1
            while end < len(tokens) and (joined := joined + lowered[end]) in beginnings:
                end += 1
                if (key := _singular(joined)) in self._divisible:
                    found[key] = " ".join(tokens[start:end])
        return found


def bare_name(label: str) -> str:
    """`parser` for `A-parser`, `area/parser` and `module: parser (old)`."""
    return label[len(prefix_of(label)) :].partition(" (")[0]


def prefix_of(label: str) -> str:
    """The part of a name that may put it in a family, with its separator."""
    found = _PREFIX.match(label)
    return found[0] if found else ""


def _telling_words(description: str) -> list[str]:
    """Of its first sentence, because the rest often says what the label is not."""
    found = _TOKEN.findall(description.partition(". ")[0].lower())
    return list(dict.fromkeys(_singular(word) for word in found if len(word) > 2 and word not in EVERYDAY_WORDS))


@lru_cache(maxsize=50_000)
def _keys(token: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_singular, [token.lower(), *pieces(token)])))


def _singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word
