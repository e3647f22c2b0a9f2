"""Finds the links that 1.5a names and replaces them (1.5b). Nothing is fetched, and the time is linear in the text."""

import re
from collections.abc import Iterator
from html import unescape
from urllib.parse import unquote

from triage.config.playbook import Downloads
from triage.read.markup import TRAILING_PUNCTUATION, Download, Markup

_ADDRESS_TAIL = re.compile(r"[^\s<>\"`\x00-\x1f\u2018-\u201f\u3000-\u303f\uff00-\uff0f\uff1a-\uff1f]*")
_ADDRESS_PARTS = re.compile(r"(?:[a-z]+:)?(?://)?(?:[^/?#]*@)?([^/?#:]*)(?::\d*)?([^?#]*)(?:\?([^#]*))?")
_BREAKS = re.compile(
    r"[()\[\]|']|,(?=https?://)|(?<!&amp);|&&"
    r"|(?P<ending>\.[a-z]{2,11})(?=[\u3040-\ud7af])",  # scripts without spaces run on straight after a file's name
    re.I | re.A,
)
_HUB_FILE = re.compile(r"(?:/(?:datasets|spaces))?(?:/[^/]+){1,2}/(?:resolve|blob|tree|raw)/")
_HARMLESS_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".md")
_HUB_PAGES = ("/docs/", "/papers/", "/blog/", "/learn/")


def find_downloads(body: str, settings: Downloads) -> tuple[Download, ...]:
    if not (settings.endings or settings.hosts or settings.hub_hosts):
        return ()
    addresses = [link for link in _addresses(body, settings) if _is_download(link.address, settings)]
    if not addresses:
        return ()
    markup = Markup(body)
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
        end = _address_end(body, found.end(), run_end, is_quoted=body[found.start() - 1 : found.start()] == "'")
        address = body[found.start() : end].rstrip(TRAILING_PUNCTUATION)
        yield Download(found.start(), found.start() + len(address), address)
        position = max(end, found.end())


def _address_end(body: str, start: int, limit: int, *, is_quoted: bool) -> int:
    """Parentheses belong to an address only in pairs; a bracket, a closing quote or a shell's separator ends it."""
    opened: list[int] = []
    for mark in _BREAKS.finditer(body, start, limit):
        if mark[0] == "(" and len(opened) < 3:
            opened.append(mark.start())
        elif mark[0] == ")" and opened:
            opened.pop()
        elif is_quoted or mark[0] != "'":
            limit = mark.end() if mark["ending"] else mark.start()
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
        return not path.endswith(_HARMLESS_ENDINGS)
    if on_hub and host.count(".") == 1:
        return False  # a model card, whose name may well end in .onnx
    named_files = (value for key, _, value in (pair.partition("=") for pair in query.split("&")) if "file" in key)
    return any(name.endswith(settings.endings) for name in (path, *named_files))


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
