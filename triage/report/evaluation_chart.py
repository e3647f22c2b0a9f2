"""An evaluation's curves as inline SVG: precision against coverage, and buried issues against review work."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from math import ceil, floor

from triage.evaluate.gravity import TradeOff
from triage.evaluate.shares import Point, Share

STYLE = """
svg line { stroke: var(--line) } svg text { fill: var(--dim); font-size: 12px } svg text.marked { fill: var(--ink) }
svg polygon { fill: var(--accent); opacity: .15 } svg polyline { fill: none; stroke: var(--accent); stroke-width: 2 }
svg circle:not(.marked, :hover) { fill: transparent } svg circle:hover, svg circle.marked { fill: var(--accent) }
"""
_WIDTH = 480
_HEIGHT = 300
# The edges of the plotted area; the rest is room for the axes' labels.
_LEFT = 58
_RIGHT = 462
_TOP = 12
_BOTTOM = 252
_LEAST_COVERAGE = 0.1  # the few surest guesses say little, and their wide interval would flatten the rest


@dataclass(frozen=True)
class _Dot:
    across: float  # from 0 to 1
    share: Share
    tooltip: str
    mark: str | None = None  # the words beside a dot that is always drawn


def chart(points: Sequence[Point], title: str) -> str:
    dots = [
        _Dot(
            point.coverage,
            point.precision,
            f"Confidence of at least {point.confidence:.0%}: covers {point.coverage:.0%}, "
            f"and {point.precision.count_text} are right",
            "" if point is points[-1] else None,
        )
        for point in points
        if point.coverage >= _LEAST_COVERAGE
    ]
    lowest = min(floor(10 * min(dot.share.interval[0] for dot in dots)), 8)
    return _svg(dots, range(lowest, 11), f"{title}: precision against coverage", "Coverage", "Precision")


def trade_off_chart(points: Sequence[TradeOff]) -> str:
    dots = [
        _Dot(
            point.review.value or 0,
            point.buried,
            f"certainty.grave = {point.setting:g}: {point.buried.count_text} buried, {point.review.count_text} flagged",
            f"now ({point.setting:g})" if point.is_current else None,
        )
        for point in points
    ]
    highest = max(ceil(10 * max(dot.share.interval[1] for dot in dots)), 2)
    return _svg(dots, range(highest + 1), "Buried against review", "Issues flagged for review", "Grave issues buried")


def _svg(dots: Sequence[_Dot], tenths: range, title: str, x_title: str, y_title: str) -> str:
    """A line through the dots, in a band of their confidence intervals. `tenths` is the vertical axis."""

    def x(share: float) -> str:
        return f"{_LEFT + share * (_RIGHT - _LEFT):.1f}"

    def y(share: float) -> str:
        return f"{_TOP + (tenths[-1] - 10 * share) / (len(tenths) - 1) * (_BOTTOM - _TOP):.1f}"

    grid = (
        f'<line x1="{_LEFT}" x2="{_RIGHT}" y1="{y(tenth / 10)}" y2="{y(tenth / 10)}"/>'
        f'<text x="{_LEFT - 8}" y="{y(tenth / 10)}" dy="4" text-anchor="end">{tenth / 10:.0%}</text>'
        for tenth in tenths
    )
    ticks = (f'<text x="{x(fifth / 5)}" y="{_BOTTOM + 18}">{fifth / 5:.0%}</text>' for fifth in range(6))
    upper = " ".join(f"{x(dot.across)},{y(dot.share.interval[1])}" for dot in dots)
    lower = " ".join(f"{x(dot.across)},{y(dot.share.interval[0])}" for dot in reversed(dots))
    places = [(x(dot.across), y(dot.share.value or 0)) for dot in dots]
    circles = (
        f'<circle cx="{cx}" cy="{cy}" r="4" class="{"" if dot.mark is None else "marked"}">'
        f"<title>{dot.tooltip}</title></circle>"
        + (
            f'<text class="marked" x="{cx}" y="{cy}" dx="8" dy="-8" text-anchor="start">{dot.mark}</text>'
            if dot.mark
            else ""
        )
        for dot, (cx, cy) in zip(dots, places, strict=True)
    )
    return (
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{escape(title)}" text-anchor="middle">'
        f'{"".join(grid)}{"".join(ticks)}<text x="{x(0.5)}" y="{_HEIGHT - 8}">{x_title}</text>'
        f'<text transform="translate(12 {(_TOP + _BOTTOM) // 2}) rotate(-90)">{y_title}</text>'
        f'<polygon points="{upper} {lower}"/><polyline points="{" ".join(map(",".join, places))}"/>'
        f"{''.join(circles)}</svg>"
    )
