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
    labelled: Issue  # as the history has it; `verdict.issue` is the issue as it arrived
    ours: GivenLabels
    theirs: GivenLabels
    # Each guess is None where there is nothing to judge it by.
    subject: Guess | None
    queue: Guess | None
    type: Guess | None
    is_question: bool  # by the maintainers' labels
    judged: dict[str, bool]  # each label that the plan adds and that people have a view on: whether they gave it too
    wanted: frozenset[str]  # the areas and types that people added after the issue had arrived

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
        # An issue with no label of such a sort says nothing of which one fits it.
        self._sorts = [frozenset(config.areas), self._types if config.types_fit_every_issue else frozenset()]

    def compare(self, verdict: Verdict, labelled: Issue) -> Comparison:
        config, plan, history = self._config, verdict.plan, labelled.history
        ours, theirs = self._given(plan.add_labels), self._given(labelled.labels)
        arrived = self._given(labelled.opening_labels).labels
        by_bots = self._given(history.unjudged_labels).labels
        refused = self._given(history.removed_labels).labels
        scores = {name: score for name, score in plan.scores.items() if name not in arrived | by_bots}
        unjudged = by_bots.union(*(sort for sort in self._sorts if not sort & theirs.labels)) - refused - theirs.labels
        return Comparison(
            verdict,
            labelled,
            ours=ours,
            theirs=theirs,
            subject=_best(scores, self.subjects, theirs.subjects - arrived),
            queue=self._best_queue(scores, theirs.queues) if labelled.labels else None,
            type=_best(scores, self._types, theirs.types - arrived) if self.subject == "area" else None,
            is_question=not self._questions.isdisjoint(map(config.canonical, labelled.labels)),
            judged={name: name in theirs.labels for name in ours.labels - unjudged},
            wanted=(theirs.subjects | theirs.types) - arrived,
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


def _best(scores: dict[str, float], candidates: frozenset[str], theirs: frozenset[str]) -> Guess | None:
    if not theirs:
        return None
    best = max(sorted(candidates.intersection(scores)), key=scores.__getitem__, default=None)
    return Guess(scores[best], best in theirs) if best else Guess(0.0, False)
