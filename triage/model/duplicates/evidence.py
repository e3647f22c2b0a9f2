"""Shortlists the candidates, and measures each way in which one speaks for being the issue to point to."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import zip_longest

import numpy as np

from triage.issue import Related
from triage.model.duplicates.candidates import Matches, Profile
from triage.model.features import EVERYDAY_WORDS, forms
from triage.model.index import Pointers, final_originals, places_of
from triage.model.storage import Array

_TOKEN = re.compile(r"`?\w{1,200}(?:(?:\.|::|/)\w{1,200}){0,8}")
# Code in backticks, a path, a symbol such as `a.b`, `a_b` or `aB`, or a type such as `float16`.
_NAME = re.compile(r"^`|[_./:]|[a-z][A-Z]|[A-Za-z]\d")
_CALLED = re.compile(r"\b(\w+)\(")
_TEST = re.compile(r"test_?\w{4}")
_FILE_ENDING = re.compile(r"\.(?:c|cc|cpp|go|h|java|js|md|py|rs|ts)$")
_VERSION = re.compile(r"`?v?[\d.]+")
_PLATFORMS = frozenset("android arm cpu cuda freebsd gpu ios linux macos mps rocm tpu wasm windows xpu".split())  # noqa: SIM905
_SAME_PATTERN = 0.5  # the share of the longer title's words that two titles of one pattern have in common


@dataclass(frozen=True)
class Title:
    in_order: tuple[str, ...]  # its tokens, without everyday words
    names: frozenset[str]  # the tokens that name a function, a test, a type or a platform
    stems: frozenset[int]  # of the words, and of the pieces of identifiers

    @cached_property
    def tokens(self) -> frozenset[str]:
        return frozenset(self.in_order)

    def overlap(self, other: "Title") -> float:
        """Measure the stems that two titles share, from 0 for none to 1 for all."""
        return 2 * len(self.stems & other.stems) / (len(self.stems) + len(other.stems) or 1)

    def names_something_else(self, other: "Title") -> bool:
        """Whether each names a thing that the other does not. `linalg.svd` and `svd` are one thing."""
        return bool(self.names - other.tokens) and bool(other.names - self.tokens)

    def is_variant_of(self, other: "Title") -> bool:
        """Whether both follow one pattern and fill it in differently, as the issues of a series do."""
        shared = len(self.stems & other.stems) / (max(len(self.stems), len(other.stems)) or 1)
        return shared >= _SAME_PATTERN and bool(self.tokens - other.tokens) and bool(other.tokens - self.tokens)

    def is_sibling_of(self, other: "Title") -> bool:
        """Whether it says the same of another function, test, type or platform."""
        tests, their_tests = (set(filter(_TEST.match, title.names)) for title in (self, other))
        if tests - their_tests and their_tests - tests:
            return True
        swaps = [pair for pair in zip_longest(self.in_order, other.in_order) if pair[0] != pair[1]]
        one_name_swapped = len(swaps) == 1 and not (self.names | other.names).isdisjoint(swaps[0])
        return self.is_variant_of(other) and (one_name_swapped or self.names_something_else(other))


@lru_cache(maxsize=4096)
def read_title(title: str, code: str = "") -> Title:
    """Split a title into tokens, names and stems. A plain word is a name too if the issue's code calls it."""
    written = [token for token in _TOKEN.findall(title) if token.lower() not in EVERYDAY_WORDS]
    plain_names = _PLATFORMS.union(_CALLED.findall(code.lower()))
    names = (token for token in written if _NAME.search(token) or token.lower() in plain_names)
    return Title(
        in_order=tuple(map(_last_part, written)),
        names=frozenset(_last_part(name) for name in names if not _VERSION.fullmatch(name)),
        stems=frozenset(stem for token in written for word in re.findall(r"\w+", token) for stem in forms(word)),
    )


def _last_part(token: str) -> str:
    return re.split(r"[.:/`]", _FILE_ENDING.sub("", token))[-1].lower()


EVIDENCE = (
    "words",  # the root of the cosine of their words, which cover errors, frames and test templates too
    "embedding",  # the cosine of their sentence vectors, beyond what is usual
    "joined_words",  # the same two, for the candidate joined with the issues that were pointed to it
    "joined_embedding",
    "title",  # the share of words that their titles have in common
    "title_length",  # the logarithm of the length of the candidate's title, since a short one fits many issues
    "same_error",  # they end in one error, which counts for less the more issues have it
    "other_names",  # each title names something that the other does not
    "age",  # the logarithm of the distance between their numbers
    "cited",  # the logarithm of the number of issues that were pointed to it
    "cited_lately",  # the same, with each of those counting less as it ages
    "points_elsewhere",  # maintainers pointed from the candidate itself to another issue
    "is_open",
    "by_maintainer",
    "lead",  # how far it stands out, since an issue that resembles many others equally seldom repeats any
)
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


@dataclass(frozen=True)
class Shortlist:
    issues: list[Related]  # without their chances
    evidence: Array  # a row for each issue, a column for each entry of `EVIDENCE`


def shortlist(
    profile: Profile,
    number: int,
    matches: Matches,
    pointers: Pointers,
    describe: Callable[[int], Related],
    named: Sequence[int] = (),
) -> Shortlist:
    """Choose the most promising candidates for issue `number`, and those that its report has `named`."""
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
    named_places = places_of(np.array(named, dtype=np.int64), matches.numbers)
    places = _most_promising(np.flatnonzero(is_alike), promise, evidence["words"])
    places = np.union1d(places, named_places[named_places >= 0])

    chosen, evidence = matches[places], {name: values[places] for name, values in evidence.items()}
    issues = [describe(int(other)) for other in chosen.numbers]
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
        if may_be_a_copy and read_title(describe(int(matches.numbers[place])).title).tokens == title.tokens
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
    return Shortlist(issues, np.array([evidence[name] for name in EVIDENCE], dtype=float).T)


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
        lengths[targets] = lengths_so_far[known]  # of several for one target, the last and so the latest stays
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


def _most_promising(places: Array, promise: Array, words: Array) -> Array:
    """The closest in words is always among them, so that age cannot hide a copy."""
    if len(places) <= _SHORTLIST:
        return places
    return np.union1d(
        places[np.argpartition(-promise[places], _SHORTLIST)[:_SHORTLIST]], places[words[places].argmax()]
    )
