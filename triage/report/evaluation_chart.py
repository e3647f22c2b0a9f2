"""Precision against coverage, as inline SVG."""

from collections.abc import Iterable, Sequence
from html import escape
from math import floor

from triage.evaluate.shares import Point

_WIDTH, _HEIGHT = 480, 300
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 462, 12, 252
_LEAST_COVERAGE = 0.1  # the few surest guesses say little, and their wide interval would flatten the rest


def chart(points: Sequence[Point], title: str) -> str:
    shown = [point for point in points if point.coverage >= _LEAST_COVERAGE]
    lowest = min(floor(10 * min(point.precision.interval[0] for point in shown)), 8)  # in tenths

    def x(coverage: float) -> str:
        return f"{_LEFT + coverage * (_RIGHT - _LEFT):.1f}"

    def y(precision: float) -> str:
        return f"{_TOP + (1 - precision) / (1 - lowest / 10) * (_BOTTOM - _TOP):.1f}"

    def path(own: Iterable[tuple[Point, float]]) -> str:
        return " ".join(f"{x(point.coverage)},{y(precision)}" for point, precision in own)

    grid = (
        f'<line x1="{_LEFT}" x2="{_RIGHT}" y1="{y(tenth / 10)}" y2="{y(tenth / 10)}"/>'
        f'<text x="{_LEFT - 8}" y="{y(tenth / 10)}" dy="4" text-anchor="end">{tenth / 10:.0%}</text>'
        for tenth in range(10, lowest - 1, -1 if lowest > 2 else -2)
    )
    ticks = (f'<text x="{x(fifth / 5)}" y="{_BOTTOM + 18}">{fifth / 5:.0%}</text>' for fifth in range(6))
    upper = path((point, point.precision.interval[1]) for point in shown)
    lower = path((point, point.precision.interval[0]) for point in reversed(shown))
    dots = (
        f'<circle cx="{x(point.coverage)}" cy="{y(point.precision.value or 0)}" r="4"><title>Confidence of at least '
        f"{point.confidence:.0%}: covers {point.coverage:.0%}, and {point.precision.count_text} are right"
        "</title></circle>"
        for point in shown
    )
    return (
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{escape(title)}: precision against coverage" '
        f'text-anchor="middle">{"".join(grid)}{"".join(ticks)}'
        f'<text x="{x(0.5)}" y="{_HEIGHT - 8}">Coverage</text>'
        f'<text transform="translate(12 {(_TOP + _BOTTOM) // 2}) rotate(-90)">Precision</text>'
        f'<polygon points="{upper} {lower}"/>'
        f'<polyline points="{path((point, point.precision.value or 0) for point in shown)}"/>{"".join(dots)}</svg>'
    )
