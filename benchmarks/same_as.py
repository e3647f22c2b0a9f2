"""Builds triage/bundled/same_as.json: python -m benchmarks.same_as --project ISSUES ANSWERS CONFIG [--project ...]

The arguments are those of `benchmarks.opinion`, and CONFIG has an index. It prints cross-validated figures.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from triage.assemble import choose_model
from triage.config import load_config
from triage.config.playbook import RelatedIssues
from triage.decide.duplicates import likely
from triage.issue import Related
from triage.model.duplicates.finder import Finder, first_few
from triage.model.duplicates.judging import CURVE_FILE, MOST_OFFERED, confidences, judged, offers
from triage.model.opinion import OpinionCurve
from triage.model.training.opinion import fit_weights
from triage.read.facts import Facts
from triage.read.history import as_arrived, read_history

_FOLDS = 5


class Example(NamedTuple):
    project: str
    number: int
    related: Sequence[Related]
    same_as: dict[int, float]
    pointed: set[int]  # the issues that maintainers pointed to


def examples(issues: Path, answers: Path, folder: Path) -> Iterator[Example]:
    config = load_config(folder)
    model = choose_model(config, None, print)
    find = Finder(model.index, model.encoder, MOST_OFFERED)
    answered = {row["number"]: row["answer"] for row in map(json.loads, answers.read_bytes().splitlines())}
    for issue in read_history([issues]):
        if issue.number in answered:
            related = find(Facts(as_arrived(issue), config.playbook))
            same_as = confidences(answered[issue.number].get("same_as"), dict(offers(related, config.playbook)))
            yield Example(issues.name, issue.number, related, same_as, issue.pointed_to)


def fit(seen: Sequence[Example]) -> OpinionCurve:
    rows = [
        (each.number, other.chance, 1, each.same_as[other.number], False, other.number in each.pointed)
        for each in seen
        for other in each.related
        if other.number in each.same_as
    ]
    return fit_weights(np.array(rows))


def figures(seen: Sequence[Example], folds: Sequence[object]) -> str:
    """Each issue is judged with a curve that was fitted without its fold."""
    curves = {out: fit([each for each, fold in zip(seen, folds, strict=True) if fold != out]) for out in set(folds)}
    hits: dict[str, list[bool]] = {"offered": [], "first": [], "named": [], "confirmed": []}
    for each, fold in zip(seen, folds, strict=True):
        related = first_few(judged(each.related, each.same_as, curves[fold]))
        named = {other.number for other in likely(related, RelatedIssues())}
        hits["named"].append(bool(named))
        hits["confirmed"] += [bool(named & each.pointed)] if named else []
        if each.pointed:
            hits["offered"].append(not each.pointed.isdisjoint(each.same_as))
            hits["first"].append(any(other.number in each.pointed for other in related[:1]))
    return ", ".join(f"{name} {sum(each)} of {len(each)}" for name, each in hits.items())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", nargs=3, type=Path, action="append", required=True)
    projects = parser.parse_args().project
    found = [each for project in projects for each in examples(*project)]
    curve = fit(found)
    CURVE_FILE.write_text(json.dumps({"unnamed": curve.unnamed, "named": curve.named}) + "\n")
    print("By five folds:", figures(found, [each.number % _FOLDS for each in found]))
    if len(projects) > 1:
        print("By project:", figures(found, [each.project for each in found]))
