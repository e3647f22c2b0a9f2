"""An evaluation as one HTML page, which loads nothing and runs no script."""

from collections.abc import Sequence
from html import escape

from triage.evaluate import Evaluation
from triage.evaluate.figures import LabelFigures, Miss
from triage.evaluate.gravity import BuriedIssue
from triage.evaluate.section import Cell, Section, cell_text
from triage.evaluate.shares import Share
from triage.report.evaluation_chart import STYLE, chart, trade_off_chart
from triage.report.page import bar, document, interval, label, table, text

_ROWS_UNFOLDED = 20  # the rest of a long table opens on a click
_LONGEST_TITLE = 200  # characters of a title that are shown
_CARDS = {  # the figures that the page opens with, each under a plain heading
    "precision": "Labels that were right",
    "recall": "Labels found",
    "offered": "Found or suggested",
    "review": "Left for review",
    "buried": "Grave issues missed",
    "cited3": "Older issues found",
    "wrongly closed": "Wrongly closed",
    "wrongly transferred": "Wrongly transferred",
}
_STYLE = f"""{STYLE}section table {{ min-width: 0 }} section tr:last-child td {{ border: 0 }}
.now {{ font-weight: 600 }} .conclusion {{ margin-top: .75rem; color: var(--ink); font-size: 1.15rem }}"""


def render_page(evaluation: Evaluation) -> str:
    title = text(f"Triage evaluation: {evaluation.project}")
    warnings = [f'<p class="warning">{text(warning)}</p>' for warning in evaluation.warnings]
    if not evaluation.issues:
        return document(title, [f"<h1>{title}</h1><p>{text(evaluation.summary())}</p>", *warnings])
    figures = evaluation.explained_figures()
    cards = (
        _card(name, figure, meaning)
        for name, figure, meaning in figures
        if name in _CARDS and isinstance(figure, Share)
    )
    rows = (
        [name, figure.value_text, figure.interval_text, figure.count_text, text(meaning)]
        for name, figure, meaning in figures
    )
    widths = {"Figure": 16, "Value": 9, "95% interval": 14, "Count": 15, "Meaning": 46}
    body = [
        f'<h1>{title}</h1><p class="conclusion">{evaluation.conclusion()}</p>',
        *warnings,
        f'<div class="cards">{"".join(cards)}</div>',
        f"<p>{text(' '.join([evaluation.summary(), *evaluation.notes()]))} Ranges are 95% confidence intervals.</p>",
        f"<details><summary>Every figure</summary>{table(widths, rows)}</details>",
        _trade_offs(evaluation),
        _buried(evaluation.buried_issues),
        _curves(evaluation),
        _misses(evaluation.misses),
        _labels(evaluation.labels),
        *map(_section, evaluation.sections),
    ]
    return document(title, body, _STYLE)


def _card(name: str, share: Share, meaning: str) -> str:
    counts = f"<small>{interval(share)} · {share.count_text}</small>"
    alarm = ' class="bad"' if name.startswith("wrongly") and share.hits else ""
    return (
        f"<section><h3>{_CARDS[name]}</h3><b{alarm}>{share.value or 0:.0%}</b> {counts}<p>{text(meaning)}</p></section>"
    )


def _trade_offs(evaluation: Evaluation) -> str:
    if not evaluation.trade_offs:
        return ""
    rows = (
        [
            f'<span class="{"now" * point.is_current}">{cell}</span>'
            for cell in (point.setting_text, f"{point.buried.value or 0:.0%}", f"{point.review.value or 0:.0%}")
        ]
        for point in evaluation.main_trade_offs()
    )
    settings = table({"certainty.grave": 40, "Buried": 30, "Review": 30}, rows)
    return (
        "<h2>Buried against review</h2><p>A lower <code>certainty.grave</code> buries fewer grave issues and flags "
        'more issues for review. Point at the curve for its setting.</p><div class="charts">'
        f"<section>{trade_off_chart(evaluation.trade_offs)}</section><section>{settings}</section></div>"
    )


def _buried(issues: Sequence[BuriedIssue]) -> str:
    if not issues:
        return ""
    rows = [
        [_issue(issue), " ".join(map(label, issue.labels)), issue.outcome.value, cell_text(issue.gravity)]
        for issue in issues
    ]
    return (
        "<h2>Buried issues</h2><p>The maintainers found these grave, and the plan does not flag them for review.</p>"
        + _folded_table({"Issue": 52, "The maintainers": 28, "The plan": 11, "Gravity": 9}, rows)
    )


def _curves(evaluation: Evaluation) -> str:
    titled = {evaluation.curve_title(name): points for name, points in evaluation.curves.items()}
    charts = "".join(f"<section><h3>{title}</h3>{chart(points, title)}</section>" for title, points in titled.items())
    return charts and (
        "<h2>Precision against coverage</h2><p>How often the classifier is right when it answers only for the issues "
        f'that it is surest of. Point at a curve for its cut-off.</p><div class="charts">{charts}</div>'
    )


def _misses(misses: Sequence[Miss]) -> str:
    if not misses:
        return "<h2>Worst misses</h2><p>No plan went against the maintainers.</p>"
    rows = table({"Issue": 44, "Fault": 14, "The plan": 21, "The maintainers": 21}, map(_miss, misses))
    return f"<h2>Worst misses</h2><p>Closes and transfers first, then wrong queues, the surest mistake first.</p>{rows}"


def _miss(miss: Miss) -> list[str]:
    evidence = f"<br><small>Evidence: {text(miss.evidence, 200)}</small>" if miss.evidence else ""
    score = "" if miss.confidence is None else f"<br><small>scored {miss.confidence:.0%}</small>"
    return [
        f"{_issue(miss)}{evidence}",
        f'<span class="bad">{text(miss.fault)}</span>{score}',
        _side(miss.ours, miss.theirs, "bad"),
        _side(miss.theirs, miss.ours, "missed"),
    ]


def _side(own: Sequence[str], other: Sequence[str], style: str) -> str:
    """One side's labels, with those that the other side lacks set off."""
    return " ".join(label(name, "" if name in other else style) for name in own) or "<small>none</small>"


def _labels(labels: Sequence[LabelFigures]) -> str:
    widths = {"Label": 28, "Given": 7, "Added": 7, "Precision": 29, "Recall": 29}
    rows = [
        [
            label(each.name),
            f"{each.recall.total:,}",
            f"{each.precision.total:,}",
            *map(bar, (each.precision, each.recall)),
        ]
        for each in labels
    ]
    return f"<h2>Each label</h2><p>Given by the maintainers; added by the plan.</p>{_folded_table(widths, rows)}"


def _section(section: Section) -> str:
    rows = [[_cell(cell) for cell in row] for row in section.rows]
    columns = zip(*section.rows, strict=True) if section.rows else [()] * len(section.columns)
    weights = [3 if any(isinstance(cell, str | Share) for cell in column) else 1 for column in columns]
    widths = {text(name): 100 * weight // sum(weights) for name, weight in zip(section.columns, weights, strict=True)}
    return f"<h2>{text(section.title)}</h2><p>{text(section.note)}</p>{_folded_table(widths, rows)}"


def _cell(cell: Cell) -> str:
    if isinstance(cell, Share) and cell.total:
        return f"{bar(cell)} <small>· {cell.count_text}</small>"
    return text(cell_text(cell))


def _issue(issue: Miss | BuriedIssue) -> str:
    number = f"#{issue.number}"
    if issue.url.startswith("https://"):
        number = f'<a href="{escape(issue.url)}" rel="noreferrer">{number}</a>'
    return f"<small>{number}</small> <bdi>{text(issue.title, _LONGEST_TITLE)}</bdi>"


def _folded_table(widths: dict[str, int], rows: list[list[str]]) -> str:
    first, rest = rows[:_ROWS_UNFOLDED], rows[_ROWS_UNFOLDED:]
    more = f"<details><summary>{len(rest):,} more</summary>{table(widths, rest)}</details>" if rest else ""
    return table(widths, first) + more
