"""Puts a target's score back into the issue's own words."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from triage.model.features import EVERYDAY_WORDS, SHARES, WORD, Excerpt, Terms, forms, runs, words
from triage.model.keywords import Keywords, Phrases
from triage.model.scorer import LinearModel
from triage.model.storage import Array

_MOST_WORDS = 3  # words in one explanation
_LEAST_SHARE = 0.35  # a word is shown if it has this share of the strongest word's effect on the score
# A model may lean on these, but they tell a reader nothing: they are in issues about anything.
_TOO_GENERAL = EVERYDAY_WORDS | frozenset(
    """module modules area component label bug describe description problem error errors code file line self def class
    return import print true false none text user users version versions example function you your my me he she they
    get gets got see sees find like just also some so while after before because could would did had were way""".split()  # noqa: SIM905
)


@lru_cache(maxsize=50_000)
def _is_telling(word: str) -> bool:
    """Whether a word is worth showing as evidence."""
    return len(word) > 1 and not word.isdigit() and word.lower().strip("_") not in _TOO_GENERAL


@dataclass(frozen=True)
class Explainer:
    """Explains the scores of one issue. It does no work until it is asked."""

    excerpt: Excerpt
    keywords: Keywords
    phrases: Phrases
    terms: Terms
    linear: LinearModel | None

    def explain(self, label: str) -> tuple[str, ...]:
        """The label's own keywords or, where the issue has none, the words that pull hardest towards it."""
        chosen: list[str] = []
        named = self.keywords.quote(label, self.phrases)
        for word in map(self._as_written, named) if named else self._pulling(label):
            if set(words(word)).isdisjoint(words(" ".join(chosen))):
                chosen.append(word)
            if len(chosen) == _MOST_WORDS:
                break
        return tuple(chosen)

    def _pulling(self, label: str) -> list[str]:
        if self.linear is None or (column := self.linear.columns.get(label)) is None:
            return []
        rows, values = self._vector
        candidates, owners, entries = self._sources
        pulls = values[entries] * self.linear.weights.column(rows[entries], column)
        strengths = np.bincount(owners, pulls, minlength=len(candidates))
        strong = np.flatnonzero(strengths > strengths.max(initial=0) * _LEAST_SHARE)
        return [candidates[place] for place in strong[np.argsort(-strengths[strong], kind="stable")]]

    @cached_property
    def _vector(self) -> tuple[Array, Array]:
        assert self.linear
        return self.linear.vocabulary.weigh(self.terms, SHARES)

    @cached_property
    def _sources(self) -> tuple[list[str], Array, Array]:
        """The words worth showing, and for each of their terms the word and the vector's entry."""
        assert self.linear
        in_title = dict.fromkeys(WORD.findall(self.excerpt.title))
        everywhere = in_title | dict.fromkeys(WORD.findall(self.excerpt.body))
        shown = list(filter(_is_telling, everywhere))
        terms = [(*forms(word), *runs(word)) if word in in_title else forms(word) for word in shown]
        keys = np.fromiter(chain.from_iterable(terms), dtype=np.uint32)
        owners = np.repeat(np.arange(len(shown)), list(map(len, terms)))
        present = self.linear.vocabulary.keys[self._vector[0]]
        entries = np.searchsorted(present, keys)
        found = np.append(present, -1)[entries] == keys
        return shown, owners[found], entries[found]

    def _as_written(self, phrase: str) -> str:
        """Give a phrase back the punctuation that the issue has between its words, as in `os.path`."""
        if " " not in phrase:
            return phrase
        pattern = r"[\W_]{1,2}".join(map(re.escape, phrase.split()))
        found = re.search(pattern, f"{self.excerpt.title}\n{self.excerpt.body}")
        return " ".join(found[0].split()) if found else phrase
