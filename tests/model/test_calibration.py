import numpy as np

from triage.model.calibration import BINS, lowest_cutoff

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
