"""Flattens a body's blocks into headings, lines of text and blocks of code, without the boxes left unticked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from markdown_it.common.utils import normalizeReference

from triage.read.answers import table_lines
from triage.read.blocks import LINE_BREAK, Block, read_blocks
from triage.read.form import NO_RESPONSE
from triage.read.inline import visible_text, with_placeholders, without_comments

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
