"""Turns the Markdown and HTML inside a paragraph into the words that GitHub shows.

markdown-it-py's inline parser is not used here. It is slow, takes quadratic time on some runs of brackets, and would
read `__init__` and `a*b*c` in an unfenced log as emphasis.
"""

import re
from collections.abc import Container
from html import unescape

from markdown_it.common.utils import normalizeReference

LINK, IMAGE = "[link]", "[image]"
CODE_SPAN = r"(?<!`)(?P<ticks>`{1,3})(?!`)[^\n]{1,1000}?(?<!`)(?P=ticks)(?!`)"
_TAGS_THAT_END_A_LINE = r"br|hr|p|div|li|[ou]l|tr|h[1-6]|details|summary|table|thead|tbody|pre"
_TAGS_WITHIN_A_LINE = r"a|b|i|u|em|strong|code|kbd|tt|span|su[bp]|img|video|source|picture|font|center|t[dh]|samp"
_ATTRIBUTES = r"(?:\s[^<>=]{0,40}=[^<>]{0,2000}|\s+open|\s*/)?\s?"
_MARKUP = re.compile(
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
_ADDRESS = re.compile(r"<?\b(?:(?:https?|ftp)://|www\.)[!#-&(-;=?-_a-~]*(?<![.,;:!?)\]])>?", re.I | re.A)


def without_comments(text: str) -> str:
    """Remove HTML comments, in which issue templates keep their instructions."""
    first, *rest = text.split("<!--")
    return first + "".join(piece.partition("-->")[2] if "-->" in piece else piece for piece in rest)


def visible_text(text: str, link_names: Container[str] = ()) -> str:
    """Reduce each link to its text, and drop images, tags and struck-out words.

    `link_names` are the names that the body defines for reference links.
    """

    def shown(mark: re.Match[str]) -> str:
        if mark["code"]:
            return mark[0]
        if mark["name"] is not None and normalizeReference(mark["name"] or mark["text"]) not in link_names:
            return mark[0]
        if mark["entity"]:
            return unescape(mark[0])
        return ": " if mark["cells"] else "\n" if mark["line_end"] else mark["text"] or ""

    return _MARKUP.sub(shown, text)


def with_placeholders(text: str) -> str:
    """Put a placeholder for each image, and after each link's text, that `visible_text` leaves standing."""

    def marked(mark: re.Match[str]) -> str:
        if mark[0].lower().startswith(("![", "<img", "<video")):
            return f" {IMAGE} " if mark.start() else f"{IMAGE} "
        return f"{mark[0]} {LINK}" if mark["text"] is not None and mark["name"] is None else mark[0]

    return _MARKUP.sub(marked, text)


def without_addresses(text: str, placeholder: str = "") -> str:
    """Remove web addresses, whose words are not the reporter's own."""
    return _ADDRESS.sub(placeholder, text) if "://" in text or "www." in text else text
