"""`learn`: train a model on a history, and keep the current one if that is better."""

import time
from collections.abc import Container, Sequence
from dataclasses import replace
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from triage.assemble import ClassifierSettings, assemble_around
from triage.assessment import Assessment, Usage
from triage.classify.local import LocalClassifier
from triage.config import Config
from triage.issue import Issue
from triage.model import Model, ModelError, load_model
from triage.model.encoder import Encoder
from triage.model.model import stored_curves
from triage.model.opinion import OpinionCurve, OwnCurves, bundled_curve, revisable
from triage.model.scorer import LEAST_HISTORY
from triage.model.targets import GRAVE
from triage.model.training.encoding import Progress, encoder_for_learning, silent
from triage.model.training.report import LearningReport
from triage.model.training.run import new_labels
from triage.pipeline import Pipeline
from triage.read.facts import Facts
from triage.read.history import as_arrived, oldest_first, read_history, require_own_history
from triage.support.errors import INSTALL_ADVICE, InputError, TriageError, Warn

if TYPE_CHECKING:
    from triage.model.training.run import Training

__all__ = ["LearningReport", "learn", "read_history", "train"]

_MOST_ASKED = 200  # issues on which a language model is measured
_LEAST_ANSWERED = 50
_LEAST_NAMED = 25  # labels in those answers, below which the curve would be little but the bundled one
_MOST_FAILURES = 10  # after these, a model that fails for half of the issues is not paid any longer
_MOST_ASKING_SECONDS = 15 * 60  # a slow server must leave the workflow's hour enough time to save what was learned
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
    settings: ClassifierSettings | None = None,
    warn: Warn = silent,
) -> LearningReport:
    """Learn from the files, and store the model at `model_path`.

    Unless `force` is set, the current model is kept if it measures better. That is the one at `model_path`, or else the
    configuration's. A language model in `settings` is measured, unless it has its own curve already.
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
    curves, measuring = stored_curves(model_path, config.model_path), list[str]()
    if settings and settings.has_server and settings.uses_language_model:
        curves |= _new_curve(issues, config, training.model, settings, curves, progress, measuring.append, warn)
    model = replace(model, curves=OwnCurves.of(curves) if curves else None)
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
        measuring=tuple(measuring),
    )


def _training(
    issues: Sequence[Issue], config: Config, index: bool, encoder: Encoder | None, progress: Progress
) -> "Training":
    if not (find_spec("sklearn") and find_spec("scipy")):
        raise TriageError(f"Learning needs scikit-learn. {INSTALL_ADVICE}")
    from triage.model.training.run import Training

    return Training.of(issues, config, index, encoder, progress)


def _new_curve(
    issues: Sequence[Issue],
    config: Config,
    model: Model,
    settings: ClassifierSettings,
    known: Container[str],
    progress: Progress,
    note: Warn,
    warn: Warn,
) -> dict[str, OpinionCurve]:
    """The language model's own curve by its name, or nothing if it has one or cannot be measured."""
    from triage.classify.llm import DEFAULT_MODEL

    name = settings.model.strip() or DEFAULT_MODEL
    if name in known:
        note(f"The language model {name} has its own curve already, so it was asked nothing.")
        return {}
    try:
        return {name: _measured(oldest_first(issues), config, model, settings, name, progress, note)}
    except TriageError as error:
        warn(f"The language model {name} keeps the bundled curve, and the next `learn` tries again. {error}")
        return {}


def _measured(
    issues: Sequence[Issue],
    config: Config,
    model: Model,
    settings: ClassifierSettings,
    name: str,
    progress: Progress,
    note: Warn,
) -> OpinionCurve:
    """Ask about the newest handled issues as they arrived, beside a local model that knows only the older ones."""
    from triage.model.training.opinion import fit, rows_of

    places = [place for place, issue in enumerate(issues) if issue.was_handled]
    newest = places[LEAST_HISTORY:][-_MOST_ASKED:]
    if len(newest) < _LEAST_ANSWERED:
        raise TriageError(f"Measuring it takes {LEAST_HISTORY + _LEAST_ANSWERED} handled issues, not {len(places)}.")
    if not revisable(config):
        raise TriageError("The configuration has no label that it could name.")
    progress(f"Asking the language model {name} about the newest {len(newest)} handled issues, to fit its curve.")
    earlier = replace(train(issues[: newest[0]], config, index=False, encoder=model.encoder), index=model.index)
    pipeline = assemble_around(earlier, config, settings, None, silent)
    replies = _replies(pipeline, [issues[place] for place in reversed(newest)])
    answers = [(issue, found) for issue, found in replies if found.classifier != "local"]
    note(f"Asked the language model {name} about {len(replies)} issues. {_cost(replies, config)}")
    if len(answers) < _LEAST_ANSWERED:
        problem = next((found.warnings[-1] for _, found in replies if found.classifier == "local"), "")
        raise TriageError(f"It answered for {len(answers)} issues, and {_LEAST_ANSWERED} are needed. {problem}".strip())
    if sum(len(found.named) for _, found in answers) < _LEAST_NAMED:
        raise TriageError(f"It named fewer than {_LEAST_NAMED} labels.")
    local, rows = LocalClassifier(pipeline.config, earlier), list[tuple[float, ...]]()
    for issue, found in answers:
        _, chooser = local.assess_with_chooser(Facts(as_arrived(issue), config.playbook))
        rows += rows_of(issue, pipeline.config, earlier.scorer, chooser.chances, found.named)
    note(f"Fitted its own curve on {len(answers)} answers. Later learning keeps the curve, and asks nothing.")
    return fit(np.array(rows), bundled_curve())


def _replies(pipeline: Pipeline, issues: Sequence[Issue]) -> list[tuple[Issue, Assessment]]:
    """The assessments, until time is up or the model has mostly failed. Requests under way are waited for."""
    replies: list[tuple[Issue, Assessment]] = []
    deadline = time.monotonic() + _MOST_ASKING_SECONDS

    def is_worth_asking(_: Issue) -> bool:
        failures = sum(found.classifier == "local" for _, found in replies)
        return failures < max(_MOST_FAILURES, len(replies) / 2) and time.monotonic() < deadline

    verdicts = pipeline.plan_all(map(as_arrived, takewhile(is_worth_asking, issues)))
    for issue, verdict in zip(issues, verdicts, strict=False):
        if verdict.assessment:
            replies.append((issue, verdict.assessment))
    return replies


def _cost(replies: Sequence[tuple[Issue, Assessment]], config: Config) -> str:
    prices = config.playbook.language_model
    requests, read, written = (sum(getattr(found.usage, name) for _, found in replies) for name in Usage.model_fields)
    dollars = (read * prices.input_price + written * prices.output_price) / 1e6
    return (
        f"That took {requests:,} requests, {read:,} input tokens and {written:,} output tokens: "
        f"${dollars:.2f} at the playbook's prices."
    )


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
