"""Builds triage/bundled/opinion.json: python -m benchmarks.opinion --project ISSUES ANSWERS CONFIG [--project ...]

ISSUES is an export. Each line of ANSWERS has an issue's `number` and a language model's `answer` for it.
CONFIG is a configuration whose model has learned only from other issues.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from triage.assemble import choose_model
from triage.classify.llm.answer import ModelAnswer
from triage.classify.llm.grounding import ground
from triage.classify.llm.labels import named_in, revisable
from triage.classify.local import LocalClassifier
from triage.config import load_config
from triage.model.calibration import BINS
from triage.model.opinion import CURVE_FILE, OpinionCurve
from triage.model.storage import Array
from triage.read.facts import Facts
from triage.read.history import as_arrived, read_history

_FOLDS = 5
_TRUSTING = (0.0, 1.0, 0.0, 0.0, 1.0)  # the fit starts from taking each classifier at its word
_NO_FALLING = ((None, None), (0, None), (None, None), (0, None), (0, None))


def examples(issues: Path, answers: Path, folder: Path) -> Iterator[tuple[float, ...]]:
    """A row for each label that a handled issue could have been given, with the columns that `fit` names."""
    model = choose_model(load_config(folder), None, print)
    config = model.config
    assert config
    local, names = LocalClassifier(config, model), revisable(config)
    answered = {row["number"]: row["answer"] for row in map(json.loads, answers.read_bytes().splitlines())}
    for issue in read_history([issues]):
        if issue.number not in answered or not issue.was_handled:
            continue
        facts = Facts(as_arrived(issue), config.playbook)
        found, chooser = local.assess_with_chooser(facts)
        named = named_in(ground(ModelAnswer.model_validate(answered[issue.number]), found, facts, config), config)
        for name in (name for name in names if not facts.issue.has_label(name)):
            inputs = chooser.chances[name], model.scorer.in_use(name), named[name].confidence if name in named else 0
            yield issue.number, *inputs, bool(config.queue_of(name)), issue.has_label(name)


def fit(rows: Array) -> OpinionCurve:
    """The curve, with a record in which each issue is scored by a curve that was fitted without it."""
    number, _, _, confidence, is_queue, given = rows.T
    scores, folds = np.zeros(len(rows)), number % _FOLDS
    for fold in range(_FOLDS):
        scores[folds == fold] = _curve(rows[folds != fold]).chances(*rows[folds == fold, 1:4].T)
    counted = (confidence > 0) & (is_queue == 0)  # no cut-off decides a queue
    predicted, right = (np.histogram(scores[each], BINS, (0, 1))[0] for each in (counted, counted & (given > 0)))
    return replace(_curve(rows), predicted=predicted.tolist(), right=right.tolist())


def _curve(rows: Array) -> OpinionCurve:
    def curve(weights: Array) -> OpinionCurve:
        return OpinionCurve(weights[:2].tolist(), weights[2:].tolist(), [], [])

    def loss(weights: Array) -> float:
        chances = curve(weights).chances(*rows[:, 1:4].T)
        return float(-np.log(np.where(rows[:, -1], chances, 1 - chances) + 1e-9).sum())

    return curve(minimize(loss, _TRUSTING, method="L-BFGS-B", bounds=_NO_FALLING).x.round(2))


def save(curve: OpinionCurve, path: Path) -> None:
    lines = (f'  "{name}": {json.dumps(numbers)}' for name, numbers in asdict(curve).items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", nargs=3, type=Path, action="append", required=True)
    save(fit(np.array([row for project in parser.parse_args().project for row in examples(*project)])), CURVE_FILE)
