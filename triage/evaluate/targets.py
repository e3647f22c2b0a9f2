"""What the bot would add at lower settings of `certainty.target_precision`."""

from collections.abc import Sequence
from dataclasses import replace

from triage.assessment import Frozen
from triage.classify.local import LocalClassifier
from triage.cores import on_every_core
from triage.decide import Case, decide
from triage.evaluate.comparison import Comparer, Comparison
from triage.evaluate.figures import agreement
from triage.evaluate.shares import Share
from triage.model import Model
from triage.pipeline import Pipeline, Verdict
from triage.plan import Plan
from triage.read.facts import Facts

_SETTINGS = (0.7, 0.6, 0.5, 0.4, 0.3)


class Target(Frozen):
    """The local classifier's figures with `certainty.target_precision` at this setting."""

    setting: float
    agreed: Share
    recall: Share
    type_agreed: Share


def lower_targets(compared: Sequence[Comparison], pipeline: Pipeline, model: Model) -> tuple[Target, ...]:
    """Count the present setting, and then each lower one. A language model is left out, since asking again costs."""
    config, comparer = pipeline.config, Comparer(pipeline.config)
    present = config.playbook.certainty.target_precision
    settings = [present, *(setting for setting in _SETTINGS if setting < present)]
    classifier, cutoffs = LocalClassifier(config, model), [model.scorer.cutoffs(setting) for setting in settings]

    def plans(verdict: Verdict) -> list[Plan]:
        if verdict.assessment is None:
            return [verdict.plan] * len(settings)
        facts = Facts(verdict.issue, config.playbook, pipeline.checkout)
        assessments = classifier.assess_at(cutoffs, facts, verdict.related)
        return [decide(Case(facts, each, config, pipeline.release, related=verdict.related)) for each in assessments]

    handled = [each for each in compared if each.labelled.was_handled]
    outcomes: list[list[Comparison]] = [[] for _ in settings]
    for each, planned in zip(handled, on_every_core(plans, (each.verdict for each in handled)), strict=True):
        for outcome, plan in zip(outcomes, planned, strict=True):
            outcome.append(comparer.compare(replace(each.verdict, plan=plan), each.labelled))
    return tuple(Target(setting=setting, **agreement(each)) for setting, each in zip(settings, outcomes, strict=True))
