"""Builds triage/classify/suspicion.npz: python -m benchmarks.suspicion tests/data/questions.jsonl

Each example is labelled as a whole, "harmless" or "fault", and the fit works out which words make it a fault.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import expit

from triage.classify.clauses import clauses
from triage.classify.question import PRIOR, SUSPICION_FILE, features
from triage.model.features import key_of
from triage.model.storage import Array
from triage.read.sentences import sentences

_PENALTY = 0.3  # on the squares of the weights; chosen on held-out batches


def fit(examples: Sequence[dict[str, str]]) -> dict[int, float]:
    """The weight of each feature, by its hash. An example is a fault if any of its words is suspect."""
    owners, words = zip(*((place, word) for place, each in enumerate(examples) for word in _words(each)), strict=True)
    is_fault = np.array([example["is"] == "fault" for example in examples])
    columns: dict[int, int] = {}
    cells = [(row, columns.setdefault(key_of(name), len(columns))) for row, word in enumerate(words) for name in word]
    table, owner = csr_matrix((np.ones(len(cells)), tuple(zip(*cells, strict=True)))), np.array(owners)

    def loss(weights: Array) -> tuple[float, Array]:
        log_odds = PRIOR + table @ weights
        surprise = np.bincount(owner, np.logaddexp(0, log_odds)) + 1e-9  # minus the log of "no word is suspect"
        total = np.where(is_fault, -np.log(-np.expm1(-surprise)), surprise).sum()
        slopes = np.where(is_fault, np.exp(-surprise) / np.expm1(-surprise), 1)[owner] * expit(log_odds)
        return total + _PENALTY * weights @ weights / 2, table.T @ slopes + _PENALTY * weights

    best = minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B", options={"maxiter": 100})
    return dict(zip(columns, best.x.tolist(), strict=True))


def _words(example: dict[str, str]) -> Iterator[list[str]]:
    for place in ("title", "body"):
        for sentence in sentences(example.get(place, "")):
            for clause in clauses(sentence, is_title=place == "title"):
                yield from features(clause)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    fitted = fit([json.loads(line) for line in parser.parse_args().file.read_bytes().splitlines()])
    keys, values = np.array(list(fitted), np.uint32), np.array(list(fitted.values()), np.float16)
    np.savez_compressed(SUSPICION_FILE, features=keys, weights=values)
