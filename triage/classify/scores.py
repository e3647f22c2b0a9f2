"""Joins the model's probabilities with the cues, into a queue and the labels that reach their cut-off."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from triage.assessment import Choice, Kind
from triage.classify.evidence import Weight, Weights
from triage.config import Config
from triage.model import Prediction

_QUEUE_FLOOR = 0.06  # the model may never have seen a queue's words, so it cannot rule a queue out
_NEVER_CERTAIN = 0.999
_CUE_SHARE = 0.3  # the model has read the same words, so a cue is not wholly fresh evidence for a label
_KIND_CUE_POWER = {"bug": 0.5, "feature": 2.0, "question": 2.0}  # issues of every kind speak of errors
_LEAST_SCORE = 0.02
_LAST_GUESS = 0.15  # rule 2.5b wants a component, if any has a chance
_LIKELY = 0.35


@dataclass(frozen=True)
class Scores:
    config: Config
    cutoff: Callable[[str], float]
    prediction: Prediction
    cues: Weights
    signals: Weights

    @cached_property
    def queues(self) -> dict[str, float]:
        """An issue can be in two, so these need not add up to 1."""
        general = _lift(self.signals["general_queue"])
        return {
            name: _lifted(
                min(self.prediction.scores.get(name, 0.0) + _QUEUE_FLOOR * self.cues[name].value, _NEVER_CERTAIN),
                _lift(self.cues[name]) / general,
            )
            for name in self.config.playbook.queue_labels
        }

    @cached_property
    def labels(self) -> dict[str, float]:
        """The labels that have a chance, and the best area in any case. The first-level queues are apart."""
        scores = dict(self.prediction.scores)
        for name in self.cues.keys() & scores.keys():
            cue = self.cues[name]
            scores[name] = (1 - (1 - scores[name]) * (1 - _CUE_SHARE * cue.support)) * (1 - cue.against)
        for kind, power in _KIND_CUE_POWER.items():
            lift = math.exp(power * self.signals[kind].value)
            scores |= {name: _lifted(scores[name], lift) for name in self._types.get(kind, set()) & scores.keys()}
        likely = [name for name, score in scores.items() if score >= _LEAST_SCORE]
        best_area = [max(self.config.areas, key=scores.__getitem__)] if self.config.areas else []
        return {name: scores[name] for name in (*likely, *best_area) if name not in self.queues}

    def shown(self) -> dict[str, float]:
        scores = self.labels | self.queues
        if distributed := self.config.playbook.distributed:  # the model scores a sub-queue within its queue
            scores |= {
                name: scores[name] * scores[distributed.queue] for name in distributed.sub_queues.keys() & scores
            }
        return {name: round(scores[name], 4) for name in sorted(scores, key=lambda name: (-scores[name], name))}

    def queue(self) -> Choice[str | None]:
        ranked = sorted(self.queues, key=self.queues.__getitem__, reverse=True)
        chance, rival = ([self.queues[name] for name in ranked] + [0.0, 0.0])[:2]
        if chance < 0.5:
            return Choice[str | None](value=None, confidence=1 - chance)
        lead = _odds(chance) / (_odds(chance) + _odds(rival))
        return Choice[str | None](value=ranked[0], confidence=min(chance, lead), evidence=self._why(ranked[0]))

    def sub_queue(self) -> Choice[str] | None:
        """A module speaks for the sub-queue that it belongs to."""
        settings = self.config.playbook.distributed
        if settings is None:
            return None
        strongest = {name: max((name, *modules), key=self._strength) for name, modules in settings.sub_queues.items()}
        odds = {name: _odds(self._strength(label)) for name, label in strongest.items()}
        best = max(odds, key=odds.__getitem__)
        confidence = odds[best] / (sum(odds.values()) + 0.25)  # the constant stands for "none of them is clear"
        is_in_play = self.queues[settings.queue] >= _LIKELY or self._is_cued(strongest[best])
        evidence = self._why(strongest[best]) if is_in_play else ""  # explaining is the costliest part
        return Choice[str](value=best, confidence=confidence, evidence=evidence)

    def chosen(self, kind: Choice[Kind], queue: str | None) -> tuple[Choice[str], ...]:
        playbook, is_area = self.config.playbook, self.config.is_area
        names = [name for name in self.labels if name not in self.config.types and self._reaches_cutoff(name)]
        names = [name for name in names if not self.config.queue_of(name)]
        if (
            playbook.compiler
            and queue == playbook.compiler.queue
            and not set(names) & set(playbook.compiler.components)
        ):
            names += self._best_of(playbook.compiler.components, _LIKELY if any(map(is_area, names)) else _LAST_GUESS)
        if any(map(is_area, names)):  # a side label such as a platform must not stand without the likeliest area
            best = max(filter(is_area, self.labels), key=self.labels.__getitem__)
            names += [best] if best not in names and self.labels[best] >= _LIKELY else []
        choices = [*map(self._choice, names), *self._type(kind)]
        return tuple(sorted(choices, key=lambda choice: -choice.confidence))

    def _type(self, kind: Choice[Kind]) -> list[Choice[str]]:
        """A clear kind gets the likeliest of its own types; else one must reach its cut-off, and mean no other kind."""
        playbook, own = self.config.playbook, self._types.get(kind.value, set())
        is_usual = playbook.labels.always_typed or self.prediction.kinds.get(kind.value, 1.0) >= _LIKELY
        if own and is_usual and kind.confidence >= playbook.certainty.request:
            shares = {name: self._strength(name) + _LEAST_SCORE for name in own}
            cued = sorted(filter(self._is_cued, own))  # history uses the types loosely, so the playbook's cues go first
            best = self._best_of(tuple(cued or sorted(own)), 0.0)
            return [
                self._choice(name, kind.confidence * shares[name] / sum(shares.values()), kind.evidence)
                for name in best
            ]
        candidates = filter(self._reaches_cutoff, own | set(self.config.types).difference(*self._types.values()))
        return list(map(self._choice, self._best_of(tuple(sorted(candidates)), 0.0)))

    @cached_property
    def _types(self) -> dict[str, set[str]]:
        """The types that mean each kind."""
        names, canonical = self.config.playbook.labels, self.config.canonical
        return {kind: set(map(canonical, own)) & set(self.config.types) for kind, own in names.kinds.items()}

    def _choice(self, name: str, at_least: float = 0.0, other_evidence: str = "") -> Choice[str]:
        confidence = max(self._strength(name), at_least)
        return Choice[str](value=name, confidence=confidence, evidence=self._why(name) or other_evidence)

    def _best_of(self, names: tuple[str, ...], least: float) -> list[str]:
        known = [name for name in names if name in self.prediction.scores and self._strength(name) >= least]
        return [max(known, key=self._strength)] if known else []

    def _reaches_cutoff(self, name: str) -> bool:
        return self._is_cued(name) or self.labels.get(name, 0.0) >= max(self.cutoff(name), _LEAST_SCORE)

    def _is_cued(self, name: str) -> bool:
        return name in self.cues and self.cues[name].value >= max(self.config.playbook.certainty.cue, _LEAST_SCORE)

    def _strength(self, name: str) -> float:
        cue = self.cues.get(name)
        return max(self.labels.get(name, 0.0), cue.value if cue else 0.0)

    def _why(self, name: str) -> str:
        cue = self.cues.get(name)
        return cue.evidence if cue and cue.value >= 0.5 else ", ".join(self.prediction.explain(name))


def _odds(chance: float) -> float:
    return chance / (1 - min(chance, _NEVER_CERTAIN))


def _lift(cue: Weight) -> float:
    """By how much the cues multiply the odds."""
    return max(1 - cue.against, 0.01) / max(1 - cue.value, 0.01)


def _lifted(chance: float, lift: float) -> float:
    """With its odds multiplied."""
    return chance * lift / (chance * lift + 1 - chance)
