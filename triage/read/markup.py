"""Widens an address to the whole Markdown link or HTML anchor around it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

TRAILING_PUNCTUATION = ".,;:!?*_~'\\"
_BRACKET = re.compile(r"\\.|[\[\]]|\n[ \t\r]*\n")
_INLINE_END = re.compile(r""">?\s{0,20}(?:(?:"[^"]{0,500}"|'[^']{0,500}')\s{0,20})?\)""")
_DEFINITION_START = re.compile(r" {0,3}\[([^\[\]]{1,200})\]:\s{0,20}<?\Z")
_DEFINITION_END = re.compile(r""">?(?:[ \t]{1,20}(?:"[^"\n]{0,500}"|'[^'\n]{0,500}'|\([^)\n]{0,500}\)))?""")
_ANCHOR = re.compile(r"<a\s[^<>]{0,4000}>|</a\s{0,20}>", re.I)
_LOOK_BACK = 250
_CODE_MARK = re.compile(r"`+|~{3,}|\n\r?\n")


@dataclass(frozen=True, order=True)
class Download:
    """A stretch of the body that is one link: a bare address, or the whole Markdown link or HTML anchor."""

    start: int
    end: int
    address: str


class Markup:
    """The brackets and anchors of a body, paired once, so that each address finds its link at once."""

    def __init__(self, body: str) -> None:
        self._body = body
        self._opener = _pair_brackets(body)
        self._anchors = list(_anchors(body))
        self._references: dict[str, str] = {}
        self._definitions: set[int] = set()

    def whole_link(self, link: Download) -> Download:
        span = self._anchor(link) or self._inline(link) or self._definition(link) or self._angle_brackets(link)
        return Download(*span, link.address) if span else link

    def reference_uses(self) -> Iterator[Download]:
        """`[text][name]`, `[name][]` and `[name]`, for the definitions that `whole_link` has seen."""
        body, code_edges = self._body, _code_edges(self._body)
        for close, start in self._opener.items() if self._references else ():
            address = self._references.get(_reference_name(body[start + 1 : min(close, start + 202)]))
            if address is None or start in self._definitions or body.startswith("(", close + 1):
                continue
            end = close + (3 if body.startswith("[]", close + 1) else 1)
            if body.startswith("[", end) or bisect_right(code_edges, start) % 2:
                continue  # the text of a link to something else, or a list in code
            start = self._opener.get(start - 1, start)
            if not body[start - 1 : start].isalnum() and body[start - 1 : start] not in (
                "_",
                ")",
                "(",
                "=",
            ):  # unfenced code
                yield Download(start, end, address)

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

    def _definition(self, link: Download) -> tuple[int, int] | None:
        window = max(link.start - _LOOK_BACK, 0)
        bracket = self._body.rfind("[", window, link.start)
        line_start = self._body.rfind("\n", window, max(bracket, window)) + 1
        if bracket < 0 or line_start < window:
            return None
        opening = _DEFINITION_START.match(self._body[line_start : link.start])
        end = _DEFINITION_END.match(self._body, link.end)
        if opening is None or end is None:
            return None
        self._references[_reference_name(opening[1])] = link.address
        self._definitions.add(bracket)
        return bracket, end.end()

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
    """The position of each `[`, by that of its `]`. A link does not span paragraphs."""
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
    """Each anchor's start, the end of its opening tag, and its end. An unclosed one ends with its tag."""
    tags = list(_ANCHOR.finditer(body))
    for tag, following in zip(tags, [*tags[1:], None], strict=False):
        if tag[0][1] != "/":
            yield tag.start(), tag.end(), following.end() if following and following[0][1] == "/" else tag.end()


def _reference_name(text: str) -> str:
    return " ".join(text.casefold().split())


def _code_edges(body: str) -> list[int]:
    """Where code begins and ends, in turn."""
    edges: list[int] = []
    opening = ""
    for mark in _CODE_MARK.finditer(body):
        ends_span = mark[0].startswith("\n") and 0 < len(opening) < 3  # a stray backtick ends with its paragraph
        if mark[0] == opening or ends_span or not (opening or mark[0].startswith("\n")):
            edges.append(mark.start())
            opening = "" if opening else mark[0]
    return edges
