"""Replays a history through the pipeline, and gathers the figures."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from triage.assemble import ClassifierSettings, assemble_around, choose_model
from triage.assessment import Frozen
from triage.config import Config
from triage.evaluate import figures, gravity
from triage.evaluate.comparison import Comparison, Difference, Subject, differences
from triage.evaluate.figures import LabelFigures, Miss, Spending, Target
from triage.evaluate.gravity import BuriedIssue, TradeOff
from triage.evaluate.sections import Section, cues_section, rules_section
from triage.evaluate.shares import Mean, Point, Share
from triage.issue import Issue
from triage.learn import encoder_for_learning, train
from triage.model import Model
from triage.pipeline import Pipeline, Verdict
from triage.read.history import as_arrived, oldest_first, read_history, require_own_history
from triage.read.versions import Release
from triage.support.errors import InputError, Warn, WarnOnce

Progress = Callable[[int, int], None]  # issues done, issues in all


class Evaluation(Frozen):
    """The result of a replay. Its JSON has the same fields."""

    format_version: Literal[1] = 1
    project: str
    classifier: str
    language_model: str | None = None
    issues: int  # how many were tested
    trained_on: int | None = None  # the older issues that a fresh model learned from
    handled: int = 0  # tested issues that maintainers labelled or closed; labels are judged only on these
    unjudged: int = 0  # the plans' labels and issue types that a bot had already put on, and nobody took off
    seen: int = 0  # test issues that the local model had learned from
    subject: Subject
    figures: dict[str, Share | Mean]
    outcomes: dict[str, int]  # how many issues got each
    spending: Spending | None = None  # a language model's tokens and dollars
    labels: tuple[LabelFigures, ...]  # each label's precision and recall
    curves: dict[str, tuple[Point, ...]]
    misses: tuple[Miss, ...]
    warnings: tuple[str, ...] = ()
    buried_issues: tuple[BuriedIssue, ...] = ()
    trade_offs: tuple[TradeOff, ...] = ()  # one for each setting of `certainty.grave`
    targets: tuple[Target, ...] = ()  # the present `certainty.target_precision`, and then lower ones
    sections: tuple[Section, ...] = ()  # the further tables
    differences: tuple[Difference, ...] | None = None  # from another configuration's plans, if one was given


def evaluate(
    files: Sequence[Path],
    config: Config,
    settings: ClassifierSettings,
    release: Release | None,
    warn: Warn,
    *,
    split: str | None = None,
    limit: int | None = None,
    progress: Progress | None = None,
    cues: bool = False,
    against: Config | None = None,
) -> Evaluation:
    """Replay the issues in the files, and compare the plans with what people did.

    With `split` (a share or a date), a fresh model learns from the older issues. `limit` tests only the newest that
    maintainers handled. `cues` adds a table of what each cue does, which takes several times as long. `against` is
    replayed in the same way, to list the issues whose plans differ.
    """
    history = oldest_first(read_history(files))
    for each in filter(None, (config, against)):
        require_own_history(history, each)
    past, after = split_history(history, split) if split else ([], history)
    handled = [issue for issue in after if issue.was_handled]
    # Every issue counts towards the work that is left to people, but a limit is spent on those that can be judged.
    tests = handled[-limit:] if limit else after if handled else []
    warn_once = WarnOnce(warn)
    if split and tests and not past:
        warn_once("The history has too few handled issues to split, so they are tested with the model as it is.")

    def prepare(config: Config) -> tuple[Model, Pipeline]:
        if past:
            needs_index = settings.uses_language_model or any(issue.pointed_to for issue in after)
            encoder = encoder_for_learning(config, settings.model_path, warn_once)
            model = train(past, config, index=needs_index, encoder=encoder)
        else:
            model = choose_model(config, settings.model_path, warn_once)
        return model, assemble_around(model, config, settings, release, warn_once)

    def replay(pipeline: Pipeline, done_before: int = 0) -> Iterator[Verdict]:
        for done, verdict in enumerate(pipeline.plan_all(map(as_arrived, tests)), done_before + 1):
            for warning in verdict.warnings:
                warn_once(warning)
            if progress:
                progress(done, len(tests) * (2 if against else 1))
            yield verdict

    model, pipeline = prepare(config)
    config = pipeline.config
    seen = 0 if past else sum(model.has_seen(issue.title) for issue in tests)
    if seen:
        warn_once(
            f"The model has learned from {seen:,} of these {len(tests):,} issues, which flatters its figures. "
            "Test on newer issues, or split the history."
        )
    subject: Subject = "area" if config.areas else "type"
    compared = [Comparison(verdict, issue, config) for issue, verdict in zip(tests, replay(pipeline), strict=True)]
    changed = differences(compared, replay(prepare(against)[1], len(tests))) if against else None
    spent = figures.spending(compared, config.playbook.language_model) if settings.uses_language_model else None
    if spent and spent.fallbacks:
        warn_once(f"For {spent.fallbacks:,} of {len(tests):,} issues these figures are the local classifier's.")
    sections = rules_section(compared, config), cues_section(tests, config, model) if cues else None
    indexed = set(model.index.numbers.tolist()) if model.index else set()
    return Evaluation(
        project=config.playbook.project.name,
        classifier=settings.classifier if spent else "local",
        language_model=settings.model_name if spent else None,
        issues=len(tests),
        trained_on=len(past) or None,
        handled=sum(issue.was_handled for issue in tests),
        unjudged=sum(each.unjudged for each in compared),
        seen=seen,
        subject=subject,
        figures={
            **figures.headline(compared),
            **gravity.review_figures(compared),
            **figures.related(compared, indexed),
        },
        outcomes=dict(Counter(each.plan.outcome.value for each in compared).most_common()),
        spending=spent,
        labels=figures.by_label(compared),
        curves=figures.curves(compared),
        misses=figures.worst_misses(compared, subject),
        warnings=tuple(warn_once),
        buried_issues=gravity.buried_issues(compared),
        trade_offs=gravity.trade_offs(compared, pipeline),
        targets=figures.lower_targets(compared, pipeline, model),
        sections=tuple(filter(None, sections)),
        differences=changed,
    )


def split_history(issues: list[Issue], split: str) -> tuple[list[Issue], list[Issue]]:
    """Divide the issues into those to train on and those to test on.

    `split` is the newest share to test on, as `0.2` or `20%`, or the first day to test on, as `2026-01-31`. If either
    side would have no handled issue, the past is empty and every issue is tested.
    """
    ordered, point = oldest_first(issues), _parse(split.strip())
    if isinstance(point, datetime):
        if undated := next((issue for issue in ordered if issue.created_at is None), None):
            raise InputError(f"Issue {undated.number} has no created_at, so a date cannot split these. Give a share.")
        past = [issue for issue in ordered if issue.created_at and issue.created_at < point]
        after = [issue for issue in ordered if issue.created_at and issue.created_at >= point]
        if len(ordered) > 1 and not (past and after):
            raise InputError(
                f"The split {split} leaves {len(past):,} issues to train on and {len(after):,} to test on. "
                "Choose another day."
            )
    else:
        boundary = len(ordered) - round(len(ordered) * point)
        past, after = ordered[:boundary], ordered[boundary:]
    if then := after[0].created_at if after else None:
        # An issue that was closed later was still open when such a model would have been made.
        past = [replace(each, closed=False) if each.closed_at and each.closed_at >= then else each for each in past]
    can_split = all(any(issue.was_handled for issue in side) for side in (past, after))
    return (past, after) if can_split else ([], ordered)


def _parse(split: str) -> float | datetime:
    try:
        if "-" in split[1:]:
            moment = datetime.fromisoformat(split)
            return moment.replace(tzinfo=moment.tzinfo or UTC)
        share = float(split[:-1]) / 100 if split.endswith("%") else float(split)
        if 0 < share < 1:
            return share
    except ValueError:
        pass
    raise InputError(f"Cannot split at {split!r}. Give a share between 0 and 1, such as 0.2, or a date as YYYY-MM-DD.")
