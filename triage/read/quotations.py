"""Decides whether a quotation speaks for the reporter (A9). Their own error or log does; another's words do not."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from triage.read.lines import is_code, is_error, is_output

_CONTEXT = 160  # characters either side of a quotation in which its source is looked for
_OTHER_SOURCE = re.compile(
    r"\b(?:sa(?:id|ys?)|wr(?:ote|ites?)|told|claim\w*|state[sd]|replie[sd]|reply|answer(?:ed)?|promis\w+|mention\w+"
    r"|according to|quot\w+|closed|comment\w*|doc(?:s|string|umentation|umented)?|readme|faq|tutorial|guide|manual|blog"
    r"|reads|marked|called it|bot|label(?:led|ed)?|pr|pull request|(?:web)?site|page|article|paper|e-?mail|announce\w+"
    r"|changelog|release notes?|forum|thread|post(?:ed)?|ticket|maintainers?|someone|somebody|colleague"
    r"|(?:an?other|old|older|earlier|previous|different|unrelated) (?:issue|report|user|bug))\b|[#@]\w|^from\b",
    re.I,
)
_OWN_RUN = re.compile(
    r"\b(?:errors?|exceptions?|warn\w+|messages?|outputs?|results?|logs?|trace\w*|stack|print\w*|g[eo]t(?:s|ting)?"
    r"|gives?|fail\w*|rais\w+|throws?|crash\w*|dies|died|abort\w*|exits?|ends?|shows?|returns?|terminal|console|shell"
    r"|compiler|dialog|run(?:s|ning)?|ran|see|happens?)\b",
    re.I,
)
_FIRST_PERSON_RUN = re.compile(
    r"\b(?:i|we|my|our)\b(?: \S+){0,3} (?:g[eo]t|see|hit|run|ran|fail|crash|print|die)", re.I
)
_ADOPTS = re.compile(
    r"(?<!not )(?<!n't )(?<!not the )\b(?:same (?:here|for me|thing|problem|issue|error|crash|happens)"
    r"|me too|so do (?:i|we)"
    r"|(?:i|we)(?: a[mr]e?| can| have|'m|'ve)?(?: also| still| too)? (?:confirm|reproduce|(?:see|hit|get|got|have)\w* "
    r"(?:this|that|it|the same|exactly))|(?:happens|happening) (?:to|for|on|here)"
    r"|(?:is|'s) (?:exactly )?what (?:i|we|happens)"
    r"|still (?:happens|true|the case|broken|occurs)|originally posted by)",
    re.I,
)
_ALERT = re.compile(r"\[!\w+\]|\**(?:note|warning|edit|update|tl;?dr)\b", re.I)
_LOG_LOOK = re.compile(r"\w::\w|\w\.\w{1,4}:\d|0x[0-9a-f]{4}|\bSIG[A-Z]{3,4}\b|\w(?:Error|Warning)\b|^Killed|Bus error")
_IN_QUOTATION_MARKS = re.compile(
    r"""(?<![\w=(\[`])(?:["“]([^"“”\n]{4,300})["”]|['‘](\w[^'‘’\n]{3,300})['’])(?![\w`])"""
)
_OPENING_MARK = re.compile("[\"“'‘]")  # far quicker to rule out than a whole quotation
_SENTENCE_END = re.compile(r"[.!?] ")
_REFERENCE = r"(?:(?:issue|bug|pr) )?(?:[\w.-]{1,40}/[\w.-]{1,60})?#\d{1,9}"
# A clause that opens by pointing to another issue, with what it goes on to tell of that one. "Same as #1" is none.
_OF_ANOTHER_ISSUE = re.compile(
    r"(?:^|(?<=[.;!?,] )|(?<=\())(?:(?:this|it)(?: is|'s| may be| might be| looks| seems)? )?"
    r"(?:(?:possibly|maybe|perhaps|probably|not|also) )?"
    r"(?:(?:(?:un)?related(?: to|:)|similar to|unlike|different from|see(?: also)?:?|cf\.?|compare(?: with)?) "
    rf"(?:the [\w ]{{1,40}} (?:in|of|from) )?)?{_REFERENCE}"
    r"(?: ?\([^()]{0,200}\)|(?:,? (?:which|where|about)|, an?|:| -| (?:is|was|had|has|reports?|reported|describes?))"
    r" (?:(?! but | while )[^,;.]){0,200})?",
    re.I,
)


class Voice(Enum):
    REPORTER = auto()
    PROGRAM = auto()  # the reporter's own run
    SOMEONE_ELSE = auto()


def voice_of(quoted: Sequence[str], before: str, after: str) -> Voice:
    """Who speaks in a block quotation, given the reporter's lines just before and after it in the same section."""
    before = _last_sentence(before.rstrip())
    from_program = any(map(_is_from_a_program, quoted))
    if _is_adopted(before, after) or _ALERT.match(quoted[0]) or not (before or after):
        return Voice.PROGRAM if from_program else Voice.REPORTER
    if _names_another_source(before):
        return Voice.SOMEONE_ELSE
    is_shown_as_own = from_program or _OWN_RUN.search(before) or before.endswith(":")
    return Voice.PROGRAM if is_shown_as_own else Voice.SOMEONE_ELSE


def without_others_words(line: str) -> str:
    """Empty the quotation marks around a phrase that the sentence credits to someone else."""

    def kept(quotation: re.Match[str]) -> str:
        before = _last_sentence(line[max(quotation.start() - _CONTEXT, 0) : quotation.start()])
        after = line[quotation.end() : quotation.end() + _CONTEXT]
        words = quotation[1] or quotation[2]
        is_own = " " not in words or _is_from_a_program(words) or _is_adopted(before, after)
        credit = before or _SENTENCE_END.split(after)[0]  # the source follows a quotation that opens its sentence
        return '""' if not (is_own or _OWN_RUN.search(credit)) and _names_another_source(credit) else quotation[0]

    return _IN_QUOTATION_MARKS.sub(kept, line) if _OPENING_MARK.search(line) else line


def without_other_issues(line: str) -> str:
    """Remove what the line tells of another issue, unless the reporter has the same."""
    return line if "#" not in line or _ADOPTS.search(line) else _OF_ANOTHER_ISSUE.sub("", line)


def _is_from_a_program(line: str) -> bool:
    return is_error(line) or is_output(line) or is_code(line) or _LOG_LOOK.search(line) is not None


def _names_another_source(before: str) -> bool:
    sources = [source.lower() for source in _OTHER_SOURCE.findall(before)]
    names_nobody = set(sources) <= {"says", "said", "reads", "from"}  # "it says", "from the log"
    program_speaks = names_nobody and (_OWN_RUN.search(before) or re.search(r"\b[Ii]t\b", before))
    return bool(sources) and not program_speaks and not _FIRST_PERSON_RUN.search(before)


def _is_adopted(before: str, after: str) -> bool:
    return any(_ADOPTS.search(text) for text in (before, after[:_CONTEXT]))


def _last_sentence(text: str) -> str:
    return _SENTENCE_END.split(text[-_CONTEXT:])[-1].strip()
