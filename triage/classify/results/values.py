"""Finds the numbers, lists and truth values in one sentence, and tells from the words around each what it is."""

import math
import re
from collections.abc import Iterator
from enum import Enum, auto

from triage.classify.english import GRAMMAR

_CONTEXT = 60  # characters on either side of a value that can say what it is

_PLATFORMS = r"cpu|gpu|cuda|mps|rocm|xpu|numpy|scipy|eager|compiled"
PLATFORM = re.compile(rf"\b(?:{_PLATFORMS})\b")
_NUMBER = r"[-+]?(?:(?:\d{1,3}(?:,\d{3}){1,6}\b|\d{1,40})(?:\.\d{0,40})?(?:e[-+]?\d{1,3})?|inf(?:inity)?|nan)"
_LIST = r"\[[-+\d\s.,e\[\]infa]{1,300}\]"
VALUE = re.compile(rf"(?<![\w.=/#*^-])(?:{_LIST}|{_NUMBER}|true|false)%?(?![\w/*^]|\.\d|-\w)")
_MAY_HOLD_A_VALUE = re.compile(r"\d|inf|nan|true|false")  # a quick test that most sentences fail
_ELEMENT = re.compile(r"[-+]?(?:\d+\.?\d*(?:e[-+]?\d+)?|inf|nan)")
# Addresses, the arguments of calls and versions hold no results.
_NO_RESULTS = re.compile(
    r"https?://\S+|(?<=\w)(?<!tensor)(?<!array)\([^()]{0,200}\)|, (?:device|dtype|grad_fn)=[^)]{0,80}"
    r"|\b(?:python|version|release|tried|since)(?: is|:)? \d\.\d+(?:\.\d+)?(?:(?:,| and) \d\.\d+)*"
    r"|\b(?:in|on|with) [12]\.\d+\b|\btrue(?= (?:value|result|answer))"
)
_ABOUT_COST = re.compile(r"(?<!at a )\btim(?:e|ing)\b|seconds|\d ?(?:m?s|[gm]i?b)\b|slow|fast|speed|memory|error code")
_ABOUT_EQUALITY = re.compile(r"allclose|isclose|equal\b|==|available")


class ValueRole(Enum):
    ERROR = auto()  # the size of a difference
    RESULT = auto()  # what a program gave
    EXPECTED = auto()  # what the reporter says that it should have given
    STATED = auto()  # what something is, which may be either of those
    SIZE = auto()  # of an input, or anything else that is no outcome
    COST = auto()  # it stands in a sentence about time or memory
    UNKNOWN = auto()


def _ending_in(words: str) -> re.Pattern[str]:
    """A pattern for text that ends in these words, or in them and a hedge."""
    return re.compile(rf"\b(?:{words})(?:\W|about|around|roughly|only|just|up to|at most|usually|tensor|array|me\b)*$")


_BEFORE_AN_ERROR = _ending_in(
    r"(?:differ|off|deviat|disagree|chang|var[yi])\w* .*\bby|agree to|within|(?:relative|absolute|max) error"
    r"|(?:differences?|diff|gap|discrepancy|deviation)\b(?:.*(?:\b(?:is|are|was|of|reach\w*|to)|[:=]))?"
    r"|errors?(?: is| are| was| of| reach\w*)|(?:error|distance|drift) (?:against|from|vs|compared).*(?::|\bis)"
)
_BEFORE_ANOTHER_ERROR = _ending_in(r"is|was|to|reach\w*|and|but|\w+,")
_BEFORE_AN_EXPECTATION = _ending_in(
    r"expect\w*|should \w+|(?:must|to) be|instead of|rather than|not|(?:answer|(?:correct|right|exact) \w+) is"
)
_BEFORE_A_RESULT = _ending_in(
    r"(?:give|return|print|output|produce|yield|say|get|see|report|show|compute|answer|receive)(?:s|ed)?|gave|got|actual"
    rf"|comes? \w+ \w+|vs|versus|(?:result|output)(?: is| was|:)|(?:{_PLATFORMS})(?::|(?: it)? \w+s)"
)
_BEFORE_A_SIZE = _ending_in(
    r"(?:batch\w*|size|seed|shape|dim|length|values|inputs?|max|largest \w+)(?: of order| of| is| are| below| above)?"
)
_BEFORE_A_STATEMENT = _ending_in(r"is|equals|the other")
_AFTER_A_RESULT = re.compile(
    rf"\W*(?:(?:on|with|in|from) (?:the )?(?:{_PLATFORMS}|one|other)\b|vs\b|versus|instead of)"
)


def values(sentence: str, *, after_an_error: bool = False) -> Iterator[tuple[ValueRole, str]]:
    """Each value as written, with its meaning. `after_an_error` says that the sentence before stated an error."""
    text = sentence.lower().replace("`", "").replace("−", "-").replace("**", "")
    if not _MAY_HOLD_A_VALUE.search(text):
        return
    text = _NO_RESULTS.sub(" ", text)
    found = [match for match in VALUE.finditer(text) if numbers_of(match[0])]
    if _ABOUT_COST.search(text):
        yield from ((ValueRole.COST, match[0]) for match in found)
        return
    if _ABOUT_EQUALITY.search(text):  # "allclose is True and == is False" answers two different questions
        found = [match for match in found if match[0] not in ("true", "false")]
    side_by_side = _are_side_by_side(text, found)
    start = 0
    for match in found:
        before, after = text[max(start, match.start() - _CONTEXT) : match.start()], text[match.end() :][:_CONTEXT]
        meaning = _meaning(before, match[0], after, after_an_error=after_an_error)
        if side_by_side and meaning not in (ValueRole.SIZE, ValueRole.EXPECTED):
            meaning = ValueRole.RESULT
        yield meaning, match[0]
        start = match.end()
        after_an_error = meaning is ValueRole.ERROR or (after_an_error and meaning is ValueRole.SIZE)


def numbers_of(value: str) -> tuple[float, ...]:
    """True and False count as 1 and 0."""
    if value.startswith(("true", "false")):
        return (float(value.startswith("true")),)
    return tuple(map(float, _ELEMENT.findall(value if value.startswith("[") else value.replace(",", ""))))


def _are_side_by_side(text: str, found: list[re.Match[str]]) -> bool:
    """Whether the sentence ends in two results, as in "3.5 and -812.0". Two tiny numbers are more likely errors."""
    if len(found) != 2 or text[found[1].end() :].strip(" .)") or re.search(r"\de-", found[0][0]):
        return False
    return text[found[0].end() : found[1].start()].strip() in ("and", "vs", "versus", "against", "")


def _meaning(before: str, value: str, after: str, *, after_an_error: bool) -> ValueRole:
    is_a_number = value not in ("true", "false") and all(map(math.isfinite, numbers_of(value)))
    if is_a_number and (meaning := _meaning_of_a_number(before, value, after, after_an_error=after_an_error)):
        return meaning
    if _BEFORE_AN_EXPECTATION.search(before):
        return ValueRole.EXPECTED
    if _BEFORE_A_RESULT.search(before) or (_AFTER_A_RESULT.match(after) and not value.endswith("%")):
        return ValueRole.RESULT
    return ValueRole.STATED if _BEFORE_A_STATEMENT.search(before) else ValueRole.UNKNOWN


def _meaning_of_a_number(before: str, value: str, after: str, *, after_an_error: bool) -> ValueRole | None:
    """Only a finite number can be an error or a size."""
    next_word = word[1] if (word := re.match(r" ?([a-z]+)", after)) else ""
    if next_word in ("apart", "off", "away"):
        return ValueRole.ERROR
    if next_word and next_word not in GRAMMAR | {"instead", "whereas"} and not value.endswith("%"):
        counts_things = value.replace(",", "").isdigit() and not next_word.startswith(("ulp", "digit"))
        return ValueRole.SIZE if counts_things else ValueRole.UNKNOWN
    if _BEFORE_AN_ERROR.search(before) and not re.search(r"\b(?:result|output) is\W*$", before):
        return ValueRole.ERROR
    if _BEFORE_A_SIZE.search(before):
        return ValueRole.SIZE
    is_a_result = _BEFORE_A_RESULT.search(before) or _BEFORE_AN_EXPECTATION.search(before)
    if after_an_error and not is_a_result and _BEFORE_ANOTHER_ERROR.search(f"x{before}"):
        return ValueRole.ERROR  # "The gap is 1e-7. With more rows it is 4.2."
    return None
