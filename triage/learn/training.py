"""Trains a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from triage.config import Config
from triage.issue import Issue
from triage.learn.history import read_history
from triage.model.features import hashes, terms
from triage.model.model import Linear, Model
from triage.read.parts import read_parts


@dataclass(frozen=True)
class LearningReport:
    issues: int

    def lines(self) -> list[str]:
        return [f"Learned from {self.issues:,} issues."]


def learn(
    files: Sequence[Path], config: Config, model_path: Path, *, index: bool = True, force: bool = False
) -> LearningReport:
    issues = read_history(files)
    train(issues, config, index=index).save(model_path)
    return LearningReport(len(issues))


def train(issues: Sequence[Issue], config: Config, *, index: bool) -> Model:
    from scipy.sparse import csr_array
    from sklearn.preprocessing import normalize
    from sklearn.svm import LinearSVC

    found = [terms(read_parts(i.title, i.body, config.playbook.project.environment_markers)) for i in issues]
    keys, columns, counts = np.unique(hashes([t for f in found for t in f]), return_inverse=True, return_counts=True)
    starts = np.cumsum([0, *map(len, found)]).astype(np.int32)
    idf = np.log(len(issues) / counts) + 1
    values = np.array([v for f in found for v in f.values()]) * idf[columns]
    kept = np.sort(np.argsort(-counts, kind="stable")[:18000])
    matrix = normalize(csr_array((values, columns.astype(np.int32), starts))[:, kept])
    given = [{config.queue_of(name) or "" for name in i.labels} | set(map(config.canonical, i.labels)) for i in issues]
    with_area = np.array([any(map(config.is_area, names)) for names in given])
    targets, weights, biases = [], [], []
    for name in config.proposable:
        truth = np.array([name in names for names in given])
        rows = with_area if config.is_area(name) else np.ones(len(issues), dtype=bool)
        if 3 <= truth.sum() < rows.sum():
            fit = LinearSVC(C=0.5, tol=0.01, dual=True, random_state=0).fit(matrix[rows], truth[rows])
            targets.append(name)
            weights.append(np.clip(np.rint(fit.coef_[0] * 32), -127, 127).astype(np.int8))
            biases.append(fit.intercept_[0] * 4 + 0.4)
    seen = hashes([" ".join(issue.title.split()) for issue in issues])
    linear = Linear(
        np.array(targets), keys[kept], idf[kept].astype(np.float16), np.array(weights).T.copy(), np.array(biases), seen
    )
    return Model(linear if targets else None, config)
