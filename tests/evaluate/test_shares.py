import pytest

from triage.evaluate.comparison import Guess
from triage.evaluate.figures import curve
from triage.evaluate.shares import Share


@pytest.mark.parametrize(
    ("hits", "total", "interval"),
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (29, 29, (0.883, 1)), (0, 0, (0, 1))],
)
def test_the_interval_is_wilsons(hits, total, interval):
    assert Share(hits=hits, total=total).interval == interval


def test_no_trials_give_no_value():
    assert Share.of([]).model_dump()["value"] is None


def test_equal_confidences_enter_the_curve_together():
    points = curve([Guess(0.5, False), Guess(0.9, True), Guess(0.5, True), Guess(0.1, False)])

    assert [(point.confidence, point.coverage, point.precision.value) for point in points] == [
        (0.9, 0.25, 1),
        (0.5, 0.75, 2 / 3),
        (0.1, 1, 0.5),
    ]


def test_a_long_curve_is_thinned_and_still_ends_at_full_coverage():
    points = curve([Guess(number / 1234, number % 2 == 0) for number in range(1234)])

    assert len(points) <= 101
    assert (points[-1].coverage, points[-1].precision.value) == (1, 0.5)
