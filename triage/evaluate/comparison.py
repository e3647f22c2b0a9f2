"""Sets a plan beside the maintainers' labels, and beside the plan that another configuration makes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from triage.assessment import Frozen
from triage.config import Config
from triage.issue import Issue
from triage.pipeline import Verdict
from triage.plan import Plan
from triage.support.names import same_name

Subject = Literal["area", "type"]
_QUEUE_SCORE = 0.5  # when no queue scores this much, the general queue counts as the best-scored

# Plans are not compared by these fields. They explain a plan or follow from the rest of it,
# and most move a little with any change of the model.
_UNCOMPARED = {"outcome", "scores", "gravity", "related", "reasons", "suggestion_reasons", "deadline"}


@dataclass(frozen=True)
class GivenLabels:
    """The labels that the plan, or the maintainers, gave an issue."""

    labels: frozenset[str]  # the ones that a classifier could have proposed
    queues: frozenset[str]
    subjects: frozenset[str]  # the areas, or the types in a repository that has no areas
    types: frozenset[str]


class Judge:
    """What the maintainers made of each label and issue type, on one issue of a history.

    An answer is None when they have not handled the issue, or when a bot had put that on and nobody took it off.
    """

    def __init__(self, issue: Issue, config: Config) -> None:
        self._issue, self._config = issue, config
        self.given = {*map(config.canonical, issue.labels), *filter(None, map(config.queue_of, issue.labels))}
        self.left_on = {*map(config.canonical, issue.history.unjudged_labels)} - self.given

    def label(self, name: str) -> bool | None:
        name = self._config.canonical(name)
        return name in self.given if self._issue.was_handled and name not in self.left_on else None

    def labels(self, names: Iterable[str]) -> dict[str, bool]:
        """The answers that there are. The bot's own labels only track an issue's state, so they have none."""
        own = set(map(self._config.canonical, self._config.playbook.own_labels))
        answers = {name: self.label(name) for name in map(self._config.canonical, names) if name not in own}
        return {name: answer for name, answer in answers.items() if answer is not None}

    def issue_type(self, name: str | None) -> bool | None:
        if name is None or not self._issue.was_handled or same_name(name, self._issue.history.bots_type):
            return None
        return same_name(name, self._issue.peoples_type)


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
    judged: dict[str, bool]  # the labels that the plan adds, and whether the maintainers gave each
    taken: dict[str, bool]  # the same for its suggestions
    type_agreed: bool | None  # and for its issue type
    unjudged: int  # how many of those are left out, because a bot had already put them on
    wanted: frozenset[str]  # the areas and types that people added after the issue had arrived
    wanted_type: str | None  # likewise, the issue type
    was_labelled: bool | None  # whether they gave any of these; None if it is unhandled, or a bot had done so first

    @property
    def typed(self) -> bool:
        return same_name(self.verdict.plan.issue_type, self.wanted_type)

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
        config, plan, judge = self._config, verdict.plan, Judge(labelled, self._config)
        ours, theirs = self._given(plan.add_labels), self._given(labelled.labels)
        arrived, by_bots = self._given(labelled.opening_labels).labels, self._given(judge.left_on)
        scores = {name: score for name, score in plan.scores.items() if name not in arrived | by_bots.labels}
        wanted = (theirs.subjects | theirs.types) - arrived
        wanted_type = None if labelled.opening_type else labelled.peoples_type
        was_labelled = bool(wanted or wanted_type)
        was_spared = not was_labelled and (by_bots.subjects or by_bots.types or labelled.history.bots_type)
        repeated = judge.left_on & by_bots.labels & {*plan.add_labels, *plan.suggest_labels}
        unjudged = len(repeated) + same_name(plan.issue_type, labelled.history.bots_type)
        return Comparison(
            verdict,
            labelled,
            ours=ours,
            theirs=theirs,
            subject=_best(scores, self.subjects, theirs.subjects - arrived),
            queue=self._best_queue(scores, theirs.queues) if labelled.labels else None,
            type=_best(scores, self._types, theirs.types - arrived) if self.subject == "area" else None,
            is_question=not self._questions.isdisjoint(map(config.canonical, labelled.labels)),
            judged=judge.labels(plan.add_labels),
            taken=judge.labels(plan.suggest_labels),
            type_agreed=judge.issue_type(plan.issue_type),
            unjudged=unjudged if labelled.was_handled else 0,
            wanted=wanted,
            wanted_type=wanted_type,
            was_labelled=was_labelled if labelled.was_handled and not was_spared else None,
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


class Difference(Frozen):
    number: int
    title: str
    url: str
    fields: tuple[str, ...]  # those in which the plans differ
    plan: Plan
    against: Plan  # the other configuration's
    # Of the labels and issue types that only one plan adds, how many are in favour of `plan`, and how many are not.
    better: int
    worse: int
    # What people did with the issue.
    handled: bool
    labels: tuple[str, ...]
    issue_type: str | None
    closed: bool
    duplicate_of: int | None


def differences(compared: Iterable[Comparison], against: Iterable[Verdict], config: Config) -> tuple[Difference, ...]:
    """Changes for the worse come first and mere suggestions last, each with the newest first."""
    pairs = zip(compared, against, strict=True)
    found = filter(None, (_difference(one.labelled, one.verdict.plan, other.plan, config) for one, other in pairs))
    return tuple(sorted(found, key=lambda each: (-each.worse, each.fields == ("suggest_labels",), -each.number)))


def _difference(issue: Issue, plan: Plan, against: Plan, config: Config) -> Difference | None:
    ours, theirs = _compared(plan), _compared(against)
    if ours == theirs:
        return None
    judge, gains = Judge(issue, config), list[bool]()
    for one, other, is_ours in ((plan, against, True), (against, plan, False)):
        answers = [
            *judge.labels(set(one.add_labels).difference(other.add_labels)).values(),
            judge.issue_type(one.issue_type) if one.issue_type != other.issue_type else None,
        ]
        gains += (answer == is_ours for answer in answers if answer is not None)
    return Difference(
        number=issue.number,
        title=issue.title,
        url=issue.url,
        fields=tuple(name for name in ours if ours[name] != theirs[name]),
        plan=plan,
        against=against,
        better=gains.count(True),
        worse=gains.count(False),
        handled=issue.was_handled,
        labels=issue.labels,
        issue_type=issue.peoples_type,
        closed=issue.closed,
        duplicate_of=issue.duplicate_of,
    )


def _compared(plan: Plan) -> dict[str, object]:
    """The order of labels and people makes no difference."""
    fields = plan.model_dump(exclude=_UNCOMPARED)
    return {name: set(value) if isinstance(value, tuple) else value for name, value in fields.items()}
