"""Holds each stated difference against the rounding of its number format."""

import math
import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from triage.classify.results.differences import ResultPair, StatedError
from triage.read.parts import Parts

_LARGEST_ROUNDING = 0.02  # no stated error above this is taken for rounding, whatever the format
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
_AS_A_REFERENCE = re.compile(r"\b(?:against|than|from|to|vs\.?|compared with)(?: an?| the)? \w+|\.double\(\)")


class Size(Enum):
    ROUNDING = auto()
    UNSURE = auto()
    WRONG = auto()


def format_of(sentence: str, parts: Parts) -> NumberFormat:
    """The coarsest format that the sentence names, or else the title, the prose or the code.

    A format that only serves as the reference ("against float64") does not count.
    """
    named = map(_named_format, (sentence, parts.title, parts.prose, parts.code))
    return next(filter(None, named), _SINGLE)


@lru_cache(maxsize=32)  # the prose and the code are asked about once for each difference
def _named_format(text: str) -> NumberFormat | None:
    used = _AS_A_REFERENCE.sub("", text.lower())
    return next((each for each in _FORMATS if each.names.search(used)), None)


def size_of_error(error: StatedError, parts: Parts) -> Size:
    number_format = format_of(error.sentence, parts)
    size = error.size if error.is_relative else error.size / _UNKNOWN_SCALE
    if size <= number_format.rounding and error.size <= _LARGEST_ROUNDING:
        return Size.ROUNDING
    return Size.WRONG if size > number_format.wrong else Size.UNSURE


def size_of_gap(pair: ResultPair, parts: Parts) -> Size:
    first, second = pair.first.numbers, pair.second.numbers
    if len(first) != len(second) or not all(map(math.isfinite, first + second)):
        return Size.UNSURE
    number_format = format_of(pair.sentence, parts)
    gap = max(abs(a - b) for a, b in zip(first, second, strict=True))
    relative = gap / (max(map(abs, first + second)) or 1)
    # Two whole numbers are either the same or not, unless they are too large for the format to tell apart.
    is_discrete = pair.first.is_discrete and pair.second.is_discrete
    is_near_zero = gap <= number_format.rounding * _UNKNOWN_SCALE < 1e-3  # where cancellation leaves few digits
    if not is_discrete and (relative <= number_format.rounding or (is_near_zero and relative < number_format.wrong)):
        return Size.ROUNDING
    is_wrong = relative > (number_format.rounding if is_discrete else number_format.wrong) and not is_near_zero
    return Size.WRONG if is_wrong and pair.should_agree else Size.UNSURE
