"""Reads the differences that a report states: errors, pairs of results, and words for the digits that differ."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from triage.classify.english import sentences
from triage.classify.results.values import PLATFORM, VALUE, ValueRole, numbers_of, values
from triage.read.parts import Parts

_MOST_READ = 3000  # characters of each part; a longer part counts as unread
_MOST_PRINTED_LINES = 4  # with values in them; in a longer log nobody can tell which values belong together
_LONGEST_PRINTED_LINE = 120  # characters

_LAST_DIGITS = re.compile(r"\b(?:last|final)[ -](?:\w+ )?(?:digit|bit|decimal|place)|\b(?:one|an?|few|two) ulps?\b")
_COUNTS = ("one|first", "two|second", "three|third", "four", "five|fifth", "six", "seven", "eigh", "nin")
_NTH_DIGIT = re.compile(r"\b([a-z]{3,7})(?: significant| decimal)? (?:digit|decimal|place)")
_PRINTED = re.compile(r"\s*(?:(?:tensor|array)\(|[-\[\d]|True|False)")  # a line of output pasted among the code
_LISTED_VALUE = re.compile(r"[^:]{1,30}: [-+.\de]+")  # such as "groups=3: 2.7", which repeats what the code printed
_TAKES_A_DIFFERENCE = re.compile(r"\babs\b|\bdiff|\bdist\b")


@dataclass(frozen=True)
class StatedResult:
    numbers: tuple[float, ...]
    is_discrete: bool  # written as whole numbers, or as True or False
    meaning: ValueRole
    sentence: str


@dataclass(frozen=True)
class StatedError:
    size: float
    is_relative: bool
    sentence: str


@dataclass(frozen=True)
class ResultPair:
    first: StatedResult
    second: StatedResult
    should_agree: bool  # one is said to be right, or they come from two platforms

    @property
    def sentence(self) -> str:
        return " ".join(dict.fromkeys([self.first.sentence, self.second.sentence]))


@dataclass
class Differences:
    errors: list[StatedError] = field(default_factory=list)
    pairs: list[ResultPair] = field(default_factory=list)
    results: list[StatedResult] = field(default_factory=list)  # paired or not
    last_digits: list[str] = field(default_factory=list)  # sentences that place the difference in the last digits
    unread: list[str] = field(default_factory=list)  # sentences with a value whose meaning is not known


def read_differences(parts: Parts) -> Differences:
    found = Differences(unread=[part[-80:] for part in (parts.prose, parts.code, parts.output) if part[_MOST_READ:]])
    title, prose = parts.title[:_MOST_READ], sentences(_with_tables_spelt_out(parts.prose[:_MOST_READ]))
    for sentence in (title, *prose):
        _add_digits(found, sentence)
    _add_values(found, [title], title)
    _add_values(found, prose, title)
    code, output = parts.code[:_MOST_READ].splitlines(), parts.output[:_MOST_READ].splitlines()
    in_code = [line if _PRINTED.match(line) else line.partition("#")[2] for line in code]
    listed = [line for line in prose if line in found.unread and _LISTED_VALUE.fullmatch(line)]
    printed = [line for line in (*in_code, *output, *listed) if VALUE.search(line.lower())]
    if len(printed) > _MOST_PRINTED_LINES or any(len(line) > _LONGEST_PRINTED_LINE for line in printed):
        found.unread += printed
    else:
        _add_values(
            found, printed, title, ValueRole.ERROR if _TAKES_A_DIFFERENCE.search(parts.code) else ValueRole.RESULT
        )
    return found


def _with_tables_spelt_out(prose: str) -> str:
    """Write each row of a table as "heading: cell" pairs, since its heading says what a value is."""
    lines: list[str] = []
    headings: list[str] = []
    for line in prose.splitlines():
        cells = line.split(" | ") if " | " in line else []
        if cells and len(cells) == len(headings):
            lines += (f"{heading}: {cell}" for heading, cell in zip(headings, cells, strict=True))
        else:
            headings = cells
            lines.append(line)
    return "\n".join(lines)


def _add_digits(found: Differences, sentence: str) -> None:
    """Words such as "they agree to six digits" state a relative error, here of about 1e-6."""
    lowered = sentence.lower()
    if not any(word in lowered for word in ("digit", "bit", "decimal", "place", "ulp")):
        return  # both patterns need one of these, and are slow to search for
    if _LAST_DIGITS.search(lowered):
        found.last_digits.append(sentence)
        return
    for word in _NTH_DIGIT.findall(lowered):
        counts = (count for count, names in enumerate(_COUNTS, 1) if re.match(names, word))
        found.errors += (StatedError(10.0**-count, True, sentence) for count in counts)


def _add_values(found: Differences, lines: Sequence[str], title: str, bare: ValueRole = ValueRole.UNKNOWN) -> None:
    """Add what these sentences state. `bare` is the meaning of a value that no words explain."""
    waiting: StatedResult | None = None  # a result whose counterpart may follow in this sentence or the next
    last_error = last_result = -2  # the places of the last sentences that stated one
    for place, line in enumerate(map(str.strip, lines)):
        for told, text in values(line, after_an_error=place == last_error + 1):
            meaning = bare if told is ValueRole.UNKNOWN else told
            if meaning in (ValueRole.UNKNOWN, ValueRole.COST):
                found.unread.append(line)
            elif meaning is ValueRole.ERROR:
                found.errors.append(_error(text, line))
                last_error = place
            elif meaning is not ValueRole.SIZE:
                result = StatedResult(numbers_of(text), not re.search(r"\.\d|\de|inf|nan", text), meaning, line)
                found.results.append(result)
                if waiting and place <= last_result + 1:
                    found.pairs.append(_pair(waiting, result, title))
                    waiting = None
                else:
                    waiting, last_result = result, place


def _error(text: str, sentence: str) -> StatedError:
    size = max(map(abs, numbers_of(text)))
    if text.endswith("%"):
        return StatedError(size / 100, True, sentence)
    return StatedError(size, re.search(r"\brel", sentence.lower()) is not None, sentence)


def _pair(first: StatedResult, second: StatedResult, title: str) -> ResultPair:
    platforms = set(PLATFORM.findall(f"{title} {first.sentence} {second.sentence}".lower()))
    return ResultPair(first, second, should_agree=first.meaning is not second.meaning or len(platforms) > 1)
