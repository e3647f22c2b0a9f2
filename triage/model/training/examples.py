"""The issues that a history can teach from, each with its features as it arrived."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from triage.config import Config
from triage.cores import on_every_core
from triage.issue import Issue
from triage.model.encoder import Encoder
from triage.model.features import BLOCKS, Features
from triage.model.featuriser import Featuriser
from triage.model.storage import Array
from triage.model.targets import Group, Targets
from triage.model.training.answers import Answers
from triage.model.training.matrices import body_weights
from triage.read.facts import Facts
from triage.read.history import as_arrived, oldest_first

_RECENCY = 1.4  # the newest issue counts e^1.4, or four, times as much as the first
_LONG_HISTORY = 3000  # issues; a shorter history needs its old issues, so recency counts for less
_MACHINE_FILED = 0.4  # the weight of an issue that CI opened, since those are many and alike
_SKEW_CORRECTION = 0.6  # how far the queues of issues with code are weighted towards those of all issues


@dataclass(frozen=True)
class Examples:
    """Parallel lists and tables with an entry for each issue, oldest first."""

    targets: Targets
    titles: list[str]
    features: list[Features]
    answers: Answers
    importance: Array  # how much each issue counts

    @classmethod
    def of(cls, history: Sequence[Issue], config: Config, encoder: Encoder | None = None) -> Self:
        history = oldest_first(history)
        issue_types = {name.casefold(): name for issue in history if (name := issue.issue_type)}
        targets = Targets.of(config, sorted(issue_types.values()))
        answers = Answers.of(history, config, targets)
        rows = np.flatnonzero((answers.is_known | answers.left_on).any(axis=1))
        issues, answers, featuriser = [history[row] for row in rows], answers[rows], Featuriser(config, encoder)
        arrivals = (Facts(as_arrived(issue), config.playbook) for issue in issues)
        features = list(on_every_core(lambda facts: featuriser.describe(facts).features, arrivals))
        importance = _importance(issues, features, answers.given[:, targets.groups == Group.QUEUE], config)
        return cls(targets, [issue.title for issue in issues], features, answers, importance)

    def __len__(self) -> int:
        return len(self.features)


def _importance(issues: Sequence[Issue], features: Sequence[Features], queues: Array, config: Config) -> Array:
    """Weigh each issue for training. The use of labels drifts, so newer issues count for more."""
    if not issues:
        return np.zeros(0, dtype=np.float32)
    numbers = np.array([issue.number for issue in issues], dtype=float)
    newness = (numbers - numbers[0]) / max(numbers[-1] - numbers[0], 1) * min(len(issues) / _LONG_HISTORY, 1)
    machine_filed = [issue.title.startswith(config.playbook.project.protected_titles) for issue in issues]
    weights = np.exp(_RECENCY * newness) * np.where(machine_filed, _MACHINE_FILED, 1)
    weights *= _against_skew(features, queues, weights)
    weights *= body_weights(np.array([each.has_body for each in features]))
    return np.asarray(weights / weights.mean(), dtype=np.float32)


def _against_skew(features: Sequence[Features], queues: Array, weights: Array) -> Array:
    """Reweigh the issues with code so that their queues are spread more like those of all issues.

    If a history kept scripts mainly for one queue, a model would otherwise send every script there.
    """
    is_code = np.array([block.part in ("code", "errors") for block in BLOCKS])
    with_code = np.array([is_code[each.terms.blocks].any() for each in features])
    if not (queues.any() and with_code.any()):
        return np.ones(len(features))
    queue = queues.argmax(axis=1)
    overall = np.bincount(queue, weights) / weights.sum()
    there = (np.bincount(queue, weights * with_code) + 3) / (weights @ with_code)
    return np.where(with_code, (overall / there)[queue] ** _SKEW_CORRECTION, 1)
