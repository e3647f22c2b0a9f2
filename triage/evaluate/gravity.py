"""How many grave issues the plans bury, how many they flag for review, and how `certainty.grave` trades the two."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from triage.assessment import Frozen
from triage.config import Config
from triage.decide import Case, decide
from triage.evaluate.comparison import Comparison
from triage.evaluate.shares import Share
from triage.pipeline import Pipeline
from triage.plan import Outcome
from triage.read.facts import Facts

_SETTINGS = tuple(step / 50 for step in range(1, 51))  # the values of `certainty.grave` on the curve


class BuriedIssue(Frozen):
    number: int
    title: str
    url: str
    labels: tuple[str, ...]  # the maintainers' labels that say it is grave
    outcome: Outcome
    gravity: float | None


class TradeOff(Frozen):
    """What the plans would be with `certainty.grave` at this setting."""

    setting: float
    is_current: bool
    buried: Share
    review: Share

    @property
    def setting_text(self) -> str:
        return f"{self.setting:g}{' (now)' * self.is_current}"


def review_figures(compared: Sequence[Comparison]) -> dict[str, Share]:
    """Count the grave issues that the plans bury, and the issues that they flag. Other teams' issues are left out."""
    kept = [each for each in compared if each.stays_here]
    return {
        "buried": Share.of(not each.is_flagged for each in kept if each.judge.grave_labels),
        "review": Share.of(each.is_flagged for each in kept),
    }


def buried_issues(compared: Sequence[Comparison]) -> tuple[BuriedIssue, ...]:
    """List the grave issues that were not flagged, beginning with those that came nearest."""
    buried = [
        BuriedIssue(
            number=each.labelled.number,
            title=each.labelled.title,
            url=each.labelled.url,
            labels=each.judge.grave_labels,
            outcome=each.plan.outcome,
            gravity=each.plan.gravity,
        )
        for each in compared
        if each.judge.grave_labels and each.stays_here and not each.is_flagged
    ]
    return tuple(sorted(buried, key=lambda issue: -(issue.gravity or 0)))


def trade_offs(compared: Sequence[Comparison], pipeline: Pipeline) -> tuple[TradeOff, ...]:
    """Count buried and flagged issues at each setting of `certainty.grave`, without classifying again.

    There are no points unless some issue is grave and the model has learned gravity.
    """
    if not any(each.judge.grave_labels for each in compared) or all(each.plan.gravity is None for each in compared):
        return ()
    current, options = pipeline.config.playbook.certainty.grave, list(_either_way(compared, pipeline))
    points = []
    for setting in sorted({*_SETTINGS, current}):
        at_setting = [reached if gravity >= setting else not_reached for gravity, reached, not_reached in options]
        points.append(TradeOff(setting=setting, is_current=setting == current, **review_figures(at_setting)))
    return tuple(points)


def _either_way(compared: Sequence[Comparison], pipeline: Pipeline) -> Iterator[tuple[float, Comparison, Comparison]]:
    """Each issue's gravity, how it is planned if that reaches the setting, and how it is planned if it does not."""
    config = pipeline.config
    always, never = _with_setting(config, 0), _with_setting(config, float("inf"))
    for each in compared:
        verdict, assessment = each.verdict, each.verdict.assessment
        if assessment is None or assessment.gravity is None:
            yield 0, each, each
            continue
        gravity = assessment.gravity.confidence
        is_reached = gravity >= config.playbook.certainty.grave
        facts = Facts(verdict.issue, config.playbook, pipeline.checkout)
        case = Case(facts, assessment, never if is_reached else always, pipeline.release, related=verdict.related)
        other = each.with_plan(decide(case))
        yield (gravity, each, other) if is_reached else (gravity, other, each)


def _with_setting(config: Config, grave: float) -> Config:
    certainty = config.playbook.certainty.model_copy(update={"grave": grave})
    return replace(config, playbook=config.playbook.model_copy(update={"certainty": certainty}))
