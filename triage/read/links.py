"""Finds the links that 1.5a names and replaces them (1.5b). Nothing is fetched, and the time is linear in the text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape
from urllib.parse import unquote

from triage.config.playbook import Downloads

_ADDRESS_TAIL = re.compile(r"[^\s<>\"`\x00-\x1f\u2018-\u201f\u3000-\u303f\uff00-\uff0f\uff1a-\uff1f]*")
_ADDRESS_PARTS = re.compile(r"(?:[a-z]+:)?(?://)?(?:[^/?#]*@)?([^/?#:]*)(?::\d*)?([^?#]*)(?:\?([^#]*))?")
# Scripts without spaces run on straight after a file's ending.
_BREAKS = re.compile(r"[()\[\]|']|[,;](?=https?://)|(?:(?<=\.\w\w)|(?<=[a-z]{3}))[\u3040-\ud7af]", re.I | re.A)
_TRAILING_PUNCTUATION = ".,;:!?*_~\\"
_BRACKET = re.compile(r"\\.|[\[\]]|\n[ \t\r]*\n")
_INLINE_END = re.compile(r""">?\s{0,20}(?:(?:"[^"]{0,500}"|'[^']{0,500}')\s{0,20})?\)""")
_DEFINITION_START = re.compile(r" {0,3}\[([^\[\]]{1,200})\]:\s{0,20}<?\Z")
_DEFINITION_END = re.compile(r""">?(?:[ \t]{1,20}(?:"[^"\n]{0,500}"|'[^'\n]{0,500}'|\([^)\n]{0,500}\)))?""")
_ANCHOR = re.compile(r"<a\s[^<>]{0,4000}>|</a\s{0,20}>", re.I)
_HUB_FILE = re.compile(r"(?:/(?:datasets|spaces))?(?:/[^/]+){1,2}/(?:resolve|blob|tree)/")
_HUB_PAGES = ("/docs/", "/papers/", "/blog/", "/learn/")
_LOOK_BACK = 250


@dataclass(frozen=True, order=True)
class Download:
    """A stretch of the body that is one link: a bare address, or the whole Markdown link or HTML anchor."""

    start: int
    end: int
    address: str


def find_downloads(body: str, settings: Downloads) -> tuple[Download, ...]:
    if not (settings.endings or settings.hosts or settings.hub_hosts):
        return ()
    addresses = [link for link in _addresses(body, settings) if _is_download(link.address, settings)]
    if not addresses:
        return ()
    markup = _Markup(body)
    links = [markup.whole_link(address) for address in addresses]
    return _merged([*links, *markup.reference_uses()])


def redact(body: str, settings: Downloads) -> str:
    pieces, position = [], 0
    for link in find_downloads(body, settings):
        pieces += [body[position : link.start], settings.notice]
        position = link.end
    return "".join([*pieces, body[position:]])


def _address_start(body: str, settings: Downloads) -> re.Pattern[str]:
    """A scheme, `www.`, or a well-known host typed without either. Only what the body holds is searched for."""
    lowered = body.lower()
    bare = [r"www\."] if "www." in lowered else []
    if known := "|".join(re.escape(host) for host in settings.hosts + settings.hub_hosts if host in lowered):
        bare.append(rf"(?:[a-z0-9-]{{1,63}}\.){{0,2}}(?:{known})[/?]")
    starts = [r"(?:https?|ftp)://"] if "://" in body else []
    starts += (rf"(?<![a-z0-9./@-]){start}" for start in bare)
    return re.compile("|".join(starts) or r"\A(?!)", re.I | re.A)


def _addresses(body: str, settings: Downloads) -> Iterator[Download]:
    starts = _address_start(body, settings)
    position = run_end = 0
    while found := starts.search(body, position):
        if found.start() >= run_end:  # several addresses may share one run of non-blank text
            run = _ADDRESS_TAIL.match(body, found.start())
            run_end = run.end() if run else found.end()
        end = _address_end(body, found.end(), run_end)
        address = body[found.start() : end].rstrip(_TRAILING_PUNCTUATION)
        yield Download(found.start(), found.start() + len(address), address)
        position = max(end, found.end())


def _address_end(body: str, start: int, limit: int) -> int:
    """Parentheses belong to an address only in pairs; a bracket, bar or quote ends it."""
    opened: list[int] = []
    for mark in _BREAKS.finditer(body, start, limit):
        if mark[0] == "(" and len(opened) < 3:
            opened.append(mark.start())
        elif mark[0] == ")" and opened:
            opened.pop()
        else:
            limit = mark.start()
            break
    return opened[0] if opened else limit


def _is_download(address: str, settings: Downloads) -> bool:
    parts = _ADDRESS_PARTS.match(unescape(address).lower().replace("\\", "/"))
    if parts is None:
        return False
    host, path, query = parts[1].rstrip("."), unquote(parts[2]).lower(), unquote(parts[3] or "").lower()
    if "/../" not in path and any(_is_under(host, path, trusted) for trusted in settings.trusted_hosts):
        return False
    if any(_is_under(host, path, sharing) for sharing in settings.hosts):
        return len(path) > 1 or bool(query) or "#" in address  # the host's front page is only its name
    on_hub = any(_is_under(host, path, hub) for hub in settings.hub_hosts)
    if on_hub and not path.startswith(_HUB_PAGES) and _HUB_FILE.match(path):
        return True
    if on_hub and host.count(".") == 1:
        return False  # a model card, whose name may well end in .onnx
    named_files = (value for key, _, value in (pair.partition("=") for pair in query.split("&")) if "file" in key)
    return any(name.endswith(settings.endings) for name in (path, *named_files))


def _is_under(host: str, path: str, setting: str) -> bool:
    domain, _, prefix = setting.partition("/")
    return (host == domain or host.endswith(f".{domain}")) and path.startswith(f"/{prefix}" if prefix else "")


class _Markup:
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
        body = self._body
        for close, start in self._opener.items() if self._references else ():
            address = self._references.get(_reference_name(body[start + 1 : min(close, start + 202)]))
            if address is None or start in self._definitions or body.startswith("(", close + 1):
                continue
            end = close + (3 if body.startswith("[]", close + 1) else 1)
            if body.startswith("[", end):
                continue  # the text of a link to something else
            start = self._opener.get(start - 1, start)
            if not body[start - 1 : start].isalnum() and body[start - 1 : start] not in ("_", ")"):  # not x[name]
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
        return position + len(following) - len(following.lstrip(_TRAILING_PUNCTUATION))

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


def _merged(links: list[Download]) -> tuple[Download, ...]:
    """An address in the text of a link that goes as a whole is no second link."""
    merged: list[Download] = []
    for link in sorted(links, key=lambda link: (link.start, -link.end)):
        if not merged or link.start >= merged[-1].end:
            merged.append(link)
        elif link.end > merged[-1].end:
            merged[-1] = Download(merged[-1].start, link.end, merged[-1].address)
    return tuple(merged)
