"""Brings a cue's pattern and an issue's text into the same form, and tells whether a sentence denies a match."""

import re
from collections.abc import Mapping

from triage.config.cues import Pattern, Place
from triage.config.migration import retired_term
from triage.read.parts import Parts

_PART_LIMIT = 6000  # characters; of a longer part, the beginning and the end are read
_ENVIRONMENT_LIMIT = 600  # characters; the operating system is named near the top of a dump
_QUOTES = "'\"’`"
_TYPOGRAPHY = dict.fromkeys(_QUOTES, "") | dict.fromkeys("\t\xa0\0", " ") | {"**": ""}
_TERM = re.compile(r"(?<!\?P)<([a-z_]+)>")
# In RE2's syntax, letter case has a meaning in escapes (\W, \p{Lu}) and in flags ((?U), (?P<name>).
_PATTERN_PIECE = re.compile(r"(\\[pP](?:\{[^}]*\}|.)|\\.|\(\?[A-Za-z-]+)|(\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\])|\w+|.")
_ESCAPE_OR_TEXT = re.compile(r"(\\[pP](?:\{[^}]*\}|.)|\\.)|[^\\]+")


def searchable_pattern(pattern: Pattern, terms: Mapping[str, Pattern]) -> bytes:
    """The pattern as RE2 gets it. An unknown term raises `KeyError`, and one that names itself `RecursionError`."""
    plain = _PATTERN_PIECE.sub(_plain_piece, _with_terms(pattern, terms).replace("\N{NO-BREAK SPACE}", " "))
    return rf"(?m)(?:^|\b|[^a-z0-9]){plain}".encode()


def searchable_texts(parts: Parts) -> dict[Place, bytes]:
    texts: dict[Place, str] = {
        "title": parts.title,
        "form": parts.form,
        "prose": parts.prose,
        "errors": "\n".join(parts.errors),
        "frame": parts.frames[-1] if parts.frames else "",
        "code": parts.code,
        "output": parts.output,
        "environment": parts.environment[:_ENVIRONMENT_LIMIT],
    }
    return {place: _plain_text(text) for place, text in texts.items()}


def _with_terms(pattern: Pattern, terms: Mapping[str, Pattern]) -> str:
    text = pattern if isinstance(pattern, str) else "|".join(pattern)

    def inserted(found: re.Match[str]) -> str:
        return _with_terms(terms[found[1]] if found[1] in terms else retired_term(found[1]), terms)

    return f"(?:{_TERM.sub(inserted, text)})"


def _plain_piece(piece: re.Match[str]) -> str:
    syntax, character_class = piece.groups()
    if character_class:
        return _ESCAPE_OR_TEXT.sub(lambda part: part[1] or part[0].lower(), character_class)
    return syntax or ("(?:)" if piece[0] in _QUOTES else piece[0].lower())


def _plain_text(text: str) -> bytes:
    if len(text) > _PART_LIMIT:
        text = f"{text[: _PART_LIMIT * 2 // 3]}\n{text[-_PART_LIMIT // 3 :]}"
    for mark, plain in _TYPOGRAPHY.items():
        text = text.replace(mark, plain)
    return text.lower().encode(errors="replace")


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
