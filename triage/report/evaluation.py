"""An evaluation on a terminal."""

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from triage.evaluate import Evaluation
from triage.evaluate.shares import Point
from triage.report.escape import plain

_LABELS_SHOWN, _MISSES_SHOWN = 15, 5
_COVERAGES = (0.25, 0.5, 0.75, 0.9, 1.0)


def print_evaluation(evaluation: Evaluation) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    console.print(plain(evaluation.summary()), style="bold")
    for table in (_figures(evaluation), _coverage(evaluation), _labels(evaluation)):
        if table.row_count:
            console.print()
            console.print(table)
    if evaluation.misses:
        console.print("\nWorst misses", style="bold")
    for miss in evaluation.misses[:_MISSES_SHOWN]:
        console.print(Text.assemble((f"#{miss.number} ", "dim"), plain(miss.title, 200)), soft_wrap=True)
        ours, theirs = (plain(", ".join(labels)) for labels in (miss.ours, miss.theirs))
        console.print(Text.assemble((f"  {miss.fault}  ", "red"), ours), soft_wrap=True)
        console.print(Text.assemble(("  maintainers  ", "green"), theirs or "none"), soft_wrap=True)
    console.print()
    for note in evaluation.notes():
        console.print(note, soft_wrap=True)


def _table(*columns: Column, caption: str | None = None) -> Table:
    return Table(
        *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, caption=caption, caption_justify="left"
    )


def _number(heading: str, style: str = "") -> Column:
    return Column(heading, justify="right", style=style, no_wrap=True)


def _figures(evaluation: Evaluation) -> Table:
    table = _table(
        Column("Figure"), _number("Value", "bold cyan"), _number("95% interval"), _number("Count"), Column(style="dim")
    )
    for name, share, meaning in evaluation.explained_figures():
        table.add_row(name, share.value_text, share.interval_text, share.count_text, meaning)
    return table


def _coverage(evaluation: Evaluation) -> Table:
    table = _table(Column("Precision at coverage"), *(_number(f"{coverage:.0%}") for coverage in _COVERAGES))
    for name, points in evaluation.curves.items():
        table.add_row(evaluation.curve_title(name), *(_precision_at(points, coverage) for coverage in _COVERAGES))
    return table


def _precision_at(points: tuple[Point, ...], coverage: float) -> str:
    return next(point for point in points if point.coverage >= coverage).precision.value_text


def _labels(evaluation: Evaluation) -> Table:
    rest = len(evaluation.labels) - _LABELS_SHOWN
    table = _table(
        Column("Label", overflow="fold"),
        *(_number("Given"), _number("Added")),
        *(_number("Precision", "cyan"), _number("95% interval", "dim"), _number("Recall", "cyan")),
        caption=f"{rest} more with --html or --format json" if rest > 0 else None,
    )
    for label in evaluation.labels[:_LABELS_SHOWN]:
        precision, recall = label.precision, label.recall
        counts = (f"{recall.total:,}", f"{precision.total:,}")
        table.add_row(plain(label.name), *counts, precision.value_text, precision.interval_text, recall.value_text)
    return table
