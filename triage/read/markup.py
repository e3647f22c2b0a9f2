"""Widens an address to the whole link around it: inline, by reference, in angle brackets or an HTML anchor.

The parser says which lines are code and which define a link. It gives no positions within a line, so brackets are
paired here.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markdown_it.common.utils import normalizeReference

from triage.read.blocks import LINE_BREAK, read_blocks
from triage.read.inline import CODE_SPAN

TRAILING_PUNCTUATION = ".,;:!?*_~'\\"
_BRACKET = re.compile(r"\\.|[\[\]]|\n[ \t\r]*\n")
_INLINE_END = re.compile(r""">?\s{0,20}(?:(?:"[^"]{0,500}"|'[^']{0,500}'|\([^()]{0,500}\))\s{0,20})?\)""")
_ANCHOR = re.compile(r"<a\s[^<>]{0,4000}>|</a\s{0,20}>", re.I)
_IMAGE_SOURCE = re.compile(r"""<img\s[^<>]*\bsrc=["']?\Z|!\[[^\[\]]*\]\(<?\Z""", re.I)
_LONGEST_IMAGE_OPENING = 300  # characters from `<img` or `![` to the address
_LINE_PREFIX = re.compile(r"^[ \t>]{0,20}\[([^\[\]\n]{1,200})\]:", re.M)
# A bracket that follows a name, `(` or `=` belongs to code that was pasted without a fence.
_REFERENCE = re.compile(
    rf"{CODE_SPAN}|!?(?<![A-Za-z0-9_)\]=(\\])(?<!= )"
    r"\[(?P<text>(?:[^\[\]]|\[[^\[\]]{0,100}\]){1,300})\](?:\[(?P<name>[^\[\]]{0,200})\]|(?![(\[]))"
)


@dataclass(frozen=True, order=True)
class Download:
    """A stretch of the body that is one link: a bare address, or the whole Markdown link or HTML anchor."""

    start: int
    end: int
    address: str


def whole_links(body: str, addresses: Sequence[Download]) -> list[Download]:
    """Return the whole link around each address, and each use of a reference that one of them defines."""
    markup = _Markup(body)
    return [*map(markup.whole_link, addresses), *_reference_links(body, addresses)]


def is_shown_as_image(body: str, address: Download) -> bool:
    return _IMAGE_SOURCE.search(body, max(address.start - _LONGEST_IMAGE_OPENING, 0), address.start) is not None


def _reference_links(body: str, addresses: Sequence[Download]) -> Iterator[Download]:
    """Find `[text][name]`, `[name][]` and `[name]` outside code, and the lines that define those names."""
    if "]:" not in body:
        return
    line_starts = [0, *(line_break.end() for line_break in LINE_BREAK.finditer(body)), len(body)]
    spans = [(block, line_starts[block.start], line_starts[block.end]) for block in read_blocks(body)]
    prefixes = Counter(map(normalizeReference, _LINE_PREFIX.findall(body)))
    definitions: dict[str, Download] = {}
    for block, start, end in spans:
        name = normalizeReference(block.text) if block.kind == "definition" else ""
        if name and prefixes[name] <= 1:  # a name that opens several lines is a log's prefix, such as `[rank0]:`
            first = bisect_right(addresses, start, key=lambda address: address.start)
            if first < len(addresses) and addresses[first].start < end:
                typed_end = start + len(body[start:end].rstrip())
                definitions[name] = Download(body.index("[", start), typed_end, addresses[first].address)
    for block, start, end in spans if definitions else ():
        for use in _REFERENCE.finditer(body, start, end) if block.kind in ("paragraph", "heading", "row") else ():
            if use["text"] and (definition := definitions.get(normalizeReference(use["name"] or use["text"]))):
                yield from (definition, Download(use.start(), use.end(), definition.address))


class _Markup:
    """The brackets and anchors of a body, paired once, so that each address finds its link at once."""

    def __init__(self, body: str) -> None:
        self._body = body
        self._opener = _pair_brackets(body)
        self._anchors = list(_anchors(body))

    def whole_link(self, link: Download) -> Download:
        span = self._anchor(link) or self._inline(link) or self._angle_brackets(link)
        return Download(*span, link.address) if span else link

    def _anchor(self, link: Download) -> tuple[int, int] | None:
        index = bisect_right(self._anchors, (link.start,)) - 1
        if index < 0:
            return None
        start, tag_end, end = self._anchors[index]
        return (start, end) if link.end <= tag_end else None

    def _inline(self, link: Download) -> tuple[int, int] | None:
        before = self._body[max(link.start - 20, 0) : link.start]
        lead = before.removesuffix("<").rstrip()
        if not lead.endswith("]("):
            return None
        start = self._opener.get(link.start - (len(before) - len(lead)) - 2)
        end = _INLINE_END.match(self._body, self._past_punctuation(link.end))
        if start is None or end is None:
            return None
        return start - (self._body[start - 1 : start] == "!" and self._is_word_start(start - 1)), end.end()

    def _angle_brackets(self, link: Download) -> tuple[int, int] | None:
        end = self._past_punctuation(link.end)
        enclosed = self._body[link.start - 1 : link.start] == "<" and self._body.startswith(">", end)
        return (link.start - 1, end + 1) if enclosed else None

    def _past_punctuation(self, position: int) -> int:
        following = self._body[position : position + 20]
        return position + len(following) - len(following.lstrip(TRAILING_PUNCTUATION))

    def _is_word_start(self, position: int) -> bool:
        return position == 0 or self._body[position - 1].isspace()


def _pair_brackets(body: str) -> dict[int, int]:
    """Map the position of each `]` to that of its `[`. A link does not span paragraphs."""
    opener: dict[int, int] = {}
    stack: list[int] = []
    for mark in _BRACKET.finditer(body):
        if mark[0] == "[":
            stack.append(mark.start())
        elif mark[0] == "]" and stack:
            opener[mark.start()] = stack.pop()
        elif mark[0].startswith("\n"):
            stack.clear()
    return opener


def _anchors(body: str) -> Iterator[tuple[int, int, int]]:
    """Yield each anchor's start, the end of its opening tag, and its end. An unclosed one ends with its tag."""
    tags = list(_ANCHOR.finditer(body))
    for tag, following in zip(tags, [*tags[1:], None], strict=False):
        if tag[0][1] != "/":
            yield tag.start(), tag.end(), following.end() if following and following[0][1] == "/" else tag.end()
