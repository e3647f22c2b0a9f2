"""What a history can teach: each issue's features, and its answer for each target: yes, no, or nothing.

An issue is *handled* once a person has added a label to it, or it is closed. A handled issue is a yes for the labels
that people gave it, and a no for the others. It says nothing of a label that its form or a bot had put on already.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from triage.config import Config
from triage.issue import Issue
from triage.model.encoder import Encoder
from triage.model.features import BLOCKS, Features, Terms, Vocabulary
from triage.model.featuriser import Featuriser
from triage.model.storage import Array, SparseTable
from triage.model.targets import GENERAL, Group, Targets, issue_type_target, meanings_of
from triage.read.facts import Facts
from triage.read.history import as_arrived, oldest_first
from triage.support.parallel import on_every_core

_CHUNK = 20_000  # issues counted at a time, which bounds the memory
_BODY_WEIGHT = 3  # the weight of an issue with a body among issues that mostly have none
_RARITY_POWER = 0.6  # softens the inverse document frequency

_RECENCY = 1.4  # the newest issue counts e^1.4, or four, times as much as the first
_LONG_HISTORY = 3000  # issues; a shorter history needs its old issues, so recency counts for less
_MACHINE_FILED = 0.4  # the weight of an issue that CI opened, since those are many and alike
_SKEW_CORRECTION = 0.6  # how far the queues of issues with code are weighted towards those of all issues


@dataclass(frozen=True)
class Answers:
    """Tables with a row for each issue and a column for each target."""

    given: Array  # a person added it after the issue had arrived
    is_known: Array  # the answer is a yes or a no
    left_on: Array  # a bot added it, and the people who handled the issue let it stay
    taken_off: Array  # a person removed it, which is a no

    @classmethod
    def of(cls, issues: Sequence[Issue], config: Config, targets: Targets) -> Self:
        columns = {name: column for column, name in enumerate(targets.names)}
        meanings = cache(lambda label: meanings_of(label, config))

        def table(marks: Iterable[tuple[Iterable[str], str | None]], *, implied: bool = True) -> Array:
            """Turn each issue's labels and issue type into a row of the targets that they stand for."""
            rows = np.zeros((len(issues), len(columns)), dtype=bool)
            for row, (labels, issue_type) in enumerate(marks):
                names = [*labels, issue_type_target(issue_type)] if issue_type else labels
                meant = (target for name in names for target in meanings(name)[: None if implied else 1])
                rows[row, [columns[target] for target in meant if target in columns]] = True
            return rows

        theirs = table((each.peoples_labels, each.peoples_type) for each in issues)
        arrived = table((each.opening_labels, each.opening_type) for each in issues)
        guessed = table((each.history.unjudged_labels, each.history.bots_type) for each in issues)
        removed = table(((each.history.removed_labels, each.history.removed_type) for each in issues), implied=False)
        taken_off = removed & ~arrived & ~theirs
        is_handled = np.array([issue.was_handled for issue in issues], dtype=bool)
        if GENERAL in targets.names:
            queues, general = targets.groups == Group.QUEUE, targets.names.index(GENERAL)
            guessed[:, general] = (guessed & ~theirs)[:, queues].any(axis=1)
            theirs[:, general] = is_handled & ~(theirs | guessed)[:, queues].any(axis=1)
        # The bot never changes an issue type, so an issue that came with one has nothing to teach about them.
        arrived[np.ix_([bool(issue.opening_type) for issue in issues], targets.groups == Group.ISSUE_TYPE)] = True
        was_open = is_handled[:, None] & ~arrived
        given = was_open & theirs
        is_known = given | taken_off | (was_open & ~guessed)
        sub_queues = targets.groups == Group.SUB_QUEUE  # which are scored within their queue
        is_known[:, sub_queues] &= theirs[:, sub_queues].any(axis=1, keepdims=True)
        return cls(given, is_known, was_open & guessed & ~given, taken_off)

    def __getitem__(self, place: Array | slice | tuple[slice, Array]) -> Self:
        return type(self)(*(table[place] for table in vars(self).values()))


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
        features = list(on_every_core(lambda batch: [each.features for each in featuriser.describe(batch)], arrivals))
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
    has_body = np.array([each.has_body for each in features])
    if has_body.mean() < 0.5:  # new issues will have a body, so the few old ones that do count for more
        weights[has_body] *= _BODY_WEIGHT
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


def frequencies(issues: Sequence[Terms]) -> tuple[Array, Array]:
    """Every key in ascending order, and the number of issues that have it."""
    keys: Array = np.zeros(0, dtype=np.uint32)
    counts: Array = np.zeros(0)
    for start in range(0, len(issues), _CHUNK):
        found = np.concatenate([terms.distinct_keys for terms in issues[start : start + _CHUNK]])
        new_keys, new_counts = np.unique(found, return_counts=True)
        keys, places = np.unique(np.concatenate([keys, new_keys]), return_inverse=True)
        counts = np.bincount(places, np.concatenate([counts, new_counts]))
    return keys, counts


def most_used(counts: Array, least: int, most: int) -> Array:
    """Return, in ascending order, the places of up to `most` of the highest counts that reach `least`."""
    return np.sort(np.argsort(-counts, kind="stable")[: min(most, int((counts >= least).sum()))])


def common_terms(issues: Sequence[Terms], most: int) -> Vocabulary | None:
    """Make a vocabulary of the commonest terms. Returns None when no two issues share a term."""
    keys, counts = frequencies(issues)
    kept = most_used(counts, 2, most)
    rarity = (np.log(len(issues) / counts[kept]) + 1) ** _RARITY_POWER
    return Vocabulary(keys[kept], rarity.astype(np.float16)) if len(kept) else None


def stack(vectors: Iterable[tuple[Array, Array]], width: int) -> csr_array:
    columns, values = [np.zeros(0, dtype=np.int32)], [np.zeros(0, dtype=np.float32)]
    for places, numbers in vectors:
        columns.append(places.astype(np.int32))
        values.append(numbers)
    starts = np.cumsum(list(map(len, columns)), dtype=np.int32)
    return csr_array((np.concatenate(values), np.concatenate(columns), starts), shape=(len(starts) - 1, width))


def as_table(matrix: csr_array) -> SparseTable:
    columns = matrix.indices.astype(np.min_scalar_type(matrix.shape[1]))
    return SparseTable(matrix.indptr.astype(np.int32), columns, matrix.data)
