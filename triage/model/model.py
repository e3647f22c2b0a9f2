"""The local model: loads a model file, and predicts an issue's labels, kind and gravity."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod
from pathlib import Path
from typing import Self

import numpy as np

from triage.assessment import Finding
from triage.config import Config
from triage.files import write_atomically
from triage.issue import Related
from triage.model.calibration import Calibration, lowest_cutoff
from triage.model.duplicates import Finder
from triage.model.encoder import Encoder
from triage.model.explanation import Explainer
from triage.model.features import BLOCKS, SHARES, Excerpt, Terms
from triage.model.index import Index
from triage.model.keywords import Keywords
from triage.model.linear import Linear
from triage.model.meaning import Meaning, MeaningBlend
from triage.model.resemblance import Resemblance
from triage.model.storage import Array, damaged, pack, read_arrays, require, unpack
from triage.model.targets import GENERAL, Targets, kind_target
from triage.model.words import key_of
from triage.read.parts import Parts

_STORED_PIECES = ("learned", "index", "gravity", "reproduction", "meaning")


@dataclass(frozen=True)
class Prediction:
    """What the model makes of one issue.

    An area's score is the chance that maintainers give it, if they give any area. A sub-queue's is the chance that it
    is the right one, if the issue belongs to its queue. An issue can be in two queues, so theirs need not add up to 1.
    """

    scores: dict[str, float]  # every label in `config.proposable`
    general: float  # the chance of no queue
    kinds: dict[str, float]  # the kinds that `labels.kinds` names and history has taught
    explain: Callable[[str], tuple[str, ...]] = field(repr=False, compare=False)  # the words behind a label or kind
    gravity: Finding | None = None  # that people will give it one of `labels.grave`; None if history never said
    needs_reproduction: Finding | None = None  # likewise for `labels.needs_reproduction`


@dataclass(frozen=True)
class Learned:
    """What history has taught about the labels."""

    linear: Linear
    calibration: Calibration
    seen: Array  # hashes of the titles learned from
    measured: Array  # the share right in `learn`'s time split and the number of issues behind it, or zeros

    def __post_init__(self) -> None:
        require(len(self.calibration.groups) == len(self.linear.targets) and self.measured.shape == (2,), "targets")


@dataclass(frozen=True)
class _Binding:
    """A configuration's targets, and where they are among the learned ones."""

    config: Config
    names: tuple[str, ...]
    keywords: Keywords
    columns: dict[str, int]  # each learned target's column in the weights
    places: Array  # the learned targets' positions in `names`
    learned_places: Array  # their columns in the weights, in the same order

    def prediction(self, chances: Array, explainer: Explainer) -> Prediction:
        playbook, scores = self.config.playbook, dict(zip(self.names, chances.tolist(), strict=True))
        general = scores[GENERAL] if GENERAL in self.columns else 1.0
        general *= prod(1 - scores[name] for name in playbook.queue_labels if name not in self.columns)
        taught = [kind for kind in playbook.labels.kinds if kind_target(kind) in self.columns]

        def explain(name: str) -> tuple[str, ...]:
            target = name if name in scores else kind_target(name)
            return explainer.explain(self.names.index(target), self.columns.get(target)) if target in scores else ()

        labels = {name: scores[name] for name in self.config.proposable}
        return Prediction(labels, general, {kind: scores[kind_target(kind)] for kind in taught}, explain)


@dataclass(frozen=True)
class Model:
    """The pieces of a model file, any of which may be absent. It is immutable, so threads may share one."""

    learned: Learned | None = None
    index: Index | None = None
    config: Config | None = None
    gravity: Resemblance | None = None
    reproduction: Resemblance | None = None
    meaning: Meaning | None = None
    encoder: Encoder | None = None  # never stored: the configuration names it

    @classmethod
    def untrained(cls, config: Config) -> Self:
        """Make the model that is used when there is no file. It knows the labels' names, descriptions and keywords."""
        return cls(config=config)

    def for_config(self, config: Config) -> Self:
        """The model that scores this configuration's labels. Call it once on a loaded model, before `predict`.

        A label that training never saw is scored as by `untrained`.
        """
        return replace(self, config=config)

    def with_encoder(self, encoder: Encoder | None) -> Self:
        """Return the model with a sentence encoder from `load_encoder`, so that it also compares meanings."""
        return replace(self, encoder=encoder.reusing(self.index.vectors) if encoder and self.index else encoder)

    @property
    def has_index(self) -> bool:
        return self.index is not None

    @property
    def is_for_other_labels(self) -> bool:
        """Whether it was plainly trained for another configuration."""
        if self.learned is None:
            return False
        names, known = self._binding.names, self._binding.columns
        return 2 * len(known) < min(len(names), len(self.learned.linear.targets))

    def predict(self, parts: Parts, signals: Mapping[str, float] | None = None) -> Prediction:
        """Score one issue. `signals` says how strongly the cues speak for each signal, such as `crash`."""
        binding, excerpt, learned = self._binding, Excerpt.of(parts), self.learned
        phrases = binding.keywords.find(excerpt)
        mentions = binding.keywords.mentions(phrases)
        chances, vector, terms = mentions.chances(), None, Terms.of(excerpt, BLOCKS)
        if learned:
            vector = learned.linear.vocabulary.weigh(terms, SHARES)
            mentions = mentions.moved(binding.places, binding.learned_places, len(learned.linear.targets))
            margins = learned.linear.margins(vector, mentions)
            calibrated = learned.calibration.probabilities(margins, mentions, bool(excerpt.body.strip()))
            chances[binding.places] = calibrated[binding.learned_places]
        if self._meaning_blend:
            chances = self._meaning_blend.correct(chances, excerpt)
        explainer = Explainer(excerpt, binding.keywords, phrases, learned.linear if learned else None, vector)
        prediction, names = binding.prediction(chances, explainer), binding.config.playbook.labels
        if self.gravity and names.grave:
            prediction = replace(prediction, gravity=self.gravity.judge(excerpt, terms, signals or {}))
        if self.reproduction and names.needs_reproduction and not excerpt.code:  # the cues judge a report with code
            prediction = replace(prediction, needs_reproduction=self.reproduction.judge(excerpt, terms, signals or {}))
        return prediction

    def cutoff(self, label: str, target_precision: float) -> float:
        """The lowest score from which the label was right that often, on issues that training had held out."""
        column = self.learned.linear.columns.get(label.casefold()) if self.learned else None
        if self.learned is None or column is None:
            return lowest_cutoff(target_precision)
        curves = self.learned.calibration
        return lowest_cutoff(target_precision, curves.predicted[column], curves.right[column])

    @property
    def cue_gains(self) -> Mapping[int, float]:
        """By how much history says that each cue's stated weight should be multiplied."""
        corrections = self.learned.calibration.corrections if self.learned else None
        return corrections.gains if corrections else {}

    def has_seen(self, title: str) -> bool:
        """Whether an issue with this title was among those learned from."""
        return title_key(title) in self._seen

    def related(self, parts: Parts, number: int, count: int = 5) -> tuple[Related, ...]:
        """The likeliest originals among the issues with a lower number, best first. Empty without an index."""
        return Finder(self.index, self.encoder).find(parts, number, count) if self.index else ()

    def save(self, path: Path) -> None:
        write_atomically(path, pack({name: getattr(self, name) for name in _STORED_PIECES}))

    @cached_property
    def _binding(self) -> _Binding:
        if self.config is None:
            raise RuntimeError("A loaded model needs for_config() before it can predict.")
        names = Targets.of(self.config).names
        learned = self.learned.linear.columns if self.learned else {}
        columns = {name: learned[name.casefold()] for name in names if name.casefold() in learned}
        places = np.array([place for place, name in enumerate(names) if name in columns], dtype=int)
        keywords = Keywords.of(self.config, names)
        return _Binding(self.config, names, keywords, columns, places, np.array(list(columns.values()), dtype=int))

    @cached_property
    def _meaning_blend(self) -> MeaningBlend | None:
        binding = self._binding
        if self.encoder is None:
            return None
        return MeaningBlend(self.encoder, self.meaning, binding.config, binding.names, binding.columns)

    @cached_property
    def _seen(self) -> frozenset[int]:
        return frozenset(self.learned.seen.tolist() if self.learned else ())


def title_key(title: str) -> int:
    return key_of(" ".join(title.split()))


def load_model(path: Path) -> Model:
    """Load a model file. Call `for_config` on the result before predicting.

    Raises `ModelError` when the file is missing, damaged or of a newer format.
    """
    arrays = read_arrays(path)
    try:
        require({name.partition(".")[0] for name in arrays} <= {"format_version", *_STORED_PIECES}, "pieces")
        return unpack(arrays, Model)
    except (IndexError, KeyError, TypeError, ValueError) as error:
        raise damaged(path, error) from None
