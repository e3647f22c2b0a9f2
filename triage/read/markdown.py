"""Reads Markdown as GitHub shows it: the blocks of a body, and the words that are visible in a paragraph.

markdown-it-py finds the blocks. Some of its rules are bent towards what reporters mean: a fence that was left open
ends at the form's next field, a quotation ends with its last `>`, and a tag such as `<details>` does not hide the
Markdown that follows it. Others are bounded where they would take quadratic time (see benchmarks/parsers.py).

Its inline parser is not used. It is slow, takes quadratic time on some runs of brackets, and would read `__init__` and
`a*b*c` in an unfenced log as emphasis.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Container, Iterator
from functools import cache, lru_cache
from html import unescape
from itertools import accumulate, groupby, takewhile
from typing import Any, Literal, NamedTuple

from markdown_it import MarkdownIt, rules_block
from markdown_it.common.utils import normalizeReference
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from triage.support.patterns import regex

_DEEPEST_NESTING = 12  # of quotations and lists; the parser reads each line again at every level
_MOST_BLOCKS, _MOST_TOKENS = 1000, 4000  # the rest of a body with more is read as plain lines
_LONGEST_PARAGRAPH = 1000  # lines; in a longer one, no line is taken to begin a list or the like
_LONGEST_DEFINITION = 3  # lines of one `[name]: address "title"`; without a bound the parser is quadratic
_LONGEST_TABLE = 150  # rows; later ones are read as text, which bounds the search for the table's end
_BODIES_KEPT = 16  # the parts, the form and the links of one body share one parse
_UNDERLINE = regex(r"\n[ \t>]*[=-]+[ \t]*\n")
_TASK_BOX = regex(r"\[([ xX])\](?:\s+|$)")

LINK, IMAGE = "[link]", "[image]"
CODE_SPAN = r"(?<!`)(?P<ticks>`{1,3})(?!`)[^\n]{1,1000}?(?<!`)(?P=ticks)(?!`)"
_TAGS_THAT_END_A_LINE = r"br|hr|p|div|li|[ou]l|tr|h[1-6]|details|summary|table|thead|tbody|pre"
_TAGS_WITHIN_A_LINE = r"a|b|i|u|em|strong|code|kbd|tt|span|su[bp]|img|video|source|picture|font|center|t[dh]|samp"
_ATTRIBUTES = r"(?:\s[^<>=]{0,40}=[^<>]{0,2000}|\s+open|\s*/)?\s?"
_MARKUP = regex(
    rf"(?=[`<!\[~&])(?:(?P<code>{CODE_SPAN})"
    r"|!\[[^\[\]]{0,300}\]\([^()]{0,2000}\)"  # an image
    r"|(?<!~)~~[^~\s][^~\n]{0,500}~~(?!~)|<(?:del|s|strike)>[^<]{0,500}</\w{1,6}>"  # struck out, and so taken back
    r"|(?<![\w\])])\[(?P<text>[^\[\]]{0,300})\]"
    r"(?:\((?:[^()\s]|\([^()\s]{0,100}\)){0,500}(?: \"[^\"]{0,200}\")?\)|\[(?P<name>[^\[\]]{0,100})\])"
    r"|(?P<cells></t[dh]>\s{0,40}<t[dh][^<>]{0,100}>)"
    rf"|(?P<line_end></?(?:{_TAGS_THAT_END_A_LINE}){_ATTRIBUTES}>)|</?(?:{_TAGS_WITHIN_A_LINE}){_ATTRIBUTES}>"
    r"|(?P<entity>&(?:\w{2,8}|#\w{1,7});))",
    re.I,
)
_ADDRESS = regex(r"<?\b(?:(?:https?|ftp)://|www\.)[!#-&(-;=?-_a-~]*(?<![.,;:!?)\]])>?", re.I | re.A)

BlockKind = Literal["heading", "paragraph", "fence", "indented", "html", "table", "definition"]
_KINDS: dict[str, BlockKind] = {"fence": "fence", "code_block": "indented", "html_block": "html"}


class Block(NamedTuple):
    kind: BlockKind
    text: str  # without the marks of the block and of those around it; a table's cells are joined by tabs
    start: int  # the number of its first line, counted from 0
    end: int  # the number of the line after its last
    info: str = ""  # a heading's marks, a fence's language or a definition's address
    quoted: bool = False
    listed: bool = False
    ticked: bool | None = None  # None unless it is the text of a task-list item


@lru_cache(maxsize=_BODIES_KEPT)
def read_blocks(body: str) -> tuple[Block, ...]:
    parser = _parser()
    state = _State(split_lines(body), parser)
    parser.block.tokenize(state, 0, state.lineMax)
    return tuple(_blocks(state.tokens))


def split_lines(text: str) -> list[str]:
    """The lines as Markdown counts them. `str.splitlines` would also break at a form feed and the like."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def without_comments(text: str) -> str:
    """Remove HTML comments, in which issue templates keep their instructions."""
    first, *rest = text.split("<!--")
    return first + "".join(piece.partition("-->")[2] if "-->" in piece else piece for piece in rest)


def visible_text(text: str, link_names: Container[str] = (), *, placeholders: bool = False) -> str:
    """Reduce each link to its text, and drop comments, images, tags and struck-out words.

    `link_names` are the names that the body defines for reference links. With `placeholders`, a word such as `[image]`
    shows where each image or link was.
    """

    def shown(mark: re.Match[str]) -> str:
        if mark["code"]:
            return mark[0]
        if mark["name"] is not None:
            return mark["text"] if normalizeReference(mark["name"] or mark["text"]) in link_names else mark[0]
        if mark["entity"]:
            return unescape(mark[0])
        if placeholders and mark[0].lower().startswith(("![", "<img", "<video")):
            return f" {IMAGE} " if mark.start() else f"{IMAGE} "
        if mark["text"] is not None:
            return f"{mark['text']} {LINK}" if placeholders else mark["text"]
        return ": " if mark["cells"] else "\n" if mark["line_end"] else ""

    return _MARKUP.sub(shown, without_comments(text))


def without_addresses(text: str, placeholder: str = "") -> str:
    """Remove web addresses, whose words are not the reporter's own."""
    return _ADDRESS.sub(placeholder, text) if "://" in text or "www." in text else text


def _blocks(tokens: list[Token]) -> Iterator[Block]:
    depth = {"blockquote": 0, "li": 0}
    for index, token in enumerate(tokens):
        if token.tag in depth:
            depth[token.tag] += token.nesting
            continue
        text, info, ticked = token.content, "", None
        kind: BlockKind
        if token.type == "heading_open":
            kind, text, info = "heading", tokens[index + 1].content, token.markup
        elif token.type == "paragraph_open":
            kind, text = "paragraph", tokens[index + 1].content
            if tokens[index - 1].type == "list_item_open" and (box := _TASK_BOX.match(text)):
                text, ticked = text[box.end() :], box[1] != " "
        elif token.type == "table_open":
            kind, text = "table", "\n".join(_rows(tokens, index))
        elif token.type == "definition":
            kind, text, info = "definition", token.meta["label"], token.meta["url"]
        elif token.type in _KINDS:
            kind, text, info = _KINDS[token.type], text.removesuffix("\n"), token.info.strip()
        else:
            continue
        start, end = token.map or (0, 0)
        yield Block(kind, text, start, end, info, depth["blockquote"] > 0, depth["li"] > 0, ticked)


def _rows(tokens: list[Token], start: int) -> Iterator[str]:
    """Yield the rows of the table that opens at this token."""
    following = (tokens[index] for index in range(start, len(tokens)))  # a slice would copy them all for each table
    table = takewhile(lambda token: token.type != "table_close", following)
    for between_rows, row in groupby(table, lambda token: token.tag in ("table", "thead", "tbody", "tr")):
        if not between_rows:
            yield "\t".join(token.content.replace("\t", " ") for token in row if token.type == "inline")


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        """Keep an address as it was typed, so that it can be found in the body."""
        return url


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"inline_definitions": True}).enable("table")
    interrupts = ["paragraph", "reference", "blockquote"]
    rules: Any = parser.block.ruler  # the rules below take our own `_State`, which its types do not allow
    rules.at("fence", _fence, {"alt": [*interrupts, "list"]})
    rules.at("html_block", _html, {"alt": interrupts})
    rules.at("reference", _definition)
    rules.at("paragraph", _paragraph)
    rules.at("lheading", _underlined_heading)
    rules.at("blockquote", _quotation, {"alt": [*interrupts, "list"]})
    rules.at("table", _table, {"alt": ["paragraph", "reference"]})
    rules.before("table", "too_deep", _too_deep)
    rules.before("too_deep", "plain", _plain_paragraph)
    rules.before("plain", "too_many", _too_many)
    return parser


class _State(StateBlock):
    """The parser's table of lines. The library fills it a character at a time, which takes longer than parsing."""

    def __init__(self, lines: list[str], parser: MarkdownIt) -> None:
        super().__init__("", parser, {}, [])
        lines = lines[:-1] if len(lines) > 1 and not lines[-1] else lines  # the last line break begins no line
        self.src, self.lineMax = "\n".join(lines) + "\n", len(lines)
        self.bMarks = [0, *accumulate(len(line) + 1 for line in lines)]
        self.eMarks = [*(start - 1 for start in self.bMarks[1:]), len(self.src)]
        self.tShift = [*(len(line) - len(line.lstrip(" \t")) for line in lines), 0]
        self.sCount = self.tShift.copy()
        if "\t" in self.src:
            self.sCount[:-1] = (
                len(line[:shift].expandtabs(4)) for line, shift in zip(lines, self.tShift, strict=False)
            )
        self.bsCount = [0] * len(self.bMarks)
        self.lines, self.blocks = lines, 0
        self.fence_lines = [
            n for n, line in enumerate(lines) if line.count("```") in (1, 3) or line.lstrip().startswith("~~~")
        ]
        headings = [n for n, line in enumerate(lines) if line.startswith("### ")]
        self.heading_lines = [*headings, self.lineMax]
        self.field_lines = [*(n for n in headings if self.isEmpty(n - 1) and self.isEmpty(n + 1)), self.lineMax]
        blank_lines = (n for n, line in enumerate(lines) if not line.strip(" \t"))
        self.paragraph_ends = sorted([*blank_lines, *self.fence_lines, *self.heading_lines])
        self.last_comment_end = self.src.rfind("-->")
        self.has_underline = _UNDERLINE.search(self.src) is not None

    def text_of(self, line: int) -> str:
        return self.src[self.bMarks[line] + self.tShift[line] : self.eMarks[line]]


def _fence(state: _State, start: int, end: int, silent: bool) -> bool:
    """A fenced block, which also ends where the reporter evidently meant it to."""
    if not rules_block.fence(state, start, end, True):
        return False
    return silent or rules_block.fence(state, start, min(end, _intended_end(state, start)), False)


def _intended_end(state: _State, start: int) -> int:
    """Find the line at which a fenced block must end, even if the reporter forgot to close it."""
    later = bisect_right(state.fence_lines, start)
    marks_left = len(state.fence_lines) - later
    next_mark = state.fence_lines[later] if marks_left else state.lineMax
    mark = state.lines[next_mark].strip(" \t>") if marks_left else ""
    if state.text_of(start).startswith("````"):  # a longer fence is there to hold other fences
        return state.lineMax
    if mark.endswith("```") and not mark.startswith("`"):  # closed at the end of a line of code
        return next_mark + 1
    if marks_left % 2 == 0 or mark.strip("`~"):  # some fence is never closed, or the next mark opens another
        candidates = state.field_lines if marks_left else state.heading_lines
        heading = candidates[bisect_right(candidates, start)]
        if heading < next_mark:
            return heading
    return state.lineMax


def _html(state: _State, start: int, end: int, silent: bool) -> bool:
    """A comment or a `<pre>` block. Other tags are left in their paragraphs."""
    position = state.bMarks[start] + state.tShift[start]
    is_comment = state.src.startswith("<!--", position) and position < state.last_comment_end
    is_raw = is_comment or state.src.startswith("<pre", position)
    return is_raw and rules_block.html_block(state, start, end, silent)


def _quotation(state: _State, start: int, end: int, silent: bool) -> bool:
    """Read a quotation, which ends with the last line that begins with `>`."""
    if not rules_block.blockquote(state, start, end, True):
        return False
    unmarked = (line for line in range(start + 1, end) if not state.text_of(line).startswith(">"))
    return silent or _read_up_to(rules_block.blockquote, state, start, next(unmarked, end))


def _table(state: _State, start: int, end: int, silent: bool) -> bool:
    """Read a table, up to a row that lacks most of its cells. The library would invent the missing ones."""
    if "|" not in state.lines[start] or not rules_block.table(state, start, end, True):
        return False
    least_bars = state.lines[start].count("|") / 3
    end = min(end, start + _LONGEST_TABLE)
    short_rows = (line for line in range(start + 2, end) if state.lines[line].count("|") < least_bars)
    return silent or _read_up_to(rules_block.table, state, start, next(short_rows, end))


def _underlined_heading(state: _State, start: int, end: int, silent: bool) -> bool:
    """Look for an underlined heading only if the body has an underline, as that reads each paragraph twice."""
    return state.has_underline and rules_block.lheading(state, start, end, silent)


def _definition(state: _State, start: int, end: int, silent: bool) -> bool:
    return _read_up_to(rules_block.reference, state, start, min(end, start + _LONGEST_DEFINITION))


def _read_up_to(rule: Callable[[StateBlock, int, int, bool], bool], state: _State, start: int, end: int) -> bool:
    """Run one of the library's rules as if the body ended at that line."""
    last_line, state.lineMax = state.lineMax, end
    try:
        return rule(state, start, end, False)
    finally:
        state.lineMax = last_line


def _too_deep(state: _State, start: int, end: int, silent: bool) -> bool:
    """Keep very deeply nested text as a paragraph, where the library would drop it."""
    return state.level >= _DEEPEST_NESTING and rules_block.paragraph(state, start, end, silent)


def _too_many(state: _State, start: int, end: int, silent: bool) -> bool:
    """Keep the rest of a body as one paragraph, once it has had more blocks than any report needs."""
    state.blocks += 1
    return (state.blocks > _MOST_BLOCKS or len(state.tokens) >= _MOST_TOKENS) and _plain_lines(state, start, end)


def _plain_paragraph(state: _State, start: int, end: int, silent: bool) -> bool:
    """Lines that all begin with a letter, up to an empty one, can be nothing else. No other rule need be tried."""
    lines = range(start, min(end, state.paragraph_ends[bisect_right(state.paragraph_ends, start)]))
    is_plain = all(state.lines[line][:1].isalpha() and "|" not in state.lines[line] for line in lines)
    return is_plain and state.isEmpty(lines.stop) and _plain_lines(state, start, lines.stop)


def _paragraph(state: _State, start: int, end: int, silent: bool) -> bool:
    """Read a paragraph. A very long one is taken whole, because the library would try every rule on each line."""
    latest_end = min(end, state.paragraph_ends[bisect_right(state.paragraph_ends, start)])
    if latest_end - start > _LONGEST_PARAGRAPH:
        return _plain_lines(state, start, latest_end)
    return rules_block.paragraph(state, start, end, silent)


def _plain_lines(state: _State, start: int, end: int) -> bool:
    state.push("paragraph_open", "p", 1).map = [start, end]
    state.push("inline", "", 0).content = state.src[state.bMarks[start] : state.eMarks[end - 1]].rstrip(" \t")
    state.push("paragraph_close", "p", -1)
    state.line = end
    return True
