"""A table that a feature adds to an evaluation. The terminal, the page and the JSON all show it."""

from triage.assessment import Frozen
from triage.evaluate.shares import Share

Cell = str | int | float | Share | None


class Section(Frozen):
    key: str  # its name for programs that read the JSON, such as "rules"
    title: str
    note: str = ""  # a sentence or two on how to read it
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]  # the terminal shows the first rows, so put the most telling first
