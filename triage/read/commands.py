"""The commands in a comment: lines that begin with `/` and a word, outside code and quotations."""

import re

from triage.config.rules import COMMAND_WORD
from triage.read.blocks import LINE_BREAK, read_blocks
from triage.read.references import cited_issues

_COMMAND = re.compile(rf" {{0,3}}/({COMMAND_WORD})(?:[\s:,](.*))?")
# Code, a comment or a quotation that begins inside a paragraph, and may run over several of its lines.
_NOT_PROSE = re.compile(r"(`+)(?!`).*?(?<!`)\1(?!`)|<!--.*?-->|<(code|pre|blockquote)\b.*?(?:</\2>|\Z)", re.S | re.I)


def read_commands(comment: str, repository: str) -> dict[str, int | None]:
    """Each command's word, case-folded, with the first issue of this repository that its line names."""
    commands: dict[str, int | None] = {}
    lines = LINE_BREAK.split(comment)
    for block in read_blocks(comment) if "/" in comment else ():
        if block.kind == "paragraph" and not block.quoted:
            prose = _NOT_PROSE.sub("…", "\n".join(lines[block.start : block.end]))
            for found in filter(None, map(_COMMAND.fullmatch, prose.split("\n"))):
                commands.setdefault(found[1].casefold(), next(iter(cited_issues(found[2] or "", repository)), None))
    return commands
