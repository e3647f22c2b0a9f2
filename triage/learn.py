"""`learn`: train a model on a history, and keep the current one if that is better."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from triage.config import Config
from triage.errors import INSTALL_ADVICE, InputError, TriageError
from triage.issue import Issue
from triage.model import Model, ModelError, load_model
from triage.model.encoder import Encoder
from triage.model.targets import GRAVE
from triage.model.training.encoding import Progress, encoder_for_learning, silent
from triage.model.training.new_labels import new_labels
from triage.model.training.report import LearningReport
from triage.read.history import read_history, require_own_history

if TYPE_CHECKING:
    from triage.model.training.run import Training

__all__ = ["LearningReport", "learn", "read_history", "train"]

_NO_GRAVITY = "This history does not show which issues people find grave, so only plain statements of harm are flagged."


def train(issues: Sequence[Issue], config: Config, *, index: bool, encoder: Encoder | None = None) -> Model:
    """Train a model. The same issues and configuration give the same bytes. With too few, it has no weights."""
    return _training(issues, config, index, encoder, silent).model


def learn(
    files: Sequence[Path],
    config: Config,
    model_path: Path,
    *,
    index: bool = True,
    force: bool = False,
    progress: Progress = silent,
) -> LearningReport:
    """Learn from the files, and store the model at `model_path`.

    Unless `force` is set, the current model is kept if it measures better. That is the one at `model_path`, or else the
    configuration's.
    """
    if model_path.exists() and any(path.exists() and model_path.samefile(path) for path in files):
        raise InputError(f"{model_path} is a history file, and the model would replace it. Choose another place.")
    issues = read_history(files)
    require_own_history(issues, config)
    notes: list[str] = []
    training = _training(issues, config, index, encoder_for_learning(config, model_path, notes.append), progress)
    model = training.model
    current = None if force else _current_model(model_path, config, notes)
    is_kept = current is not None and training.is_worse_than(current.with_encoder(model.encoder), notes.append)
    if current and is_kept:
        # The index is renewed all the same, so that deleted issues leave it, unless this is a mere part of the history.
        is_a_part = index and current.index and 2 * len(issues) < len(current.index.numbers)
        model = replace(current, index=current.index if is_a_part else model.index, own_words=model.own_words)
    model.save(model_path)
    if config.playbook.labels.grave:
        notes.append("Learned which issues people find grave." if GRAVE in model.scorer.taught else _NO_GRAVITY)
    labels = (model.config or config).proposable
    return LearningReport(
        path=model_path,
        issues=len(issues),
        handled=sum(issue.was_handled for issue in issues),
        labelled=sum(not set(issue.labels).issubset(issue.opening_labels) for issue in issues),
        labels=len(labels),
        labels_learned=len(labels.keys() & model.scorer.taught),
        labels_trusted=int(np.isfinite([model.cutoffs.get(name, np.inf) for name in labels]).sum()),
        issue_types=tuple(model.learned.issue_types if model.learned else ()),
        indexed=len(model.index.numbers) if model.index else 0,
        figures=training.figures,
        new_labels=new_labels(issues, config),
        kept_current=is_kept,
        notes=tuple(notes),
    )


def _training(
    issues: Sequence[Issue], config: Config, index: bool, encoder: Encoder | None, progress: Progress
) -> "Training":
    if not (find_spec("sklearn") and find_spec("scipy")):
        raise TriageError(f"Learning needs scikit-learn. {INSTALL_ADVICE}")
    from triage.model.training.run import Training

    return Training.of(issues, config, index, encoder, progress)


def _current_model(model_path: Path, config: Config, notes: list[str]) -> Model | None:
    """The model that runs use today, if it has learned anything of this configuration's labels."""
    for path in dict.fromkeys((model_path, config.model_path)):
        if path and path.exists():
            try:
                model = load_model(path).for_config(config)
            except ModelError:
                notes.append(f"{path} is no model that this release can read, so it is left out of the comparison.")
            else:
                return model if model.learned and not model.is_for_other_labels else None
    return None
