"""Finds labels' names, keywords and descriptions in an issue. This needs no history."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import add
from typing import NamedTuple, Self

import numpy as np

from triage.config import Config
from triage.config.labels import Label
from triage.model.features import Excerpt
from triage.model.storage import Array
from triage.model.words import EVERYDAY_WORDS, pieces

_TOKEN = re.compile(r"[^\W_]{1,60}(?:\+\+|#)?")
_TAG = re.compile(r"(?:\s*\[[^\]]{1,30}\])+|[\w ./(),-]{1,25}:")  # "[parser] ..." or "parser: ..."
_TAG_END = re.compile(r"\]")
_TAG_PART_END = re.compile(r"[\],/(]")  # "[cli, docs] ..." and "fix(cli): ..." have two tags each
_PREFIX = re.compile(
    r"(?:\[[^\]]{1,24}\]|[^:/]{1,24}(?::+|/)) *(?=[^\s:])"  # [Type] Bug, module: nn, area/api
    r"|(?:[A-Z]{1,2}|(?i:[a-z]|area|comp|component|issue|kind|type|topic|team|os)) ?[-_.] ?(?=\w)"  # A-parser
)
# Labels of effort, priority and status record what a person decided, which no word in an issue can tell.
_FOR_PEOPLE = re.compile(
    r"(?:tiny|small|medium|large|huge|easy|hard|low|high|major|minor|trivial|critical|important|urgent"
    r"|new|done|fixed|closed|duplicate|invalid|stale|spam|skipped|blocked|newcomer|wontfix)$"
    r"|(?:effort|size|difficulty|status|needs?)\W"
    r"|.*\b(?:priority|good first|wanted|accepted|approved|confirmed|in progress|on hold|waiting|awaiting)\b",
    re.IGNORECASE,
)
CLAIM_CHANCE = 0.8  # the score of an unlearned label when the title has its keyword, or its name as a tag
_NAME_BESIDE_KEYWORDS = 0.4  # the strength of the name of a label that has keywords; it may be an everyday word
_SHORT_WORD = 4  # letters; a word this short never matches in two pieces, as "inf" would in "in f"
_DESCRIPTION_WORD = 0.25  # the strength of a word that only this label's description has


def logistic(values: Array) -> Array:
    chances: Array = 1 / (1 + np.exp(-np.clip(values, -30, 30)))
    return chances


class Phrases(NamedTuple):
    """The labels' phrases that an issue holds. `title` and `body` map each to the words as they were written."""

    tags: frozenset[str]  # each of the title's tags as a whole
    title: dict[str, str]
    body: dict[str, str]


@dataclass(frozen=True)
class Mentions:
    """How strongly each label is named, from 0 to 1."""

    claimed: Array  # 1 where a keyword is in the title, or the label's name is a tag
    title: Array
    body: Array
    is_subject: Array | bool = True  # false for a label that a passing word must not suggest

    def moved(self, old: Array, new: Array, size: int) -> Self:
        """Rearrange the mentions for another list of `size` labels: the `old` columns go to the `new` ones."""
        table = np.zeros((3, size), dtype=np.float32)
        table[:, new] = self.claimed[old], self.title[old], self.body[old]
        return type(self)(*table)

    def chances(self) -> Array:
        """The score of each label if it has no history. The weights are rounded from a fit to real issues."""
        named = 5.7 * self.title + self.body * (3.6 - 3.0 * self.title)
        chances: Array = np.maximum(logistic(named * self.is_subject - 5.8), CLAIM_CHANCE * self.claimed)
        return chances


class Keywords:
    """Finds the phrases that name each of a list of labels."""

    @classmethod
    def of(cls, config: Config, names: Sequence[str]) -> Self:
        """Make the finder for these labels of a configuration.

        Where the configuration lists its areas, a label that is no area, type or queue and has no keywords is suggested
        only by a tag in the title.
        """
        roles = {*config.areas, *config.types, *filter(config.queue_of, names)}
        return cls([config.proposable.get(name) for name in names], roles if config.areas else None)

    def __init__(self, labels: Sequence[Label | None], subjects: Container[str] | None = None) -> None:
        """Give each entry of `labels` a column. None stands for a target that is not a label, such as a kind.

        `subjects` are the labels that a word in passing may suggest. None allows them all.
        """
        labels = [
            label if label and (label.keywords or not _FOR_PEOPLE.match(label.name)) else None for label in labels
        ]
        self._size = len(labels)
        self._is_subject = np.array(
            [bool(label and (label.keywords or subjects is None or label.name in subjects)) for label in labels]
        )
        self._by_name: dict[str, list[int]] = defaultdict(list)
        self._by_keyword: dict[str, list[int]] = defaultdict(list)
        self._strengths: dict[str, dict[int, float]] = defaultdict(dict)
        described = [_telling_words(label.description) if label else [] for label in labels]
        uses = Counter(word for found in described for word in found)
        self._divisible: set[str] = set()  # the phrases that may be written as several words
        self._beginnings: set[str] = set()  # every way in which one of those phrases can begin
        for column, label in enumerate(labels):
            if label is None:
                continue
            for word in described[column]:
                if uses[word] <= 2:
                    self._strengths[word][column] = _DESCRIPTION_WORD / uses[word]
            name = bare_name(label.name)
            for alternative in name.split("/"):
                self._add(alternative, column, _NAME_BESIDE_KEYWORDS if label.keywords else 1.0)
            for spelling in {label.name, name, *name.split("/")}:
                self._by_name[_phrase_key(spelling)].append(column)
            for keyword in label.keywords:
                self._add(keyword, column, 1.0)
                self._by_keyword[_phrase_key(keyword)].append(column)

    def find(self, excerpt: Excerpt) -> Phrases:
        start = _TAG.match(excerpt.title)
        tags = [*_TAG_END.split(start[0]), *_TAG_PART_END.split(start[0])] if start else []
        keys = frozenset(filter(None, map(_phrase_key, tags)))
        return Phrases(keys, self._matches(excerpt.title), self._matches(excerpt.body))

    def mentions(self, phrases: Phrases) -> Mentions:
        claimed = np.zeros(self._size, dtype=np.float32)
        for keys, columns in ((phrases.tags, self._by_name), (phrases.title, self._by_keyword)):
            claimed[[column for key in keys for column in columns.get(key, ())]] = 1
        return Mentions(claimed, self._weigh(phrases.title), self._weigh(phrases.body), self._is_subject)

    def quote(self, column: int, phrases: Phrases) -> list[str]:
        """The label's name and keywords as the issue has them: the title's first, and the strongest first."""
        return [
            found[key]
            for found in (phrases.title, phrases.body)
            for key in sorted(found, key=lambda key: -self._strengths[key].get(column, 0))
            if self._strengths[key].get(column, 0) > _DESCRIPTION_WORD
        ]

    def _add(self, phrase: str, column: int, strength: float) -> None:
        """Register a phrase. Spacing and punctuation do not count: `cuda graph` and `CUDAGraphs` are one phrase."""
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
        """Find the phrases in a text: first within single words, then across neighbouring words."""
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
    """Strip a label's prefix and remark: `A-parser`, `area/parser` and `module: parser (old)` give `parser`."""
    return label[len(prefix_of(label)) :].partition(" (")[0]


def prefix_of(label: str) -> str:
    """The part of a name that may put it in a family, with its separator."""
    found = _PREFIX.match(label)
    return found[0] if found else ""


def _telling_words(description: str) -> list[str]:
    """The words of a description's first sentence, because the rest often says what the label is not."""
    found = _TOKEN.findall(description.partition(". ")[0].lower())
    return list(dict.fromkeys(_singular(word) for word in found if len(word) > 2 and word not in EVERYDAY_WORDS))


@lru_cache(maxsize=50_000)
def _keys(token: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_singular, [token.lower(), *pieces(token)])))


def _phrase_key(phrase: str) -> str:
    return _singular("".join(_TOKEN.findall(phrase)).lower())


def _singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word
