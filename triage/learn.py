"""`learn`: train a model on a history, and keep the current one if that is better."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from triage.assemble import ClassifierSettings, assemble_around
from triage.assessment import Assessment, Usage
from triage.classify.local import LocalClassifier
from triage.config import Config
from triage.issue import Issue
from triage.model import Model
from triage.model.encoder import Encoder, load_encoder
from triage.model.model import stored_curves, stored_models
from triage.model.opinion import OpinionCurve, OwnCurves, bundled_curve, revisable
from triage.model.scorer import LEAST_HISTORY, SHORT_HISTORY
from triage.model.targets import GRAVE
from triage.pipeline import Pipeline
from triage.read.facts import Facts
from triage.read.history import as_arrived, oldest_first, read_history, require_own_history
from triage.support.errors import INSTALL_ADVICE, InputError, TriageError, Warn
from triage.support.names import ByName
from triage.support.wording import named

if TYPE_CHECKING:
    from triage.model.training.run import Training

_MOST_LISTED = 20  # labels in one line of the report
_MOST_ASKED = 200  # issues on which a language model is measured
_LEAST_ANSWERED = 50  # a curve is fitted only if it answers for this many
_LEAST_NAMED = 25  # and names this many labels; with fewer, the curve would hardly differ from the bundled one
_MOST_FAILURES = 10  # after these, a model that fails for half of the issues is not paid any longer
_MOST_ASKING_SECONDS = 15 * 60  # a slow server must leave the workflow's hour enough time to save what was learned
_NO_GRAVITY = "This history does not show which issues people find grave, so only plain statements of harm are flagged."


class NewLabels(NamedTuple):
    areas: list[str]  # these fit `labels.areas`, so the model takes them up
    others: list[str]  # nothing says what these are for, so a person has to list them; the most used first


@dataclass(frozen=True)
class LearningReport:
    path: Path
    issues: int
    handled: int  # maintainers added a label to these, or closed them
    labelled: int  # of those, the ones that they added a label to
    labels: int
    labels_learned: int  # 0 when the model falls back on descriptions
    labels_trusted: int  # of those, the ones whose record reaches `certainty.target_precision`
    issue_types: tuple[str, ...]  # those that were learned
    indexed: int
    figures: dict[str, tuple[float, int]]  # by the sort of guess: the share that was right, and of how many issues
    new_labels: NewLabels
    kept_current: bool
    notes: tuple[str, ...]
    measuring: tuple[str, ...] = ()  # what was asked of a language model, and what that cost

    @property
    def handling(self) -> str:
        return f"Maintainers labelled {self.labelled:,} of them, and closed {self.handled - self.labelled:,} more."

    def lines(self) -> list[str]:
        """Describe the outcome in lines of plain text."""
        figures = [
            f"- the best-scored {name} was the maintainers' for {share:.1%} of the {count:,} issues that they gave one"
            for name, (share, count) in self.figures.items()
        ]
        return [
            f"Read {self.issues:,} issues. {self.handling}",
            *(["Each of the newer issues was scored by what the ones before it teach:", *figures] if figures else []),
            *self._new_labels(),
            *self.notes,
            *self.measuring,
            *self._outcome(),
        ]

    def _new_labels(self) -> list[str]:
        areas, others = (_listed(names) for names in self.new_labels)
        taken_up = f"Took up the new areas {areas}. To keep one out, list it in labels.forbidden."
        left_out = f"These new labels are not learned: {others}. List each in labels.json, or in labels.forbidden."
        return [*([taken_up] if areas and not self.kept_current else []), *([left_out] if others else [])]

    def _outcome(self) -> list[str]:
        index = f", with an index of {self.indexed:,} issues" if self.indexed else ""
        if self.kept_current:
            return [f"Kept the current model in {self.path}{index}. `triage learn --force` replaces it."]
        types = [f"Learned the issue types {_listed(self.issue_types)}."] if self.issue_types else []
        return [*self._labels(), *types, f"Wrote {self.path}{index}."]

    def _labels(self) -> list[str]:
        if not self.labels_learned and self.handled < LEAST_HISTORY:
            return [
                "There is too little history to learn labels from, so they come from their descriptions and keywords "
                "and from general cues."
            ]
        if not self.labels_learned:
            return ["Maintainers do without the labels that the bot may add, so it adds none by its score."]
        caution = f"With only {self.handled:,} handled issues there is too little history for sure figures."
        return [
            *([caution] if self.handled < SHORT_HISTORY else []),
            f"Learned {self.labels_learned:,} of {self.labels:,} labels from the whole history. The bot may add "
            f"{self.labels_trusted:,} of them by their scores, and only suggests the rest.",
        ]


def silent(message: str) -> None:
    """Show nothing. This is the default for callers that want no progress."""


def learn(
    files: Sequence[Path],
    config: Config,
    model_path: Path,
    *,
    index: bool = True,
    force: bool = False,
    is_whole: bool = False,
    progress: Warn = silent,
    settings: ClassifierSettings | None = None,
    warn: Warn = silent,
) -> LearningReport:
    """Learn from the files, and store the model at `model_path`.

    Unless `force` is set, the current model is kept if it measures better. That is the one at `model_path`, or else the
    configuration's. If `settings` names a language model that has no curve yet, one is fitted to its answers.
    `is_whole` says that the files hold the whole history. If that has shrunk by half, issues have been deleted, and the
    model that learned from them is replaced.
    """
    if model_path.exists() and any(path.exists() and model_path.samefile(path) for path in files):
        raise InputError(f"{model_path} is a history file, and the model would replace it. Choose another place.")
    issues = read_history(files)
    require_own_history(issues, config)
    notes: list[str] = []
    training = _training(issues, config, index, encoder_for_learning(config, model_path, notes.append), progress)
    model = training.model
    current = None if force else _current_model(model_path, config, notes.append)
    has_shrunk = bool(current and current.index and 2 * len(issues) < len(current.index.numbers))
    current = None if is_whole and has_shrunk else current
    is_kept = current is not None and training.is_worse_than(current.with_encoder(model.encoder), notes.append)
    if current and is_kept:
        # The index is renewed all the same, so that deleted issues leave it, unless this is a mere part of the history.
        model = replace(
            current, index=current.index if index and has_shrunk else model.index, own_words=model.own_words
        )
    curves, measuring = stored_curves(model_path, config.model_path), list[str]()
    if settings and settings.has_server and settings.uses_language_model:
        name = settings.model_name
        try:
            if name in curves:
                measuring.append(f"The language model {name} has its own curve already, so it was asked nothing.")
            else:
                curves[name] = _fit_curve(issues, config, training.model, settings, progress, measuring.append)
        except TriageError as error:
            warn(f"The language model {name} keeps the bundled curve, and the next `learn` tries again. {error}")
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


def train(issues: Sequence[Issue], config: Config, *, index: bool, encoder: Encoder | None = None) -> Model:
    """Train a model. The same issues and configuration give the same bytes. With too few, it has no weights."""
    return _training(issues, config, index, encoder, silent).model


def encoder_for_learning(config: Config, model_path: Path | None, warn: Warn) -> Encoder | None:
    """Load the configuration's encoder, and let it reuse the vectors that a stored model holds."""
    encoder = load_encoder(config, warn)
    for stored in stored_models(config.model_path, model_path) if encoder else ():
        encoder = stored.with_encoder(encoder).encoder
    return encoder


def new_labels(issues: Sequence[Issue], config: Config) -> NewLabels:
    """The labels that came into use after `labels.json` was written. An older one was left out on purpose."""
    first_use = ByName[tuple[int, str]]()
    for issue in oldest_first(issues):
        for name in issue.labels:
            first_use.setdefault(name, (issue.number, name))
    uses = Counter(name.casefold() for issue in issues for name in issue.labels)
    # A file that does not say when it was written is no older than the newest label in it.
    listed = [number for number, name in first_use.values() if config.label(name)]
    written_at = max(listed, default=0) if config.newest_issue is None else config.newest_issue
    names = [name for number, name in first_use.values() if number > written_at and config.is_unknown(name)]
    names.sort(key=lambda name: -uses[name.casefold()])
    return NewLabels(sorted(filter(config.is_area, names)), [name for name in names if not config.is_area(name)])


def _training(
    issues: Sequence[Issue], config: Config, index: bool, encoder: Encoder | None, progress: Warn
) -> "Training":
    if not (find_spec("sklearn") and find_spec("scipy")):
        raise TriageError(f"Learning needs scikit-learn. {INSTALL_ADVICE}")
    from triage.model.training.run import Training

    areas = new_labels(issues, config).areas
    training = Training.of(issues, config.with_areas(areas), index, encoder, progress)
    return replace(training, model=replace(training.model, new_labels=np.array(areas))) if areas else training


def _current_model(model_path: Path, config: Config, note: Warn) -> Model | None:
    """The model that runs use today, if it has learned anything of this configuration's labels."""
    model = next(stored_models(model_path, config.model_path, warn=note), Model()).for_config(config)
    return model if model.learned and not model.is_for_other_labels else None


def _fit_curve(
    issues: Sequence[Issue], config: Config, model: Model, settings: ClassifierSettings, progress: Warn, note: Warn
) -> OpinionCurve:
    """Ask about the newest handled issues as they arrived, beside a local model that knows only the older ones."""
    from triage.model.training.opinion import fit, rows_of

    issues, name = oldest_first(issues), settings.model_name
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
    usage, prices = Usage.total([found for _, found in replies]), config.playbook.language_model
    note(
        f"Asked the language model {name} about {len(replies)} issues. That took {usage.requests:,} requests, "
        f"{usage.input_tokens:,} input tokens and {usage.output_tokens:,} output tokens: "
        f"${usage.cost(prices.input_price, prices.output_price):.2f} at the playbook's prices."
    )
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


def _listed(names: Sequence[str]) -> str:
    return named((f"`{name}`" for name in names), _MOST_LISTED)
