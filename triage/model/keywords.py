"""Finds labels' names, keywords and descriptions in an issue. This needs no history."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from operator import add
from typing import NamedTuple

from triage.config.labels import EMOJI_CODE, Label
from triage.model.features import EVERYDAY_WORDS, Excerpt, Hint, pieces
from triage.support.patterns import regex

_TOKEN = regex(r"[^\W_]{1,60}(?:\+\+|#)?")
_TAG = regex(r"(?:\s*\[[^\]]{1,30}\])+|[\w ./(),-]{1,25}:")  # "[parser] ..." or "parser: ..."
_TAG_PART_END = regex(r"[\],/(]")  # "[cli, docs] ..." and "fix(cli): ..." have two tags each
_PREFIX = regex(
    r"(?:\[[^\]]{1,24}\]|[^:/]{1,24}:+) *(?=[^\s:])"  # [Type] Bug, module: nn
    r"|(?:[A-Z]{1,2}|(?i:[a-z]|area|comp|component|issue|kind|type|topic|team|os)) ?[-_.] ?(?=\w)"  # A-parser
    r"|[A-Z][a-z]{2,15}-(?=[A-Z][A-Za-z])"  # Product-FancyZones
    r"|[^:/]{1,24}/ *(?=[^\s:])"  # area/api, but not the slash in Area-Setup/Install
)
# Labels of effort, priority and status record what a person decided, which no word in an issue can tell.
_FOR_PEOPLE = regex(
    r"(?:tiny|small|medium|large|huge|easy|hard|low|high|major|minor|trivial|critical|important|urgent"
    r"|new|done|fixed|closed|duplicate|invalid|stale|spam|skipped|blocked|newcomer|wontfix)$"
    r"|(?:effort|size|difficulty|status|needs?)\W"
    r"|.*\b(?:priority|good first|wanted|accepted|approved|confirmed|in progress|on hold|waiting|awaiting)\b",
    re.IGNORECASE,
)
_NAME_BESIDE_KEYWORDS = 0.4  # a label with keywords may have an everyday word for a name, which then counts less
_LONGEST_ANSWER = 80  # characters
_SHORT_WORD = 4  # letters; a word this short never matches in two pieces, as "inf" would in "in f"
_DESCRIPTION_WORD = 0.25  # the strength of a word that only this label's description has


class Phrases(NamedTuple):
    """The labels' phrases that an issue holds. `title` and `body` map each to the words as they were written."""

    tags: frozenset[str]  # each of the title's tags as a whole
    title: dict[str, str]
    body: dict[str, str]


class Keywords:
    """Finds the phrases that name each of a list of labels."""

    def __init__(self, labels: Iterable[Label]) -> None:
        labels = [label for label in labels if label.keywords or not _FOR_PEOPLE.match(label.name)]
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_keyword: dict[str, list[str]] = defaultdict(list)
        self._strengths: dict[str, dict[str, float]] = defaultdict(dict)
        self._divisible: set[str] = set()  # the phrases that may be written as several words
        self._beginnings: set[str] = set()  # every way in which one of those phrases can begin
        self._keys_of = lru_cache(maxsize=50_000)(self._keys_within)
        described = {label.name: _telling_words(label.description) for label in labels}
        uses = Counter(word for found in described.values() for word in found)
        for label in labels:
            for word in described[label.name]:
                if uses[word] <= 2:
                    self._strengths[word][label.name] = _DESCRIPTION_WORD / uses[word]
            name = bare_name(label.name)
            for alternative in name.split("/"):
                self._add(alternative, label.name, _NAME_BESIDE_KEYWORDS if label.keywords else 1.0)
            for spelling in {label.name, name, *name.split("/")}:
                self._by_name[_phrase_key(spelling)].append(label.name)
            for keyword in label.keywords:
                self._add(keyword, label.name, 1.0)
                self._by_keyword[_phrase_key(keyword)].append(label.name)

    def find(self, excerpt: Excerpt) -> Phrases:
        start = _TAG.match(excerpt.title)
        tags = [*start[0].split("]"), *_TAG_PART_END.split(start[0])] if start else []
        keys = frozenset(filter(None, map(_phrase_key, tags)))
        return Phrases(keys, self._matches(excerpt.title), self._matches(excerpt.body))

    def hints(self, phrases: Phrases) -> dict[tuple[str, Hint], float]:
        """Which labels the title claims, and how strongly the title and the body name each, from 0 to 1."""
        found: dict[tuple[str, Hint], float] = {}
        for keys, labels in ((sorted(phrases.tags), self._by_name), (list(phrases.title), self._by_keyword)):
            found |= {(label, Hint.CLAIM): 1.0 for key in keys for label in labels.get(key, ())}
        for hint, named in ((Hint.TITLE, phrases.title), (Hint.BODY, phrases.body)):
            for key in named:
                for label, strength in self._strengths[key].items():
                    found[label, hint] = min(found.get((label, hint), 0) + strength, 1)
        return found

    def claimed_by_keyword(self, phrases: Phrases) -> set[str]:
        """The labels whose keyword, which the configuration's author chose, is in the title."""
        return {label for key in phrases.title for label in self._by_keyword.get(key, ())}

    def named_in(self, text: str) -> list[str]:
        """The labels whose name or keyword a short text holds."""
        found = (pair for key in self._matches(text[:_LONGEST_ANSWER]) for pair in self._strengths[key].items())
        return [label for label, strength in found if strength > _DESCRIPTION_WORD]

    def quote(self, label: str, phrases: Phrases) -> list[str]:
        """The label's name and keywords as the issue has them: the title's first, and the strongest first."""
        quoted = []
        for found in (phrases.title, phrases.body):
            naming = (key for key in found if self._strengths[key].get(label, 0) > _DESCRIPTION_WORD)
            quoted += [found[key] for key in sorted(naming, key=lambda key: -self._strengths[key][label])]
        return quoted

    def _add(self, phrase: str, label: str, strength: float) -> None:
        """Register a phrase. Spacing and punctuation do not count: `cuda graph` and `CUDAGraphs` are one phrase."""
        tokens = _TOKEN.findall(phrase)
        joined = "".join(tokens).lower()
        if len(joined) > 1:
            self._strengths[_singular(joined)][label] = strength
        if len(tokens) > 1 or len(joined) > _SHORT_WORD:
            self._divisible.add(_singular(joined))
            self._beginnings.update(f"{joined}s"[:end] for end in range(2, len(joined) + 2))

    def _keys_within(self, token: str) -> tuple[str, ...]:
        keys = dict.fromkeys(map(_singular, [token.lower(), *pieces(token)]))
        return tuple(key for key in keys if key in self._strengths)

    def _matches(self, text: str) -> dict[str, str]:
        """Find the phrases in a text: first within single words, then across neighbouring words."""
        tokens = _TOKEN.findall(text)
        found = {key: token for token in filter(self._keys_of, dict.fromkeys(tokens)) for key in self._keys_of(token)}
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
    return EMOJI_CODE.sub("", label[len(prefix_of(label)) :]).partition(" (")[0]


def prefix_of(label: str) -> str:
    """The part of a name that may put it in a family, with its separator."""
    found = _PREFIX.match(label)
    return found[0] if found else ""


def _telling_words(description: str) -> list[str]:
    """The words of a description's first sentence, because the rest often says what the label is not."""
    found = _TOKEN.findall(description.partition(". ")[0].lower())
    return list(dict.fromkeys(_singular(word) for word in found if len(word) > 2 and word not in EVERYDAY_WORDS))


def _phrase_key(phrase: str) -> str:
    return _singular("".join(_TOKEN.findall(phrase)).lower())


def _singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word
