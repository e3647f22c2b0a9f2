"""Joins the model's probability for a label with the cues that fired, by the weights that history taught."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from triage.classify.evidence import Weights
from triage.config import Config
from triage.model.words import key_of

NEVER_CERTAIN = 0.999  # keeps odds finite


class Hint(NamedTuple):
    """One cue's word on one label."""

    label: str
    key: int  # under which a model stores what it learned of this pair
    weight: float
    is_signal: bool = False  # it comes from the cues of a signal that the label stands for, such as a crash

    @property
    def log_odds(self) -> float:
        """What the stated weight adds to the label's log-odds, before the learned gain multiplies it."""
        return math.copysign(math.log(1 - min(abs(self.weight), NEVER_CERTAIN)), self.weight)


def label_hints(labels: Weights, signals: Weights, config: Config) -> list[Hint]:
    names = config.playbook.labels
    hints = [
        Hint(label, key_of(f"{label.casefold()}\n{key}"), weight)
        for label, total in labels.items()
        for key, weight in total.by_cue.items()
    ]
    meanings = {(str(signal), label) for signal, label in names.signals.items()}
    meanings |= {(str(kind), label) for kind, kind_labels in names.kinds.items() for label in kind_labels}
    return hints + [
        Hint(config.canonical(label), key_of(f"{label.casefold()}\n{signal}"), signals[signal].value, is_signal=True)
        for signal, label in sorted(meanings)
        if signal in signals and signals[signal].value
    ]


def with_hints(chance: float, hints: Iterable[Hint], gains: Mapping[int, float]) -> float:
    """A learned cue moves the odds by its gain. Any other counts as an independent chance, at its stated weight."""
    log_odds, unsupported, unopposed = 0.0, 1.0, 1.0
    for hint in hints:
        if hint.key in gains or hint.is_signal:
            log_odds += gains.get(hint.key, 1.0) * hint.log_odds
        elif hint.weight > 0:
            unsupported *= 1 - hint.weight
        else:
            unopposed *= 1 + hint.weight
    lifted = odds(chance) * math.exp(log_odds)
    return (1 - unsupported / (1 + lifted)) * unopposed


def odds(chance: float) -> float:
    return chance / (1 - min(chance, NEVER_CERTAIN))
