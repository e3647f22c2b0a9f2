"""An evaluation on a terminal."""

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from triage.evaluate import Evaluation
from triage.evaluate.section import Section, cell_text
from triage.evaluate.shares import Point
from triage.report.escape import plain

_ROWS_SHOWN = 15  # of a table; the page and the JSON have them all
_ISSUES_SHOWN = 5  # of the worst misses, and of the buried issues
_COVERAGES = (0.25, 0.5, 0.75, 0.9, 1.0)  # the columns of the table of precision against coverage


def print_evaluation(evaluation: Evaluation) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    console.print(plain(evaluation.summary()), style="bold")
    if evaluation.issues:
        console.print(evaluation.conclusion())
    for table in (_figures(evaluation), _trade_offs(evaluation), _coverage(evaluation), _labels(evaluation)):
        if table.row_count:
            console.print()
            console.print(table)
    for section in evaluation.sections:
        console.print(f"\n{plain(section.title)}", style="bold")
        console.print(plain(section.note), style="dim")
        console.print(_section(section))
    _print_buried(evaluation, console)
    if evaluation.misses:
        console.print("\nWorst misses", style="bold")
    for miss in evaluation.misses[:_ISSUES_SHOWN]:
        console.print(Text.assemble((f"#{miss.number} ", "dim"), plain(miss.title, 200)), soft_wrap=True)
        ours, theirs = (plain(", ".join(labels)) for labels in (miss.ours, miss.theirs))
        console.print(Text.assemble((f"  {miss.fault}  ", "red"), ours), soft_wrap=True)
        console.print(Text.assemble(("  maintainers  ", "green"), theirs or "none"), soft_wrap=True)
    if notes := evaluation.notes():
        console.print("\n".join(["", *notes]), soft_wrap=True)


def _print_buried(evaluation: Evaluation, console: Console) -> None:
    if evaluation.buried_issues:
        console.print("\nBuried issues", style="bold")
    for issue in evaluation.buried_issues[:_ISSUES_SHOWN]:
        console.print(Text.assemble((f"#{issue.number} ", "dim"), plain(issue.title, 200)), soft_wrap=True)
        gravity = "" if issue.gravity is None else f" (gravity {issue.gravity:.2f})"
        outcome = (f"  {issue.outcome.value}{gravity}  ", "red")
        console.print(Text.assemble(outcome, plain(", ".join(issue.labels))), soft_wrap=True)
    if rest := _rest(len(evaluation.buried_issues) - _ISSUES_SHOWN):
        console.print(rest, style="dim italic")


def _rest(count: int) -> str | None:
    return f"{count:,} more with --html or --format json" if count > 0 else None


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


def _trade_offs(evaluation: Evaluation) -> Table:
    points = evaluation.main_trade_offs()
    table = _table(Column("certainty.grave"), _number("Buried", "cyan"), _number("Review", "cyan"))
    for point in points:
        style = "bold" if point.is_current else None
        table.add_row(point.setting_text, point.buried.value_text, point.review.value_text, style=style)
    return table


def _section(section: Section) -> Table:
    rows = section.rows[:_ROWS_SHOWN]
    columns = (
        Column(plain(name), overflow="fold") if any(isinstance(row[n], str) for row in rows) else _number(plain(name))
        for n, name in enumerate(section.columns)
    )
    table = _table(*columns, caption=_rest(len(section.rows) - _ROWS_SHOWN))
    for row in rows:
        table.add_row(*(plain(cell_text(cell)) for cell in row))
    return table


def _coverage(evaluation: Evaluation) -> Table:
    table = _table(Column("Precision at coverage"), *(_number(f"{coverage:.0%}") for coverage in _COVERAGES))
    for name, points in evaluation.curves.items():
        table.add_row(evaluation.curve_title(name), *(_precision_at(points, coverage) for coverage in _COVERAGES))
    return table


def _precision_at(points: tuple[Point, ...], coverage: float) -> str:
    return next(point for point in points if point.coverage >= coverage).precision.value_text


def _labels(evaluation: Evaluation) -> Table:
    table = _table(
        Column("Label", overflow="fold"),
        *(_number("Given"), _number("Added")),
        *(_number("Precision", "cyan"), _number("95% interval", "dim"), _number("Recall", "cyan")),
        caption=_rest(len(evaluation.labels) - _ROWS_SHOWN),
    )
    for label in evaluation.labels[:_ROWS_SHOWN]:
        precision, recall = label.precision, label.recall
        counts = (f"{recall.total:,}", f"{precision.total:,}")
        table.add_row(plain(label.name), *counts, precision.value_text, precision.interval_text, recall.value_text)
    return table
