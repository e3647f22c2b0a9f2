"""A report as data, and its three forms: lines for a terminal, Markdown for a job summary, and one HTML page."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, groupby
from typing import Literal, NamedTuple
from urllib.parse import quote

from triage.evaluate.shares import Share
from triage.report.escape import markdown, plain, prose

_WIDEST_CELL = 80  # characters, of a table that is set in columns
# Each table in a job summary is cut short, since the runner drops a summary of over 1 MiB.
_MOST_ROWS = 100
_MOST_BYTES = 100_000
_PERCENTAGES = {fifth / 5: f"{fifth / 5:.0%}" for fifth in range(6)}


class Span(NamedTuple):
    """Words from an issue, a model or a configuration, which every form shows as they are."""

    text: str
    style: Literal["title", "quote", "label", "wrong", "missed", "number", "break"] = "quote"
    url: str = ""

    @property
    def link(self) -> str:
        return self.url if self.url.startswith(("https://", "http://")) else ""


class Command(NamedTuple):
    """Lines to paste into a shell or a configuration."""

    text: str

    @property
    def lines(self) -> list[str]:
        return [plain(line, 500) for line in self.text.split("\n")]


NEW_LINE = Span("", "break")
Piece = str | Span | Command | Share  # a string is the bot's own sentence, with code in backticks
Cell = Piece | list[Piece]


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str
    is_warning: bool = False


class Card(NamedTuple):
    """A figure that a report opens with."""

    name: str
    value: str
    detail: str
    is_alarming: bool = False


class Table(NamedTuple):
    title: str
    note: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]  # the most telling first, since only the page has room for all
    tags: Sequence[Sequence[str]] = ()  # for each row, the words by which the page can filter it
    shown: int = 15  # rows that a terminal shows, and a page before it is unfolded

    @property
    def cells(self) -> list[list[list[Piece]]]:
        return [[cell if isinstance(cell, list) else [cell] for cell in row] for row in self.rows]


class Dot(NamedTuple):
    across: float  # from 0 to 1
    share: Share
    tooltip: str
    mark: str = ""  # words beside it


class Chart(NamedTuple):
    """A line through the dots, in the band of their confidence intervals. Only the page draws it."""

    title: str
    across: str
    dots: Sequence[Dot]
    ticks: dict[float, str] = _PERCENTAGES  # the words under the chart, by their place across it


Block = Heading | Paragraph | Card | Table | Chart


class Document:
    """A report's blocks in their order. Those that have nothing to show are left out."""

    def __init__(self, title: str, blocks: Iterable[Block]) -> None:
        self.title = title
        self.blocks = [block for block in blocks if not _is_empty(block)]


def _is_empty(block: Block) -> bool:
    match block:
        case Table(rows=[]) | Chart(dots=[]) | Paragraph(text=""):
            return True
    return False


def issue_link(number: int, title: str, url: str) -> list[Piece]:
    return [Span(f"#{number}", "number", url), Span(title, "title")]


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
    if isinstance(piece, Share):
        return "-" if piece.value is None else f"{piece.value:.0%} ({piece.interval_text})"
    return str(piece)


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
            return _words(piece)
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
