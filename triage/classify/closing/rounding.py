"""The proof that 1.6c needs: rounding, or an overflow that the docs describe, explains all that the issue states."""

import math
import re
from collections.abc import Iterator
from itertools import chain

from triage.assessment import Finding
from triage.classify.closing.clauses import NAME, NUMBER, clauses, word_classes
from triage.classify.closing.question import PROVEN, roles
from triage.classify.english import GRAMMAR, sentences
from triage.classify.results.differences import Differences
from triage.classify.results.precision import Size, format_of, size_of_error, size_of_gap
from triage.read.parts import Parts

_QUOTED = 120  # characters of a sentence that is shown as evidence
_WHOLE_NUMBERS = re.compile(r"\bu?int(?:\d+|egers?)\b|\bbool|\.long\(")
_OF_INPUTS = frozenset({"big", "large", "long"})  # in a title these describe the input, and not the difference
# "With more rows they differ" tells of a second difference, which nobody has measured.
_SINGLES_OUT_A_CASE = re.compile(r"(?:^(?:with|for|on|in|at|when|if|but)\b|\s\d+\s).*\b(?:differs?|not?)\b")
_A_COMPARISON = re.compile(r"[._](?:equal|\w*close)\b|==")  # the call by which the difference was found
_HARMLESS_VERY = re.compile(r"very (?=same|slight|small|tiny|close|minor)")
_LITERAL = re.compile(r"\b\d{1,40}(?:\.\d{0,40})?e\+?\d{1,3}\b")


def prove_rounding(found: Differences, parts: Parts) -> Finding:
    """The proof, or no confidence and the first thing that stands in its way."""
    if parts.errors:
        return Finding(evidence="it shows an error message")
    sizes = [(size_of_gap(pair, parts), pair.sentence) for pair in found.pairs]
    sizes += [(size_of_error(error, parts), error.sentence) for error in found.errors]
    if wrong := next((sentence for size, sentence in sizes if size is Size.WRONG), None):
        return Finding(evidence=wrong[:_QUOTED])
    measured = [*(sentence for _, sentence in sizes), *found.last_digits]
    if overflow := _described_overflow(found, parts):
        measured, obstacles = [overflow, *measured], [error.sentence for error in found.errors]
    else:
        paired = {result for pair in found.pairs for result in (pair.first, pair.second)}
        obstacles = [sentence for size, sentence in sizes if size is Size.UNSURE]
        obstacles += [*found.unread, *(result.sentence for result in found.results if result not in paired)]
    if not measured or _WHOLE_NUMBERS.search(f"{parts.title} {parts.prose}".lower()):
        return Finding(evidence="it states no difference that rounding explains")
    if obstacle := next(chain(obstacles, _other_matters(parts, measured)), None):
        return Finding(evidence=f"it also says: {obstacle[:_QUOTED]}")
    return Finding(confidence=PROVEN, evidence=measured[0][:_QUOTED])


def _described_overflow(found: Differences, parts: Parts) -> str:
    """Why infinity is to be expected: the right answer does not fit the format, or the squares in a norm do not."""
    results = [number for value in found.results for number in value.numbers]
    if not any(map(math.isinf, results)) or any(map(math.isnan, results)):
        return ""
    largest = format_of(parts.title, parts).largest
    finite = [abs(number) for number in results if math.isfinite(number)]
    if finite and min(finite) > largest:
        return f"the right answer, {min(finite):g}, is beyond the format's largest value"
    inputs = [float(literal) for literal in _LITERAL.findall(parts.code)]
    if re.search(r"\bnorm\b", parts.title.lower()) and any(math.sqrt(largest) < number < largest for number in inputs):
        return "the squares inside the norm are beyond the format's largest value"
    return ""


def _other_matters(parts: Parts, measured: list[str]) -> Iterator[str]:
    """The sentences that may tell of more than rounding. `measured` are those whose differences have been judged."""
    english = word_classes()
    if english.gross.intersection(re.findall(r"\w+", _HARMLESS_VERY.sub("", parts.title.lower()))) - _OF_INPUTS:
        yield parts.title
    for sentence in sentences(parts.prose):
        if _SINGLES_OUT_A_CASE.search(sentence.lower()) and not any(sentence in each for each in measured):
            yield sentence
        compares = _A_COMPARISON.search(sentence) is not None and len(sentence) <= _QUOTED
        for clause, role in zip(clauses(sentence), roles(sentence), strict=True):
            words = tuple(_HARMLESS_VERY.sub("", clause.text).split())
            is_on_topic = NUMBER in words or not english.rounding.isdisjoint(words) or compares
            says_little = set(words) <= GRAMMAR | {NAME, "not", "why"}
            if not english.gross.isdisjoint(words) or not (is_on_topic or says_little or role):
                yield sentence
