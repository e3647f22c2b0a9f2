from xml.etree import ElementTree

from triage.evaluate.comparison import Guess
from triage.evaluate.shares import curve
from triage.report.evaluation_chart import chart


def test_falling_precision_runs_down_and_to_the_right_inside_the_frame():
    svg = ElementTree.fromstring(chart(curve([Guess(0.9, True), Guess(0.5, False), Guess(0.1, False)]), "A & B"))

    xs, ys = ([float(dot.get(axis)) for dot in svg.iter("circle")] for axis in ("cx", "cy"))
    _, _, width, height = map(float, svg.get("viewBox").split())
    assert 0 < xs[0] < xs[1] < xs[2] < width
    assert 0 < ys[0] < ys[1] < ys[2] < height
