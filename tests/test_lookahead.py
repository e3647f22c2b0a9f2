import pytest

from triage.support.errors import WarnOnce
from triage.support.parallel import look_ahead


@pytest.mark.parametrize("workers", [1, 3])
def test_results_come_in_order_and_an_error_stays_with_its_item(workers):
    outcomes = []
    for item, result in look_ahead(lambda number: 6 // number, [1, 2, 0, 3] * 3, workers):
        try:
            outcomes.append((item, result()))
        except ZeroDivisionError:
            outcomes.append((item, None))
    assert outcomes == [(1, 6), (2, 3), (0, None), (3, 2)] * 3


def test_no_more_is_begun_than_the_caller_will_use():
    items = iter(range(100))
    results = look_ahead(str, items, 4, still_wanted=lambda: 2)
    next(results)
    results.close()
    assert next(items) == 2


def test_a_repeated_warning_is_shown_once():
    shown = []
    warn = WarnOnce(shown.append)
    for message in "abab":
        warn(message)
    assert shown == warn.messages == ["a", "b"]
