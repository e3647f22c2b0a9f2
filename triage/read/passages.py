"""Flattens a body into headings, lines of text and code, and keeps only what the reporter asserts (A9).

An unticked box asserts nothing, and nor do other people's words. A yes or no is applied to the question that it
answers: "Regression: no" is dropped, while "Is this a regression?" followed by "Yes" asserts a regression.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Literal, NamedTuple

from markdown_it.common.utils import normalizeReference

from triage.read.form import NO_RESPONSE
from triage.read.markdown import Block, read_blocks, split_lines, visible_text, without_comments
from triage.read.sentences import is_code, is_error, is_output, last_sentence
from triage.support.patterns import regex

_BOLD_HEADING = regex(r"\*\*([^*]{2,120})\*\*:?\s*$")
_BOX = regex(r"\s*(?:[-*] ?)?(?:(?P<unticked>\[ ?\](?= \w)|☐)|\[[xX]\](?= \w)|☑|☒)\s*")
_LANGUAGE = regex(r"[\w+#-]*")

# Answers to questions.
_NO = (
    r"(?:no(?:pe|ne|thing| idea| clue)?|n/?a|(?-i:false)|never|unknown|unsure"
    r"|not (?:sure|really|yet|known|applicable|tested|tried)"
    r"|not (?:that|as far as) i(?:'m| am)? \w+(?: of)?|(?:i )?(?:do not|don'?t) (?:know|think so)|❌|✗)"
    r"(?: (?:known|found|yet|so far|at all|available|that i \w+(?: of)?|i know of))*"
)
_YES = r"(?:yes|yep|yeah|✅|✔️?|✓)"
_ANSWER = rf"[\s*_`]{{0,6}}(?:(?P<no>{_NO})|{_YES})[*_`]{{0,3}}(?:\s{{0,3}}$|[.,;!]+(?:\s+|$)| [-–—] | (?=\())"
_ANSWER_LABEL = r"[\s*_]{0,6}(?:a|ans|answer)\d{0,2}[*_]{0,2}:"  # as in "Q: Any crash?" followed by "A: No."
_BARE_ANSWER = regex(rf"(?:{_ANSWER_LABEL})?{_ANSWER}", re.I)
_SEPARATOR_AND_ANSWER = regex(rf"(?=[?:]| [-–—])(?:\?[*_]{{0,2}}:?|(?<!:):| [-–—](?= )| ->){_ANSWER}", re.I)
_SEPARATORS = frozenset("?:-–—")
_BOLD_QUESTION = regex(r"\*\*[^*]{2,120}\?\*\*:? +(?=\S)")
# In "Output: None" and "x.grad: None" the word is what the program gave, and no denial.
_NAMES_A_VALUE = regex(
    r"\b(?:result|output|actual|expected|got|get|return|print|value|grad)\w*\W*$|\w[._]\w+\W*$", re.I
)
# "Does it work on the GPU? No" reports a failure, where "Did it work before? No" reports nothing.
_ASKS_WHETHER_IT_WORKS = regex(r"\b(?:works?|correct|match(?:es)?)\b(?!.around)", re.I)
_ASKS_ABOUT_THE_PAST = regex(r"\b(?:did|used|ever|before|earlier|previous\w*|older|last)\b", re.I)
_LONGEST_QUESTION = 160  # characters; a no after a longer text is not taken to answer all of it

# Quotations, and what is told of other issues.
# Tags that enclose a fence are passed over, since they may belong to two different samples of code.
_HTML_QUOTATION = regex(r"<blockquote(?<!`<blockquote)[^<>]{0,200}>((?:(?!<blockquote|```).)*?)</blockquote>", re.S)
_CONTEXT = 120  # characters either side of a quotation in which its source is looked for
_ANOTHER_SOURCE = regex(
    r"\b(?:wr[io]tes?|told|claim\w*|replie[sd]|according to|quot\w+|comment(?:ed)?|doc(?:s|string|umentation|umented)?"
    r"|readme|faq|tutorial|guide|manual|blog|(?:web)?site|page|paper|changelog|release notes?|forum|ticket|bot|pr"
    r"|maintainers?|someone|somebody|colleague|(?:an?other|old|older|earlier|previous) (?:issue|report|user|bug))\b"
    r"|[#@]\w",
    re.I,
)
_OWN_RUN = regex(
    r"\b(?:errors?|exceptions?|warnings?|messages?|outputs?|results?|logs?|trace\w*|print\w*|g[eo]t(?:s|ting)?|gives?"
    r"|fail\w*|rais\w+|throws?|crash\w*|die[sd]|shows?|returns?|run(?:s|ning)?|ran|see|happens?)\b",
    re.I,
)
_HAS_THE_SAME = regex(
    r"(?<!not )(?<!n't )(?<!not the )\b(?:same (?:here|for me|thing|problem|issue|error|crash|happens)|me too"
    r"|(?:i|we)(?: a[mr]e?| can| have|'m|'ve)?(?: also| still| too)? (?:confirm|reproduce|(?:see|hit|get|got|have)\w* "
    r"(?:this|that|it|the same|exactly))|(?:happens|happening) (?:to|for|on|here)"
    r"|still (?:happens|true|the case|broken|occurs)|originally posted by)",
    re.I,
)
_NOTE = regex(r"\[!\w+\]|\**(?:note|warning|edit|update|tl;?dr)\b", re.I)
_LOG_LOOK = regex(r"\w::\w|\w\.\w{1,4}:\d|0x[0-9a-f]{4}|\bSIG[A-Z]{3,4}\b|\w(?:Error|Warning)\b|^Killed|Bus error")
_QUOTED_PHRASE = regex(r'["“](?<![\w=(\[`].)([^"“”\s]{1,60} [^"“”\n]{1,240})["”](?![\w`])')
_REFERENCE = r"(?:(?:issue|bug|pr) )?(?:[\w.-]{1,40}/[\w.-]{1,60})?#\d{1,9}"
# A clause that opens by pointing to another issue, with what it goes on to tell of that one. "Same as #1" is none.
_OF_ANOTHER_ISSUE = regex(
    r"(?:^|(?<=[.;!?,] )|(?<=\())(?:(?:this|it)(?: is|'s| may be| might be| looks| seems)? )?"
    r"(?:(?:possibly|maybe|perhaps|probably|not|also) )?"
    r"(?:(?:(?:un)?related(?: to|:)|similar to|unlike|different from|see(?: also)?:?|cf\.?|compare(?: with)?) "
    rf"(?:the [\w ]{{1,40}} (?:in|of|from) )?)?{_REFERENCE}"
    r"(?: ?\([^()]{0,200}\)|(?:,? (?:which|where|about)|, an?|:| -| (?:is|was|had|has|reports?|reported|describes?))"
    r" (?:(?! but | while )[^,;.]){0,200})?",
    re.I,
)


class Passage(NamedTuple):
    kind: Literal["heading", "line", "fenced", "indented"]
    text: str
    language: str = ""
    quoted: bool = False


def read_passages(body: str, *, placeholders: bool = False) -> list[Passage]:
    """With `placeholders`, a word such as `[image]` stands for each link and image.

    A `<blockquote>` is first rewritten with Markdown's `>`, so that both kinds of quotation are read alike.
    """
    body = _HTML_QUOTATION.sub(lambda quotation: "\n> ".join(["", *split_lines(quotation[1])]) + "\n", body)
    blocks, source = read_blocks(body), split_lines(body)
    link_names = {normalizeReference(block.text) for block in blocks if block.kind == "definition"}
    shown = partial(visible_text, link_names=link_names, placeholders=placeholders)
    passages = (passage for block in blocks for passage in _passages(block, source, shown))
    with_text = [passage for passage in passages if passage.kind != "line" or passage.text.strip()]
    return _with_answers_applied(_without_others_quotations(with_text))


def asserted_in(line: str) -> str:
    """Remove from a line of prose what it tells of other issues, the words of others, and questions answered no."""
    if "#" in line and not _HAS_THE_SAME.search(line):
        line = _OF_ANOTHER_ISSUE.sub("", line)
    return line if is_error(line) else _without_denials(_QUOTED_PHRASE.sub(_unless_anothers, line))


def _passages(block: Block, source: Sequence[str], shown: Callable[[str], str]) -> Iterator[Passage]:
    if source[block.start].lstrip().startswith(">>>") and block.quoted:  # Python's prompt, not a quotation
        yield from (Passage("line", line) for line in source[block.start : block.end])
    elif block.kind == "fence":
        language = _LANGUAGE.match(block.info)[0]  # type: ignore[index]
        text = f"{block.info.removeprefix(language).strip()}\n{block.text.removesuffix('```')}"
        yield Passage("fenced", text, language.lower(), block.quoted)
    elif block.kind == "indented":
        yield Passage("indented", without_comments(block.text), quoted=block.quoted)
    elif block.kind == "html" and block.text.lstrip().startswith("<pre"):
        yield Passage("fenced", shown(block.text), quoted=block.quoted)
    elif block.kind == "table":
        head, *rows = ([" ".join(shown(cell).split()) for cell in row.split("\t")] for row in block.text.split("\n"))
        yield from (Passage("line", line, quoted=block.quoted) for line in _table_lines(head, rows))
    elif block.kind == "definition":
        if "/" not in block.info:  # a line of a log, such as `[rank0]: Killed`
            yield from (Passage("line", line, quoted=block.quoted) for line in source[block.start : block.end])
    elif block.kind == "heading" and block.info.startswith("#") and not block.quoted:
        yield Passage("heading", shown(block.text).strip())
    elif block.kind == "heading" and not block.quoted and re.fullmatch(r"\w[\w ?]{1,40}", block.text):
        yield Passage("heading", block.text)  # an underlined title; anything longer is a log with a rule under it
    else:
        yield from _lines(block, source, shown)


def _lines(block: Block, source: Sequence[str], shown: Callable[[str], str]) -> Iterator[Passage]:
    text = block.text
    if block.ticked is False:  # an unindented line after a task is no part of it to the reporter
        lines = text.split("\n")
        text = "\n".join(line for n, line in enumerate(lines) if n and not source[block.start + n][:1].isspace())
    for line in shown(text).split("\n"):
        box = _BOX.match(line)
        if line.strip() in ("", NO_RESPONSE) or (box and box["unticked"]):
            continue
        if not (block.quoted or block.ticked) and (bold := _BOLD_HEADING.match(line)):
            yield Passage("heading", bold[1])
        else:
            yield Passage("line", line[box.end() :] if box else line, quoted=block.quoted)


def _table_lines(head: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """A table as lines of text, in which each yes or no stands after the row and column that it answers."""
    with_answers = [any(map(_BARE_ANSWER.match, row)) for row in rows]
    if not (rows and all(with_answers)):
        yield (": " if any(map(_BARE_ANSWER.match, head)) else " | ").join(head)
    for row, has_answer in zip(rows, with_answers, strict=True):
        if not has_answer:
            yield " | ".join(row)
        elif _BARE_ANSWER.match(row[0]) or (len(row) > 2 and not _BARE_ANSWER.match(row[1])):
            yield from (f"{name}: {cell}" for name, cell in zip(head, row, strict=True))
        else:
            yield from (f"{row[0]} {name}: {cell}" for name, cell in zip(head[1:], row[1:], strict=True) if cell)


def _is_anothers(introduction: str, reply: str) -> bool:
    """Say whether quoted words are someone else's: they are credited to another source, and not to the reporter's run.

    A reporter who says that they have the same problem makes the words their own.
    """
    is_credited = _ANOTHER_SOURCE.search(introduction) and not _OWN_RUN.search(introduction)
    return bool(is_credited) and not _HAS_THE_SAME.search(f"{introduction} {reply[:_CONTEXT]}")


def _unless_anothers(phrase: re.Match[str]) -> str:
    """Return a phrase in quotation marks, or empty marks if it is someone else's."""
    before = phrase.string[max(phrase.start() - _CONTEXT, 0) : phrase.start()]
    after = phrase.string[phrase.end() : phrase.end() + _CONTEXT]
    return '""' if _is_anothers(last_sentence(before) or after, after) else phrase[0]


def _without_others_quotations(passages: list[Passage]) -> Iterator[Passage]:
    """Drop the block quotations of other people, and turn quoted program output into a block of code."""
    runs = [list(run) for _, run in groupby(passages, lambda passage: passage.quoted)]
    for previous, run, following in zip([[], *runs], runs, [*runs[1:], []], strict=False):
        before = previous[-1].text.rstrip() if previous and previous[-1].kind == "line" else ""
        after = following[0].text if following and following[0].kind == "line" else ""
        # Reporters also set a note of their own, or their whole report, as a quotation.
        if not run[0].quoted or _NOTE.match(run[0].text) or not (before or after):
            yield from run
            continue
        introduction, text = last_sentence(before[-_CONTEXT:]), "\n".join(passage.text for passage in run)
        if _is_anothers(introduction, after):
            continue
        if before.endswith(":") or _OWN_RUN.search(introduction) or any(map(_is_from_a_program, text.split("\n"))):
            yield from [Passage("fenced", text)] if before else run
        elif _HAS_THE_SAME.search(f"{introduction} {after[:_CONTEXT]}"):
            yield from run
        # What is left is prose that nothing introduces, which is how people quote the comment that they answer.


def _is_from_a_program(line: str) -> bool:
    return is_error(line) or is_output(line) or is_code(line) or _LOG_LOOK.search(line) is not None


def _with_answers_applied(passages: Iterator[Passage]) -> list[Passage]:
    """Drop a heading or a question whose next line is a no, and make a statement of one whose next line is a yes."""
    kept: list[Passage] = []
    for passage in passages:
        answer = _BARE_ANSWER.match(passage.text) if kept and passage.kind == "line" else None
        if answer is None or not _takes_an_answer(kept[-1]):
            kept.append(passage)
            continue
        question = kept.pop()
        if question.kind == "heading":  # it still ends the section before it
            kept.append(Passage("heading", "" if answer["no"] else question.text))
        statement = "" if answer["no"] else _affirmed(question.text)
        kept += (Passage("line", text) for text in (statement, passage.text[answer.end() :]) if text)
    return kept


def _takes_an_answer(passage: Passage) -> bool:
    if passage.kind == "heading":
        return bool(passage.text) and not _asks_for_an_outcome(passage.text)
    return passage.kind == "line" and asks(passage.text)


def asks(line: str) -> bool:
    """Whether the line is a short question or a label, which the next line may answer."""
    is_label = line.rstrip("*_ ").endswith(("?", ":")) and len(line) <= _LONGEST_QUESTION
    return is_label and not _asks_for_an_outcome(line)


def _asks_for_an_outcome(label: str) -> bool:
    """Whether even a no or a none after this label tells how the program behaved."""
    if _ASKS_WHETHER_IT_WORKS.search(label):
        return _ASKS_ABOUT_THE_PAST.search(label) is None
    return "?" not in label and _NAMES_A_VALUE.search(label[-40:]) is not None


def _affirmed(question: str) -> str:
    """Turn a question that was answered with a yes into a statement."""
    return f"{question.strip('*_?: ')}: yes."


def _without_denials(line: str) -> str:
    """Remove each question or label that the line itself answers with a no, and turn a yes into a statement."""
    if _SEPARATORS.isdisjoint(line):
        return line.rstrip()
    pieces, position = [], 0
    for answer in _SEPARATOR_AND_ANSWER.finditer(line):
        before = line[position : answer.start()]
        question = last_sentence(before).rpartition("; ")[2]
        if len(question) > _LONGEST_QUESTION or _asks_for_an_outcome(question + answer[0][0]):
            pieces.append(before + answer[0])
        else:
            pieces.append(before.removesuffix(question) + ("" if answer["no"] else f"{_affirmed(question)} "))
        position = answer.end()
    line = "".join([*pieces, line[position:]]).rstrip()
    return line[form_question.end() :] if (form_question := _BOLD_QUESTION.match(line)) else line
