"""Ranks the older issues that a maintainer might point to, whether they come from the index, this run or GitHub."""

from collections.abc import Sequence
from dataclasses import replace
from threading import Lock

import numpy as np

from triage.issue import Issue, Related
from triage.model.duplicates.candidates import Candidates, Matches, Profile, read_title
from triage.model.encoder import Encoder
from triage.model.features import Excerpt
from triage.model.index import Index, Pointers, final_originals, places_of, storable
from triage.model.scorer import logistic
from triage.model.storage import Array, require
from triage.read.facts import Facts
from triage.read.references import cited_issues

# Each piece of evidence for a candidate, and its weight with the sentence encoder and without it. A history with
# enough pointers learns its own weights. `python -m benchmarks.duplicates CORPUS` fits these to several projects.
EVIDENCE = {
    "words": (-1.36, -1.57),  # the root of the cosine of their words, which cover errors, frames and test templates too
    "embedding": (1.3, 0.0),  # the cosine of their sentence vectors, beyond what is usual
    "joined_words": (1.25, -3.56),  # the same two, for the candidate joined with the issues that were pointed to it
    "joined_embedding": (0.8, 0.0),
    "title": (-0.64, 1.82),  # the share of words that their titles have in common
    "title_length": (-0.39, -0.33),  # the logarithm of its title's length, since a short one fits many issues
    "same_error": (1.12, 1.0),  # they end in one error, which counts for less the more issues have it
    "other_names": (0.13, 0.07),  # each title names something that the other does not
    "age": (-0.35, -0.01),  # the logarithm of the distance between their numbers
    "cited": (0.08, -0.37),  # the logarithm of the number of issues that were pointed to it
    "cited_lately": (0.24, -0.16),  # the same, with each of those counting less as it ages
    "points_elsewhere": (0.46, 0.44),  # maintainers pointed from the candidate itself to another issue
    "is_open": (0.8, -0.57),
    "by_maintainer": (0.06, -0.17),
    "lead": (10.16, 17.13),  # how far it stands out, since an issue that resembles many equally seldom repeats any
}
_CONSTANT = (-3.28, 3.1)

MOST_RELATED = 5  # issues that a plan lists
_MOST_NAMED = 2  # of those, the places for issues that the report itself names
LEAST_CHANCE = 0.001  # a chance is never lower, because 0 means that none was worked out
MOST_CHANCE = 0.99  # nor higher, because no duplicate is ever certain
_SHORTLIST = 50  # candidates whose evidence is measured
_LEAST_WORDS = 0.05  # a candidate needs this similarity of words
_LEAST_EMBEDDING = 0.35  # or this one of embeddings
_FEW = 100  # fewer candidates than this cannot show which words are common
_LEAST_WORDS_AMONG_FEW = 0.15  # so among those, a candidate needs this similarity of words
_USUAL_TITLE = 60  # characters
_AGE_SCALE = 1000  # the unit of age, in issue numbers, which suit a slow project as well as a busy one
# A rough score chooses the shortlist and measures the lead. These are its weights, beside the joined words'.
_PROMISE = {"joined_embedding": 0.5, "cited": 0.05, "cited_lately": 0.06, "is_open": 0.15, "age": -0.04}
_SHARPNESS = 12  # turns that score into log-odds
_UNSEEN_RIVAL = 0.8  # the usual score of a candidate's rivals together, so that a lone one does not win by default
_USUAL_EMBEDDING = 0.25  # the cosine of two unrelated issues of one project
_USUAL_EMBEDDING_ISSUES = 5  # that assumption counts as this many issues
_COPY_SIMILARITY = 0.9  # from this similarity of words on, one issue is a copy of the other
_COPY_TERMS = 12  # a copy has at least this many terms, about two words' worth: "bug" is no copy of "bug"
_NOTICE_POINTERS = 10  # an issue is a notice if this many were pointed to it,
_NOTICE_SIMILARITY = 0.025  # and their words are on average less alike than this; a real topic's are near 0.05


class Finder:
    """Finds the older issues that one is related to. Threads may share one."""

    def __init__(self, index: Index | None, encoder: Encoder | None = None, most: int = MOST_RELATED) -> None:
        """Search the index, if any. The encoder is used unless the index was made without it."""
        self.index = index
        self._encoder, self._most = encoder, most
        if encoder and index:
            self._encoder = encoder.reusing(index.vectors) if encoder.made(index.vectors) else None
        self.weights = np.array([*EVIDENCE.values(), _CONSTANT])[:, 0 if self._encoder else 1]
        if index and index.weights is not None and bool(index.vectors) == bool(self._encoder):
            require(index.weights.shape == self.weights.shape, "index")
            self.weights = index.weights
        self._candidates = Candidates(index)
        self._lock = Lock()

    def __call__(self, facts: Facts) -> tuple[Related, ...]:
        """Find an issue's related issues, best first, and keep it as a candidate for those that follow."""
        profile, named = self._profile(facts), cited_issues(facts.issue.body, facts.issue.repository.name)
        with self._lock:
            issues, evidence = _shortlist(profile, storable(facts.issue.number), self._candidates, named)
            self._candidates.add(facts.issue, profile)
        log_odds = evidence @ self.weights[:-1] + self.weights[-1]
        chances = np.clip(logistic(log_odds), LEAST_CHANCE, MOST_CHANCE).round(3).tolist()
        # A copy comes first whatever its chance, since maintainers seldom trouble to record one.
        order = sorted(range(len(chances)), key=lambda place: (not issues[place].is_copy, -log_odds[place]))
        return first_few([replace(issues[place], chance=chances[place]) for place in order], self._most)

    def add(self, facts: Facts) -> None:
        """Make a candidate of an issue that was opened or changed since the index was made."""
        profile = self._profile(facts)
        with self._lock:
            self._candidates.add(facts.issue, profile)

    def shortlist(self, issue: Issue, excerpt: Excerpt) -> tuple[list[Related], Array]:
        """Return the candidates with their evidence but without scores, to learn weights from."""
        with self._lock:
            return _shortlist(Profile.of(excerpt, self._encoder), storable(issue.number), self._candidates, [])

    def _profile(self, facts: Facts) -> Profile:
        return Profile.of(Excerpt.of(facts.parts), self._encoder)


def first_few(ranked: Sequence[Related], most: int = MOST_RELATED) -> tuple[Related, ...]:
    """Choose the issues to list. Those that the report itself names come last, and without a chance.

    A notice is an issue to which maintainers point reports about anything, such as a guide to reporting. It has some
    chance with every issue and would fill every list, so it gives way to the others unless it ranks first.
    """
    others = [other for other in ranked if not other.is_named]
    notices = [other for other in others[1:MOST_RELATED] if other.is_notice or other.is_pinned]
    others = [other for other in others if other not in notices]
    others[MOST_RELATED:MOST_RELATED] = notices
    its_own = [replace(other, chance=0) for other in ranked if other.is_named][:_MOST_NAMED]
    return (*others[: most - len(its_own)], *its_own)


def _shortlist(
    profile: Profile, number: int, candidates: Candidates, named: Sequence[int]
) -> tuple[list[Related], Array]:
    """Choose the most promising candidates for issue `number`, and those that its report has `named`.

    Returns them without their chances, and a table with a row for each and a column for each entry of `EVIDENCE`.
    """
    matches, pointers = candidates.older_than(number, profile), candidates.pointers
    originals = final_originals(matches.numbers, matches.originals)
    duplicates = np.flatnonzero(originals != np.arange(len(originals)))
    evidence = _broad_evidence(profile, number, matches, pointers)
    # A duplicate gives way to its original, which is then as close as the closest of them.
    for name in ("words", "embedding", "joined_words", "joined_embedding"):
        np.maximum.at(evidence[name], originals[duplicates], evidence[name][duplicates])
    least_words = _LEAST_WORDS_AMONG_FEW if len(originals) < _FEW else _LEAST_WORDS
    is_alike = np.maximum(evidence["words"], evidence["joined_words"]) ** 2 >= least_words
    is_alike |= evidence["joined_embedding"] >= _LEAST_EMBEDDING
    is_alike[duplicates] = False
    promise = evidence["joined_words"] + sum(weight * evidence[name] for name, weight in _PROMISE.items())
    alike = np.flatnonzero(is_alike)
    is_chosen = places_of(matches.numbers, np.sort(np.array(named, dtype=np.int64))) >= 0
    if len(alike) > _SHORTLIST:
        is_chosen[alike[evidence["words"][alike].argmax()]] = True  # the closest in words is kept, however old
        alike = alike[np.argpartition(-promise[alike], _SHORTLIST)[:_SHORTLIST]]
    is_chosen[alike] = True
    places = np.flatnonzero(is_chosen)

    chosen, evidence = matches[places], {name: values[places] for name, values in evidence.items()}
    issues = [candidates.describe(int(other)) for other in chosen.numbers]
    title, titles = read_title(profile.excerpt.title, profile.excerpt.code), [read_title(each.title) for each in issues]
    odds = np.exp(_SHARPNESS * (promise[places] - _UNSEEN_RIVAL))
    with_same_error = int(np.count_nonzero(matches.errors == profile.error)) or 1
    evidence |= {
        "title": np.array([title.overlap(other) for other in titles]),
        "title_length": np.log1p([len(each.title) for each in issues]) - np.log(_USUAL_TITLE),
        "same_error": (chosen.errors == profile.error) * bool(profile.error) / np.sqrt(with_same_error),
        "other_names": np.array([title.names_something_else(other) for other in titles]),
        "lead": np.log(odds / (1 + odds.sum())) / _SHARPNESS,
    }
    similarities, times_cited = (evidence["words"] ** 2).clip(0, 1).round(3), np.expm1(evidence["cited"]).round()
    may_be_a_copy = len(profile.terms.keys) >= _COPY_TERMS
    # Maintainers have ruled that these repeat their originals, so a copy of one does too, however the titles differ.
    copied = {
        int(matches.numbers[originals[place]])
        for place in duplicates[matches.words[duplicates] >= _COPY_SIMILARITY]
        if may_be_a_copy and read_title(candidates.describe(int(matches.numbers[place])).title).tokens == title.tokens
    }
    issues = [
        replace(
            issue,
            similarity=similarity,
            times_cited=times,
            is_notice=times >= _NOTICE_POINTERS and _mean_similarity(issue.number, pointers) < _NOTICE_SIMILARITY,
            is_copy=issue.number in copied
            or (may_be_a_copy and similarity >= _COPY_SIMILARITY and not title.is_variant_of(other)),
            is_sibling=issue.number not in copied and title.is_sibling_of(other),
            is_named=issue.number in named,
        )
        for issue, other, similarity, times in zip(
            issues, titles, similarities.tolist(), times_cited.astype(int).tolist(), strict=True
        )
    ]
    return issues, np.array([evidence[name] for name in EVIDENCE], dtype=float).T


def _broad_evidence(profile: Profile, number: int, matches: Matches, pointers: Pointers) -> dict[str, Array]:
    """The evidence that is cheap enough to measure for every candidate."""
    # A draft has no number yet, and stands just after the newest issue.
    distances = (min(number, int(matches.numbers.max(initial=0)) + 1) - matches.numbers) / _AGE_SCALE
    embedding = (
        _beyond_the_usual(matches.embeddings) if profile.embedding is not None else matches.embeddings.astype(float)
    )
    sources, targets = (places_of(numbers, matches.numbers) for numbers in (pointers.sources, pointers.targets))
    known = (sources >= 0) & (targets >= 0)
    sources, targets, size = sources[known], targets[known], len(distances)

    def joined(cosines: Array, lengths_so_far: Array) -> Array:
        lengths = np.ones(size)
        lengths[targets] = lengths_so_far[known]  # where a target has several pointers, the latest one is kept
        together: Array = (cosines + np.bincount(targets, cosines[sources], size)) / lengths
        return together

    return {
        "words": np.sqrt(matches.words),
        "embedding": embedding,
        "joined_words": np.sqrt(joined(matches.words, pointers.word_lengths)),
        "joined_embedding": joined(embedding, pointers.embedding_lengths),
        "age": np.log1p(distances),
        "cited": np.log1p(np.bincount(targets, minlength=size)),
        "cited_lately": np.log1p(np.bincount(targets, np.exp(-distances[sources]), size)),
        "points_elsewhere": np.bincount(sources, minlength=size) > 0,
        "is_open": matches.is_open,
        "by_maintainer": matches.by_maintainer,
    }


def _mean_similarity(target: int, pointers: Pointers) -> float:
    """The mean cosine among an issue and those that were pointed to it, which the length of their sum tells."""
    lengths = pointers.word_lengths[pointers.targets == target]
    count = len(lengths) + 1
    return float(lengths[-1] ** 2 - count) / (count * (count - 1))


def _beyond_the_usual(cosines: Array) -> Array:
    """Rescale cosines so that 0 is as alike as any two issues of the project are, and 1 is identical."""
    usual = (cosines.sum() + _USUAL_EMBEDDING * _USUAL_EMBEDDING_ISSUES) / (len(cosines) + _USUAL_EMBEDDING_ISSUES)
    scaled: Array = (cosines - usual) / (1 - usual)
    return scaled
