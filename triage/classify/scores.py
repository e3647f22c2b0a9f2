"""From the model's probabilities and the cues to a queue and the labels to propose."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from triage.assessment import Choice, Kind, Severity
from triage.classify.evidence import Weights
from triage.classify.hints import NEVER_CERTAIN, Hint, label_hints, odds, with_hints
from triage.config import Config
from triage.config.labels import matches
from triage.model import Prediction

_LEAST_SCORE = 0.02  # a label below it is neither shown nor added
_LAST_GUESS = 0.15  # the least score of a compiler issue's only area, before the last resort takes its place (2.5b)
_LIKELY = 0.35  # the least score of an area that has a second reason, such as a cue, or of a usual kind
_MORE_LIKELY_THAN_NOT = 0.5  # the least score of the likeliest queue, and of an area that joins a side label
_HIGHEST_CUTOFF = 0.875  # as a share of the target precision; a cut-off above it comes from a few unlucky issues
_RESCUE = 0.5  # how much more an area is worth when those before it are all wrong; chosen by cross-validation
_UNCONFIRMED = 0.5  # the share of its confidence that a queue keeps when none of its bundled cues is found
_GENERAL_KIND_POWER = 0.4  # how far the general kind model counts beside a repository's own, by cross-validation
_NO_SUB_QUEUE = 0.25  # the odds given to "none of the sub-queues is clear"


@dataclass(frozen=True)
class Scores:
    """The local classifier's view of one issue's labels."""

    config: Config
    cutoff: Callable[[str], float]
    prediction: Prediction
    cues: Weights
    signals: Weights
    gains: Mapping[int, float] = field(default_factory=dict)  # what the model learned of each cue
    general_kinds: Mapping[Kind, float] = field(default_factory=dict)  # by the model that every repository shares

    @cached_property
    def queues(self) -> dict[str, float]:
        """Each first-level queue's chance. An issue can be in two, so they need not add up to 1."""
        not_general = 1 - self.signals["general_queue"].value
        return {name: self._strength(name) * not_general for name in self.config.playbook.queue_labels}

    @cached_property
    def labels(self) -> dict[str, float]:
        """The other labels that have a chance, and the best area in any case."""
        scores = self._combined
        likely = [name for name, score in scores.items() if score >= _LEAST_SCORE or self._is_demanded(name)]
        best_area = [max(self.config.areas, key=scores.__getitem__)] if self.config.areas else []
        return {name: scores[name] for name in (*likely, *best_area) if name not in self.queues}

    def shown(self) -> dict[str, float]:
        """The scores for a plan, best first."""
        scores = self.labels | self.queues
        if distributed := self.config.playbook.distributed:  # the model scores a sub-queue within its queue
            scores |= {
                name: scores[name] * scores[distributed.queue] for name in distributed.sub_queues.keys() & scores
            }
        return {name: round(scores[name], 4) for name in sorted(scores, key=lambda name: (-scores[name], name))}

    def queue(self) -> Choice[str | None]:
        """The likeliest queue. A close rival lowers the confidence."""
        playbook = self.config.playbook
        ranked = sorted(self.queues, key=self.queues.__getitem__, reverse=True)
        chance, rival = ([self.queues[name] for name in ranked] + [0.0, 0.0])[:2]
        # Without a cue the model may be going by a name that only looks like the team's subject, or by the form.
        is_unconfirmed = bool(ranked) and self.cues[ranked[0]].is_covered and not self.cues[ranked[0]].support
        if is_unconfirmed and chance < playbook.certainty.queue:
            chance *= _UNCONFIRMED
        if chance < _MORE_LIKELY_THAN_NOT:
            return Choice[str | None](value=None, confidence=1 - chance)
        confidence = min(chance, odds(chance) / (odds(chance) + odds(rival)))
        if is_unconfirmed and ranked[0] in playbook.queues.redirects:  # a redirect is hard to take back
            confidence *= _UNCONFIRMED
        return Choice[str | None](value=ranked[0], confidence=confidence, evidence=self._why(ranked[0]))

    def sub_queue(self) -> Choice[str] | None:
        """The distributed team's likeliest sub-queue. A module speaks for the sub-queue that it belongs to."""
        settings = self.config.playbook.distributed
        if settings is None:
            return None
        strongest = {name: max((name, *modules), key=self._strength) for name, modules in settings.sub_queues.items()}
        chances = {name: odds(self._strength(label)) for name, label in strongest.items()}
        best = max(chances, key=chances.__getitem__)
        confidence = chances[best] / (sum(chances.values()) + _NO_SUB_QUEUE)
        is_in_play = self.queues[settings.queue] >= _LIKELY or self._is_demanded(strongest[best])
        evidence = self._why(strongest[best]) if is_in_play else ""  # explaining is the costliest part
        return Choice[str](value=best, confidence=confidence, evidence=evidence)

    def chosen(self, kind: Choice[Kind], queue: str | None) -> tuple[Choice[str], ...]:
        """The areas, the type and the other labels to propose, best first."""
        config, compiler = self.config, self.config.playbook.compiler
        ranked = sorted(self.labels, key=lambda name: -self.labels[name])
        ranked = [name for name in ranked if name not in config.types and not config.queue_of(name)]
        # A person will label a grave issue anyway, so it gets no guessed area, unless its queue requires one.
        least = config.playbook.certainty.target_precision if queue is None and self._seems_grave else 0.0
        areas = self._areas(list(filter(config.is_area, ranked)), least)
        if compiler and queue == compiler.queue and set(areas).isdisjoint(compiler.components):
            areas += self._best_of(compiler.components, _LIKELY if areas else _LAST_GUESS)
        others = [name for name in ranked if not config.is_area(name) and self._may_add(name)]
        choices = [*map(self._choice, areas + others), *self._type(kind)]
        return tuple(sorted(choices, key=lambda choice: -choice.confidence))

    def demanded(self) -> tuple[str, ...]:
        """The labels that a cue of the user's own demands."""
        return tuple(name for name, cue in self.cues.items() if cue.is_users and self._is_demanded(name))

    @property
    def _seems_grave(self) -> bool:
        certainty, gravity = self.config.playbook.certainty, self.prediction.gravity
        reports_harm = any(self.signals[harm].value >= certainty.finding for harm in Severity)
        return reports_harm or (gravity is not None and gravity.confidence >= certainty.grave)

    @cached_property
    def _combined(self) -> dict[str, float]:
        hints: dict[str, list[Hint]] = defaultdict(list)
        for hint in label_hints(self.cues, self.signals, self.config):
            hints[hint.label].append(hint)
        scores = dict(self.prediction.scores)
        for name in hints.keys() & scores.keys():
            scores[name] = with_hints(scores[name], hints[name], self.gains)
            if name in self.cues and self.cues[name].against >= self.config.playbook.certainty.cue:
                scores[name] = min(scores[name], 1 - self.cues[name].against)  # history cannot overrule a strong cue
        return scores | self._shared_among_kinds(scores)

    def _shared_among_kinds(self, scores: dict[str, float]) -> dict[str, float]:
        """The types keep their chance together, but what other projects have taught of kinds shifts it between them."""
        shares = {
            name: scores[name] * chance**_GENERAL_KIND_POWER
            for kind, chance in self.general_kinds.items()
            for name in self._types.get(kind, set()) & scores.keys()
        }
        scale = sum(scores[name] for name in shares) / (sum(shares.values()) or 1)
        return {name: min(share * scale, NEVER_CERTAIN) for name, share in shares.items()}

    def _areas(self, ranked: list[str], least: float) -> list[str]:
        """The first area must reach its cut-off. Each needs more, the likelier it is that an earlier one is right.

        When none is likely enough, a lower score will do for an area that a cue speaks for too.
        """
        playbook = self.config.playbook
        chosen: list[str] = []
        all_wrong = 1.0
        for name in ranked:
            worth = self.labels[name] * (1 + _RESCUE * all_wrong)
            is_likely = worth >= playbook.certainty.target_precision and (chosen or self._may_add(name))
            if (is_likely and self.labels[name] >= least) or self._is_demanded(name):
                chosen.append(name)
                all_wrong *= 1 - self.labels[name]
        # A label such as a platform or a crash does not say where the fix goes, so the likeliest area joins it.
        symptoms = playbook.labels.signals
        has_symptom = any(self.signals[signal].value >= playbook.certainty.finding for signal in symptoms)
        best = next((name for name in ranked if name not in symptoms.values()), None)
        is_needed = (chosen or has_symptom) and (best in ranked[:1] or set(chosen) <= set(symptoms.values()))
        if is_needed and best and best not in chosen and self.labels[best] >= _MORE_LIKELY_THAN_NOT:
            chosen.append(best)
        return chosen or self._best_of(
            (name for name in ranked if name in self.cues and self.cues[name].value), max(_LIKELY, least)
        )

    def _type(self, kind: Choice[Kind]) -> list[Choice[str]]:
        """A clear kind gets the likeliest of its own types. Otherwise a type must reach its cut-off."""
        playbook, own = self.config.playbook, self._types.get(kind.value, set())
        is_usual = playbook.labels.always_typed or self.prediction.kinds.get(kind.value, 1.0) >= _LIKELY
        if own and is_usual and kind.confidence >= playbook.certainty.request:
            shares = {name: self._strength(name) + _LEAST_SCORE for name in own}
            return [
                self._choice(name, kind.confidence * shares[name] / sum(shares.values()), kind.evidence)
                for name in self._best_of(sorted(filter(self._is_demanded, own)) or sorted(own), 0.0)
            ]
        of_no_other_kind = own | set(self.config.types).difference(*self._types.values())
        return list(map(self._choice, self._best_of(sorted(filter(self._may_add, of_no_other_kind)), 0.0)))

    @cached_property
    def _types(self) -> dict[str, set[str]]:
        """The types that mean each kind."""
        names, canonical = self.config.playbook.labels, self.config.canonical
        return {kind: set(map(canonical, own)) & set(self.config.types) for kind, own in names.kinds.items()}

    def _choice(self, name: str, at_least: float = 0.0, other_evidence: str = "") -> Choice[str]:
        confidence = max(self._strength(name), at_least)
        return Choice[str](value=name, confidence=confidence, evidence=self._why(name) or other_evidence)

    def _best_of(self, names: Iterable[str], least: float) -> list[str]:
        known = [name for name in names if name in self._combined and self._strength(name) >= least]
        return [max(known, key=self._strength)] if known else []

    def _may_add(self, name: str) -> bool:
        """A label that would put the issue out of the bot's bounds, and is no queue, is never guessed."""
        cutoff = min(self.cutoff(name), _HIGHEST_CUTOFF * self.config.playbook.certainty.target_precision)
        reaches_cutoff = self.labels.get(name, 0.0) >= max(cutoff, _LEAST_SCORE)
        return self._is_demanded(name) or (reaches_cutoff and not matches(name, self.config.playbook.labels.routed))

    def _is_demanded(self, name: str) -> bool:
        """Whether the cues' stated weights are enough for the label, whatever history says."""
        least = max(self.config.playbook.certainty.cue, _LEAST_SCORE)
        return name in self.cues and name in self._combined and self.cues[name].value >= least

    def _strength(self, name: str) -> float:
        """The label's score, which a demand raises as an independent chance."""
        score = self._combined.get(name, 0.0)
        return 1 - (1 - score) * (1 - self.cues[name].value) if self._is_demanded(name) else score

    def _why(self, name: str) -> str:
        quoted = self.cues[name].evidence if name in self.cues else ""
        return quoted if self._is_demanded(name) else ", ".join(self.prediction.explain(name)) or quoted
