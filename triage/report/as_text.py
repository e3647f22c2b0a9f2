"""A report as lines for a terminal or a job's log. Only headings are not indented."""

from collections.abc import Iterator
from itertools import groupby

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
from triage.report.escape import plain

_WIDEST_CELL = 80  # characters, of a table that is set in columns


def as_text(document: Document) -> Iterator[str]:
    """Warnings are left out, since they go to standard error or to the runner."""
    yield plain(document.title)
    for block in document.blocks:
        match block:
            case Heading():
                yield from ("", block.text)
            case Paragraph(is_warning=False):
                yield f"  {plain(block.text)}"
            case Card():
                yield f"  {block.name}: {block.value}. {plain(block.detail)}"
            case Table():
                yield from ("", plain(block.title)) if block.title else ()
                yield from (f"  {line}".rstrip() for line in _table(block))


def _table(table: Table) -> Iterator[str]:
    """Rows with long cells are written one cell below the other."""
    if table.note:
        yield plain(table.note)
    headings = list(map(plain, table.columns))
    rows = [[_lines(cell) for cell in row] for row in table.cells[: table.shown]]
    if any(len(cell) > 1 or len("".join(cell)) > _WIDEST_CELL for row in rows for cell in row):
        width = max(map(len, headings))
        for row in rows:
            yield ""
            for heading, cell in zip(headings, row, strict=True):
                yield from (f"{heading * (n == 0):<{width}}  {line}" for n, line in enumerate(cell))
    else:
        grid = [headings, *(["".join(cell) for cell in row] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        yield from ("  ".join(map(str.ljust, row, widths)) for row in grid)
    if len(table.rows) > table.shown:
        yield f"The page and the JSON list {len(table.rows) - table.shown:,} more."


def _lines(cell: list[Piece]) -> list[str]:
    commands = [piece for piece in cell if isinstance(piece, Command)]
    runs = groupby((piece for piece in cell if piece not in commands), lambda piece: piece is NEW_LINE)
    lines = (_line(list(run)) for is_break, run in runs if not is_break)
    return [*filter(None, lines), *(line for command in commands for line in command.lines)]


def _line(pieces: list[Piece]) -> str:
    links = [piece.link for piece in pieces if isinstance(piece, Span) and piece.link]
    return plain(" ".join([*map(_words, pieces), *(links if len(links) == 1 else ())]))


def _words(piece: Piece) -> str:
    if isinstance(piece, Span):
        return f"[{piece.text}]" if piece.style in ("label", "wrong", "missed") else piece.text[:400]
    return share_in_words(piece) if isinstance(piece, Share) else str(piece)
