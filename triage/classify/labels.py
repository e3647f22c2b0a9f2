"""Chooses a queue, and the labels to add or suggest, from the scorer's chances.

A label is added when its score reaches its cut-off. The playbook can also demand one, and the plan then says why.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse
from math import inf

from triage.assessment import MORE_LIKELY_THAN_NOT, Choice, Kind, Severity
from triage.config import Config
from triage.config.labels import matches
from triage.model.cues import CueTotal
from triage.model.features import Hint
from triage.model.featuriser import Description
from triage.model.keywords import prefix_of
from triage.model.scorer import LEAST_HISTORY, SHORT_HISTORY, Scorer
from triage.model.targets import ISSUE_TYPE

_LEAST_SHOWN = 0.02  # a label with a lower score is left out of a plan's `scores`
_LEAST_SUGGESTED = 0.28  # from here on, maintainers take about four suggestions in ten
_LEAST_GUESSED = 0.18  # where there is little history, a guess from a label's name is suggested from here on
_LEAST_NEEDED_AREA = 0.35  # where a triaged issue must have an area, the likeliest is added from this score on
_LEAST_COMPONENT = 0.18  # a compiler issue with no other area gets its likeliest component from this score on
_UNCONFIRMED = 0.5  # the share of its confidence that a queue keeps when none of its bundled cues is found
_SEVERITIES = frozenset(Severity)
_NO_CUE = CueTotal()
_NO_SUB_QUEUE = 0.25  # the odds given to "none of the sub-queues is clear"


@dataclass(frozen=True)
class LabelChooser:
    """The local classifier's view of one issue's labels."""

    config: Config
    scorer: Scorer
    cutoffs: Mapping[str, float]
    issue: Description
    chances: Mapping[str, float]  # of every target
    explain: Callable[[str], tuple[str, ...]]  # the issue's words behind a label's score
    answered: frozenset[str] = frozenset()  # the areas that a short answer in the issue's form names
    is_revised: bool = False  # a language model has read the issue, so keywords and bundled cues demand nothing
    named: Mapping[str, float] = field(default_factory=dict)  # the language model's confidence in each label it named
    is_measured: bool = False  # this language model's accuracy has been measured, so its chances can be shown

    @cached_property
    def scores(self) -> dict[str, float]:
        """The score of each label that has a chance or that a step asks about, best first, unless it is already on."""
        chances, config, distributed = self.chances, self.config, self.config.playbook.distributed
        arrived = {name for name, hint in self.issue.features.hints if hint is Hint.ARRIVED}
        best_area = max(filterfalse(arrived.__contains__, config.areas), key=chances.__getitem__, default="")
        names = {name for name, chance in chances.items() if chance >= _LEAST_SHOWN}
        names.update(self._named, config.types, config.playbook.queue_labels, [best_area])
        scores = {name: chances[name] for name in sorted(names - arrived) if name in config.proposable}
        if distributed:  # a sub-queue is scored within its queue
            for name in distributed.sub_queues.keys() & scores:
                scores[name] = round(scores[name] * chances[distributed.queue], 4)
        return {name: scores[name] for name in sorted(scores, key=scores.__getitem__, reverse=True)}

    def shown(self, chosen: Iterable[Choice[str]]) -> dict[str, float]:
        """The scores for a plan: those with a chance, and in any case the best area, each queue and what is chosen."""
        best_area = next(filter(self.config.is_area, self.scores), None)
        wanted = {best_area, *self.config.playbook.queue_labels, *(choice.value for choice in chosen)}
        return {name: score for name, score in self.scores.items() if score >= _LEAST_SHOWN or name in wanted}

    def queue(self) -> Choice[str | None]:
        """The likeliest queue. A close rival lowers the confidence."""
        playbook, cues = self.config.playbook, self.issue.cues
        not_general = 1 - cues.signals["general_queue"].value
        queues = {name: self._strength(name) * not_general for name in playbook.queue_labels}
        ranked = sorted(queues, key=queues.__getitem__, reverse=True)
        chance, rival = ([queues[name] for name in ranked] + [0.0, 0.0])[:2]
        # Without a cue the model may be going by a name that only looks like the team's subject, or by the form.
        is_unconfirmed = bool(ranked) and self._cue(ranked[0]).is_covered and not self._cue(ranked[0]).support
        if is_unconfirmed and chance < playbook.certainty.queue:
            chance *= _UNCONFIRMED
        if chance < MORE_LIKELY_THAN_NOT:
            return Choice[str | None](value=None, confidence=1 - chance)
        confidence = min(chance, _odds(chance) / (_odds(chance) + _odds(rival)))
        if is_unconfirmed and ranked[0] in playbook.queues.redirects:  # a redirect is hard to take back
            confidence *= _UNCONFIRMED
        return Choice[str | None](value=ranked[0], confidence=confidence, evidence=self._evidence(ranked[0]))

    def sub_queue(self, queue: str | None) -> Choice[str] | None:
        """The distributed team's likeliest sub-queue. A module speaks for the sub-queue that it belongs to."""
        settings = self.config.playbook.distributed
        if settings is None:
            return None
        strongest = {name: max((name, *modules), key=self._strength) for name, modules in settings.sub_queues.items()}
        odds = {name: _odds(self._strength(label)) for name, label in strongest.items()}
        best = max(odds, key=odds.__getitem__)
        may_be_used = queue == settings.queue or (queue and self.issue.cues.signals["compiled_collective"].value)
        evidence = self._evidence(strongest[best]) if may_be_used else ""  # explaining is the costliest part
        return Choice[str](value=best, confidence=odds[best] / (sum(odds.values()) + _NO_SUB_QUEUE), evidence=evidence)

    def to_add(self, kind: Choice[Kind], queue: str | None) -> tuple[Choice[str], ...]:
        """The labels that are demanded or reach their cut-off, with one type at most, best first."""
        types, compiler = self.config.types, self.config.playbook.compiler
        others = (name for name in self._candidates if name not in types and not self.config.queue_of(name))
        chosen = [
            self._choice(name, self._demand(name)) for name in others if self._demand(name) or self._is_sure(name)
        ]
        if compiler and queue == compiler.queue and not any(each.value in compiler.components for each in chosen):
            least = _LEAST_NEEDED_AREA if any(self.config.is_area(each.value) for each in chosen) else _LEAST_COMPONENT
            components = (name for name in self._candidates if name in compiler.components)
            likeliest = next((name for name in components if self.scores[name] >= least), None)
            because = "A compiler issue gets a component, and this is the likeliest."
            chosen += [self._choice(likeliest, because)] if likeliest else []
        return tuple(sorted([*chosen, *self._type(kind)], key=lambda choice: -choice.confidence))

    def to_suggest(self, added: Iterable[Choice[str]]) -> tuple[Choice[str], ...]:
        """The labels that are likely but not added, best first."""
        distributed = self.config.playbook.distributed
        left_out = {*(choice.value for choice in added), *(distributed.sub_queues if distributed else ())}
        unlearned = "History has not taught this label yet, so this is a guess."
        names = [name for name in self._candidates if name not in left_out and self._is_worth_suggesting(name)]
        return tuple(self._choice(name, "" if name in self.scorer.taught else unlearned) for name in names)

    def issue_type(self, enough: float = inf) -> Choice[str] | None:
        """GitHub's issue type with the best score, if that reaches its cut-off or is `enough`."""
        best = max(self.scorer.issue_types, key=self.chances.__getitem__, default=None)
        if best is None or self.chances[best] < min(self.cutoffs[best], enough):
            return None
        evidence = ", ".join(self.explain(best))
        return Choice[str](value=best.removeprefix(ISSUE_TYPE), confidence=self.chances[best], evidence=evidence)

    def demanded_by_the_user(self) -> tuple[str, ...]:
        return tuple(name for name, cue in self.issue.cues.labels.items() if cue.is_users and self._is_cued(name))

    @cached_property
    def _first_area(self) -> str | None:
        """The likeliest area, leaving out labels such as a crash's, which do not say where the fix goes."""
        return next((name for name in self._candidates if self.config.is_area(name) and name not in self._harms), None)

    @cached_property
    def _candidates(self) -> list[str]:
        """The labels that have a chance or a demand, and that no strong cue rules out, best first."""
        names = [name for name, score in self.scores.items() if score >= _LEAST_SHOWN or name in self._named]
        standing = (name for name in names if not self._is_outranked(name))
        return [name for name in standing if self._cue(name).against < self.config.playbook.certainty.cue]

    @cached_property
    def _named(self) -> set[str]:
        """The labels that the title, the form or a cue speaks of."""
        claimed = {name for name, hint in self.issue.features.hints if hint is Hint.CLAIM}
        return claimed | self.answered | self.issue.cues.labels.keys()

    def _is_outranked(self, name: str) -> bool:
        """Whether it is only a guess from its name, while the form's answer names another area of its family."""
        if name in self.scorer.taught or name in self.answered or self._is_cued(name):
            return False
        return self.config.is_area(name) and prefix_of(name) in map(prefix_of, self.answered)

    def _is_worth_suggesting(self, name: str) -> bool:
        """A label that a long history has never seen given is suggested only where the issue names it."""
        if self._ends_triage(name) and not self.config.queue_of(name):
            return False
        if name in self.scorer.taught:
            return self.scores[name] >= _LEAST_SUGGESTED
        is_named = name in self.answered or (name, Hint.CLAIM) in self.issue.features.hints
        return is_named or (self.scorer.handled < SHORT_HISTORY and self.scores[name] >= _LEAST_GUESSED)

    def _type(self, kind: Choice[Kind]) -> list[Choice[str]]:
        """A type must reach its cut-off, unless a cue demands it or the playbook wants one for every clear kind."""
        playbook, types = self.config.playbook, [name for name in self.scores if name in self.config.types]
        of_kinds = {str(each): set(map(self.config.canonical, names)) for each, names in playbook.labels.kinds.items()}
        own = [name for name in types if name in of_kinds.get(kind.value, ())]
        is_typed_anyway = playbook.labels.always_typed or self.scorer.handled < LEAST_HISTORY
        if own and is_typed_anyway and kind.confidence >= playbook.certainty.request:
            name = max(own, key=lambda name: (self._is_cued(name), self._strength(name)))
            because = f"The issue is clearly of the kind `{kind.value}`, and this type fits it best."
            return [self._choice(name, because, kind.evidence)]
        if is_typed_anyway:
            types = [name for name in types if name in own or not any(name in names for names in of_kinds.values())]
        fitting = (name for name in self._candidates if name in types and (self._demand(name) or self._is_sure(name)))
        return [self._choice(name, self._demand(name)) for name in fitting][:1]

    def _is_sure(self, name: str) -> bool:
        """Whether the label's score is enough to add it."""
        return self.scores[name] >= self.cutoffs.get(name, inf) and not (self._ends_triage(name) or name in self._harms)

    @cached_property
    def _harms(self) -> set[str]:
        """The labels such as a crash's, which the playbook gives only to an issue that reports that harm (4c)."""
        signals = self.config.playbook.labels.signals
        return {self.config.canonical(label) for signal, label in signals.items() if signal in _SEVERITIES}

    def _ends_triage(self, name: str) -> bool:
        """Whether step 0 would skip an issue that has this label. Such a label is never added for its score alone."""
        return matches(name, self.config.playbook.labels.leave_alone)

    def _demand(self, name: str) -> str:
        """Why the label is added whatever its score. This is empty when its score is enough, or nothing demands it."""
        if self._is_sure(name):
            return ""
        if self._is_cued(name):
            return "A cue in the playbook demands this label."
        if name in self._harms or self._ends_triage(name):
            return ""
        if self.config.playbook.labels.triaged and name == self._first_area and self.scores[name] >= _LEAST_NEEDED_AREA:
            return "A triaged issue needs an area, and this is the likeliest."
        is_keyworded = not self.is_revised and name in self.issue.keyworded and self.scorer.trusts_claim(name)
        return "The title has one of this label's keywords." if is_keyworded else ""

    def _is_cued(self, name: str) -> bool:
        return (
            name in self._named
            and name in self.chances
            and (not self.is_revised or self._cue(name).is_users)
            and self._cue(name).value >= max(self.config.playbook.certainty.cue, _LEAST_SHOWN)
        )

    def _strength(self, name: str) -> float:
        """How sure the classifier is: the label's chance, which a strong cue raises or lowers."""
        chance, cue = self.chances.get(name, 0.0), self._cue(name)
        if cue.against >= self.config.playbook.certainty.cue:
            return min(chance, 1 - cue.against)
        return 1 - (1 - chance) * (1 - cue.value) if self._is_cued(name) else chance

    def _choice(self, name: str, because: str, other_evidence: str = "") -> Choice[str]:
        evidence = self._evidence(name) or other_evidence
        if name in self.named and not (because or self.is_measured):  # an unmeasured percentage may be untrue
            because = f"The language model named `{name}`."
        is_guess = name not in self.scorer.taught and not self._is_cued(name)
        return Choice[str](
            value=name, confidence=self._strength(name), evidence=evidence, because=because, is_guess=is_guess
        )

    def _evidence(self, name: str) -> str:
        quoted = self._cue(name).evidence
        return quoted if self._is_cued(name) else ", ".join(self.explain(name)) or quoted

    def _cue(self, name: str) -> CueTotal:
        return self.issue.cues.labels.get(name, _NO_CUE)


def _odds(chance: float) -> float:
    return chance / max(1 - chance, 0.001)
