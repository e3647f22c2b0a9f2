"""The model's confidence revises each label's chance. Labels are then added or suggested as they are without it."""

from dataclasses import replace
from math import inf

import numpy as np

from triage.assessment import Assessment, Choice
from triage.classify.labels import LabelChooser
from triage.classify.llm.grounding import UNQUOTED
from triage.config import Config
from triage.model.opinion import OpinionCurve, bundled_curve, revisable


def named_in(view: Assessment, config: Config) -> dict[str, Choice[str]]:
    """The model's labels and its queue, by name."""
    named = {label.value: label for label in view.labels if not config.queue_of(label.value)}
    if queue := view.queue.value and config.queue_of(view.queue.value):
        named[queue] = Choice[str](value=queue, confidence=view.queue.confidence, evidence=view.queue.evidence)
    return {name: label for name, label in named.items() if label.confidence}


def revised(chooser: LabelChooser, view: Assessment, own_curve: OpinionCurve | None) -> LabelChooser:
    """The chooser, with chances, cut-offs and evidence that take in the labels of the model's view."""
    config, curve = chooser.config, own_curve or bundled_curve()
    names, named = revisable(config), named_in(view, config)
    chances = curve.chances(
        np.array([chooser.chances[name] for name in names]),
        np.array([chooser.scorer.in_use(name) for name in names]),
        np.array([named[name].confidence if name in named else 0 for name in names]),
    )
    cutoff = curve.cutoff(config.playbook.certainty.target_precision)
    quotes = {name: (label.evidence,) for name, label in named.items() if label.evidence != UNQUOTED}
    return replace(
        chooser,
        chances={**chooser.chances, **dict(zip(names, chances.round(4).tolist(), strict=True))},
        cutoffs={**chooser.cutoffs, **{name: min(cutoff, chooser.cutoffs.get(name, inf)) for name in named}},
        explain=lambda name: quotes.get(name) or chooser.explain(name) or (UNQUOTED,) * (name in named),
        is_revised=True,
        named={name: label.confidence for name, label in named.items()},
        is_measured=own_curve is not None,
    )
