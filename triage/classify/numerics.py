"""Tells rounding (1.6) from a plainly wrong value (5a), by the size of the difference that a report states."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from triage.assessment import Finding
from triage.classify.question import PROVEN, unless_unread
from triage.classify.rounding import compares, other_matters
from triage.model.cues import CueTotals
from triage.read.facts import Facts
from triage.read.parts import Parts
from triage.read.sentences import sentences
from triage.support.patterns import regex

# For each dtype, coarsest first: the largest relative error that rounding explains, and the one from which a result
# is wrong. Between the two, a person decides.
_FLOAT32 = (1e-5, 5e-3)
_TOLERANCES = {
    r"bfloat16|bf16": (2e-2, 0.5),
    r"float16|fp16|tf32|\bhalf\b(?! of| the)": (3e-3, 0.5),
    r"float32|fp32|single precision": _FLOAT32,
    r"float64|fp64|\bdouble\b": (1e-13, 1e-5),
}
_UNKNOWN_SCALE = 10  # an absolute error may be this many times a relative one, since the values may exceed 1
_LARGEST_ROUNDING = 0.02  # no absolute error above this is taken for rounding, whatever the dtype
_SURELY_WRONG = 0.85  # the confidence that a difference far beyond rounding is a wrong result
_PERHAPS = 0.55  # just enough to put the issue in front of a person
_LIKELY_ROUNDING = 0.75  # too little to close, yet enough to reach a person even when a cue speaks against it
_BESIDE_A_WRONG_VALUE = 0.6  # the share of their weight that the cues for an edge case keep beside a wrong value
_SHORT_PROSE = 400  # characters; a longer report has values for many other reasons
_LONGEST_STATEMENT = 160  # characters; in a longer line nobody can tell what each number is
_MOST_READ = 3000  # characters of each part

# Finding the values in a line.
_MAY_HOLD_A_VALUE = regex(r"\d|inf|nan|true|false")  # a quick test that most lines fail
_NUMBER = regex(r"[-+]?(?:\d{1,40}(?:\.\d{0,40})?(?:e[-+]?\d{1,3})?|inf|nan)")
_VALUE = regex(rf"(?<![\w.=/#*^-])(?:\[[-+\d\s.,e\[\]]{{1,300}}\]|{_NUMBER.pattern}%?)(?![\w/*^]|\.\d|-\w)")
_OTHER_NOTATION = regex(r"(?<![\w.])(?:\.\d|\d+(?:[/^]\d|x\b))")  # as in ".5", "1/2", "10^3" and "2x"
_ABOUT_EQUALITY = regex(r"close|equal\b|=|available")  # here, True and False are no results
# Addresses, the arguments of calls, versions, sizes and counts such as "8 rows" hold no results.
_NO_RESULT = regex(
    r"https?://\S+|(?<=\w)(?<!tensor)(?<!array)\([^()]{0,200}\)|, (?:device|dtype|grad_fn)=[^)]{0,80}"
    r"|\b(?:in|on|with|python|versions?|release|tried|since):? [123]\.\d\d?(?:\.\d+)?\b(?! of)"
    r"(?:(?:,| and) \d\.\d\d?\b)*"
    r"|\b(?:batch|size|seed|shape|dim|length|values)(?: of| is| are)?(?: order| about)? \d+\b(?!\.\d|e)"
    r"|(?<![\w.-])\d+ (?:row|column|thread|card|gpu|step)s?\b|^\d+ \|"
)

# Telling from its words what the values in a line are.
_PLATFORM = regex(r"\b(?:cpu|gpu|cuda|mps|rocm|xpu|numpy|scipy|eager|compiled)\b")
# As in "they differ by 1e-7", "the largest gap is about 0.5" and "they are 17 apart".
_SAYS_BY_HOW_MUCH = regex(
    r"\b(?:(?:differ|off|deviat|disagree|var[yi])\w* .{0,40}\bby|agree to|(?:relative|absolute|max) error"
    r"|(?:differences?|diff|gap|discrepancy|deviation)\b(?:.{0,40}(?:\b(?:is|are|was|of|to)|[:=]))?)"
    r"(?:\W|is|of|about|around|roughly|only|just|up to|at most|usually|tensor){0,12}\d|\d apart"
)
_GOES_ON = regex(r"\bit (?:is|was|\w+ to|reaches) (?:about )?\d")  # "The gap is 1e-7. With more rows it is 4.2."
_TAKES_A_DIFFERENCE = regex(r"\babs\b|\bdiff|\bdist\b")
_LISTED = regex(r"[^:|]{1,30}[:|] [-+.\de]+")  # a row such as "n=9: 1.4", which repeats what the code printed
_PRINTED = regex(r"\s*(?:(?:tensor|array)\(|[-\[\d])")  # a line of output that is pasted among the code
_LAST_DIGITS = regex(r"\b(?:last|final)[ -](?:\w+ )?(?:digit|bit|decimal|place)|\b(?:one|an?|few|two) ulps?\b")
_NTH_DIGIT = regex(r"(?<!last )\b([a-z]{3,7})(?: significant| decimal)? (?:digit|decimal|place)")
_COUNTS = ("one|first", "two|second", "three|third", "four", "five|fifth", "six", "seven", "eigh", "nin")
_BEFORE_A_VALUE = r"(?:\W|tensor|array|about|only){0,12}(?:\d|nan)"
_NAMES_THE_RIGHT_VALUE = regex(
    rf"(?:expect\w*|should \w+|(?:must|to) be|instead of|, not|(?:answer|correct \w+) is){_BEFORE_A_VALUE}"
)
_TELLS_OF_A_RESULT = regex(
    r"\b(?:(?:give|return|print|output|produce|yield|say|get|see|show)s?|gave|got|actual|out as|tensor)"
    rf"{_BEFORE_A_VALUE}|\d (?:on|with) (?:the )?{_PLATFORM.pattern}"
)
# The numbers in such a sentence are costs, bounds or errors of two methods, which no tolerance can judge.
_ABOUT_SOMETHING_ELSE = regex(
    r"(?<!at a )\btim(?:e|ing)\b|seconds|slow|fast|speed|memory|\d ?(?:m?s\b|[gm]i?b\b|ulp|digit)|allowed|toleran"
    r"|(?:error|distance|drift) (?:against|from|vs|compared|code)"
)

# Judging the report as a whole.
_ANOTHER_COMPLAINT = regex(
    r"error|exception|rais|throw|warn|fail|crash|hang|support|refus|reject|slow|fast|second|memory|recompil|graph.break"
)
_DENIAL = regex(r"\b(?:no|without|nothing)\b[^.,;\n]{0,40}")  # such as "no error or warning"
_AS_A_REFERENCE = regex(r"\b(?:against|than|from|to|vs\.?|compared with)(?: an?| the)? \w+|\.double\(\)")
_WHOLE_NUMBERS = regex(r"\bu?int(?:\d+|egers?)\b|\bbool|\.long\(")


class Numerics(NamedTuple):
    """What a report says about its numbers."""

    edge_case: Finding  # it is about extreme values or precision (1.6a)
    within_rounding: Finding = Finding()  # the proof that closing needs (1.6c)
    wrong_result: Finding = Finding()  # a value that rounding cannot explain (5a)
    states_results: bool = True  # one of those holds, so the issue reports a bug


class _Statement(NamedTuple):
    """A sentence, or a line that the program printed, with the values in it."""

    text: str
    values: list[tuple[float, ...]]  # a single number is a tuple of one; there are none if one cannot be read
    is_a_difference: bool  # its values say how far two results are apart, and are not results themselves


@dataclass(frozen=True)
class _Difference:
    text: str
    is_rounding: bool = False
    is_wrong: bool = False


def judge_numerics(facts: Facts, signals: CueTotals) -> Numerics:
    """Judge the stated differences. One of the size of rounding is also added to the signals, as a cue would be."""
    parts, edge_case = facts.parts, signals["edge_case"].finding()
    if facts.playbook.numerics is None:  # in such a project, a stated number is a version, a date or a size
        return Numerics(edge_case, states_results=False)
    is_about_precision = edge_case.confidence >= facts.playbook.certainty.finding
    if parts.errors:  # an error is neither rounding nor silent
        return Numerics(edge_case, states_results=is_about_precision)
    statements = list(_statements(facts))
    differences = list(_differences(statements, parts))
    if wrong := next((difference for difference in differences if difference.is_wrong), None):
        wrong_result = Finding(confidence=_SURELY_WRONG, evidence=wrong.text[:120])
        return Numerics(signals["edge_case"].finding(_BESIDE_A_WRONG_VALUE), wrong_result=wrong_result)
    proof = unless_unread(_prove_rounding(differences, parts), facts)
    compared = (difference for difference in differences if compares(f"{parts.title} {difference.text}"))
    if small := next((difference for difference in compared if difference.is_rounding), None):
        # That is a matter of precision in whatever words it is told. Without the proof, a person reads the rest.
        signals["expected_numerics"].add(_LIKELY_ROUNDING, small.text[:120])
    if small or proof.confidence:
        expected = signals["expected_numerics"].finding()
        return Numerics(max(edge_case, expected, key=lambda finding: finding.confidence), proof)
    if is_about_precision:
        return Numerics(edge_case, proof)
    complaint = _complaint(statements, parts) if len(parts.prose) <= _SHORT_PROSE else Finding()
    return Numerics(edge_case, proof, complaint, states_results=bool(complaint.confidence))


def _statements(facts: Facts) -> Iterator[_Statement]:
    """Each sentence or printed line that holds a value. In code, only comments and pasted output count."""
    parts = facts.parts
    names = "|".join(map(re.escape, facts.playbook.project.packages)) or "version"
    before_a_version = re.compile(rf"\b(?:{names})(?=:? \d)")
    said = [parts.title[:_MOST_READ], *sentences(parts.prose[:_MOST_READ])]
    code = (line if _PRINTED.match(line) else line.partition("#")[2] for line in parts.code[:_MOST_READ].splitlines())
    prints_a_difference = _TAKES_A_DIFFERENCE.search(parts.code) or re.search(
        r"\| .*\bdiff\b", parts.prose[:_MOST_READ]
    )
    for place, line in enumerate([*said, *code, *parts.output[:_MOST_READ].splitlines()]):
        text = line.strip().lower()
        if not _MAY_HOLD_A_VALUE.search(text):
            continue
        plain = before_a_version.sub("version", text.replace("−", "-").replace("**", ""))
        if ("true" in text or "false" in text) and not _ABOUT_EQUALITY.search(text):
            plain = re.sub(r"\btrue\b(?! (?:value|result|answer))", "1", re.sub(r"\bfalse\b", "0", plain))
        plain = _NO_RESULT.sub(" ", plain)
        values = [_numbers(value) for value in _VALUE.findall(plain) if _NUMBER.search(value)]
        if _OTHER_NOTATION.search(plain):
            yield _Statement(line.strip(), [], is_a_difference=False)
        elif values:
            is_printed = _PRINTED.match(text) if place >= len(said) else _LISTED.fullmatch(text)
            yield _Statement(
                line.strip(), values, bool((is_printed and prints_a_difference) or _SAYS_BY_HOW_MUCH.search(text))
            )


def _numbers(value: str) -> tuple[float, ...]:
    return tuple(float(number) / (100 if value.endswith("%") else 1) for number in _NUMBER.findall(value))


def _differences(statements: list[_Statement], parts: Parts) -> Iterator[_Difference]:
    """Judge every value: as a stated difference, as one of two results, or as something that nobody has explained."""
    single_results = []
    for place, statement in enumerate(statements):
        is_readable = statement.values and len(statement.text) <= _LONGEST_STATEMENT
        if not is_readable or _ABOUT_SOMETHING_ELSE.search(statement.text.lower()):
            yield _Difference(statement.text)
        elif statement.is_a_difference:
            yield _stated_difference(statement, parts)
        elif place and statements[place - 1].is_a_difference and _GOES_ON.search(statement.text.lower()):
            yield replace(_stated_difference(statement, parts), is_rounding=False)
        elif len(statement.values) > 1:
            yield _between_results([statement], parts)
        else:
            single_results.append(statement)
    if single_results:
        yield _between_results(single_results, parts)


def _stated_difference(statement: _Statement, parts: Parts) -> _Difference:
    rounding, wrong = _tolerances(statement.text, parts)
    sizes = [abs(number) for value in statement.values for number in value]
    scale = 1 if re.search(r"\brel|%", statement.text.lower()) else _UNKNOWN_SCALE
    # Of several values, one may be the size of the results, beside which the difference is no longer small.
    is_rounding = len(statement.values) == 1 and 0 < max(sizes) <= min(rounding * scale, _LARGEST_ROUNDING)
    return _Difference(statement.text, is_rounding, is_wrong=max(sizes) > wrong * scale)


def _between_results(results: list[_Statement], parts: Parts) -> _Difference:
    """Only two finite results can be compared. Among more, nobody can tell which belong together."""
    text = " ".join(result.text for result in results)
    values = list(dict.fromkeys(value for result in results for value in result.values))
    if len(values) != 2 or len(values[0]) != len(values[1]) or not math.isfinite(sum(values[0] + values[1])):
        return _Difference(text)
    first, second = values
    rounding, wrong = _tolerances(text, parts)
    gap = max(abs(one - other) for one, other in zip(first, second, strict=True)) / max(map(abs, first + second))
    are_fractions = not all(number.is_integer() for number in first + second)  # whole numbers are not rounded
    context = f"{parts.title} {text}" if len(parts.prose) <= _SHORT_PROSE else text
    platforms = set(_PLATFORM.findall(context.lower()))
    should_agree = len(platforms) > 1 or _NAMES_THE_RIGHT_VALUE.search(text.lower()) is not None
    is_wrong = should_agree and gap > (wrong if are_fractions else rounding)
    return _Difference(text, is_rounding=are_fractions and len(first) == 1 and gap <= rounding, is_wrong=is_wrong)


def _tolerances(sentence: str, parts: Parts) -> tuple[float, float]:
    """Those of the coarsest dtype that the sentence names, or else the title, the prose or the code."""
    texts = (sentence, parts.title, parts.prose[:_MOST_READ], parts.code[:_MOST_READ])
    return next(filter(None, map(_tolerances_named, texts)), _FLOAT32)


@lru_cache(maxsize=16)  # the parts of an issue are asked about for each of its statements
def _tolerances_named(text: str) -> tuple[float, float] | None:
    """A dtype that only serves as the reference ("against float64") does not count."""
    used = _AS_A_REFERENCE.sub("", text.lower())
    return next((tolerances for names, tolerances in _TOLERANCES.items() if re.search(names, used)), None)


def _prove_rounding(differences: list[_Difference], parts: Parts) -> Finding:
    """The proof that closing needs (1.6c), or no confidence and the first thing that stands in its way."""
    if any(len(part) > _MOST_READ for part in (parts.prose, parts.code, parts.output)):
        return Finding(evidence="it is long")
    if larger := next((difference for difference in differences if not difference.is_rounding), None):
        return Finding(evidence=f"it also says: {larger.text[:120]}")
    measured = [difference.text for difference in differences]
    for sentence in (parts.title, *sentences(parts.prose)):
        digits = _digits_that_agree(sentence)
        if any(10.0**-count > _tolerances(sentence, parts)[0] for count in digits):
            return Finding(evidence=f"it also says: {sentence[:120]}")
        if digits or _LAST_DIGITS.search(sentence.lower()):
            measured.append(sentence)
    if not measured or _WHOLE_NUMBERS.search(f"{parts.title} {parts.prose}".lower()):
        return Finding(evidence="it states no difference that rounding explains")
    if other_matter := next(other_matters(parts, measured), None):
        return Finding(evidence=f"it also says: {other_matter[:120]}")
    return Finding(confidence=PROVEN, evidence=measured[0][:120])


def _digits_that_agree(sentence: str) -> list[int]:
    """The counts in words such as "they agree to six digits" or "the third digit differs"."""
    words = _NTH_DIGIT.findall(sentence.lower())
    return [count for count, names in enumerate(_COUNTS, 1) for word in words if re.match(names, word)]


def _complaint(statements: list[_Statement], parts: Parts) -> Finding:
    """Whether a short report runs some code, meets no loud failure, and tells which value came out or should have."""
    text = _DENIAL.sub("", f"{parts.title}\n{parts.prose}".lower())
    runs_code = parts.code or re.search(r"\w\(", text)
    if not runs_code or _ANOTHER_COMPLAINT.search(text):
        return Finding()
    for statement in statements:
        if _TELLS_OF_A_RESULT.search(statement.text.lower()) or _NAMES_THE_RIGHT_VALUE.search(statement.text.lower()):
            return Finding(confidence=_PERHAPS, evidence=statement.text[:120])
    return Finding()
