"""Checks that a report of rounding tells of nothing else, which closing it needs (1.6c).

A second fault can be told in any words, so none is looked for. Instead the report must keep to the short lists of words
in words.toml, and each of its clauses must do one of the few things that such a report needs.
"""

import re
from collections.abc import Iterator

from triage.classify.clauses import COURTESY, GRAMMAR, NAME, NUMBER, Clause, clauses, word_classes
from triage.classify.question import Role, role_of
from triage.read.parts import Parts
from triage.read.sentences import sentences
from triage.support.patterns import regex

_REMARK_IN_CODE = regex(r"""(?:#|//)(.*)|["']([^"'\n]*\w \w[^"'\n]*)["']""")  # a comment, or a printed sentence
_CHECKS_SOMETHING_ELSE = regex(r"^\s*assert |\.(?:shape|dtype|device|stride)\b.*#|\bjit\b")
# Beside tiny values, a small difference may be a large error.
_SCALES_THE_INPUT_DOWN = regex(r"^[^#]*(?:\* ?[\d.]+e-\d|/ ?[\d.]+e\+?\d)")
# These only pick or move values, so they cannot round.
_EXACT_OPERATION = regex(
    r"(?<![a-z])(?:flip|roll|sort|argsort|topk|a?max|a?min|arg(?:max|min)|median|gather|cat|stack|where|clamp|relu|pad"
    r"|permute|transpose|reshape|index_select|embedding|max_?pool\w*)\b"
    r"(?! (?:abs|rel|diff|differences?|error|absolute|relative)\b)",
    re.I,
)
_RESTATES_THE_DIFFERENCE = regex(  # as in "The sum is slightly different on CPU and CUDA."
    r"^(?=.*\b(?:slight|tiny|not bitwise|not exactly)).*\b(?:cpu (?:and|vs) (?:gpu|cuda)|batch|order|devices)", re.I
)
_HOLDS_FOR_EVERY_VERSION = regex(
    r"\b(?:every|all|any|old|older|several|two|three|depend on the) (?:version|release)|\btried \d[\d.]+ and \d", re.I
)
# The plain words of a clause that names the set-up, tells how the difference was found, or asks what it means.
_SAYS_NOTHING_NEW = regex(
    r"(?:the )?same (?:<name> )?(?:seed|inputs?|weights|data)|(?:py)?torch <number>"
    r"|(?:\w+ |(?:the dtype|this) is )?<name>(?: tensors?| inputs?)?"
    r"|(?:<name> |allclose |equal )?(?:passes|(?:is|returns|gives) (?:true|false))|it is (?:reproducible|red)"
    r"|(?:why )?is (?:it|this|that)(?: a bug| normal| rounding)?|why|please fix(?: it| this| the precision)?"
)


def other_matters(parts: Parts, measured: list[str]) -> Iterator[str]:
    """The sentences that may tell of more than rounding. `measured` are those whose differences have been judged."""
    remarks = "\n".join([parts.prose, *map("".join, _REMARK_IN_CODE.findall(parts.code)), parts.output])
    if not compares(parts.title) or _EXACT_OPERATION.search(parts.title):
        yield parts.title
    yield from (line for line in parts.code.splitlines() if _CHECKS_SOMETHING_ELSE.search(line))
    yield from filter(_SCALES_THE_INPUT_DOWN.search, parts.code.splitlines())
    for sentence in (parts.title, *sentences(remarks)):
        is_measured = sentence == parts.title or any(sentence in each for each in measured)
        if not all(_keeps_to_rounding(clause, sentence, is_measured) for clause in clauses(sentence)):
            yield sentence
    yield from (line for line in parts.environment.splitlines() if compares(line))


def compares(text: str) -> bool:
    """Whether the text says that something agrees or differs."""
    return not word_classes().comparing.isdisjoint(re.findall(r"\w+", text.lower()))


def _keeps_to_rounding(clause: Clause, sentence: str, is_measured: bool) -> bool:
    """Whether the clause states the measured difference, what was expected, how it was found, or harmless background.

    Any other clause that compares results tells of a second difference, which nobody has measured.
    """
    english, words = word_classes(), set(re.findall(r"[\w<>]{2,}", f"{clause.joiner} {clause.text}"))
    known = GRAMMAR | COURTESY | english.comparing | english.expecting | english.computing | {NAME, NUMBER}
    is_known, is_comparison = words <= known - english.digressing, compares(clause.text)
    if is_measured or (_RESTATES_THE_DIFFERENCE.search(sentence) and NUMBER not in words):
        return is_known and "dtype" not in words  # a dtype that differs is no rounding
    if _HOLDS_FOR_EVERY_VERSION.search(sentence) or _SAYS_NOTHING_NEW.fullmatch(clause.text):
        return is_known
    if NUMBER in words:
        return False
    if not english.expecting.isdisjoint(re.findall(r"\w+", sentence.lower())) or ("?" in sentence and is_comparison):
        return is_known
    role = role_of(clause) if clause.setting == "statement" and not is_comparison else None
    return role is Role.WORKS or (role is not None and is_known)
