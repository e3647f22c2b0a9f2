"""A report as data. It is built once, and shown as plain text, as Markdown or as a page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from triage.evaluate.shares import Share
from triage.report.escape import plain


@dataclass(frozen=True)
class Span:
    """Words from an issue, a model or a configuration, which every form shows as they are."""

    text: str
    style: Literal["title", "quote", "label", "wrong", "missed", "number", "break"] = "quote"
    url: str = ""

    @property
    def link(self) -> str:
        return self.url if self.url.startswith(("https://", "http://")) else ""


@dataclass(frozen=True)
class Command:
    """Lines to paste into a shell or a configuration."""

    text: str

    @property
    def lines(self) -> list[str]:
        return [plain(line, 500) for line in self.text.split("\n")]


NEW_LINE = Span("", "break")
Piece = str | Span | Command | Share  # a string is the bot's own sentence, with code in backticks
Cell = Piece | list[Piece]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    is_warning: bool = False


@dataclass(frozen=True)
class Card:
    """A figure that a report opens with."""

    name: str
    value: str
    detail: str
    is_alarming: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]  # the most telling first, since only the page has room for all
    tags: Sequence[Sequence[str]] = ()  # for each row, the words by which the page can filter it
    shown: int = 15  # rows that a terminal shows, and a page before it is unfolded

    @property
    def cells(self) -> list[list[list[Piece]]]:
        return [[cell if isinstance(cell, list) else [cell] for cell in row] for row in self.rows]


@dataclass(frozen=True)
class Dot:
    across: float  # from 0 to 1
    share: Share
    tooltip: str
    mark: str = ""  # words beside it


@dataclass(frozen=True)
class Chart:
    """A line through the dots, in the band of their confidence intervals. Only the page draws it."""

    title: str
    across: str
    dots: Sequence[Dot]
    ticks: dict[float, str] = field(default_factory=lambda: {fifth / 5: f"{fifth / 5:.0%}" for fifth in range(6)})


Block = Heading | Paragraph | Card | Table | Chart


@dataclass
class Document:
    title: str
    blocks: list[Block]

    def __post_init__(self) -> None:
        self.blocks = [block for block in self.blocks if not _is_empty(block)]


def issue_link(number: int, title: str, url: str) -> list[Piece]:
    return [Span(f"#{number}", "number", url), Span(title, "title")]


def share_in_words(share: Share) -> str:
    return "-" if share.value is None else f"{share.value:.0%} ({share.interval_text})"


def _is_empty(block: Block) -> bool:
    match block:
        case Table(rows=[]) | Chart(dots=[]) | Paragraph(text=""):
            return True
    return False
