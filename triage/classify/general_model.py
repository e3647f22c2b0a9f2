"""What public issues of several projects have taught about kinds and about English words, for use in any repository.

`python -m benchmarks.general_model CORPUS` builds the file. Words are known only by their hashes.
"""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from triage.assessment import Kind
from triage.classify.evidence import Weights
from triage.config.folder import BUNDLED
from triage.model.storage import Array
from triage.model.words import key_of
from triage.read.parts import Parts

GENERAL_MODEL_FILE = BUNDLED / "general.npz"
KINDS = (Kind.BUG, Kind.FEATURE, Kind.DOCS, Kind.TASK, Kind.QUESTION)

_WORD = re.compile(r"[a-z]+|\?")
_OPENING = 800  # characters of prose; the kind shows in how an issue begins
_FORM_WORD = 0.5  # the value of a word in the first heading, which names the issue form
_SUREST_CUE = 0.99  # keeps the logarithm of a cue's weight finite
_INFLECTED = re.compile(r"\w{2}(?:[^sui]s|ed)$")


@dataclass(frozen=True)
class GeneralModel:
    terms: Array  # sorted hashes
    term_weights: Array  # a row for each term, and a column for each of KINDS
    input_weights: Array  # a row for each of `kind_inputs`, and a column for each of KINDS
    english: Array  # hashes of the words that several issues use
    nouns: Array  # of those that usually follow "the" or "of"
    verbs: Array  # of those that usually follow "it" or "to"

    def kinds(self, parts: Parts, signals: Weights) -> dict[Kind, float]:
        """The chance of each kind, from the issue's words and the cues."""
        keys, values = term_vector(parts)
        rows = np.searchsorted(self.terms, keys) % len(self.terms)
        margins = (values * (self.terms[rows] == keys)) @ self.term_weights[rows]
        odds = np.exp((kind_inputs(margins, cue_strengths(signals)) * self.input_weights).sum(axis=0))
        return dict(zip(KINDS, (odds / odds.sum()).tolist(), strict=True))

    def is_english(self, word: str) -> bool:
        return key_of(word) in self._sets["english"]

    def may_be_verb(self, word: str) -> bool:
        """An inflected word counts as a verb unless it is known as a noun."""
        key = key_of(word)
        return key in self._sets["verbs"] or (_INFLECTED.search(word) is not None and key not in self._sets["nouns"])

    @cached_property
    def _sets(self) -> dict[str, frozenset[int]]:
        return {name: frozenset(getattr(self, name).tolist()) for name in ("english", "nouns", "verbs")}


@cache
def general_model() -> GeneralModel:
    with np.load(GENERAL_MODEL_FILE, allow_pickle=False) as arrays:
        return GeneralModel(**arrays)


def term_vector(parts: Parts) -> tuple[Array, Array]:
    """The hashes and values of the words and word pairs. The title and the prose each have length one."""
    keys: list[int] = []
    values: list[float] = []
    for place, text in (("title", parts.title), ("prose", parts.prose)):
        words = _WORD.findall(text[:_OPENING].lower().replace("'", "").replace("’", ""))
        pairs = map(" ".join, pairwise(["^", *words]))
        terms = {*words, *pairs, *(f"{place}:{word}" for word in words)}
        keys += sorted(map(key_of, terms))
        values += [max(len(terms), 1) ** -0.5] * len(terms)
    first_heading = sorted(set(_WORD.findall(parts.form[:_OPENING].lower().partition("\n")[0])))
    keys += (key_of(f"form:{word}") for word in first_heading)
    values += [_FORM_WORD] * len(first_heading)
    return np.array(keys, dtype=np.uint32), np.array(values)


def cue_strengths(signals: Weights) -> Array:
    """For each kind, what its cues say for it less what they say against it, on a scale on which cues add up."""
    support = np.array([signals[kind].support for kind in KINDS])
    support[-1] = max(support[-1], signals["just_asking"].value)
    against = np.array([signals[kind].against for kind in KINDS])
    strengths: Array = np.log1p(-_SUREST_CUE * against) - np.log1p(-_SUREST_CUE * support)
    return strengths


def kind_inputs(margins: Array, strengths: Array) -> Array:
    """What the fitted weights combine for each kind: its words, its cues, whether it has any cue, and a constant."""
    return np.stack([margins, strengths, strengths > 0, np.ones_like(margins)], axis=-2)
