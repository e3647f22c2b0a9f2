"""Divides a body into the blocks that GitHub shows: headings, paragraphs, code, table rows and link definitions.

markdown-it-py does the parsing. Two of its rules are bent towards what reporters mean: a fence that was left open
ends at the form's next field, and a tag such as `<details>` does not hide the Markdown that follows it.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate
from typing import Literal

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

LINE_BREAK = re.compile(r"\r\n?|\n")
_DEEPEST_NESTING = 12  # of quotations and lists; the parser reads each line again at every level
_LONGEST_DEFINITION = 3  # lines of one `[name]: address "title"`; without a bound the parser is quadratic
_BODIES_KEPT = 16  # the parts, the form and the links of one body share one parse
_TASK_BOX = re.compile(r"\[([ xX])\](?:\s+|$)")

BlockKind = Literal["heading", "paragraph", "fence", "indented", "html", "row", "definition"]
_KINDS: dict[str, BlockKind] = {"fence": "fence", "code_block": "indented", "html_block": "html"}


@dataclass(frozen=True, slots=True)
class Block:
    kind: BlockKind
    text: str  # without the marks of the block and of those around it; a row's cells are joined by tabs
    start: int  # the number of its first line, counted from 0
    end: int  # the number of the line after its last
    info: str = ""  # a heading's marks, a fence's language, a definition's address, or "head" for a table's first row
    quoted: bool = False
    listed: bool = False
    ticked: bool | None = None  # None unless it is the text of a task-list item


@lru_cache(maxsize=_BODIES_KEPT)
def read_blocks(body: str) -> tuple[Block, ...]:
    parser = _parser()
    state = _State(LINE_BREAK.sub("\n", body), parser)
    parser.block.tokenize(state, 0, state.lineMax)
    return tuple(_blocks(state.tokens))


def _blocks(tokens: list[Token]) -> Iterator[Block]:
    depth = {"blockquote": 0, "li": 0}
    cells: list[str] = []
    for index, token in enumerate(tokens):
        if token.tag in depth:
            depth[token.tag] += token.nesting
            continue
        opener = tokens[index - 1]
        text, info, ticked = token.content, "", None
        kind: BlockKind
        if token.type == "inline" and opener.tag in ("th", "td"):
            cells.append(text.replace("\t", " "))
            if tokens[index + 2].type != "tr_close":
                continue
            kind, text, info, cells = "row", "\t".join(cells), "head" if opener.tag == "th" else "", []
        elif token.type == "inline" and opener.type == "heading_open":
            kind, info = "heading", opener.markup
        elif token.type == "inline":
            kind = "paragraph"
            if tokens[index - 2].type == "list_item_open" and (box := _TASK_BOX.match(text)):
                text, ticked = text[box.end() :], box[1] != " "
        elif token.type == "definition":
            kind, text, info = "definition", token.meta["label"], token.meta["url"]
        elif token.type in _KINDS:
            kind, text, info = _KINDS[token.type], text.removesuffix("\n"), token.info.strip()
        else:
            continue
        start, end = (opener.map if kind == "heading" else token.map) or (0, 0)
        yield Block(kind, text, start, end, info, depth["blockquote"] > 0, depth["li"] > 0, ticked)


class _State(StateBlock):
    """The parser's table of lines. The library fills it a character at a time, which takes longer than parsing."""

    def __init__(self, text: str, parser: MarkdownIt) -> None:
        super().__init__("", parser, {}, [])
        lines = text.removesuffix("\n").split("\n")
        self.src, self.lineMax = text.removesuffix("\n") + "\n", len(lines)
        self.bMarks = [0, *accumulate(len(line) + 1 for line in lines)]
        self.eMarks = [*(start - 1 for start in self.bMarks[1:]), len(self.src)]
        self.tShift = [*(len(line) - len(line.lstrip(" \t")) for line in lines), 0]
        self.sCount = self.tShift.copy()
        if "\t" in text:
            self.sCount[:-1] = (
                len(line[:shift].expandtabs(4)) for line, shift in zip(lines, self.tShift, strict=False)
            )
        self.bsCount = [0] * len(self.bMarks)
        self.lines = lines
        self.fence_lines = [n for n, line in enumerate(lines) if line.count("```") in (1, 3) or line.startswith("~~~")]
        self.last_comment_end = text.rfind("-->")

    def text_of(self, line: int) -> str:
        return self.src[self.bMarks[line] + self.tShift[line] : self.eMarks[line]]


def _fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A fenced block, which also ends where the reporter evidently meant it to."""
    assert isinstance(state, _State)
    if not rules_block.fence(state, start, end, True):
        return False
    return silent or rules_block.fence(state, start, min(end, _intended_end(state, start)), False)


def _intended_end(state: _State, start: int) -> int:
    later = bisect_right(state.fence_lines, start)
    marks_left = len(state.fence_lines) - later
    next_mark = state.fence_lines[later] if marks_left else state.lineMax
    mark = state.lines[next_mark].strip(" \t>") if marks_left else ""
    if state.text_of(start).startswith("````"):  # a longer fence is there to hold other fences
        return state.lineMax
    if mark.endswith("```") and not mark.startswith("`"):  # closed at the end of a line of code
        return next_mark + 1
    if marks_left % 2 == 0 or mark.strip("`~"):  # some fence is never closed, or the next mark opens another
        headings = (n for n in range(start + 1, next_mark) if state.lines[n].startswith("### "))
        is_last = not marks_left
        return next((n for n in headings if is_last or (state.isEmpty(n - 1) and state.isEmpty(n + 1))), state.lineMax)
    return state.lineMax


def _html(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A comment or a `<pre>` block. Other tags are left in their paragraphs."""
    assert isinstance(state, _State)
    position = state.bMarks[start] + state.tShift[start]
    is_comment = state.src.startswith("<!--", position) and position < state.last_comment_end
    is_raw = is_comment or state.src.startswith("<pre", position)
    return is_raw and rules_block.html_block(state, start, end, silent)


def _definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    last_line, state.lineMax = state.lineMax, min(state.lineMax, start + _LONGEST_DEFINITION)
    try:
        return rules_block.reference(state, start, end, silent)
    finally:
        state.lineMax = last_line


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Keep very deeply nested text as a paragraph, where the library would drop it."""
    return state.level >= _DEEPEST_NESTING and rules_block.paragraph(state, start, end, silent)


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        """Keep an address as it was typed, so that it can be found in the body."""
        return url


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"inline_definitions": True}).enable("table")
    interrupts = ["paragraph", "reference", "blockquote"]
    rules = parser.block.ruler
    rules.at("fence", _fence, {"alt": [*interrupts, "list"]})
    rules.at("html_block", _html, {"alt": interrupts})
    rules.at("reference", _definition)
    rules.before("table", "too_deep", _too_deep)
    return parser
