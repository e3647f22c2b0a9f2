"""Finds links to files that one would have to download (1.5a), and replaces them (1.5b). Nothing is fetched."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from html import unescape
from urllib.parse import unquote

from triage.config.playbook import Downloads
from triage.read.markup import TRAILING_PUNCTUATION, Download, is_shown_as_image, whole_links

_ADDRESS_TAIL = re.compile(r"[^\s<>\"`\x00-\x1f\u2018-\u201f\u3000-\u303f\uff00-\uff0f\uff1a-\uff1f]*")
_ADDRESS_PARTS = re.compile(r"(?:[a-z]+:)?(?://)?(?:[^/?#]*@)?([^/?#:]*)(?::\d*)?([^?#]*)(?:\?([^#]*))?")
_UNSPACED = r"[\u0e00-\u109f\u1780-\u17ff\u2000-\U0010ffff]"  # scripts written without spaces, dashes and emoji
_BREAKS = re.compile(
    rf"[()\[\]|']|,(?=https?://)|(?<!&amp);|&&|(?P<unspaced>{_UNSPACED}+)",
    re.I | re.A,
)
_REST_OF_NAME = re.compile(r"(?:[_-][a-z0-9]{1,30}|v?\d{1,9}){0,4}(?:/|\.[a-z]{2,11}(?![a-z]))", re.I)
_FILE_ENDING = re.compile(r"/[^/]*\.[a-z]{2,11}\Z", re.I)
_HUB_FILE = re.compile(r"(?:/(?:datasets|spaces))?(?:/[^/]+){1,2}/(?:resolve|blob|tree|raw)/")
_HUB_PAGES = ("/docs/", "/papers/", "/blog/", "/learn/")
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".bmp", ".heic")
_LOGS = (".txt", ".log", ".out", ".err")
_SOURCE_PAGES = (
    ".md",
    ".rst",
    ".py",
    ".pyi",
    ".c",
    ".cc",
    ".cpp",
    ".cu",
    ".cuh",
    ".h",
    ".hpp",
    ".rs",
    ".diff",
    ".patch",
)


def find_downloads(body: str, settings: Downloads) -> tuple[Download, ...]:
    if not (settings.endings or settings.hosts or settings.hub_hosts):
        return ()
    addresses = [link for link in _addresses(body, settings) if _is_download(link, body, settings)]
    return _merged(whole_links(body, addresses)) if addresses else ()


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
        end = _address_end(body, found, run_end)
        address = body[found.start() : end].rstrip(TRAILING_PUNCTUATION)
        yield Download(found.start(), found.start() + len(address), address)
        position = max(end, found.end())


def _address_end(body: str, start: re.Match[str], limit: int) -> int:
    """Parentheses belong to an address only in pairs; a bracket, a closing quote or a shell's separator ends it."""
    before = body[max(start.start() - 2, 0) : start.start()]
    is_enclosed = before.endswith(("](", '="', "='"))
    opened: list[int] = []
    for mark in _BREAKS.finditer(body, start.end(), limit):
        if mark[0] == "(" and len(opened) < 3:
            opened.append(mark.start())
        elif mark[0] == ")" and opened:
            opened.pop()
        elif mark["unspaced"] and (is_enclosed or _is_within_a_name(body, start.end(), mark)):
            continue
        elif mark[0] != "'" or before.endswith("'"):
            limit = mark.start()
            break
    return opened[0] if opened else limit


def _is_within_a_name(body: str, start: int, words: re.Match[str]) -> bool:
    """Chinese, say, runs on straight after an address. It is part of it only inside a folder's or a file's name."""
    address = body[max(start, words.start() - 200) : words.start()]
    is_complete = "?" in address or _FILE_ENDING.search(address) is not None
    return not is_complete and _REST_OF_NAME.match(body, words.end()) is not None


def _is_download(link: Download, body: str, settings: Downloads) -> bool:
    parts = _ADDRESS_PARTS.match(unescape(link.address).lower().replace("\\", "/"))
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
    if any(name.endswith(_IMAGES + _LOGS + _SOURCE_PAGES) for name in names):
        return False
    is_front_page = len(path) <= 1 and not query and "#" not in link.address
    is_shared = not is_front_page and any(_is_under(host, path, sharing) for sharing in settings.hosts)
    return (is_shared or is_hub_file) and not is_shown_as_image(body, link)


def _is_under(host: str, path: str, setting: str) -> bool:
    domain, _, prefix = setting.partition("/")
    return (host == domain or host.endswith(f".{domain}")) and path.startswith(f"/{prefix}" if prefix else "")


def _merged(links: list[Download]) -> tuple[Download, ...]:
    """An address in the text of a link that goes as a whole is no second link."""
    merged: list[Download] = []
    for link in sorted(links, key=lambda link: (link.start, -link.end)):
        if not merged or link.start >= merged[-1].end:
            merged.append(link)
        elif link.end > merged[-1].end:
            merged[-1] = Download(merged[-1].start, link.end, merged[-1].address)
    return tuple(merged)
