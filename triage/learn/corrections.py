"""Learns, on held-out issues, how far each cue and each queue should move the model's log-odds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from triage.classify.hints import Hint
from triage.learn.answers import Answers
from triage.model.corrections import Corrections
from triage.model.keywords import CLAIM_CHANCE, logistic
from triage.model.storage import Array
from triage.model.targets import Group

_LEAST_FIRINGS = 5  # a cue that history has seen less often keeps its stated weight
_GAIN_SPREAD = 0.5  # how far a gain is expected to lie from 1, the stated weight
_SHIFT_SPREAD = 0.5  # how far a queue is expected to move an area's log-odds
_FEW_CLAIMS = 10  # from this many titles with a label's keyword on, the learned weights speak for it alone
_ASSUMED_CLAIMS = 4  # claims of the usual reliability with which every label starts


@dataclass(frozen=True)
class HeldOut:
    """The issues that calibration learns from. A table has a row for each issue and a column for each target."""

    names: Array
    groups: Array
    answers: Answers
    importance: Array
    hints: Sequence[Sequence[Hint]]
    claimed: Array


def fit_corrections(log_odds: Array, held_out: HeldOut) -> tuple[Corrections, Array, Array]:
    """Return the corrections, an offset for each target's log-odds, and the held-out probabilities with both.

    A telling cue raises its label where it fires, so the label must start lower where it does not.
    """
    answers, is_queue = held_out.answers, held_out.groups == Group.QUEUE
    keys, hints = _hint_table(held_out)
    # The first input is a constant, which may shift any target. The others are the queues, which may shift the areas.
    inputs = np.column_stack([np.ones(len(log_odds), dtype=np.float32), logistic(log_odds[:, is_queue])])
    may_shift = np.ones((inputs.shape[1], len(is_queue)), dtype=bool)
    may_shift[1:] = held_out.groups == Group.AREA
    weights = answers.known * held_out.importance[:, None]
    usual = np.concatenate([np.ones(len(keys)), np.zeros(may_shift.size)])
    spread = np.where(np.arange(len(usual)) < len(keys), _GAIN_SPREAD, _SHIFT_SPREAD)

    def unpacked(values: Array) -> tuple[Array, Array]:
        gains, shifts = np.split(values.astype(np.float32), [len(keys)])
        return gains, shifts.reshape(-1, len(is_queue)) * may_shift

    def corrected(values: Array) -> Array:
        gains, shifts = unpacked(values)
        total: Array = log_odds + inputs @ shifts + (hints @ gains).reshape(log_odds.shape)
        return total

    def loss_and_slope(values: Array) -> tuple[float, Array]:
        """The logistic loss, with a penalty for leaving the usual values."""
        chances = logistic(corrected(values))
        of_truth = np.maximum(np.where(answers.given, chances, 1 - chances), 1e-7)
        errors = (chances - answers.given) * weights
        slope = np.concatenate([hints.T @ errors.ravel(), (inputs.T @ errors * may_shift).ravel()])
        distance = (values - usual) / spread
        loss = distance @ distance / 2 - (weights * np.log(of_truth)).sum(dtype=np.float64)
        return float(loss), slope + distance / spread

    bounds = [(0 if place < len(keys) else None, None) for place in range(len(usual))]
    best = minimize(loss_and_slope, usual, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 40}).x
    gains, shifts = unpacked(best)
    corrections = Corrections(keys, gains, shifts[1:], _claim_chances(held_out))
    return corrections, shifts[0], np.maximum(logistic(corrected(best)), held_out.claimed * corrections.claim_chances)


def _hint_table(held_out: HeldOut) -> tuple[Array, csr_array]:
    """The keys of the cues that fired often enough, and a table with a column for each and a row for each answer."""
    known, columns = held_out.answers.known, {name: column for column, name in enumerate(held_out.names.tolist())}
    fired = [
        (row * len(columns) + columns[hint.label], hint)
        for row, hints in enumerate(held_out.hints)
        for hint in hints
        if hint.label in columns and known[row, columns[hint.label]]
    ]
    uses = Counter(hint.key for _, hint in fired)
    keys = np.array(sorted(key for key, count in uses.items() if count >= _LEAST_FIRINGS), dtype=np.uint32)
    fired = [(cell, hint) for cell, hint in fired if uses[hint.key] >= _LEAST_FIRINGS]
    cells = np.array([cell for cell, _ in fired], dtype=int)
    places = np.searchsorted(keys, np.array([hint.key for _, hint in fired], dtype=np.uint32))
    values = np.array([hint.log_odds for _, hint in fired], dtype=np.float32)
    return keys, csr_array((values, (cells, places)), shape=(known.size, len(keys)))


def _claim_chances(held_out: HeldOut) -> Array:
    """How often a title that claims a label is right, for the labels that few titles have claimed."""
    claimed = held_out.claimed > 0
    claims, right = (claimed & held_out.answers.known).sum(axis=0), (claimed & held_out.answers.given).sum(axis=0)
    chances = (right + _ASSUMED_CLAIMS * CLAIM_CHANCE) / (claims + _ASSUMED_CLAIMS)
    return np.where(claims < _FEW_CLAIMS, chances, 0).astype(np.float32)
