"""`learn`: measure on a time split, train on everything, and keep the current model if that one is better."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from triage.config import Config
from triage.errors import InputError
from triage.learn.encoding import Progress, encoder_for_learning, silent
from triage.learn.examples import Examples
from triage.learn.history import read_history, require_own_history
from triage.learn.measuring import measure
from triage.learn.report import LearningReport, TimeSplit
from triage.learn.training import complete, require_libraries
from triage.model import Model, ModelError, load_model
from triage.model.model import Learned

_TESTED_ONE_IN = 5  # the newest fifth of the labelled issues is the test
_MOST_TESTED = 4000  # issues in that test, which bounds its time
_LEAST_UNSEEN = 30  # issues new to the current model, below which a comparison on them says too little
_SAME_TASK = 0.8  # the share of labels that two models must have in common for their figures to be comparable
_MUCH_SHORTER = 0.5  # a history below this share of the last one, with little that is new, replaces nothing
_NO_GRAVITY = "This history does not show which issues people find grave, so only plain statements of harm are flagged."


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
    require_libraries()
    from triage.learn.indexing import build_index

    if model_path.exists() and any(path.exists() and model_path.samefile(path) for path in files):
        raise InputError(f"{model_path} is a history file, and the model would replace it. Choose another place.")
    issues = read_history(files)
    require_own_history(issues, config)
    examples = Examples.of(issues, config)
    notes: list[str] = []
    split = _time_split(examples, config)
    current = None if force else _current_model(model_path, config, notes)
    kept = current is not None and _is_better(current, examples, split, config, notes)
    learned = current.learned if current and kept else _learn_everything(examples, split, config, notes)
    if current and learned is None:
        notes.append("This history teaches nothing that could replace the current model.")
        kept, learned = True, current.learned
    encoder = encoder_for_learning(config, model_path, notes.append)
    new_index = build_index(issues, config, encoder, progress) if index else None
    model = complete(Model(learned, new_index, config).with_encoder(encoder), examples, config)
    if current:
        model = _losing_nothing(model, current, kept)
    model.save(model_path)
    if config.playbook.labels.grave:
        notes.append("Learned which issues people find grave." if model.gravity else _NO_GRAVITY)
    return LearningReport(
        path=model_path,
        issues=len(issues),
        labelled=len(examples),
        labels=len(config.proposable),
        labels_learned=len(config.proposable.keys() & learned.linear.targets.tolist()) if learned else 0,
        indexed=len(model.index.numbers) if model.index else 0,
        split=split,
        kept_current=kept,
        notes=tuple(notes),
    )


def _losing_nothing(new: Model, current: Model, is_current_better: bool) -> Model:
    """Fill in from the current model whatever a short or poor history could not teach.

    The index is renewed, unless the current model is better and has the larger one.
    """
    first, second = (current, new) if is_current_better else (new, current)
    shrinks = current.index and len(current.index.numbers) > (len(new.index.numbers) if new.index else 0)
    return replace(
        new,
        index=current.index if is_current_better and shrinks else new.index,
        meaning=first.meaning,  # it corrects the weights that it was learned with
        gravity=first.gravity or second.gravity,
        reproduction=first.reproduction or second.reproduction,
    )


def _trained(examples: Examples, config: Config) -> Model:
    from triage.learn.fitting import fit

    return Model(fit(examples, config), config=config)


def _newest(examples: Examples) -> int:
    """Count the newest issues that are held back for the test."""
    return min(len(examples) // _TESTED_ONE_IN, _MOST_TESTED)


def _time_split(examples: Examples, config: Config) -> TimeSplit | None:
    past, after = map(examples.only, np.split(np.arange(len(examples)), [len(examples) - _newest(examples)]))
    model = _trained(past, config)
    if model.learned is None:
        return None
    return TimeSplit(
        len(past), len(after), measure(model, after, config), measure(Model.untrained(config), after, config)
    )


def _learn_everything(examples: Examples, split: TimeSplit | None, config: Config, notes: list[str]) -> Learned | None:
    if split and split.learned.is_worse_than(split.untrained):
        notes.append("What this history teaches measures worse than the labels' descriptions alone.")
        return None
    learned = _trained(examples, config).learned
    if learned and split:
        return replace(learned, measured=np.array([split.learned.overall, len(split.learned.by_issue)]))
    return learned


def _current_model(model_path: Path, config: Config, notes: list[str]) -> Model | None:
    """The model that runs use today, if it has learned anything."""
    for path in dict.fromkeys((model_path, config.model_path)):
        if path and path.exists():
            try:
                model = load_model(path).for_config(config)
            except ModelError:
                notes.append(f"{path} is no model that this release can read, so it is left out of the comparison.")
            else:
                return model if model.learned else None
    return None


def _is_better(current: Model, examples: Examples, split: TimeSplit | None, config: Config, notes: list[str]) -> bool:
    """Whether the current model beats a new one, judged where possible on issues that neither learned from."""
    newest = range(len(examples) - _newest(examples), len(examples))
    unseen = np.array([row for row in newest if not current.has_seen(examples.issues[row].title)], dtype=int)
    if split and len(unseen) >= _LEAST_UNSEEN:
        tests = examples.only(unseen)
        new, old = split.learned, measure(current, tests, config)
        if len(unseen) < len(newest):  # the new model may learn from all that the current one has seen
            others = examples.only(np.setdiff1d(np.arange(len(examples)), unseen))
            new = measure(_trained(others, config), tests, config)
        notes.append(
            f"On the {len(unseen):,} newest issues that neither has seen, the new model scores {new.overall:.1%} "
            f"and the current one {old.overall:.1%}."
        )
        return new.is_worse_than(old)
    share, count = current.learned.measured.tolist() if current.learned else (0, 0)
    if not (count and _has_same_task(current, examples)):
        return False
    if split is None:
        notes.append("There is too little history to measure a new model against the current one.")
        return True
    learned_from = len(current.learned.seen) if current.learned else 0
    if len(examples) < _MUCH_SHORTER * learned_from:
        notes.append(f"The current model learned from {learned_from:,} issues, and this history is far shorter.")
        return True
    notes.append(
        f"Too few of the newest issues are new to the current model, so each is judged by its own time split: "
        f"the new model scores {split.learned.overall:.1%} and the current one {share:.1%}."
    )
    return split.learned.is_worse_than_recorded(share, count)


def _has_same_task(current: Model, examples: Examples) -> bool:
    """Whether the current model has much the same labels in the same roles, so that its figure is comparable."""
    if current.learned is None:
        return False
    old = set(zip(current.learned.linear.targets.tolist(), current.learned.calibration.groups.tolist(), strict=True))
    new = list(zip(examples.targets.names, examples.targets.groups.tolist(), strict=True))
    uses = examples.answers.given.sum(axis=0)
    still_there, known_uses = len(old.intersection(new)), uses[[target in old for target in new]].sum()
    return bool(still_there >= _SAME_TASK * len(old) and known_uses >= _SAME_TASK * uses.sum())
