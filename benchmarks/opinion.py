"""Builds triage/bundled/opinion.json: python -m benchmarks.opinion --project ISSUES ANSWERS CONFIG [--project ...]

ISSUES is an export. Each line of ANSWERS has an issue's `number` and a language model's `answer` for it.
CONFIG is a configuration whose model has learned only from other issues.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np

from triage.assemble import choose_model
from triage.classify.llm.answer import ModelAnswer
from triage.classify.llm.classifier import named_in
from triage.classify.llm.grounding import ground
from triage.classify.local import LocalClassifier
from triage.config import load_config
from triage.model.opinion import CURVE_FILE, OpinionCurve
from triage.model.training.opinion import fit, rows_of
from triage.read.facts import Facts
from triage.read.history import as_arrived, read_history


def examples(issues: Path, answers: Path, folder: Path) -> Iterator[tuple[float, ...]]:
    """A row for each label that a handled issue could have been given, with the columns that `fit` names."""
    model = choose_model(load_config(folder), None, print)
    config = model.config
    assert config
    local = LocalClassifier(config, model)
    answered = {row["number"]: row["answer"] for row in map(json.loads, answers.read_bytes().splitlines())}
    for issue in read_history([issues]):
        if issue.number not in answered or not issue.was_handled:
            continue
        facts = Facts(as_arrived(issue), config.playbook)
        found, chooser = local.assess_with_chooser(facts)
        named = named_in(ground(ModelAnswer.model_validate(answered[issue.number]), found, facts, config), config)
        confidences = {name: label.confidence for name, label in named.items()}
        yield from rows_of(issue, config, model.scorer, chooser.chances, confidences)


def save(curve: OpinionCurve, path: Path) -> None:
    lines = (f'  "{name}": {json.dumps(numbers)}' for name, numbers in asdict(curve).items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", nargs=3, type=Path, action="append", required=True)
    save(fit(np.array([row for project in parser.parse_args().project for row in examples(*project)])), CURVE_FILE)
