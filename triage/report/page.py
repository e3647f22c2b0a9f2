"""What the HTML reports share. A page is one file, which loads nothing and runs no script."""

from collections.abc import Iterable
from html import escape

from triage.evaluate.shares import Share
from triage.report.escape import plain

_MOST_NARROW_COLUMNS = 3  # on a phone, each row of a wider table becomes a few lines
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
h1 { overflow-wrap: anywhere }
@media (max-width: 40rem) { body { margin: 1.25rem auto } h1 { font-size: 1.4rem } .scroll table { min-width: 0 }
  .stacked thead { display: none }
  .stacked tr { display: block; padding: .5rem 0; border-bottom: 1px solid var(--line) }
  .stacked td { display: block; padding: .1rem 0; border: 0 } .stacked td:empty { display: none }
  .stacked td + td::before { content: attr(data-heading) ": "; color: var(--dim) } }
"""


def document(title: str, body: Iterable[str], extra_style: str = "") -> str:
    """The whole page. The title and the parts of the body are markup already."""
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
            f"<title>{title}</title><style>{_STYLE}{extra_style}</style></head><body>",
            *body,
            "</body></html>\n",
        ]
    )


def text(words: str, limit: int | None = None) -> str:
    """Any words as one line of markup that shows them and does nothing else."""
    return escape(plain(words, limit))


def label(name: str, style: str = "") -> str:
    return f'<span class="label {style}">{text(name)}</span>'


def interval(share: Share) -> str:
    return "{:.0%} to {:.0%}".format(*share.interval)


def bar(share: Share) -> str:
    """A share as a bar, a percentage and its confidence interval."""
    if share.value is None:
        return "<small>-</small>"
    filled = f'<span class="bar"><i style="width:{share.value:.0%}"></i></span>'
    return f"{filled}{share.value:.0%} <small>{interval(share)}</small>"


def table(widths: dict[str, int], rows: Iterable[list[str]]) -> str:
    """A table, from each heading's width in per cent and from cells that are markup already."""
    head = "".join(f'<th style="width:{width}%">{heading}</th>' for heading, width in widths.items())
    cells = (zip(widths, row, strict=True) for row in rows)
    lines = ("".join(f'<td data-heading="{heading}">{cell}</td>' for heading, cell in row) for row in cells)
    body = "\n".join(f"<tr>{line}</tr>" for line in lines)
    style = "stacked" * (len(widths) > _MOST_NARROW_COLUMNS)
    return (
        f'<div class="scroll"><table class="{style}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
    )
