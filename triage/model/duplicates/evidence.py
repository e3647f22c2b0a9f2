"""Shortlists the candidates, and measures each way in which one speaks for being the original."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from triage.issue import Related
from triage.model.duplicates.candidates import Matches, Profile
from triage.model.duplicates.titles import read_title
from triage.model.storage import Array

EVIDENCE = (
    "words",  # the root of the cosine of their words, which cover errors, frames and test templates too
    "meaning",  # the cosine of their sentence vectors, beyond what is usual
    "title",  # the share of words that their titles have in common
    "same_error",  # they end in one error, which counts for less the more issues have it
    "other_names",  # each title names something that the other does not
    "variant",  # their titles fill in one pattern differently
    "age",  # the logarithm of the distance between their numbers
    "is_duplicate",  # the candidate is itself recorded as a duplicate
    "has_duplicates",  # the logarithm of the number of earlier issues recorded as its duplicates
    "closer_duplicate",  # how much more alike one of those is than the candidate itself
)
_SHORTLIST = 50  # candidates whose evidence is measured
_LEAST_WORDS = 0.05  # a candidate needs this similarity of words
_LEAST_MEANING = 0.35  # or this one of meaning
_FEW = 100  # fewer candidates than this cannot show which words are common
_LEAST_WORDS_AMONG_FEW = 0.15  # so among those, a candidate needs this similarity of words
_HALF_SCARCE = 20  # the number of candidates at which `scarcity` is a half
_AGE_SCALE = 1000  # the unit of age, in issue numbers, which suit a slow project as well as a busy one
_MEANING_WORTH = 0.45  # the weight of meaning in choosing the shortlist, beside the root of the words' similarity
_AGE_COST = 0.07  # the weight of age, against a candidate, in choosing the shortlist
_USUAL_MEANING = 0.25  # the cosine of two unrelated issues of one project
_USUAL_MEANING_ISSUES = 5  # that assumption counts as this many issues


@dataclass(frozen=True)
class Shortlist:
    issues: list[Related]
    evidence: Array  # a row for each issue, a column for each entry of `EVIDENCE`
    is_sibling: Array  # its title says the same of another function, test, type or platform
    scarcity: float  # from 0 among many candidates, to 1 among so few that common words pass for rare ones


def shortlist(profile: Profile, number: int, matches: Matches, describe: Callable[[int], Related]) -> Shortlist:
    """Choose the most promising candidates for issue `number`, and measure the evidence for each."""
    meaning = _beyond_the_usual(matches.meanings) if profile.meaning is not None else matches.meanings
    # A draft has no number yet, and stands just after the newest issue.
    after_the_newest = int(matches.numbers.max(initial=0)) + 1
    distances = np.minimum(number, after_the_newest) - matches.numbers
    age = np.log1p(distances / _AGE_SCALE)
    likeness = np.sqrt(matches.words) + _MEANING_WORTH * meaning
    scarcity = _HALF_SCARCE / (_HALF_SCARCE + len(matches.numbers))
    least_words = _LEAST_WORDS_AMONG_FEW if len(matches.numbers) < _FEW else _LEAST_WORDS
    places = _best_places(matches, likeness, age, (matches.words >= least_words) | (meaning >= _LEAST_MEANING))
    chosen, likeness = matches[places], likeness[places]
    issues = [
        replace(describe(int(other)), similarity=round(min(float(cosine), 1.0), 3))
        for other, cosine in zip(chosen.numbers, chosen.words, strict=True)
    ]
    title, titles = read_title(profile.excerpt.title, profile.excerpt.code), [read_title(each.title) for each in issues]
    is_original_of = chosen.numbers[:, None] == chosen.originals
    recorded = matches.originals[matches.originals > 0]
    with_same_error = int(np.count_nonzero(matches.errors == profile.error)) or 1
    evidence = {
        "words": np.sqrt(chosen.words),
        "meaning": meaning[places],
        "title": [title.overlap(other) for other in titles],
        "same_error": (chosen.errors == profile.error) * bool(profile.error) / np.sqrt(with_same_error),
        "other_names": [title.names_something_else(other) for other in titles],
        "variant": [title.is_variant_of(other) for other in titles],
        "age": age[places],
        "is_duplicate": chosen.originals > 0,
        "has_duplicates": np.log1p((chosen.numbers[:, None] == recorded).sum(axis=1)),
        "closer_duplicate": (is_original_of * (likeness - likeness[:, None])).max(axis=1, initial=0),
    }
    table = np.array([evidence[name] for name in EVIDENCE], dtype=float).T
    return Shortlist(issues, table, np.array([title.is_sibling_of(other) for other in titles], dtype=bool), scarcity)


def _beyond_the_usual(cosines: Array) -> Array:
    """Rescale cosines so that 0 is as alike as any two issues of the project are, and 1 is identical."""
    usual = (cosines.sum() + _USUAL_MEANING * _USUAL_MEANING_ISSUES) / (len(cosines) + _USUAL_MEANING_ISSUES)
    scaled: Array = (cosines - usual) / (1 - usual)
    return scaled


def _best_places(matches: Matches, likeness: Array, age: Array, is_alike: Array) -> Array:
    """Choose the candidates most alike for their age, the closest in words, and their recorded originals."""
    places = np.flatnonzero(is_alike)
    if len(places) > _SHORTLIST:
        order = np.argpartition(_AGE_COST * age[places] - likeness[places], _SHORTLIST)
        places = np.union1d(places[order[:_SHORTLIST]], matches.words.argmax())
    originals = matches.originals[places]
    return np.union1d(places, np.flatnonzero(np.isin(matches.numbers, originals[originals > 0])))
