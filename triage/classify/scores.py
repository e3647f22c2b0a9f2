"""Joins the model's probabilities with the cues, into a queue and the labels that reach their cut-off."""

from dataclasses import dataclass
from functools import cached_property

from triage.assessment import Choice, Kind
from triage.classify.evidence import Weight, Weights
from triage.config import Config
from triage.model import Model, Prediction

_QUEUE_FLOOR = 0.025  # the model may never have seen a queue's words, so it cannot rule a queue out
_QUEUE_CUE_POWER = 1.5  # the model has read the same words, so a cue is not wholly fresh evidence
_CUE_SHARE = 0.3  # likewise, in a label's score
_LEAST_SCORE = 0.02
_LAST_GUESS = 0.15  # rule 2.5b wants a component, if any has a chance
_LIKELY = 0.35


@dataclass(frozen=True)
class Scores:
    config: Config
    model: Model
    prediction: Prediction
    cues: Weights
    general_cue: Weight

    @cached_property
    def queues(self) -> dict[str | None, float]:
        odds: dict[str | None, float] = {None: _with_cue(self.prediction.general, self.general_cue)}
        for name in self.config.playbook.queue_labels:
            odds[name] = _with_cue(self.prediction.scores.get(name, 0.0), self.cues[name])
        total = sum(odds.values()) or 1.0
        return {name: value / total for name, value in odds.items()}

    @cached_property
    def labels(self) -> dict[str, float]:
        """The labels that have a chance, and the best area in any case. The first-level queues are apart."""
        scores = dict(self.prediction.scores)
        for name in self.cues.keys() & scores.keys():
            cue = self.cues[name]
            scores[name] = (1 - (1 - scores[name]) * (1 - _CUE_SHARE * cue.support)) * (1 - cue.against)
        likely = [name for name, score in scores.items() if score >= _LEAST_SCORE]
        best_area = [max(self.config.areas, key=scores.__getitem__)] if self.config.areas else []
        return {name: scores[name] for name in (*likely, *best_area) if name not in self.queues}

    def shown(self) -> dict[str, float]:
        scores = self.labels | {name: score for name, score in self.queues.items() if name}
        if distributed := self.config.playbook.distributed:  # the model scores a sub-queue within its queue
            scores |= {
                name: scores[name] * scores[distributed.queue] for name in distributed.sub_queues.keys() & scores
            }
        return {name: round(scores[name], 4) for name in sorted(scores, key=lambda name: (-scores[name], name))}

    def queue(self) -> Choice[str | None]:
        best = max(self.queues, key=self.queues.__getitem__)
        return Choice[str | None](value=best, confidence=self.queues[best], evidence=self._why(best) if best else "")

    def sub_queue(self) -> Choice[str] | None:
        """A module speaks for the sub-queue that it belongs to."""
        settings = self.config.playbook.distributed
        if settings is None:
            return None
        strongest = {name: max((name, *modules), key=self._strength) for name, modules in settings.sub_queues.items()}
        odds = {name: self._odds(label) for name, label in strongest.items()}
        best = max(odds, key=odds.__getitem__)
        confidence = odds[best] / (sum(odds.values()) + 0.25)  # the constant stands for "none of them is clear"
        return Choice[str](value=best, confidence=confidence, evidence=self._why(strongest[best]))

    def chosen(self, kind: Choice[Kind], queue: str | None) -> tuple[Choice[str], ...]:
        playbook, is_area = self.config.playbook, self.config.is_area
        types = {self.config.canonical(name) for name in playbook.labels.types}
        names = [name for name in self.labels if name not in types and self._reaches_cutoff(name)]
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
        choices = [*map(self._choice, names), *self._type(kind, types)]
        return tuple(sorted(choices, key=lambda choice: -choice.confidence))

    def _type(self, kind: Choice[Kind], types: set[str]) -> list[Choice[str]]:
        """A clear kind gets the likeliest of its own types; else one must reach its cut-off, and mean no other kind."""
        kinds = {
            key: set(map(self.config.canonical, names)) for key, names in self.config.playbook.labels.kinds.items()
        }
        own = next((names & types for key, names in kinds.items() if key == kind.value), set())
        if own and kind.confidence >= self.config.playbook.certainty.request:
            total = sum(map(self._strength, own)) or 1.0
            best = self._best_of(tuple(sorted(own)), 0.0)
            return [self._choice(name, kind.confidence * self._strength(name) / total, kind.evidence) for name in best]
        candidates = filter(self._reaches_cutoff, own | types.difference(*kinds.values()))
        return list(map(self._choice, self._best_of(tuple(sorted(candidates)), 0.0)))

    def _choice(self, name: str, at_least: float = 0.0, other_evidence: str = "") -> Choice[str]:
        confidence = max(self._strength(name), at_least)
        return Choice[str](value=name, confidence=confidence, evidence=self._why(name) or other_evidence)

    def _best_of(self, names: tuple[str, ...], least: float) -> list[str]:
        known = [name for name in names if name in self.prediction.scores and self._strength(name) >= least]
        return [max(known, key=self._strength)] if known else []

    def _reaches_cutoff(self, name: str) -> bool:
        certainty, cue = self.config.playbook.certainty, self.cues.get(name)
        if cue and cue.value >= certainty.cue:
            return True
        score = self.labels.get(name, 0.0)
        return score > 0.05 and score >= self.model.cutoff(name, certainty.target_precision)

    def _strength(self, name: str) -> float:
        cue = self.cues.get(name)
        return max(self.labels.get(name, 0.0), cue.value if cue else 0.0)

    def _odds(self, name: str) -> float:
        strength = min(self._strength(name), 0.98)
        return strength / (1 - strength)

    def _why(self, name: str) -> str:
        cue = self.cues.get(name)
        return cue.evidence if cue and cue.value >= 0.5 else ", ".join(self.prediction.explain(name))


def _with_cue(chance: float, cue: Weight) -> float:
    lift: float = ((1 - cue.against) / max(1 - cue.value, 0.01)) ** _QUEUE_CUE_POWER
    return (chance + _QUEUE_FLOOR * cue.value) * lift
