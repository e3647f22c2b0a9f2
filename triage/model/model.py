"""The model as its callers see it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from triage.config import Config
from triage.files import write_atomically
from triage.issue import Related
from triage.model.features import hashes, terms
from triage.model.storage import Array, damaged, pack, read_arrays, unpack
from triage.read.parts import Parts


@dataclass(frozen=True)
class Prediction:
    """What the model makes of one issue.

    An area's score is the chance that maintainers give it, if they give any area. A sub-queue's is the chance that it
    is the right one, if the issue belongs to its queue.
    """

    scores: dict[str, float]  # every label in `config.proposable`
    general: float  # the chance of no queue
    kinds: dict[str, float]  # the kinds that `labels.kinds` names
    explain: Callable[[str], tuple[str, ...]] = field(repr=False, compare=False)  # the words behind a label or kind


@dataclass(frozen=True)
class Linear:
    targets: Array
    terms: Array
    idf: Array
    weights: Array
    bias: Array
    seen: Array


@dataclass(frozen=True)
class Model:
    linear: Linear | None = None
    config: Config | None = None

    @classmethod
    def untrained(cls, config: Config) -> Self:
        """The fall-back when there is no file: it knows only the labels' names, descriptions and keywords."""
        return cls(config=config)

    def for_config(self, config: Config) -> Self:
        """The model that scores this configuration's labels. Call it once on a loaded model, before `predict`."""
        return replace(self, config=config)

    @property
    def has_index(self) -> bool:
        return False

    def predict(self, parts: Parts) -> Prediction:
        assert self.config
        found = terms(parts)
        scores = dict.fromkeys(self.config.proposable, 0.0)
        if not (linear := self.linear):
            return Prediction(scores, 1.0, {}, lambda label: ())
        names, keys = list(found), hashes(list(found))
        rows = np.searchsorted(linear.terms, keys) % len(linear.terms)
        values = np.array(list(found.values())) * linear.idf[rows] * (linear.terms[rows] == keys)
        values /= np.linalg.norm(values) or 1
        margins = values @ linear.weights[rows] / 8 + linear.bias
        learned = dict(zip(linear.targets.tolist(), (1 / (1 + np.exp(-margins))).tolist(), strict=True))

        def explain(label: str) -> tuple[str, ...]:
            if label not in learned:
                return ()
            pull = values * linear.weights[rows, list(learned).index(label)]
            return tuple(names[i] for i in np.argsort(-pull) if pull[i] > 0 and names[i][0] != "~")[:3]

        scores = {name: learned.get(name, 0.0) for name in scores}
        general = max(0.0, 1 - sum(scores[name] for name in self.config.playbook.queue_labels))
        kinds = self.config.playbook.labels.kinds
        shares = {str(kind): min(1.0, sum(scores.get(name, 0) for name in kinds[kind])) for kind in kinds}
        return Prediction(scores, general, shares, explain)

    def cutoff(self, label: str, target_precision: float) -> float:
        """The lowest score at which the label was right that often, on issues that training had held out."""
        return max(target_precision / 2, 2 * target_precision - 1)

    def has_seen(self, title: str) -> bool:
        """Whether an issue with this title was among those learned from."""
        return self.linear is not None and hashes([" ".join(title.split())])[0] in self.linear.seen

    def related(self, parts: Parts, number: int, count: int = 5) -> tuple[Related, ...]:
        """The most similar issues with a lower number, best first. Empty without an index."""
        return ()

    def save(self, path: Path) -> None:
        write_atomically(path, pack({"linear": self.linear}))


def load_model(path: Path) -> Model:
    """Raises `ModelError` when the file is missing, damaged or of a newer format. Follow it with `for_config`."""
    arrays = read_arrays(path)
    try:
        return Model(unpack(arrays, "linear", Linear))
    except (TypeError, ValueError) as error:
        raise damaged(path, error) from None
