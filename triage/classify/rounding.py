"""Holds each stated difference against the rounding of its number format: the proof for 1.6c, or a wrong result."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from itertools import chain

from triage.assessment import Finding
from triage.classify.advice import PROVEN
from triage.classify.clause_roles import roles
from triage.classify.differences import Differences, ResultPair, StatedError, read_differences
from triage.classify.english import NAME, NUMBER, clauses, has_verb, sentences, word_classes
from triage.read.parts import Parts

_SURELY_WRONG = 0.85  # the confidence that a difference far beyond rounding is a wrong result
_LARGEST_ROUNDING = 0.02  # no stated error above this is taken for rounding, whatever the format
_QUOTED = 120  # characters of a sentence that is shown as evidence
_UNKNOWN_SCALE = 10  # an absolute error may be this many times a relative one, since the values may exceed 1


@dataclass(frozen=True)
class NumberFormat:
    names: re.Pattern[str]
    rounding: float  # the largest relative error that accumulated rounding is taken to explain
    wrong: float  # the relative error from which a result is wrong; between the two, a person decides
    largest: float


# The coarsest comes first.
_FORMATS = (
    NumberFormat(re.compile(r"bfloat16|bf16"), rounding=2e-2, wrong=0.5, largest=3.39e38),
    NumberFormat(re.compile(r"(?<!b)float16|fp16|\bhalf\b(?! of| the)"), rounding=3e-3, wrong=0.5, largest=65504),
    NumberFormat(re.compile(r"tf32"), rounding=3e-3, wrong=0.5, largest=3.4e38),
    _SINGLE := NumberFormat(re.compile(r"float32|fp32|single precision"), rounding=1e-5, wrong=5e-3, largest=3.4e38),
    NumberFormat(re.compile(r"float64|fp64|\bdouble\b"), rounding=1e-13, wrong=1e-5, largest=1.79e308),
)
_WHOLE_NUMBERS = re.compile(r"\bu?int(?:\d+|egers?)\b|\bbool|\.long\(")
_OF_INPUTS = frozenset({"big", "large", "long"})  # in a title these describe the input, and not the difference
# "With more rows they differ" tells of a second difference, which nobody has measured.
_SINGLES_OUT_A_CASE = re.compile(r"(?:^(?:with|for|on|in|at|when|if|but)\b|\s\d+\s).*\b(?:differs?|not?)\b")
_AS_A_REFERENCE = re.compile(r"\b(?:against|than|from|to|vs\.?|compared with)(?: an?| the)? \w+|\.double\(\)")
_A_COMPARISON = re.compile(r"[._](?:equal|\w*close)\b|==")  # the call by which the difference was found
_HARMLESS_VERY = re.compile(r"very (?=same|slight|small|tiny|close|minor)")
_LITERAL = re.compile(r"\b\d{1,40}(?:\.\d{0,40})?e\+?\d{1,3}\b")


class _Verdict(Enum):
    ROUNDING = auto()
    UNSURE = auto()
    WRONG = auto()


@dataclass(frozen=True)
class RoundingFindings:
    within_rounding: Finding  # when it has no confidence, its evidence says what stands in the way
    wrong_result: Finding = field(default_factory=Finding)
    shows_wrong_values: bool = False  # the wrong result is shown beside the right one, and not only as a large error


def judge_rounding(parts: Parts) -> RoundingFindings:
    if parts.errors:  # the numbers in an error message are no silent results
        return RoundingFindings(Finding(evidence="it shows an error message"))
    found = read_differences(parts)
    of_pairs = [(_judge_pair(pair, parts), pair.sentence) for pair in found.pairs]
    verdicts = of_pairs + [(_judge_error(error, parts), error.sentence) for error in found.errors]
    if wrong := next((sentence[:_QUOTED] for verdict, sentence in verdicts if verdict is _Verdict.WRONG), None):
        in_a_pair = any(verdict is _Verdict.WRONG for verdict, _ in of_pairs)
        return RoundingFindings(Finding(evidence=wrong), Finding(confidence=_SURELY_WRONG, evidence=wrong), in_a_pair)
    measured = [*(sentence for _, sentence in verdicts), *found.last_digits]
    if overflow := _described_overflow(found, parts):
        measured, obstacles = [overflow, *measured], [error.sentence for error in found.errors]
    else:
        paired = {result for pair in found.pairs for result in (pair.first, pair.second)}
        obstacles = [sentence for verdict, sentence in verdicts if verdict is _Verdict.UNSURE]
        obstacles += [*found.unread, *(result.sentence for result in found.results if result not in paired)]
    if not measured or _WHOLE_NUMBERS.search(f"{parts.title} {parts.prose}".lower()):
        return RoundingFindings(Finding(evidence="it states no difference that rounding explains"))
    if obstacle := next(chain(obstacles, _other_matters(parts, measured)), None):
        return RoundingFindings(Finding(evidence=f"it also says: {obstacle[:_QUOTED]}"))
    return RoundingFindings(Finding(confidence=PROVEN, evidence=measured[0][:_QUOTED]))


def _format_of(sentence: str, parts: Parts) -> NumberFormat:
    """The coarsest format that the sentence names, or else the title, the prose or the code.

    A format that only serves as the reference ("against float64") does not count.
    """
    named = map(_named_format, (sentence, parts.title, parts.prose, parts.code))
    return next(filter(None, named), _SINGLE)


@lru_cache(maxsize=32)  # the prose and the code are asked about once for each difference
def _named_format(text: str) -> NumberFormat | None:
    used = _AS_A_REFERENCE.sub("", text.lower())
    return next((each for each in _FORMATS if each.names.search(used)), None)


def _judge_error(error: StatedError, parts: Parts) -> _Verdict:
    number_format = _format_of(error.sentence, parts)
    size = error.size if error.is_relative else error.size / _UNKNOWN_SCALE
    if size <= number_format.rounding and error.size <= _LARGEST_ROUNDING:
        return _Verdict.ROUNDING
    return _Verdict.WRONG if size > number_format.wrong else _Verdict.UNSURE


def _judge_pair(pair: ResultPair, parts: Parts) -> _Verdict:
    first, second = pair.first.numbers, pair.second.numbers
    if len(first) != len(second) or not all(map(math.isfinite, first + second)):
        return _Verdict.UNSURE
    number_format = _format_of(pair.sentence, parts)
    gap = max(abs(a - b) for a, b in zip(first, second, strict=True))
    relative = gap / (max(map(abs, first + second)) or 1)
    # Two whole numbers are either the same or not, unless they are too large for the format to tell apart.
    is_discrete = pair.first.is_discrete and pair.second.is_discrete
    is_near_zero = gap <= number_format.rounding * _UNKNOWN_SCALE < 1e-3  # where cancellation leaves few digits
    if not is_discrete and (relative <= number_format.rounding or (is_near_zero and relative < number_format.wrong)):
        return _Verdict.ROUNDING
    is_wrong = relative > (number_format.rounding if is_discrete else number_format.wrong) and not is_near_zero
    return _Verdict.WRONG if is_wrong and pair.should_agree else _Verdict.UNSURE


def _described_overflow(found: Differences, parts: Parts) -> str:
    """Why infinity is to be expected: the right answer does not fit the format, or the squares in a norm do not."""
    results = [number for value in found.results for number in value.numbers]
    if not any(map(math.isinf, results)) or any(map(math.isnan, results)):
        return ""
    largest = _format_of(parts.title, parts).largest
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
            says_little = (len(words) <= 3 and not has_verb(words)) or set(words) <= english.grammar | {
                NAME,
                "not",
                "why",
            }
            if not english.gross.isdisjoint(words) or not (is_on_topic or says_little or role):
                yield sentence
