"""Notices a wrong result by its size or its shape, since people have countless words for "wrong" and often use none."""

import re

from triage.assessment import Finding
from triage.classify.english import sentences
from triage.classify.results.differences import Differences
from triage.classify.results.precision import Size, size_of_error, size_of_gap
from triage.classify.results.values import PLATFORM, ValueRole, values
from triage.read.parts import Parts

_SURELY_WRONG = 0.85  # the confidence that a difference far beyond rounding is a wrong result
_CONFIDENCE = 0.55  # just enough to put the issue in front of a person
_LONGEST_PROSE = 400  # characters; a longer report has values for many other reasons
_CALL = re.compile(r"\w\(")
# With these, the complaint is a loud failure or a cost, and not the value.
_ANOTHER_COMPLAINT = re.compile(
    r"error|exception|rais|throw|warn|fail|crash|hang|support|refus|reject|slow|fast|second|memory|recompil|graph.break"
)
_VALUE_IN_A_COMMENT = re.compile(
    r"#[^#\n]*\b(?:should be|expect\w*|want\w*|instead of|prints?\b|\w+\((?=[-\[\d]))[^#\n]*\d", re.I
)
_DISAGREEMENT = re.compile(r"differ|disagree|discrepan|mismatch|inconsisten|not (?:match|agree|the same)")
_OUTCOMES = (ValueRole.RESULT, ValueRole.EXPECTED)


def wrong_pair(found: Differences, parts: Parts) -> Finding:
    """A wrong result that is shown beside the right one."""
    return _surely_wrong([pair.sentence for pair in found.pairs if size_of_gap(pair, parts) is Size.WRONG])


def large_error(found: Differences, parts: Parts) -> Finding:
    return _surely_wrong([error.sentence for error in found.errors if size_of_error(error, parts) is Size.WRONG])


def _surely_wrong(evidence: list[str]) -> Finding:
    return Finding(confidence=_SURELY_WRONG, evidence=evidence[0][:120]) if evidence else Finding()


def complains_of_a_value(parts: Parts) -> Finding:
    """Whether a short report runs some code, meets no error, and tells which value came out or should have."""
    text = f"{parts.title[:_LONGEST_PROSE]}\n{parts.prose}"
    if parts.errors or len(parts.prose) > _LONGEST_PROSE or not (parts.code or _CALL.search(text)):
        return Finding()
    if _ANOTHER_COMPLAINT.search(_without_denials(text.lower())):
        return Finding()
    told = filter(_tells_of_a_result, sentences(text))
    in_code = _VALUE_IN_A_COMMENT.search(parts.code[-_LONGEST_PROSE:])
    evidence = next(told, in_code[0] if in_code else "")
    return Finding(confidence=_CONFIDENCE, evidence=evidence[:100]) if evidence else Finding()


def _tells_of_a_result(sentence: str) -> bool:
    """Whether it states a result, or says that two platforms give different ones."""
    platforms = set(PLATFORM.findall(sentence.lower()))
    if len(platforms) > 1 and _DISAGREEMENT.search(sentence.lower()):
        return True
    return any(role in _OUTCOMES for role, _ in values(sentence))


def _without_denials(text: str) -> str:
    """Remove phrases such as "no error or warning"."""
    return re.sub(r"\b(?:no|without|nothing)\b[^.,;\n]{0,40}", "", text)
