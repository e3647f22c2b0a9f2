"""Tells whether a sentence denies a match: "no crash" reports none, and "fine on Windows" blames nothing."""

import re

_CLAUSE_LIMIT = 100  # bytes that are read on each side of a match
_CLAUSE_END = re.compile(rb"[.!?;,:](?:\s|$)|\n| (?:but|while|whereas|however|although|though|and (?=fails|breaks))")
# A negation right before the match, with only small words between them.
_DENIED = re.compile(
    rb"\b(?:no|not|nothing|never|without|nor|neither|(?:does|did|do|is|was|are|wo)nt|rather than|instead of)"
    rb"(?: (?:an?|any|the|is|hit|had|even|really|actually|hard"
    rb"|get|see|raise|throw|cause|be|errors? or|warnings? or))* ?$"
)
# A clause that says of its subject that it works, or that it has no part in the fault.
_CLEARED = re.compile(
    rb"(?<!not )(?<!nt )(?<!longer )\b(?:works?|worked|fine|ok|okay|succeeds?|unaffected|unrelated|irrelevant)\b"
    rb"|\b(?:not|no|nt)\b.{0,30}\b(?:involved|related|needed|affected)"
    rb"|\bnothing to do with|\b(?:just|only) an? (?:\w+ )?example"
)
_STILL_BLAMED = re.compile(rb"\b(?:fail|error|raise|crash|broke|break|wrong|slow|should|would|make|only works|used to)")


def is_denied(text: bytes, start: int) -> bool:
    """Whether a negation comes right before this place."""
    return _DENIED.search(_clause_before(text, start)) is not None


def is_cleared(text: bytes, start: int, end: int) -> bool:
    """Whether the clause around these words says that they are not at fault."""
    words = text[start:end]
    if _CLEARED.search(words):  # the cue itself is about what works
        return False
    clause = _clause_before(text, start) + words + _CLAUSE_END.split(text[end : end + _CLAUSE_LIMIT])[0]
    return _CLEARED.search(clause) is not None and _STILL_BLAMED.search(clause) is None


def _clause_before(text: bytes, start: int) -> bytes:
    return _CLAUSE_END.split(text[max(start - _CLAUSE_LIMIT, 0) : start])[-1]
