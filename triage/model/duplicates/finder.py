"""Ranks the older issues that a maintainer might point to, whether they come from the index, this run or GitHub."""

from collections.abc import Sequence
from dataclasses import replace
from threading import Lock

import numpy as np

from triage.issue import Issue, Related
from triage.model.calibration import logistic
from triage.model.duplicates.candidates import Candidates, Profile
from triage.model.duplicates.evidence import EVIDENCE, Shortlist, shortlist
from triage.model.encoder import Encoder
from triage.model.features import Excerpt
from triage.model.index import NO_POINTERS, Index, storable
from triage.model.storage import Array, require
from triage.read.facts import Facts
from triage.read.references import cited_issues

# What each piece of evidence is worth where a history has too few pointers of its own.
# `python -m benchmarks.duplicates CORPUS` fits these numbers to the histories of several projects.

# Each weight with the sentence encoder, and without it.
_WEIGHTS = {
    "words": (-1.36, -1.57),
    "embedding": (1.3, 0.0),
    "joined_words": (1.25, -3.56),
    "joined_embedding": (0.8, 0.0),
    "title": (-0.64, 1.82),
    "title_length": (-0.39, -0.33),
    "same_error": (1.12, 1.0),
    "other_names": (0.13, 0.07),
    "age": (-0.35, -0.01),
    "cited": (0.08, -0.37),
    "cited_lately": (0.24, -0.16),
    "points_elsewhere": (0.46, 0.44),
    "is_open": (0.8, -0.57),
    "by_maintainer": (0.06, -0.17),
    "lead": (10.16, 17.13),
    "constant": (-3.28, 3.1),
}


def bundled_weights(*, with_encoder: bool) -> Array:
    """A weight for each entry of `EVIDENCE`, and then the constant."""
    return np.array([_WEIGHTS[name][not with_encoder] for name in (*EVIDENCE, "constant")])


MOST_RELATED = 5  # that a plan lists
_MOST_NAMED = 2  # of those, the places for issues that the report itself names
LEAST_CHANCE = 0.001  # since a chance of 0 means that none was worked out
MOST_CHANCE = 0.99  # since no duplicate is ever certain


def first_few(ranked: Sequence[Related], most: int = MOST_RELATED) -> tuple[Related, ...]:
    """Nobody needs to be pointed to what the report names, so those come last, and without a chance.

    A notice has some chance with every issue and would fill every list, so unless it leads it gives way to others.
    """
    others = [other for other in ranked if not other.is_named]
    notices = [other for other in others[1:MOST_RELATED] if other.is_notice or other.is_pinned]
    others = [other for other in others if other not in notices]
    others[MOST_RELATED:MOST_RELATED] = notices
    its_own = [replace(other, chance=0) for other in ranked if other.is_named][:_MOST_NAMED]
    return (*others[: most - len(its_own)], *its_own)


class Finder:
    """Finds the older issues that one is related to. Threads may share one."""

    def __init__(self, index: Index | None, encoder: Encoder | None = None, most: int = MOST_RELATED) -> None:
        """Search the index, if any. The encoder is used unless the index was made without it."""
        self.index = index
        self._encoder, self._most = encoder, most
        if encoder and index:
            self._encoder = encoder.reusing(index.vectors) if encoder.made(index.vectors) else None
        self.weights = bundled_weights(with_encoder=self._encoder is not None)
        if index and index.weights is not None and bool(index.vectors) == bool(self._encoder):
            require(index.weights.shape == self.weights.shape, "index")
            self.weights = index.weights
        self._candidates = Candidates(index)
        self._lock = Lock()

    def __call__(self, facts: Facts) -> tuple[Related, ...]:
        """Find an issue's related issues, best first, and keep it as a candidate for those that follow."""
        profile, named = self._profile(facts), cited_issues(facts.issue.body, facts.issue.repository.name)
        with self._lock:
            listed = self._shortlist(profile, facts.issue.number, named)
            self._candidates.add(facts.issue, profile)
        log_odds = listed.evidence @ self.weights[:-1] + self.weights[-1]
        chances = np.clip(logistic(log_odds), LEAST_CHANCE, MOST_CHANCE).round(3).tolist()
        # A copy comes first whatever its chance, since maintainers seldom trouble to record one.
        order = sorted(range(len(chances)), key=lambda place: (not listed.issues[place].is_copy, -log_odds[place]))
        return first_few([replace(listed.issues[place], chance=chances[place]) for place in order], self._most)

    def add(self, facts: Facts) -> None:
        """Make a candidate of an issue that was opened or changed since the index was made."""
        profile = self._profile(facts)
        with self._lock:
            self._candidates.add(facts.issue, profile)

    def shortlist(self, issue: Issue, excerpt: Excerpt) -> Shortlist:
        """Return the candidates with their evidence but without scores, to learn weights from."""
        with self._lock:
            return self._shortlist(Profile.of(excerpt, self._encoder), issue.number, [])

    def _profile(self, facts: Facts) -> Profile:
        return Profile.of(Excerpt.of(facts.parts), self._encoder)

    def _shortlist(self, profile: Profile, number: int, named: list[int]) -> Shortlist:
        candidates, number = self._candidates, storable(number)
        matches = candidates.older_than(number, profile)
        pointers = self.index.pointers if self.index else NO_POINTERS
        return shortlist(profile, number, matches, pointers, candidates.describe, named)
