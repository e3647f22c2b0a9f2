import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from triage.model.calibration import BINS, SIGNALS, Calibration, lowest_cutoff
from triage.model.keywords import Mentions

MIDDLES = (np.arange(BINS) + 0.5) / BINS


def test_a_higher_target_never_lowers_the_cutoff():
    cutoffs = [lowest_cutoff(target) for target in np.linspace(0, 1, 21)]
    assert cutoffs == sorted(cutoffs)
    assert (cutoffs[0], cutoffs[16], cutoffs[-1]) == (0, 0.6, 1)


def test_a_label_that_was_often_wrong_needs_a_higher_score():
    predicted = np.full(BINS, 100.0)
    assert lowest_cutoff(0.8, predicted, 0.9 * predicted * MIDDLES) > lowest_cutoff(0.8, predicted, predicted * MIDDLES)


def test_one_lucky_guess_moves_nothing():
    predicted = np.eye(BINS)[2]
    assert lowest_cutoff(0.8, predicted, predicted) == lowest_cutoff(0.8)


def test_easy_cases_do_not_pay_for_wild_guesses():
    predicted = 10_000 * np.eye(BINS)[-1]
    assert lowest_cutoff(0.8, predicted, predicted) == 0.4


@settings(derandomize=True, max_examples=100)
@given(
    coefficients=st.lists(st.floats(-6, 6), min_size=SIGNALS, max_size=SIGNALS),
    before=st.tuples(st.floats(-2, 2), st.floats(0, 0.5), st.floats(0, 0.5)),
    rises=st.tuples(*[st.floats(0, 0.5)] * 3),
    has_body=st.booleans(),
)
def test_a_higher_margin_or_a_mention_never_lowers_a_score_whatever_was_fitted(coefficients, before, rises, has_body):
    counts = np.zeros((1, BINS))
    calibration = Calibration(np.zeros(1, dtype=int), np.array([coefficients]), counts, counts)

    def score(values):
        margin, title, body = np.array(values)[:, None]
        return calibration.probabilities(margin, Mentions(np.zeros(1), title, body), has_body)[0]

    assert score(np.add(before, rises)) >= score(before) - 1e-9
