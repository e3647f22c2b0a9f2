"""A table that a feature adds to an evaluation. The terminal, the page and the JSON all show it."""

from triage.assessment import Frozen
from triage.evaluate.shares import Share

Cell = str | int | float | Share | None  # a float is shown to three places, and None as a dash


class Section(Frozen):
    key: str  # its name for programs that read the JSON, such as "rules"
    title: str
    note: str = ""  # a sentence or two on how to read it
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]  # the terminal shows the first rows, so put the most telling first


def cell_text(cell: Cell) -> str:
    if isinstance(cell, Share):
        return f"{cell.value_text} ({cell.count_text})" if cell.total else "-"
    if isinstance(cell, float):
        return f"{cell:.3f}"
    return "-" if cell is None else f"{cell:,}" if isinstance(cell, int) else cell
