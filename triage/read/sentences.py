"""Splits text into sentences, and tells a sentence from a line of code, of output or of an environment dump."""

import re
from functools import lru_cache

from triage.support.patterns import regex

# A mark inside a name, as in `torch.add` or `v2.1`, ends no sentence.
_SENTENCE = regex(r"(?:[^.?!\n]+|[.?!](?=[\w(]))++[.?!]*")
# A comma between two versions, as in "2.11, 2.12", ends no clause.
CLAUSE_END = r"[.!?;(](?:\s|$)|(?<!\d), |, (?!v?\d|$)|\n| (?:but|while|whereas|however|yet|although|though) "
_ABBREVIATION = regex(r"\b(vs|e\.g|i\.e|etc|approx)\.", re.I)
_COLOUR_CODE = regex(r"\x1b\[[0-9;]{0,20}m")

LINE_HEAD = 400  # a line's nature shows in its beginning; looking no further keeps the time linear
_ERROR = regex(
    r"\b(?:[A-Z]\w{0,60}(?:Error|Exception|Failed|Failure)|Exception|Unsupported\w{0,30}|GuardOn\w{1,40}): "
    r"|\b(?:fatal error|error|ERROR|Error)(?: ?\[?[A-Z]{1,3}\d+\]?)?: "
)
_FATAL = regex("Segmentation fault|core dumped|ASSERT FAILED|panicked at|terminate called|Fatal Python error")
_MENTIONS_ERROR = regex(r"\s*(?:print\(|raise |except |assert |log\w*\.)")
_OUTPUT = regex(r"\s*(?:Traceback \(|File \"|frame #\d|#\d+ +0x|at [\w$.<>]+ ?\(|\[rank\d+\]|[WEI]\d{4} )")
_CODE = regex(
    r"\s*(?:>>> |\$ |In \[\d|import \w|from [\w.]+ import |def \w+\(|class \w+[(:]|#include|@[\w.]+(?:\(|$)|return\b"
    r"|(?:for|with|if|while) .*:\s*$|[\w.]+\(.*\)\s*$"
    r"|(?:\w{1,20} )?[\w.\[\]]{1,60}(?:, ?[\w.\[\]]{1,60}){0,9} {1,9}[-+*]?= \S)"  # but not "then I set x = 1"
)
_DUMP = regex(r"\s*$|\s*[\[/]|[\s*-]*[\w /()\[\].,`-]{1,60}[:=]|\s*\w+$")
_NARRATION = regex(
    r"(?<![\w./-])(?:I|[Ww]e|[Ii]t|[Mm]y|[Oo]ur|[Tt]h(?:e|is|en|ere)|[Ww]hen(?:ever)?|[Bb]ut|[Aa]fter|[Aa]lways|an?)"
    r" (?!following)[a-z`]"
    r"|^[A-Z][a-z]+(?: [\w`'.()]+,?)* [a-z]+[.!?]$|[\u3040-\ud7af]{6}"
)
_SYMPTOM = regex(
    r"\b(?:crash|seg(?:mentation )?fault|sig(?:segv|abrt|bus|ill|fpe)|bus error|hang(?:s|ing)?\b|free?ze|wrong"
    r"|incorrect|illegal|aborts|aborted|killed|fails)",
    re.I,
)


@lru_cache(maxsize=8)  # the prose of one issue is asked for several times
def sentences(text: str) -> tuple[str, ...]:
    """Return the sentences of a text. A line break ends one, and abbreviations such as "e.g." lose their dots."""
    whole = _ABBREVIATION.sub(lambda found: found[1].replace(".", ""), text)
    return tuple(sentence.strip() for sentence in _SENTENCE.findall(whole) if any(map(str.isalnum, sentence)))


def last_sentence(text: str) -> str:
    """Return the last sentence of a line exactly as it is written, or nothing if a new one is about to begin."""
    return "".join(_SENTENCE.findall(text)[-1:]).lstrip()


def without_colour(text: str) -> str:
    """Remove the terminal's colour codes from a pasted log."""
    return _COLOUR_CODE.sub("", text)


@lru_cache(maxsize=256)  # each line of an issue is asked about several times
def is_error(line: str) -> bool:
    """Whether the line reports an error, as opposed to being code that raises or prints one."""
    head = line[:LINE_HEAD]
    is_named = (": " in head and _ERROR.search(head)) or _FATAL.search(head)
    return bool(is_named) and _MENTIONS_ERROR.match(head) is None


def is_output(line: str) -> bool:
    """Whether it is a line of a traceback or a log."""
    return _OUTPUT.match(line[:80]) is not None


def is_code(line: str) -> bool:
    return _CODE.match(line[:120]) is not None


def continues_dump(line: str) -> bool:
    """Whether the line looks like more of an environment dump, such as `name: value`."""
    return _DUMP.match(line[:80]) is not None and not is_error(line) and not tells_of_the_problem(line)


def tells_of_the_problem(line: str) -> bool:
    """Whether a line among the names and versions of an environment is part of the report instead."""
    return is_sentence(line) or _SYMPTOM.search(line[:160]) is not None


def is_sentence(line: str) -> bool:
    """Whether a person is telling something, as opposed to listing names and versions."""
    return _NARRATION.search(line[:160].strip()) is not None
