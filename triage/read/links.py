"""Finds the download links in a body, and removes them (1.5a and 1.5b).

First the addresses are found and judged. Each one that leads to a download is then widened to the whole link around
it, which may be inline, by reference, in angle brackets or an HTML anchor. The Markdown parser gives no positions
within a line, so brackets are paired here.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it.common.utils import normalizeReference

from triage.config.playbook import Downloads
from triage.read.markdown import CODE_SPAN, read_blocks
from triage.support.patterns import regex

LONGEST_BODY = 65_536  # characters
_SHORTER_NOTICES = ("[Link removed]", "…")

# Where an address ends, and what it leads to.
_ADDRESS_TAIL = regex(r"[^\s<>\"`\x00-\x1f\u2018-\u201f\u3000-\u303f\uff00-\uff0f\uff1a-\uff1f]*")
# Between the marks of `[text](<address>)` or `href="address"`, an address may hold spaces.
_DELIMITED_ADDRESS = regex(r"""(?<=\]\(<)[^<>\n]{1,2000}(?=>)|(?<=href=")[^<>"\n]{1,2000}(?=")""", re.I)
_ADDRESS_PARTS = regex(r"(?:[a-z]+:)?(?://)?(?:[^/?#]*@)?([^/?#:]*)(?::\d*)?([^?#]*)(?:\?([^#]*))?")
_UNSPACED = r"[\u0e00-\u109f\u1780-\u17ff\u2000-\U0010ffff]"  # scripts written without spaces, dashes and emoji
_BREAKS = regex(
    rf"(?ia)[()\[\]|]|,(?=https?://)|(?<!&amp);|&&|(?P<unspaced>{_UNSPACED}+)|(?P<comma>,)"
    r"|(?P<after_a_name>['&}]|\.\.\.|\\[nrt])"  # these end an address only straight after a file's name
)
_REST_OF_NAME = regex(r"(?:[_-][a-z0-9]{1,30}|v?\d{1,9}){0,4}(?:/|\.[a-z]{2,11}(?![a-z]))", re.I)
_GLUED_WORDS = regex(r"[^\W\d_](?:[^\W\d_]|[,'-]){0,60}\d{0,2}[.:;!?)\]*_]{0,5}(?![^\s<\"`])")
_FILE_ENDING = regex(r"/[^/]*\.[a-z]{2,11}\Z", re.I)
_LONGEST_NAME = 200  # characters before a break in which a file's name is looked for
_HUB_FILE = regex(r"(?:/(?:datasets|spaces))?(?:/[^/]+){1,2}/(?:resolve|blob|tree|raw)/")
_HUB_PAGES = ("/docs/", "/papers/", "/blog/", "/learn/")
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".bmp", ".heic")
_LOGS = (".txt", ".log", ".out", ".err")
_SOURCE_PAGES = (".md", ".rst", ".py", ".pyi", ".rs", ".diff", ".patch")
_C_SOURCE_PAGES = (".c", ".cc", ".cpp", ".cu", ".cuh", ".h", ".hpp")
_READABLE_IN_A_BROWSER = _IMAGES + _LOGS + _SOURCE_PAGES + _C_SOURCE_PAGES

# The markup around an address.
_TRAILING_PUNCTUATION = ".,;:!?*_~'\\"
_BRACKET = regex(  # a `!` belongs to a link as the mark of an image, unless it ends a word
    r"\\.|(?P<opening>(?<!\S)!\[|\[)|(?P<closing>\](?P<to_address>\(\s{0,17}<?)?)|(?P<blank_line>\n[ \t\r]*\n)"
)
_PAST_PUNCTUATION = rf"[{re.escape(_TRAILING_PUNCTUATION)}]{{0,20}}"
_TITLE = r"""(?:"[^"]{0,500}"|'[^']{0,500}'|\([^()]{0,500}\))"""
_INLINE_END = regex(rf"{_PAST_PUNCTUATION}+>?\s{{0,20}}(?:{_TITLE}\s{{0,20}})?\)")
_ANGLE_END = regex(f"{_PAST_PUNCTUATION}>")
_ANCHOR = regex(r"(?P<tag><a\s[^<>]{0,4000}>)(?:(?:(?!<a\s).)*?</a\s{0,20}>)?", re.I | re.S)
_IMAGE_SOURCE = regex(r"""<img\s[^<>]*\bsrc=["']?\Z|!\[[^\[\]]*\]\(<?\Z""", re.I)
_LONGEST_IMAGE_OPENING = 300  # characters from `<img` or `![` to the address
_LINE_BREAK = regex(r"\r\n?|\n")
_LINE_PREFIX = regex(r"^[ \t>]{0,20}\[([^\[\]\n]{1,200})\]:", re.M)
# A bracket that follows a name, `(` or `=` belongs to code that was pasted without a fence.
_REFERENCE = regex(
    rf"{CODE_SPAN}|!?(?<![A-Za-z0-9_)\]=(\\])(?<!= )"
    r"\[(?P<text>(?:[^\[\]]|\[[^\[\]]{0,100}\]){1,300})\](?:\[(?P<name>[^\[\]]{0,200})\]|(?![(\[]))"
)


class Download(NamedTuple):
    """A stretch of the body that is one link: a bare address, or the whole Markdown link or HTML anchor."""

    start: int
    end: int
    address: str


def find_downloads(body: str, settings: Downloads) -> tuple[Download, ...]:
    """Find the links to files that one would have to download, in the body's order (1.5a)."""
    if not _may_hold_a_download(body, settings):
        return ()
    addresses = [link for link in _addresses(body, settings) if _is_download(link, body, settings)]
    if not addresses:
        return ()
    links = [*_inline_links(body, addresses), *_tagged_links(body, addresses), *_reference_links(body, addresses)]
    return _merged([*addresses, *links])


def redact(body: str, settings: Downloads) -> str:
    """Replace each download link with the notice, and leave every other character as it is (1.5b)."""
    links = find_downloads(body, settings)
    starts, ends = [*(link.start for link in links), len(body)], [0, *(link.end for link in links)]
    kept = [body[end:start] for end, start in zip(ends, starts, strict=True)]
    # Before "(1 MB)", a notice in brackets would become a link's text.
    escape = "\\" * settings.notice.startswith("[")
    result = kept[0] + "".join(escape * text.startswith("(") + settings.notice + text for text in kept[1:])
    return _without_definitions(result, settings.notice) if any(text[:1] == ":" for text in kept[1:]) else result


def redacted(body: str, settings: Downloads) -> str:
    """Like `redact`, within GitHub's limit. The notice is longer than some links, so a full body gets a shorter one."""
    for notice in (settings.notice, *_SHORTER_NOTICES):
        result = redact(body, settings.model_copy(update={"notice": notice}))
        if len(result) <= LONGEST_BODY:
            break
    return result


def _without_definitions(body: str, notice: str) -> str:
    """Escape the notice where it would define a link, as in `[notice]: crashes`, since that line would not be shown."""
    defining = {each.start for each in read_blocks(body) if each.kind == "definition" and f"[{each.text}]" == notice}
    lines = re.split(f"({_LINE_BREAK.pattern})", body)  # a line and its break by turns
    for number in defining:
        lines[2 * number] = lines[2 * number].replace(notice, f"\\{notice}", 1)
    return "".join(lines)


def _may_hold_a_download(body: str, settings: Downloads) -> bool:
    """A quick test that most bodies fail, which spares them the search for addresses."""
    decoded = unquote(body).lower()
    hosts = (host.partition("/")[0] for host in settings.hosts + settings.hub_hosts)
    endings = (
        settings.endings if "//" in decoded or "www." in decoded else ()
    )  # without those, only a host can begin one
    return any(sign in decoded for sign in (*endings, *hosts))


def _address_start(body: str, settings: Downloads) -> re.Pattern[str]:
    """Match a scheme, `www.`, or a well-known host typed without either. For speed, omit what the body lacks."""
    lowered = body.lower()
    bare = [r"www\."] if "www." in lowered else []
    if known := "|".join(re.escape(host) for host in settings.hosts + settings.hub_hosts if host in lowered):
        bare.append(rf"(?:[a-z0-9-]{{1,63}}\.){{0,2}}(?:{known})[/?]")
    starts = [r"(?:https?|ftp)://"] if "://" in body else []
    starts += (rf"(?<={re.escape(opening)})//" for opening in ("](", 'href="', "href='") if f"{opening}//" in lowered)
    starts += (rf"(?<![a-z0-9./@-]){start}" for start in bare)
    return re.compile("|".join(starts) or r"\A(?!)", re.I | re.A)


def _addresses(body: str, settings: Downloads) -> Iterator[Download]:
    starts = _address_start(body, settings)
    position = run_end = 0
    while found := starts.search(body, position):
        if found.start() >= run_end:  # several addresses may share one run of non-blank text
            run = _DELIMITED_ADDRESS.match(body, found.start()) or _ADDRESS_TAIL.match(body, found.start())
            run_end = run.end() if run else found.end()
        end = _address_end(body, found, run_end)
        address = body[found.start() : end].rstrip(_TRAILING_PUNCTUATION)
        yield Download(found.start(), found.start() + len(address), address)
        position = max(end, found.end())


def _address_end(body: str, start: re.Match[str], limit: int) -> int:
    """Find where an address ends. Parentheses belong to it only in pairs."""
    before = body[max(start.start() - 2, 0) : start.start()]
    opened: list[int] = []
    for mark in _BREAKS.finditer(body, start.end(), limit):
        if mark[0] == "(" and len(opened) < 3:
            opened.append(mark.start())
        elif mark[0] == ")" and opened:
            opened.pop()
        elif _ends_address(body, start.end(), mark, before):
            limit = mark.start()
            break
    return opened[0] if opened else limit


def _ends_address(body: str, start: int, mark: re.Match[str], before: str) -> bool:
    """Whether one of `_BREAKS` ends the address that begins at `start`, after the characters `before`."""
    so_far = body[max(start, mark.start() - _LONGEST_NAME) : mark.start()]
    follows_a_name = "?" not in so_far and _FILE_ENDING.search(so_far) is not None
    if mark["after_a_name"]:
        closes_quotation = mark[0] == "'" and before.endswith("'")
        return closes_quotation or follows_a_name
    if not (mark["unspaced"] or mark["comma"]):
        return True
    if before.endswith(("](", '="', "='")):
        return False
    if mark["comma"]:  # an address may hold one too, as in `?ids=1,2` or `/a,b/c.zip`
        return follows_a_name or _GLUED_WORDS.match(body, mark.end()) is not None
    # Chinese, say, runs on straight after an address. It is part of it only inside a folder's or a file's name.
    return follows_a_name or "?" in so_far or _REST_OF_NAME.match(body, mark.end()) is None


def _is_download(link: Download, body: str, settings: Downloads) -> bool:
    """Whether the address leads to a file that must be downloaded, judged by its host and its file name."""
    parts = _ADDRESS_PARTS.match(link.address.lower().replace("&amp;", "&").replace("\\", "/"))
    if parts is None:
        return False
    host, path, query = parts[1].rstrip("."), unquote(parts[2]).lower(), unquote(parts[3] or "").lower()
    if "/../" not in path and any(_is_under(host, path, trusted) for trusted in settings.trusted_hosts):
        return False
    on_hub = any(_is_under(host, path, hub) for hub in settings.hub_hosts)
    is_hub_file = on_hub and not path.startswith(_HUB_PAGES) and _HUB_FILE.match(path) is not None
    if on_hub and not is_hub_file and host.count(".") == 1:
        return False  # a model card, whose name may well end in .onnx
    in_query = (value for key, _, value in (pair.partition("=") for pair in query.split("&")) if "file" in key)
    names = [name.rpartition("/")[2] for name in (path, *in_query)]
    if files := [name for name in names if name.endswith(settings.endings)]:
        return not all(any(fnmatchcase(name, logs) for logs in settings.log_archives) for name in files)
    if any(name.endswith(_READABLE_IN_A_BROWSER) for name in names):
        return False
    is_front_page = len(path) <= 1 and not query and "#" not in link.address
    is_shared = not is_front_page and any(_is_under(host, path, sharing) for sharing in settings.hosts)
    is_image = _IMAGE_SOURCE.search(body, max(link.start - _LONGEST_IMAGE_OPENING, 0), link.start)
    return (is_shared or is_hub_file) and not is_image


def _is_under(host: str, path: str, setting: str) -> bool:
    """Whether the host and path fall under a setting such as `example.org` or `example.org/files`."""
    domain, _, prefix = setting.partition("/")
    return (host == domain or host.endswith(f".{domain}")) and path.startswith(f"/{prefix}" if prefix else "")


def _merged(links: list[Download]) -> tuple[Download, ...]:
    """Join links that overlap, such as a Markdown link and an address in its text."""
    merged: list[Download] = []
    for link in sorted(links, key=lambda link: (link.start, -link.end)):
        if not merged or link.start >= merged[-1].end:
            merged.append(link)
        elif link.end > merged[-1].end:
            merged[-1] = Download(merged[-1].start, link.end, merged[-1].address)
    return tuple(merged)


def _reference_links(body: str, addresses: Sequence[Download]) -> Iterator[Download]:
    """Find `[text][name]`, `[name][]` and `[name]` outside code, and the lines that define those names."""
    if "]:" not in body:
        return
    line_starts = [0, *(line_break.end() for line_break in _LINE_BREAK.finditer(body)), len(body)]
    spans = [(block, line_starts[block.start], line_starts[block.end]) for block in read_blocks(body)]
    prefixes = Counter(map(normalizeReference, _LINE_PREFIX.findall(body)))
    definitions: dict[str, Download] = {}
    for block, start, end in spans:
        name = normalizeReference(block.text) if block.kind == "definition" else ""
        # A name that opens several lines is a log's prefix, such as `[rank0]:`.
        if name and prefixes[name] <= 1 and (address := _first_between(addresses, start, end)):
            definitions[name] = Download(body.index("[", start), start + len(body[start:end].rstrip()), address)
    for block, start, end in spans if definitions else ():
        for use in _REFERENCE.finditer(body, start, end) if block.kind in ("paragraph", "heading", "table") else ():
            if use["text"] and (definition := definitions.get(normalizeReference(use["name"] or use["text"]))):
                yield from (definition, Download(use.start(), use.end(), definition.address))


def _inline_links(body: str, addresses: Sequence[Download]) -> Iterator[Download]:
    """Find `[text](address)` and `![text](address)`. The text may hold brackets, but does not span paragraphs."""
    by_start = {link.start: link for link in addresses}
    opened: list[int] = []
    for mark in _BRACKET.finditer(body):
        if mark["opening"]:
            opened.append(mark.start())
        elif mark["blank_line"]:
            opened.clear()
        elif mark["closing"] and opened:
            start, link = opened.pop(), by_start.get(mark.end())
            if mark["to_address"] and link and (end := _INLINE_END.match(body, link.end)):
                yield Download(start, end.end(), link.address)


def _tagged_links(body: str, addresses: Sequence[Download]) -> Iterator[Download]:
    """Find `<address>` and `<a href="address">text</a>`. An anchor that is not closed ends with its opening tag."""
    for link in addresses:
        if body.endswith("<", 0, link.start) and (end := _ANGLE_END.match(body, link.end)):
            yield Download(link.start - 1, end.end(), link.address)
    for anchor in _ANCHOR.finditer(body):
        if address := _first_between(addresses, *anchor.span("tag")):
            yield Download(*anchor.span(), address)


def _first_between(addresses: Sequence[Download], start: int, end: int) -> str | None:
    first = bisect_right(addresses, start, key=lambda link: link.start)
    return addresses[first].address if first < len(addresses) and addresses[first].start < end else None
