"""Shows a report as lines for a terminal, as a job summary in Markdown, or as one HTML page."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, groupby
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
from triage.report.escape import markdown, plain, prose

_WIDEST_CELL = 80  # characters, of a table that is set in columns
# Each table in a job summary is cut short, since the runner drops a summary of over 1 MiB.
_MOST_ROWS = 100
_MOST_BYTES = 100_000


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
                yield from (f"  {line}".rstrip() for line in _text_table(block))


def _text_table(table: Table) -> Iterator[str]:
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
                blocks += _markdown_table(block)
    return "\n\n".join(filter(None, blocks)) + "\n"


def _markdown_table(table: Table) -> Iterator[str]:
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


def as_page(document: Document) -> str:
    """One file, which loads nothing and runs no script."""
    from jinja2 import Environment, PackageLoader, StrictUndefined  # the action installs it only where it makes a page

    templates = Environment(
        loader=PackageLoader("triage.report", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "plain": plain,
        "kind": lambda value: type(value).__name__,
        "percent": "{:.0%}".format,
        "tally": lambda lists: Counter(chain.from_iterable(lists)),
    }
    return templates.get_template("page.html").render(document=document)
