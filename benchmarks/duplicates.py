"""Fits the general weights for duplicates, and cross-validates them: python -m benchmarks.duplicates FOLDER FILE

FILE is a history that records duplicates, and FOLDER the configuration that `triage learn` was run on with it.
The printed weights belong in triage/model/duplicates/weights.py.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.figure import Figure
from triage.assemble import choose_model
from triage.config import load_config
from triage.learn import read_history
from triage.learn.duplicates import Search, fit_weights, has_older_original, searches
from triage.learn.history import oldest_first
from triage.model.duplicates import Finder
from triage.model.duplicates.finder import MOST_RELATED

_FOLDS = 3  # stretches of time, each with a third of the duplicates
_ONE_OTHER_IN = 3  # of the issues with no recorded original
_OTHERS_COUNT = 0.1  # each of those beside a duplicate, so that the two kinds weigh about the same in all


def cross_validate(found: list[Search], cutoff: float) -> Iterator[Figure]:
    is_duplicate = np.array([search.is_duplicate for search in found])
    folds = np.minimum(np.cumsum(is_duplicate) * _FOLDS // is_duplicate.sum(), _FOLDS - 1)
    fitted = [
        fit_weights([found[row] for row in np.flatnonzero(folds != fold)], _OTHERS_COUNT) for fold in range(_FOLDS)
    ]
    recalled, named, right = (np.zeros(len(found), dtype=int) for _ in range(3))
    for row, (search, fold) in enumerate(zip(found, folds, strict=True)):
        best = np.argsort(-search.evidence @ np.array(fitted[fold].ranking))[:MOST_RELATED]
        likely = best[fitted[fold].chances(search.evidence)[best] >= cutoff]
        recalled[row], named[row], right[row] = (
            search.is_original[best].any(),
            len(likely),
            search.is_original[likely].sum(),
        )
    recall, precision = recalled[is_duplicate].mean(), right.sum() / named[is_duplicate].sum()
    yield Figure(f"Original among five, for {is_duplicate.sum()} duplicates", f"{recall:.3f}", "0.57", recall >= 0.57)
    others = named[~is_duplicate].astype(bool).mean()
    measured = f"{right.sum()} of {named[is_duplicate].sum()} named; one is named for {others:.1%} of the other issues"
    yield Figure("Original named as likely", measured, "100, and 7 in 10", right.sum() >= 100 and precision >= 0.7)


def main(arguments: list[str]) -> None:
    if len(arguments) != 2:
        sys.exit(__doc__)
    config = load_config(Path(arguments[0]))
    model, history = choose_model(config, None, sys.exit), oldest_first(read_history([Path(arguments[1])]))
    issues = [issue for place, issue in enumerate(history) if has_older_original(issue) or place % _ONE_OTHER_IN == 0]
    for name, encoder in (("WITH_ENCODER", model.encoder), ("WORDS_ALONE", None)):
        found = searches(Finder(model.index, encoder), issues, config)
        print(f"{name} = {fit_weights(found, _OTHERS_COUNT)}")
        print(*cross_validate(found, config.playbook.related.duplicate_chance), sep="\n", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
