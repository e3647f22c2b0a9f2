import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from triage.model.features import Hint
from triage.model.scorer import BINS, INPUTS, Calibration, chances, curve_inputs, rising

MIDDLES = (np.arange(BINS) + 0.5) / BINS
MANY = np.full(BINS, 100.0)


def cutoffs(target, *records):
    """A record is how many predictions fell into each bin, and the share of them that was right."""
    predicted, right = np.array([each for each, _ in records]), np.array([each * share for each, share in records])
    size = len(records)
    calibration = Calibration(np.zeros(size, int), np.zeros((size, len(INPUTS))), predicted, right, np.ones(size))
    return calibration.cutoffs(target).tolist()


def test_a_higher_target_never_lowers_the_cutoff():
    found = [cutoffs(target, (MANY, MIDDLES))[0] for target in np.linspace(0, 1, 21)]
    assert found == sorted(found)
    assert (found[0], found[16], found[-1]) == (0, 0.61, np.inf)


def test_a_label_that_never_reached_the_target_has_no_cutoff_whatever_its_group_did():
    good, bad = cutoffs(0.8, (MANY, MIDDLES), (MANY, 0.7 * MIDDLES))
    assert good < 0.7 and bad == np.inf


def test_a_rare_label_leans_on_its_group_once_it_has_some_record_of_its_own():
    assert cutoffs(0.8, (MANY, MIDDLES), (MANY / 300, MIDDLES), (0 * MANY, 0)) == [0.61, 0.61, np.inf]


def test_one_lucky_guess_is_no_record():
    assert cutoffs(0.8, (np.eye(BINS)[-1], 1)) == [np.inf]


def test_easy_cases_do_not_pay_for_wild_guesses():
    assert cutoffs(0.8, (10_000 * np.eye(BINS)[-1], 1))[0] > 0.4


@settings(derandomize=True, max_examples=100)
@given(
    coefficients=st.lists(st.floats(-6, 6), min_size=len(INPUTS), max_size=len(INPUTS)),
    before=st.tuples(st.floats(-2, 2), *[st.floats(0, 0.5)] * Hint.ARRIVED),
    rises=st.tuples(*[st.floats(0, 0.5)] * (Hint.ARRIVED + 1)),
)
def test_a_higher_margin_or_a_hint_never_lowers_a_score_whatever_was_fitted(coefficients, before, rises):
    def score(values):
        inputs = curve_inputs(np.array(values[:1]), np.array([[*values[1:], 0]]), np.zeros(1, dtype=int))
        return chances(inputs, rising(np.array([coefficients])))[0]

    assert score(np.add(before, rises)) >= score(before) - 1e-6
