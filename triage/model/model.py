"""The local model: the pieces of a model file, bound to the configuration whose labels they score."""

from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from triage.config import Config
from triage.config.labels import Label
from triage.model.encoder import Encoder
from triage.model.features import key_of
from triage.model.index import Index
from triage.model.migration import CorrectedScorer, Correction, migrated
from triage.model.opinion import OpinionCurve, OwnCurves
from triage.model.scorer import Learned, Scorer
from triage.model.storage import Array, ModelError, damaged, pack, read_arrays, require, unpack
from triage.model.targets import Targets
from triage.support.errors import Warn
from triage.support.files import write_atomically

_STORED_PIECES = ("learned", "index", "new_labels", "own_words", "handled", "correction", "curves")

NOT_IN_USE = "Not in use"
_OUT_OF_USE = 0.3  # a label that can score no more than this is never added by its score
_COMMON = 0.02  # a label on at least this share of the issues is described as common


@dataclass(frozen=True)
class Model:
    """The pieces of a model file, any of which may be absent. It is immutable, so threads may share one."""

    learned: Learned | None = None
    index: Index | None = None
    new_labels: Array | None = None  # the areas that came into use after `labels.json` was written
    config: Config | None = None
    encoder: Encoder | None = None  # never stored: the configuration names it
    own_words: Array | None = None  # the keys of the usual words in the history's other languages than English
    handled: Array | None = None  # how many of the history's issues maintainers dealt with, even if none got a label
    correction: Correction | None = None  # only a model that began in format 2 has one
    curves: OwnCurves | None = None  # one for each language model that `learn` has measured

    def for_config(self, config: Config) -> Self:
        """The model that scores this configuration's labels, and the new ones that still fit its patterns."""
        return replace(self, config=config.with_areas(() if self.new_labels is None else self.new_labels.tolist()))

    def with_encoder(self, encoder: Encoder | None) -> Self:
        """Return the model with a sentence encoder from `load_encoder`, so that it also compares meanings."""
        return replace(self, encoder=encoder.reusing(self.index.vectors) if encoder and self.index else encoder)

    @cached_property
    def scorer(self) -> Scorer:
        if self.config is None:
            raise RuntimeError("A loaded model needs for_config() before it can score.")
        learned = self.learned
        if learned and self.lacks_its_encoder:
            learned = replace(learned, linear=replace(learned.linear, embedding=None))
        targets = Targets.of(self.config, learned.issue_types if learned else ())
        handled = 0 if self.handled is None else int(self.handled)
        if learned and self.correction and not self.lacks_its_encoder:
            return CorrectedScorer(learned, targets, handled, self.correction, self.config)
        return Scorer(learned, targets, handled)

    @cached_property
    def cutoffs(self) -> dict[str, float]:
        """The score from which each learned label is added."""
        return self.scorer.cutoffs(self.config.playbook.certainty.target_precision) if self.config else {}

    @property
    def lacks_its_encoder(self) -> bool:
        """Whether its weights were learned with a sentence encoder other than the one that it now has, if any."""
        weights = (self.learned.linear.embedding or self.correction) if self.learned else None
        return weights is not None and (self.encoder is None or self.encoder.identity != str(weights.encoder))

    @property
    def is_for_other_labels(self) -> bool:
        """Whether it was plainly trained for another configuration."""
        if self.learned is None or self.config is None:
            return False
        return 2 * len(self.scorer.taught) < min(len(Targets.of(self.config).names), len(self.learned.linear.targets))

    @property
    def own_curves(self) -> dict[str, OpinionCurve]:
        """Each measured language model's curve, by the model's name."""
        return self.curves.by_name() if self.curves else {}

    def has_seen(self, title: str) -> bool:
        """Whether an issue with this title was among those learned from."""
        return title_key(title) in self._seen

    def save(self, path: Path) -> None:
        write_atomically(path, pack({name: getattr(self, name) for name in _STORED_PIECES}))

    @cached_property
    def own_word_keys(self) -> frozenset[int]:
        return frozenset(() if self.own_words is None else self.own_words.tolist())

    @cached_property
    def _seen(self) -> frozenset[int]:
        return frozenset(self.learned.seen.tolist() if self.learned else ())


def load_model(path: Path) -> Model:
    """Load a model file of any format so far. Call `for_config` on the result before scoring.

    Raises `ModelError` when the file is missing, damaged or of a newer format.
    """
    arrays = read_arrays(path)
    try:
        arrays = migrated(arrays)
        require({name.partition(".")[0] for name in arrays} <= {"format_version", *_STORED_PIECES}, "pieces")
        return unpack(arrays, Model)
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        raise damaged(path, error) from None


def stored_models(*paths: Path | None, warn: Warn = lambda _: None) -> Iterator[Model]:
    """Load those of the model files that exist and can be read."""
    for path in dict.fromkeys(path for path in paths if path and path.exists()):
        try:
            yield load_model(path)
        except ModelError:
            warn(f"{path} is no model that this release can read, so it is left out of the comparison.")


def stored_curves(*paths: Path | None) -> dict[str, OpinionCurve]:
    """The language models' curves in those files. Where two files have one, the first file's is kept."""
    return dict(ChainMap(*(model.own_curves for model in stored_models(*paths))))


def title_key(title: str) -> int:
    return key_of(" ".join(title.split()))


def with_usage(config: Config, model: Model) -> Config:
    """Note in the labels' descriptions which are common and which are not in use, for a language model to read."""
    if model.config is None:
        return config

    def described(label: Label) -> Label:
        if label.name not in config.proposable or config.queue_of(label.name):
            return label
        if model.scorer.in_use(label.name) <= _OUT_OF_USE:
            return label.model_copy(update={"description": NOT_IN_USE})
        share = model.scorer.share_given(label.name)
        text = f"{label.description.removesuffix('.')} (on {share:.0%} of issues)".strip()
        return label.model_copy(update={"description": text}) if share >= _COMMON else label

    return replace(config, labels={key: described(label) for key, label in config.labels.items()})
