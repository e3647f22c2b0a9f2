"""A report as a job summary. Each table is cut short, which keeps it under the runner's 1 MiB."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from urllib.parse import quote

from triage.evaluate.shares import Share
from triage.report.document import (
    NEW_LINE,
    Card,
    Command,
    Document,
    Heading,
    Paragraph,
    Piece,
    Span,
    Table,
    share_in_words,
)
from triage.report.escape import markdown, prose

_MOST_ROWS = 100
_MOST_BYTES = 100_000  # of one table


def as_markdown(document: Document) -> str:
    blocks = [f"## {prose(document.title)}"]
    for block in document.blocks:
        match block:
            case Heading():
                blocks.append(f"### {block.text}")
            case Paragraph():
                blocks.append("> **Warning:** " * block.is_warning + prose(block.text, 1500))
            case Card():
                blocks.append(f"- {block.name}: **{block.value}**. {prose(block.detail)}")
            case Table():
                blocks += _table(block)
    return "\n\n".join(filter(None, blocks)) + "\n"


def _table(table: Table) -> Iterator[str]:
    cells = table.cells[:_MOST_ROWS]
    rows = [_row(" ".join(map(_piece, cell)) for cell in row) for row in cells]
    fitting = sum(size <= _MOST_BYTES for size in accumulate(len(row.encode()) for row in rows))
    yield f"#### {prose(table.title)}" if table.title else ""
    yield prose(table.note)
    yield "\n".join([_row(map(prose, table.columns)), _row("---" for _ in table.columns), *rows[:fitting]])
    if fitting < len(table.rows):
        yield f"The page lists {len(table.rows) - fitting:,} more."
    # A table would change a bar in a command, so commands stand below it. No text can end an indented block.
    pieces = (piece for row in cells[:fitting] for cell in row for piece in cell)
    yield "\n".join(f"    {line}" for piece in pieces if isinstance(piece, Command) for line in piece.lines)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _piece(piece: Piece) -> str:
    match piece:
        case Share():
            return share_in_words(piece)
        case Span(style="number") if piece.link:
            return f"[{piece.text}]({quote(piece.link, safe=':/')})"
        case Command():
            return ""
        case Span():
            return "<br>" if piece is NEW_LINE else markdown(piece.text, 150)
    return prose(piece)
