"""An evaluation as one HTML page, which loads nothing and runs no script."""

from collections.abc import Iterable, Sequence
from html import escape

from triage.evaluate import Evaluation
from triage.evaluate.figures import LabelFigures, Miss
from triage.evaluate.shares import Share
from triage.report.escape import plain
from triage.report.evaluation_chart import chart

_LABELS_UNFOLDED = 20
_STYLE = """
:root { color-scheme: light dark; --ink: #1f2328; --dim: #59636e; --line: #d8dee4; --page: #fff; --card: #f6f8fa;
  --accent: #0969da; --bad: #cf222e; --caution: #fff8c5 }
@media (prefers-color-scheme: dark) { :root { --ink: #e6edf3; --dim: #9198a1; --line: #30363d; --page: #0d1117;
  --card: #161b22; --accent: #58a6ff; --bad: #ff7b72; --caution: #3b2f0b } }
body { max-width: 66rem; margin: 2.5rem auto; padding: 0 1.25rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums }
h1 { margin: 0; font-size: 1.75rem } h2 { margin: 2.5rem 0 0; font-size: 1.25rem } h3 { margin: 0; font-size: 1em }
p { margin: .25rem 0 .75rem; color: var(--dim) } small { color: var(--dim) } a { color: var(--accent) }
.warning { padding: .6rem 1rem; border-radius: 8px; background: var(--caution); color: var(--ink) }
.cards, .charts { display: grid; gap: .75rem; margin: 1rem 0 }
.cards { grid-template-columns: repeat(auto-fill, minmax(min(17rem, 100%), 1fr)) }
.charts { grid-template-columns: repeat(auto-fill, minmax(min(24rem, 100%), 1fr)) }
section { padding: .8rem 1rem; border: 1px solid var(--line); border-radius: 8px; background: var(--card) }
section p { margin: 0 } section b { margin-right: .5rem; font-size: 1.75rem } .bad { color: var(--bad) }
svg line { stroke: var(--line) } svg text { fill: var(--dim); font-size: 12px }
svg polygon { fill: var(--accent); opacity: .15 } svg polyline { fill: none; stroke: var(--accent); stroke-width: 2 }
svg circle { fill: transparent } svg circle:hover, svg circle:last-of-type { fill: var(--accent) }
.scroll { overflow-x: auto } table { width: 100%; min-width: 44rem; border-collapse: collapse; table-layout: fixed }
th, td { padding: .45rem .75rem .45rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top;
  overflow-wrap: anywhere }
th { color: var(--dim); font-size: .85rem }
.label { display: inline-block; margin: 1px 0; padding: 0 .55rem; border: 1px solid var(--line); border-radius: 1rem;
  background: var(--card); font-size: .85rem }
.label.bad, .label.missed { border-color: currentColor } .missed { color: var(--accent) }
.bar { display: inline-block; width: 25%; height: .5rem; margin-right: .5rem; background: var(--line) }
.bar i { display: block; height: 100%; background: var(--accent) }
summary { padding: .75rem 0; color: var(--accent); cursor: pointer }
"""


def render_page(evaluation: Evaluation) -> str:
    title = _text(f"Triage evaluation: {evaluation.project}")
    body = [
        f"<h1>{title}</h1><p>{_text(evaluation.summary())} Ranges are 95% confidence intervals.</p>",
        *(f'<p class="warning">{_text(warning)}</p>' for warning in evaluation.warnings),
        f'<div class="cards">{"".join(_card(*figure) for figure in evaluation.explained_figures())}</div>',
        *(f"<p>{_text(note)}</p>" for note in evaluation.notes()),
        _curves(evaluation),
        _misses(evaluation.misses),
        _labels(evaluation.labels),
    ]
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
            f"<title>{title}</title><style>{_STYLE}</style></head><body>",
            *body,
            "</body></html>\n",
        ]
    )


def _text(text: str, limit: int | None = None) -> str:
    return escape(plain(text, limit))


def _percent(share: Share) -> str:
    return f"{share.value or 0:.1%}"


def _range(share: Share) -> str:
    return "{:.0%} to {:.0%}".format(*share.interval)


def _card(name: str, share: Share, meaning: str) -> str:
    alarm = ' class="bad"' if name.startswith("wrongly") and share.hits else ""
    return (
        f"<section><h3>{name}</h3><b{alarm}>{_percent(share)}</b> <small>{_range(share)} · {share.count_text}</small>"
        f"<p>{_text(meaning)}</p></section>"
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
    table = _table({"Issue": 44, "Fault": 14, "The plan": 21, "The maintainers": 21}, map(_miss, misses))
    return (
        f"<h2>Worst misses</h2><p>Closes and transfers first, then wrong queues, the surest mistake first.</p>{table}"
    )


def _miss(miss: Miss) -> list[str]:
    number = f"#{miss.number}"
    if miss.url.startswith("https://"):
        number = f'<a href="{escape(miss.url)}" rel="noreferrer">{number}</a>'
    evidence = f"<br><small>Evidence: {_text(miss.evidence, 200)}</small>" if miss.evidence else ""
    score = "" if miss.confidence is None else f"<br><small>scored {miss.confidence:.0%}</small>"
    return [
        f"<small>{number}</small> <bdi>{_text(miss.title, 200)}</bdi>{evidence}",
        f'<span class="bad">{_text(miss.fault)}</span>{score}',
        _side(miss.ours, miss.theirs, "bad"),
        _side(miss.theirs, miss.ours, "missed"),
    ]


def _side(own: Sequence[str], other: Sequence[str], style: str) -> str:
    """One side's labels, with those that the other side lacks set off."""
    return " ".join(_label(name, "" if name in other else style) for name in own) or "<small>none</small>"


def _labels(labels: Sequence[LabelFigures]) -> str:
    widths = {"Label": 28, "Given": 7, "Added": 7, "Precision": 29, "Recall": 29}
    rows = [
        [
            _label(each.name),
            f"{each.recall.total:,}",
            f"{each.precision.total:,}",
            *map(_bar, (each.precision, each.recall)),
        ]
        for each in labels
    ]
    first, rest = rows[:_LABELS_UNFOLDED], rows[_LABELS_UNFOLDED:]
    more = f"<details><summary>{len(rest)} rarer labels</summary>{_table(widths, rest)}</details>" if rest else ""
    return f"<h2>Each label</h2><p>Given by the maintainers; added by the plan.</p>{_table(widths, first)}{more}"


def _label(name: str, style: str = "") -> str:
    return f'<span class="label {style}">{_text(name)}</span>'


def _bar(share: Share) -> str:
    if share.value is None:
        return "<small>-</small>"
    bar = f'<span class="bar"><i style="width:{share.value:.0%}"></i></span>'
    return f"{bar}{share.value:.0%} <small>{_range(share)}</small>"


def _table(widths: dict[str, int], rows: Iterable[list[str]]) -> str:
    """The cells are markup already."""
    head = "".join(f'<th style="width:{width}%">{heading}</th>' for heading, width in widths.items())
    body = "\n".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f'<div class="scroll"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
