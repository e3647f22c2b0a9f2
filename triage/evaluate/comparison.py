"""One plan beside the maintainers' labels, in the terms of any configuration."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from triage.config import Config
from triage.issue import Issue
from triage.pipeline import Verdict

Subject = Literal["area", "type"]
_QUEUE_SCORE = 0.5  # when no queue scores this much, the general queue counts as the best-scored


@dataclass(frozen=True)
class GivenLabels:
    """The labels that the plan, or the maintainers, gave an issue."""

    labels: frozenset[str]  # the ones that a classifier could have proposed
    queues: frozenset[str]
    subjects: frozenset[str]  # the areas, or the types in a repository that has no areas
    types: frozenset[str]


@dataclass(frozen=True)
class Guess:
    """The best-scored area, queue or type, whether or not the plan adds it."""

    confidence: float
    is_right: bool


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict
    labelled: Issue  # as the history has it; `verdict.issue` is the issue as it was filed
    ours: GivenLabels
    theirs: GivenLabels
    # Each guess is None where there is nothing to judge it by.
    subject: Guess | None
    queue: Guess | None
    type: Guess | None
    is_question: bool  # by the maintainers' labels

    @property
    def routed(self) -> bool:
        """Whether the plan adds a queue or an area."""
        return bool(self.ours.subjects or self.ours.queues)

    @property
    def same_queue(self) -> bool:
        return bool(self.ours.queues & self.theirs.queues) or self.ours.queues == self.theirs.queues

    @property
    def right(self) -> bool:
        """Whether the queue agrees with the maintainers, and some area too where both sides gave one."""
        ours, theirs = self.ours.subjects, self.theirs.subjects
        return self.same_queue and (not ours or not theirs or bool(ours & theirs))

    @property
    def wrongly_ejected(self) -> bool:
        """Whether the plan closes or transfers an issue that the maintainers kept. Closing a question is right."""
        plan = self.verdict.plan
        return bool(plan.transfer_to) or (plan.close and not self.is_question)


class Comparer:
    """Compares plans with the maintainers' labels: by their areas, or by types in a repository that has no areas."""

    def __init__(self, config: Config) -> None:
        names = config.playbook.labels
        self._config = config
        self._types = frozenset(config.types)
        self._questions = frozenset(map(config.canonical, names.kinds.get("question", ())))
        self.subject: Subject = "area" if config.areas else "type"
        self.subjects = frozenset(config.areas) or self._types

    def compare(self, verdict: Verdict, labelled: Issue) -> Comparison:
        given = maintainers_labels(labelled)
        theirs, scores = self._given(given), verdict.plan.scores
        return Comparison(
            verdict,
            labelled,
            ours=self._given(verdict.plan.add_labels),
            theirs=theirs,
            subject=_best(scores, self.subjects, theirs.subjects),
            queue=self._best_queue(scores, theirs.queues),
            type=_best(scores, self._types, theirs.types) if self.subject == "area" else None,
            is_question=not self._questions.isdisjoint(map(self._config.canonical, given)),
        )

    def _given(self, names: Iterable[str]) -> GivenLabels:
        config = self._config
        labels = frozenset(name for name in map(config.canonical, names) if name in config.proposable)
        queues = frozenset(filter(None, map(config.queue_of, labels)))
        return GivenLabels(labels | queues, queues, labels & self.subjects, labels & self._types)

    def _best_queue(self, scores: dict[str, float], theirs: frozenset[str]) -> Guess | None:
        best = max(sorted(self._config.playbook.queue_labels), key=lambda name: scores.get(name, 0), default=None)
        if best is None:
            return None
        score = scores.get(best, 0)
        return Guess(score, best in theirs) if score >= _QUEUE_SCORE else Guess(1 - score, not theirs)


def maintainers_labels(issue: Issue) -> tuple[str, ...]:
    """Return the labels that people applied, and those of the bot's that they left on."""
    return (*issue.labels, *sorted(issue.history.our_labels - issue.history.removed_labels))


def _best(scores: dict[str, float], candidates: frozenset[str], theirs: frozenset[str]) -> Guess | None:
    if not theirs:
        return None
    best = max(sorted(candidates.intersection(scores)), key=scores.__getitem__, default=None)
    return Guess(scores[best], best in theirs) if best else Guess(0.0, False)
