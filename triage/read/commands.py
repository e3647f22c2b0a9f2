"""The commands in a comment: lines that begin with `/` and a word, outside code and quotations."""

import re

from triage.config.rules import COMMAND_WORD
from triage.issue import UNCLEAR_ORIGINAL
from triage.read.blocks import LINE_BREAK, read_blocks
from triage.read.references import first_reference

_COMMAND = re.compile(rf" {{0,3}}/({COMMAND_WORD})(?:[\s:,](.*))?")
# Code, a comment or a quotation that begins inside a paragraph, and may run over several of its lines.
_NOT_PROSE = re.compile(r"(`+)(?!`).*?(?<!`)\1(?!`)|<!--.*?-->|<(code|pre|blockquote)\b.*?(?:</\2>|\Z)", re.S | re.I)
_BEFORE_ORIGINAL = re.compile(r"[\s:]*(?:of[\s:]+)?[(\[<*]*", re.I)  # brackets and emphasis are not words
_QUESTION_MARK = re.compile(r"[?\uff1f\u061f](?!\w+=)")  # but not the one that begins an address's query


def read_commands(comment: str, repository: str) -> dict[str, int | None]:
    """Each command's word, case-folded, with the original that it names, as `Order.original` holds it."""
    commands: dict[str, int | None] = {}
    lines = LINE_BREAK.split(comment)
    for block in read_blocks(comment) if "/" in comment else ():
        if block.kind == "paragraph" and not block.quoted:
            prose = _NOT_PROSE.sub("…", "\n".join(lines[block.start : block.end]))
            for found in filter(None, map(_COMMAND.fullmatch, prose.split("\n"))):
                word, original = found[1].casefold(), _original(found[2] or "", repository)
                if original is not None and not commands.get(word):
                    commands[word] = original
                commands.setdefault(word, None)
    return commands


def _original(words: str, repository: str) -> int | None:
    """An issue counts only if it follows the command at once or after "of", and no question mark follows it."""
    if not (reference := first_reference(words, repository)):
        return None
    before, number, after = reference
    is_stated = _BEFORE_ORIGINAL.fullmatch(before) and not _QUESTION_MARK.search(after)
    return number if number and is_stated else UNCLEAR_ORIGINAL
