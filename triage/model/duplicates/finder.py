"""Scores the candidates for an issue's original, whether they come from the index, this run or GitHub."""

from dataclasses import replace
from threading import Lock

import numpy as np

from triage.issue import Issue, Related
from triage.model.duplicates.candidates import Candidates, Profile
from triage.model.duplicates.evidence import EVIDENCE, Shortlist, shortlist
from triage.model.duplicates.weights import WITH_ENCODER, WORDS_ALONE
from triage.model.encoder import Encoder
from triage.model.features import Excerpt
from triage.model.index import Index, storable
from triage.model.storage import Array
from triage.read.facts import Facts
from triage.read.parts import Parts

MOST_RELATED = 5  # that are returned for one issue
_COPY_SIMILARITY = 0.9  # from this similarity of words on, one issue is a copy of the other
_COPY_TERMS = 12  # a copy has at least this many terms, about two words' worth: "bug" is no copy of "bug"
_COPY_CHANCE = 0.95  # the least chance that a copy is given
_LEAST_CHANCE = 0.001  # since a chance of 0 means that none was worked out
_MOST_CHANCE = 0.99  # since no duplicate is ever certain
_SIBLING_CHANCE = 0.25  # at most, for an issue that says the same of another function, test, type or platform


class Finder:
    """Finds the older issues that one may be a duplicate of. Threads may share one."""

    def __init__(self, index: Index | None, encoder: Encoder | None = None) -> None:
        """Search the index, if any. The encoder is used unless the index was made without it."""
        self.index = index
        self._encoder = encoder
        if encoder and index:
            self._encoder = encoder.reusing(index.vectors) if encoder.made(index.vectors) else None
        self.weights = WITH_ENCODER if self._encoder else WORDS_ALONE
        self._ranking = np.array(self.weights.ranking)
        fits_ranking = index is not None and bool(index.vectors) == bool(self._encoder)
        if index and fits_ranking and index.ranking is not None and len(index.ranking) == len(EVIDENCE):
            self._ranking = index.ranking
        self._candidates = Candidates(index)
        self._lock = Lock()

    def __call__(self, facts: Facts) -> tuple[Related, ...]:
        """Find an issue's related issues, and keep it as a candidate for those that follow."""
        profile = self._profile(facts.parts)
        with self._lock:
            listed = self._shortlist(profile, facts.issue.number)
            self._candidates.add(facts.issue, profile)
        return self._best(listed, profile, MOST_RELATED)

    def add(self, issue: Issue, parts: Parts) -> None:
        """Make a candidate of an issue that was opened or changed since the index was made."""
        profile = self._profile(parts)
        with self._lock:
            self._candidates.add(issue, profile)

    def find(self, parts: Parts, number: int, count: int = MOST_RELATED) -> tuple[Related, ...]:
        """The likeliest originals among the issues with a lower number, best first."""
        profile = self._profile(parts)
        with self._lock:
            return self._best(self._shortlist(profile, number), profile, count)

    def shortlist(self, parts: Parts, number: int) -> Shortlist:
        """Return the candidates with their evidence but without scores, to learn weights from."""
        with self._lock:
            return self._shortlist(self._profile(parts), number)

    def _profile(self, parts: Parts) -> Profile:
        return Profile.of(Excerpt.of(parts), self._encoder)

    def _shortlist(self, profile: Profile, number: int) -> Shortlist:
        matches = self._candidates.older_than(storable(number), profile)
        return shortlist(profile, storable(number), matches, self._candidates.describe)

    def _best(self, listed: Shortlist, profile: Profile, count: int) -> tuple[Related, ...]:
        is_copy = _copies(listed, profile)
        chances = np.maximum(self.weights.chances(listed.evidence, listed.scarcity), is_copy * _COPY_CHANCE)
        chances = np.clip(chances, _LEAST_CHANCE, np.where(listed.is_sibling, _SIBLING_CHANCE, _MOST_CHANCE))
        best = np.lexsort((-listed.evidence @ self._ranking, ~is_copy))[:count]  # age must not hide a copy
        return tuple(replace(listed.issues[place], chance=round(float(chances[place]), 3)) for place in best)


def _copies(listed: Shortlist, profile: Profile) -> Array:
    """Mark the candidates that are copies of the issue's text.

    The learned weights cannot do this: few copies are ever recorded, and two equal candidates weaken each other.
    """
    is_alike = np.array([other.similarity >= _COPY_SIMILARITY for other in listed.issues], dtype=bool)
    is_variant = listed.evidence[:, EVIDENCE.index("variant")] > 0
    is_copy: Array = is_alike & ~is_variant & (len(profile.terms.keys) >= _COPY_TERMS)
    return is_copy
