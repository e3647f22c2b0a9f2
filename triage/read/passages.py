"""Flattens a body's blocks into headings, lines of text and code, with the reporter's answers applied."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from markdown_it.common.utils import normalizeReference

from triage.read.blocks import LINE_BREAK, Block, read_blocks
from triage.read.form import NO_RESPONSE
from triage.read.inline import visible_text, with_placeholders, without_comments

# Applies the reporter's yes or no to the question that it answers (A9).
# "Regression: no" asserts nothing, while "Is this a regression?" followed by "Yes" asserts a regression.

_NO = (
    r"(?:no(?:pe|ne|thing| idea| clue)?|n/?a|(?-i:false)|never|unknown|unsure"
    r"|not (?:sure|really|yet|known|applicable|tested|tried)"
    r"|not (?:that|as far as) i(?:'m| am)? \w+(?: of)?|(?:i )?(?:do not|don'?t) (?:know|think so)|❌|✗)"
    r"(?: (?:known|found|yet|so far|at all|available|that i \w+(?: of)?|i know of))*"
)
_YES = r"(?:yes|yep|yeah|✅|✔️?|✓)"
_ANSWER = rf"[\s*_`]{{0,6}}(?:(?P<no>{_NO})|{_YES})[*_`]{{0,3}}(?:\s{{0,3}}$|[.,;!]+(?:\s+|$)| [-–—] | (?=\())"
_ANSWER_LABEL = r"[\s*_]{0,6}(?:a|ans|answer)\d{0,2}[*_]{0,2}:"  # as in "Q: Any crash?" followed by "A: No."
_BARE_ANSWER = re.compile(rf"(?:{_ANSWER_LABEL})?{_ANSWER}", re.I)
_SEPARATOR_AND_ANSWER = re.compile(rf"(?=[?:]| [-–—])(?:\?[*_]{{0,2}}:?|(?<!:):| [-–—](?= )| ->){_ANSWER}", re.I)
_SEPARATORS = frozenset("?:-–—")
_SENTENCE_END = re.compile(r"[.!?;] ")
_BOLD_QUESTION = re.compile(r"\*\*[^*]{2,120}\?\*\*:? +(?=\S)")
# In "Output: None" and "x.grad: None" the word is what the program gave, and no denial.
_NAMES_A_VALUE = re.compile(
    r"\b(?:result|output|actual|expected|got|get|return|print|value|grad)\w*\W*$|\w[._]\w+\W*$", re.I
)
# "Does it work on the GPU? No" reports a failure, where "Did it work before? No" reports nothing.
_ASKS_WHETHER_IT_WORKS = re.compile(r"\b(?:works?|correct|match(?:es)?)\b(?!.around)", re.I)
_ASKS_ABOUT_THE_PAST = re.compile(r"\b(?:did|used|ever|before|earlier|previous\w*|older|last)\b", re.I)
_LONGEST_QUESTION = 160  # characters; a no after a longer text is not taken to answer all of it


def read_answer(line: str) -> tuple[bool, str] | None:
    """Read the yes or no that opens a line. Returns whether it is a yes and the rest of the line, or None."""
    answer = _BARE_ANSWER.match(line)
    return (answer["no"] is None, line[answer.end() :]) if answer else None


def asks(line: str) -> bool:
    """Whether the line is a short question or a label, which the next line may answer."""
    is_label = line.rstrip("*_ ").endswith(("?", ":")) and len(line) <= _LONGEST_QUESTION
    return is_label and not asks_for_an_outcome(line)


def asks_for_an_outcome(label: str) -> bool:
    """Whether even a no or a none after this label tells how the program behaved."""
    if _ASKS_WHETHER_IT_WORKS.search(label):
        return _ASKS_ABOUT_THE_PAST.search(label) is None
    return "?" not in label and _NAMES_A_VALUE.search(label[-40:]) is not None


def affirmed(question: str) -> str:
    """Turn a question that was answered with a yes into a statement."""
    return f"{question.strip('*_?: ')}: yes."


def without_denials(line: str) -> str:
    """Remove each question or label that the line itself answers with a no, and turn a yes into a statement."""
    if _SEPARATORS.isdisjoint(line):
        return line.rstrip()
    pieces, position = [], 0
    for answer in _SEPARATOR_AND_ANSWER.finditer(line):
        before = line[position : answer.start()]
        question = _SENTENCE_END.split(before)[-1]
        if len(question) > _LONGEST_QUESTION or asks_for_an_outcome(question + answer[0][0]):
            pieces.append(before + answer[0])
        else:
            pieces.append(before.removesuffix(question) + ("" if answer["no"] else f"{affirmed(question)} "))
        position = answer.end()
    line = "".join([*pieces, line[position:]]).rstrip()
    return line[form_question.end() :] if (form_question := _BOLD_QUESTION.match(line)) else line


def table_lines(head: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """A table as lines of text, in which each yes or no stands after the row and column that it answers."""
    with_answers = [any(map(read_answer, row)) for row in rows]
    if not (rows and all(with_answers)):
        yield (": " if any(map(read_answer, head)) else " | ").join(head)
    for row, has_answer in zip(rows, with_answers, strict=True):
        if not has_answer:
            yield " | ".join(row)
        elif read_answer(row[0]) or (len(row) > 2 and not read_answer(row[1])):
            yield from (f"{name}: {cell}" for name, cell in zip(head, row, strict=True))
        else:
            yield from (f"{row[0]} {name}: {cell}" for name, cell in zip(head[1:], row[1:], strict=True) if cell)


_TEXT = ("paragraph", "html", "row")  # the blocks in which GitHub shows links and images
_BOLD_HEADING = re.compile(r"\*\*([^*]{2,120})\*\*:?\s*$")
_BOX = re.compile(r"\s*(?:[-*] ?)?(?:(?P<unticked>\[ ?\](?= \w)|☐)|\[[xX]\](?= \w)|☑|☒)\s*")
_LANGUAGE = re.compile(r"[\w+#-]*")


@dataclass(slots=True)
class Passage:
    kind: Literal["heading", "line", "fenced", "indented"]
    text: str
    language: str = ""
    quoted: bool = False


def read_passages(body: str, *, placeholders: bool = False) -> list[Passage]:
    blocks, source = read_blocks(body), LINE_BREAK.split(body)
    if placeholders:
        blocks = tuple(
            replace(each, text=with_placeholders(each.text)) if each.kind in _TEXT else each for each in blocks
        )
    link_names = {normalizeReference(block.text) for block in blocks if block.kind == "definition"}
    passages: list[Passage] = []
    for is_table, run in groupby(blocks, lambda block: block.kind == "row"):
        if is_table:
            passages += _tables(list(run), link_names)
        else:
            passages += (passage for block in run for passage in _passages(block, source, link_names))
    passages = [passage for passage in passages if passage.kind != "line" or passage.text.strip()]
    return _with_html_quotations(passages) if "<blockquote" in body else passages


def _passages(block: Block, source: Sequence[str], link_names: set[str]) -> Iterator[Passage]:
    if source[block.start].lstrip().startswith(">>>") and block.quoted:  # Python's prompt, not a quotation
        yield from (Passage("line", line) for line in source[block.start : block.end])
    elif block.kind == "fence":
        language = _LANGUAGE.match(block.info)[0]  # type: ignore[index]
        text = f"{block.info.removeprefix(language).strip()}\n{block.text.removesuffix('```')}"
        yield Passage("fenced", text, language.lower(), block.quoted)
    elif block.kind == "indented":
        yield Passage("indented", without_comments(block.text), quoted=block.quoted)
    elif block.kind == "html" and block.text.lstrip().startswith("<pre"):
        yield Passage("fenced", visible_text(block.text), quoted=block.quoted)
    elif block.kind == "definition":
        if "/" not in block.info:  # a line of a log, such as `[rank0]: Killed`
            yield from (Passage("line", line, quoted=block.quoted) for line in source[block.start : block.end])
    elif block.kind == "heading" and block.info.startswith("#") and not block.quoted:
        yield Passage("heading", visible_text(without_comments(block.text), link_names).strip())
    elif block.kind == "heading" and not block.quoted and re.fullmatch(r"\w[\w ?]{1,40}", block.text):
        yield Passage("heading", block.text)  # an underlined title; anything longer is a log with a rule under it
    else:
        yield from _lines(block, source, link_names)


def _lines(block: Block, source: Sequence[str], link_names: set[str]) -> Iterator[Passage]:
    text = block.text
    if block.ticked is False:  # an unindented line after a task is no part of it to the reporter
        lines = text.split("\n")
        text = "\n".join(line for n, line in enumerate(lines) if n and not source[block.start + n][:1].isspace())
    for line in visible_text(without_comments(text), link_names).split("\n"):
        box = _BOX.match(line)
        if line.strip() in ("", NO_RESPONSE) or (box and box["unticked"]):
            continue
        if not (block.quoted or block.ticked) and (bold := _BOLD_HEADING.match(line)):
            yield Passage("heading", bold[1])
        else:
            yield Passage("line", line[box.end() :] if box else line, quoted=block.quoted)


def _tables(rows: list[Block], link_names: set[str]) -> Iterator[Passage]:
    heads = [index for index, row in enumerate(rows) if row.info == "head"]
    for start, end in zip(heads, [*heads[1:], len(rows)], strict=True):
        head, *body = (
            [" ".join(visible_text(without_comments(cell), link_names).split()) for cell in row.text.split("\t")]
            for row in rows[start:end]
        )
        yield from (Passage("line", line, quoted=rows[start].quoted) for line in table_lines(head, body))


def _with_html_quotations(passages: list[Passage]) -> list[Passage]:
    marked, inside = [], False
    for passage in passages:
        if passage.kind != "line":
            inside = inside and passage.kind != "heading"
            marked.append(Passage(passage.kind, passage.text, passage.language, passage.quoted or inside))
            continue
        for index, piece in enumerate(re.split(r"<(/?)blockquote[^<>]{0,200}>", passage.text)):
            if index % 2:
                inside = not piece
            elif piece.strip():
                marked.append(Passage("line", piece, quoted=passage.quoted or inside))
    return marked
