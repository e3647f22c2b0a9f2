"""Reads the differences that a report states: errors, pairs of results and words for the last digits."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from triage.classify.english import sentences, word_classes
from triage.read.parts import Parts

_MOST_READ = 3000  # characters of each part; of a longer part the rest counts as unread
_MOST_PRINTED_LINES = 4  # with values in them; in a longer log nobody can tell which values belong together
_LONGEST_PRINTED_LINE = 120  # characters
_CONTEXT = 60  # characters before a value that can say what it is

_NUMBER = r"[-+]?(?:(?:\d{1,3}(?:,\d{3}){1,6}\b|\d{1,40})(?:\.\d{0,40})?(?:e[-+]?\d{1,3})?|inf(?:inity)?|nan)"
_VALUE = re.compile(rf"(?<![\w.=/#*^-])(?:\[[-+\d\s.,e\[\]infa]{{1,300}}\]|{_NUMBER}|true|false)%?(?![\w/*^]|\.\d|-\w)")
_ELEMENT = re.compile(r"[-+]?(?:\d+\.?\d*(?:e[-+]?\d+)?|inf|nan)")
# Addresses, the arguments of calls, and versions hold no results.
_NO_RESULTS = re.compile(
    r"https?://\S+|(?<=\w)(?<!tensor)(?<!array)\([^()]{0,200}\)|, (?:device|dtype|grad_fn)=[^)]{0,80}"
    r"|\b(?:\w*torch|python|version|release|tried|since) \d\.\d+(?:\.\d+)?(?:(?:,| and) \d\.\d+)*|\b(?:in|on|with) [12]\.\d+\b"
)
_PLATFORMS = r"cpu|gpu|cuda|mps|rocm|xpu|numpy|scipy|eager|compiled"
_PLATFORM = re.compile(rf"\b(?:{_PLATFORMS})\b")
_HEDGE = r"(?:\W|about|around|roughly|only|just|up to|usually|tensor|array|me\b|an?\b)*$"
_BEFORE_AN_ERROR = re.compile(
    rf"\b(?:(?:differ|off|deviat|disagree)\w* .*\bby|agree to|within|(?:differences?|diff|gap|discrepancy|deviation)\b"
    rf"(?:.*(?:\b(?:is|are|was|of|reach\w*|to)|[:=]))?|errors?(?: is| are| was| of| reach\w*| against \w+)"
    rf"|(?:relative|absolute|max) error){_HEDGE}"
)
_BEFORE_AN_EXPECTATION = re.compile(
    rf"\b(?:expect\w*|should \w+|must be|instead of|rather than|(?:answer|(?:correct|right|true) \w+) is|by hand){_HEDGE}"
)
_BEFORE_A_RESULT = re.compile(
    rf"\b(?:(?:give|return|print|output|produce|yield|say|get|report|show|compute)(?:s|ed)?|g[ao][tv]e?|actual|comes? \w+ \w+"
    rf"|vs|versus|(?:result|output|{_PLATFORMS})(?: it)?(?: is| was|:)){_HEDGE}"
)
_AFTER_A_RESULT = re.compile(rf"\W*(?:(?:on|with|in|from) (?:the )?(?:{_PLATFORMS})\b|vs\b|versus|instead of)")
_BEFORE_A_SIZE = re.compile(
    rf"\b(?:batch|size|seed|shape|dim|length|values?|inputs?|max|largest \w+)(?: of| is| are)?{_HEDGE}"
)
_LAST_DIGITS = re.compile(
    r"\b(?:last|final|least significant)[ -](?:\w+ )?(?:digit|bit|decimal|place)s?\b|\b(?:one|an?|few|two|[1-4]) ulps?\b"
)
_PRINTED = re.compile(r"\s*(?:(?:tensor|array)\(|[-\[\d]|True|False)")  # a line of output pasted among the code
_ABOUT_COST = re.compile(
    r"\btim(?:e|ing)\b(?<!at a time)|seconds|\d ?(?:m?s|[gm]i?b)\b|slow|fast|speed|memory|mismatch at|error code"
)
_ABOUT_EQUALITY = re.compile(r"allclose|isclose|equal\b|==|available")
_TAKES_A_DIFFERENCE = re.compile(r"\babs\b|\bdiff|\bdist\b")


class _Meaning(Enum):
    ERROR = auto()
    RESULT = auto()
    EXPECTED = auto()  # a result that the reporter says is the right one
    SIZE = auto()  # of an input, or anything else that is no outcome
    UNKNOWN = auto()


@dataclass(frozen=True)
class Value:
    numbers: tuple[float, ...]  # True and False are 1 and 0
    is_discrete: bool  # written as whole numbers or as True or False
    sentence: str


@dataclass(frozen=True)
class StatedError:
    size: float
    is_relative: bool
    sentence: str


@dataclass(frozen=True)
class ResultPair:
    first: Value
    second: Value
    should_agree: bool  # one is called right, or they come from two platforms

    @property
    def sentence(self) -> str:
        return " ".join(dict.fromkeys([self.first.sentence, self.second.sentence]))


@dataclass
class Differences:
    errors: list[StatedError] = field(default_factory=list)
    pairs: list[ResultPair] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)  # every result, paired or not
    last_digits: str = ""  # the words that place the difference in the last digits
    unread: list[str] = field(default_factory=list)  # sentences with a value whose meaning is not known


def read_differences(parts: Parts) -> Differences:
    found = Differences()
    found.unread += (part[-80:] for part in (parts.prose, parts.code, parts.output) if len(part) > _MOST_READ)
    words = _LAST_DIGITS.search(f"{parts.title}\n{parts.prose[:_MOST_READ]}".lower())
    found.last_digits = words[0] if words else ""
    platforms = set(_PLATFORM.findall(parts.title.lower()))
    for lines in ([parts.title], sentences(parts.prose[:_MOST_READ])):
        _collect(found, lines, _Meaning.UNKNOWN, platforms)
    code = parts.code[:_MOST_READ].splitlines()
    printed = [line if _PRINTED.match(line) else line.partition("#")[2] for line in code]
    printed = [line for line in (*printed, *parts.output[:_MOST_READ].splitlines()) if _VALUE.search(line.lower())]
    if len(printed) > _MOST_PRINTED_LINES or any(len(line) > _LONGEST_PRINTED_LINE for line in printed):
        found.unread += printed
    else:
        bare = _Meaning.ERROR if _TAKES_A_DIFFERENCE.search(parts.code) else _Meaning.RESULT
        _collect(found, printed, bare, platforms)
    return found


def _collect(found: Differences, lines: list[str], bare: _Meaning, title_platforms: set[str]) -> None:
    """Add what these sentences state. `bare` is the meaning of a value that no words explain."""
    waiting: tuple[int, _Meaning, Value] | None = None  # a result whose counterpart may follow
    last_error = -2  # the place of the last sentence that stated an error
    for place, line in enumerate(lines):
        for meaning, text in _values(line, bare, after_an_error=place == last_error + 1):
            value = Value(_numbers(text), re.search(r"\.\d|\de|inf|nan", text) is None, line.strip())
            if meaning is _Meaning.ERROR:
                scale, last_error = 100 if text.endswith("%") else 1, place
                is_relative = scale > 1 or re.search(r"\brel", line.lower()) is not None
                found.errors.append(StatedError(max(map(abs, value.numbers)) / scale, is_relative, value.sentence))
            elif meaning is _Meaning.UNKNOWN:
                found.unread.append(value.sentence)
            elif meaning is not _Meaning.SIZE:
                found.results.append(value)
                if waiting and place - waiting[0] <= 1:
                    platforms = title_platforms.union(_PLATFORM.findall(f"{waiting[2].sentence} {line}".lower()))
                    one_is_right = (meaning is _Meaning.EXPECTED) != (waiting[1] is _Meaning.EXPECTED)
                    found.pairs.append(ResultPair(waiting[2], value, one_is_right or len(platforms) > 1))
                    waiting = None
                else:
                    waiting = (place, meaning, value)


def _values(line: str, bare: _Meaning, *, after_an_error: bool) -> Iterator[tuple[_Meaning, str]]:
    text = _NO_RESULTS.sub(" ", line.lower().replace("`", "").replace("−", "-").replace("**", ""))
    matches = [match for match in _VALUE.finditer(text) if _numbers(match[0])]
    if _ABOUT_COST.search(text):
        yield from ((_Meaning.UNKNOWN, match[0]) for match in matches)
        return
    if _ABOUT_EQUALITY.search(text):  # "allclose is True and == is False" are answers to two questions
        matches = [match for match in matches if match[0] not in ("true", "false")]
    # "3.5 and 8" or "True and False", with nothing more, sets two results side by side.
    is_a_bare_pair = len(matches) == 2 and text[matches[0].end() : matches[1].start()].strip() in ("and", "vs", "")
    start, previous = 0, _Meaning.ERROR if after_an_error else _Meaning.UNKNOWN
    for match in matches:
        before, after = text[max(start, match.start() - _CONTEXT) : match.start()], text[match.end() :][:_CONTEXT]
        meaning = _meaning(before, match[0], after, previous)
        if is_a_bare_pair and (not after.strip(" .)") or not text[matches[1].end() :].strip(" .)")):
            is_tiny = max(map(abs, _numbers(match[0]))) < 1e-3 and meaning is _Meaning.ERROR
            meaning = meaning if is_tiny or meaning is _Meaning.SIZE else _Meaning.RESULT
        meaning = bare if meaning is _Meaning.UNKNOWN else meaning
        yield meaning, match[0]
        start, previous = match.end(), previous if meaning is _Meaning.SIZE else meaning


def _meaning(before: str, text: str, after: str, previous: _Meaning) -> _Meaning:
    """What the words around a value make of it."""
    next_word = re.match(r" ?([a-z]+)", after)
    counts_something = next_word is not None and next_word[1] not in word_classes().grammar | {"instead", "whereas"}
    is_a_number = text not in ("true", "false") and all(map(math.isfinite, _numbers(text)))
    if counts_something and is_a_number and not text.endswith("%"):
        return _Meaning.SIZE if text.replace(",", "").isdigit() and not after.startswith(" ulp") else _Meaning.UNKNOWN
    if _BEFORE_AN_EXPECTATION.search(before):
        return _Meaning.EXPECTED
    if _BEFORE_A_RESULT.search(before) and not (
        is_a_number and re.search(r"\b(?:diff\b|difference|error|gap)", before)
    ):
        return _Meaning.RESULT
    if is_a_number and _BEFORE_AN_ERROR.search(before):
        return _Meaning.ERROR
    if is_a_number and _BEFORE_A_SIZE.search(before):
        return _Meaning.SIZE
    if (
        is_a_number
        and previous is _Meaning.ERROR
        and re.search(rf"(?:,|\b(?:is|was|to|reach\w*|and|but)){_HEDGE}", before)
    ):
        return _Meaning.ERROR  # "The gap is 1e-7. With more rows it is 4.2."
    return _Meaning.RESULT if _AFTER_A_RESULT.match(after) and not text.endswith("%") else _Meaning.UNKNOWN


def _numbers(text: str) -> tuple[float, ...]:
    if text.startswith(("true", "false")):
        return (float(text.startswith("true")),)
    return tuple(map(float, _ELEMENT.findall(text if text.startswith("[") else text.replace(",", ""))))
