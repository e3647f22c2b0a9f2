"""Escapes text from an issue or a model, so that a log, a terminal or a job summary shows it and never acts on it."""

import json
import re

from triage.support.patterns import regex

# Control characters, and the invisible ones that reorder or hide what a reader sees.
_UNPRINTABLE = regex("[\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
# Whatever GitHub might read as Markdown, a link, a mention or an emoji.
_MARKUP = regex(r"[^\w .,:;'\"()%/-]|_|//|www\.|:(?!\d\d )\S|GH-")


def plain(text: str, limit: int | None = None) -> str:
    """Return the text as one line of at most about `limit` characters, safe for a terminal or an Actions log.

    Control characters become spaces. `##[` anywhere and `::` at the start are broken up, because the runner would read
    them as workflow commands.
    """
    line = " ".join(_UNPRINTABLE.sub(" ", text).split())
    if limit is not None and len(line) > limit:
        line = line[: limit - 1] + "…"
    line = line.replace("##[", "## [")
    return f"'{line}" if line.startswith("::") else line


def markdown(text: str, limit: int | None = None) -> str:
    """Return the text as a Markdown code span that is safe in a table cell.

    Code is the only place where GitHub does not turn mentions, issue numbers and addresses into links.
    """
    line = plain(text, limit).replace("|", "¦")
    if not line:
        return ""
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence}{line}{fence}" if len(fence) == 1 else f"{fence} {line} {fence}"


def prose(sentences: str, limit: int = 400) -> str:
    """Return the bot's own sentences as Markdown.

    They may quote an issue, so text in backticks is set as code, and so is any other stretch that might hold markup.
    """
    pieces = plain(sentences, limit).split("`")
    # The pieces with odd numbers stood between backticks.
    spans = (markdown(piece) if n % 2 or _MARKUP.search(piece) else piece for n, piece in enumerate(pieces))
    # Join the pieces with spaces, then take out a space that this puts before a full stop or a comma.
    return re.sub(" +([.,]( |$))", r"\1", " ".join(filter(None, map(str.strip, spans))))


def json_line(value: object) -> str:
    """Return one line of JSON that an Actions runner cannot take for a command.

    The bracket in `##[` is written as a Unicode escape, which a JSON parser reads back unchanged.
    """
    return json.dumps(value).replace("##[", "##\\u005b")
