"""How many grave issues the plans bury, how many they flag for review, and how `certainty.grave` trades the two."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from triage.assessment import Frozen
from triage.config import Config
from triage.config.labels import matches
from triage.decide import Case, decide
from triage.evaluate.comparison import Comparison
from triage.evaluate.shares import Share
from triage.pipeline import Pipeline, Verdict
from triage.plan import Outcome, Plan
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


def review_figures(compared: Sequence[Comparison], config: Config) -> dict[str, Share]:
    """Count the grave issues that the plans bury, and the issues that they flag for review."""
    grave = [bool(_grave_labels(each, config)) for each in compared]
    return _shares([each.verdict.plan for each in compared], grave, config)


def buried_issues(compared: Sequence[Comparison], config: Config) -> tuple[BuriedIssue, ...]:
    """List the grave issues that were not flagged, beginning with those that came nearest."""
    buried = [
        BuriedIssue(
            number=each.labelled.number,
            title=each.labelled.title,
            url=each.labelled.url,
            labels=labels,
            outcome=plan.outcome,
            gravity=plan.gravity,
        )
        for each in compared
        if (labels := _grave_labels(each, config))
        and _stays_here(plan := each.verdict.plan)
        and not _is_flagged(plan, config)
    ]
    return tuple(sorted(buried, key=lambda issue: -(issue.gravity or 0)))


def trade_offs(compared: Sequence[Comparison], pipeline: Pipeline) -> tuple[TradeOff, ...]:
    """Count buried and flagged issues at each setting of `certainty.grave`, without classifying again.

    There are no points unless some issue is grave and the model has learned gravity.
    """
    config, current = pipeline.config, pipeline.config.playbook.certainty.grave
    grave = [bool(_grave_labels(each, config)) for each in compared]
    if not any(grave) or all(each.verdict.plan.gravity is None for each in compared):
        return ()
    options = list(_plans_either_way([each.verdict for each in compared], pipeline))
    points = []
    for setting in sorted({*_SETTINGS, current}):
        plans = [reached if gravity >= setting else not_reached for gravity, reached, not_reached in options]
        points.append(TradeOff(setting=setting, is_current=setting == current, **_shares(plans, grave, config)))
    return tuple(points)


def _plans_either_way(verdicts: Sequence[Verdict], pipeline: Pipeline) -> Iterator[tuple[float, Plan, Plan]]:
    """Each issue's gravity, its plan if that reaches the setting, and its plan if it does not."""
    config = pipeline.config
    always, never = _with_setting(config, 0), _with_setting(config, float("inf"))
    for verdict in verdicts:
        assessment = verdict.assessment
        if assessment is None or assessment.gravity is None:
            yield 0, verdict.plan, verdict.plan
            continue
        gravity = assessment.gravity.confidence
        is_reached = gravity >= config.playbook.certainty.grave
        facts = Facts(verdict.issue, config.playbook, pipeline.checkout)
        other = decide(
            Case(facts, assessment, never if is_reached else always, pipeline.release, related=verdict.related)
        )
        yield (gravity, verdict.plan, other) if is_reached else (gravity, other, verdict.plan)


def _with_setting(config: Config, grave: float) -> Config:
    certainty = config.playbook.certainty.model_copy(update={"grave": grave})
    return replace(config, playbook=config.playbook.model_copy(update={"certainty": certainty}))


def _shares(plans: Sequence[Plan], grave: Sequence[bool], config: Config) -> dict[str, Share]:
    kept = [
        (_is_flagged(plan, config), is_grave) for plan, is_grave in zip(plans, grave, strict=True) if _stays_here(plan)
    ]
    return {
        "buried": Share.of(not is_flagged for is_flagged, is_grave in kept if is_grave),
        "review": Share.of(is_flagged for is_flagged, _ in kept),
    }


def _grave_labels(each: Comparison, config: Config) -> tuple[str, ...]:
    return tuple(name for name in each.labelled.labels if matches(name, config.playbook.labels.grave))


def _stays_here(plan: Plan) -> bool:
    """Whether the issue stays with this team. A redirected one counts neither as buried nor as flagged."""
    return plan.outcome is not Outcome.REDIRECTED


def _is_flagged(plan: Plan, config: Config) -> bool:
    return config.canonical(config.playbook.labels.review) in plan.add_labels
