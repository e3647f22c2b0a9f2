"""Keeps text from an issue or a model as text, in a log, a terminal or a job summary."""

import json
import re

# Control characters, and the invisible ones that reorder or hide what a reader sees.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
# Whatever GitHub might read as Markdown, a link, a mention or an emoji.
_MARKUP = re.compile(r"[^\w .,:;'\"()%/-]|_|//|www\.|:\S|GH-")


def plain(text: str, limit: int | None = None) -> str:
    """One line that holds no terminal escape and no workflow command."""
    line = " ".join(_UNPRINTABLE.sub(" ", text).split())
    if limit is not None and len(line) > limit:
        line = line[: limit - 1] + "…"
    line = line.replace("##[", "## [")
    return f"'{line}" if line.startswith("::") else line


def markdown(text: str, limit: int | None = None) -> str:
    """A code span, fit for a table cell. Only there does GitHub leave mentions, references and addresses alone."""
    line = plain(text, limit).replace("|", "¦")
    if not line:
        return ""
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence}{line}{fence}" if len(fence) == 1 else f"{fence} {line} {fence}"


def prose(sentences: str, limit: int = 400) -> str:
    """Our own words as Markdown. What stands in backticks, and whatever might be markup, is set as code."""
    pieces = plain(sentences, limit).split("`")
    spans = (markdown(piece) if n % 2 or _MARKUP.search(piece) else piece for n, piece in enumerate(pieces))
    return re.sub(" +([.,]( |$))", r"\1", " ".join(filter(None, map(str.strip, spans))))


def json_line(value: object) -> str:
    """Escaping the bracket keeps the value as it is, and a runner from reading the line as a command."""
    return json.dumps(value).replace("##[", "##\\u005b")
