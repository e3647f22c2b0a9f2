"""Sets a plan beside the maintainers' labels, and beside the plan that another configuration makes."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

from triage.assessment import Frozen
from triage.config import Config
from triage.config.labels import matches
from triage.issue import Issue
from triage.pipeline import Verdict
from triage.plan import Outcome, Plan
from triage.support.names import Names, same_name

Subject = Literal["area", "type"]
_QUEUE_SCORE = 0.5  # when no queue scores this much, the general queue counts as the best-scored

# Plans are not compared by these fields. They explain a plan or follow from the rest of it,
# and most move a little with any change of the model.
_UNCOMPARED = {"outcome", "scores", "gravity", "related", "reasons", "suggestion_reasons", "deadline"}


class GivenLabels(NamedTuple):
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
        self.grave_labels = tuple(name for name in issue.labels if matches(name, config.playbook.labels.grave))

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

    def gave_any(self, names: Iterable[str]) -> bool:
        return bool(Names(self.given) & map(self._config.canonical, names))


class Guess(NamedTuple):
    """The best-scored area, queue or type, whether or not the plan adds it."""

    confidence: float
    is_right: bool


class Comparison:
    """One plan beside what the maintainers did with the issue."""

    def __init__(self, verdict: Verdict, labelled: Issue, config: Config) -> None:
        """`labelled` is the issue as the history has it, and `verdict.issue` is the issue as it arrived."""
        plan, judge = verdict.plan, Judge(labelled, config)
        self.verdict, self.plan, self.labelled, self.judge, self._config = verdict, plan, labelled, judge, config
        self.ours, self.theirs = _given(plan.add_labels, config), _given(labelled.labels, config)
        self.is_flagged = config.canonical(config.playbook.labels.review) in plan.add_labels
        self.stays_here = plan.outcome is not Outcome.REDIRECTED  # no other team takes the issue

        # Whether the maintainers gave each label that the plan adds, each that it suggests, and its issue type.
        self.judged, self.taken = judge.labels(plan.add_labels), judge.labels(plan.suggest_labels)
        self.type_agreed = judge.issue_type(plan.issue_type)

        # The areas, the types and the issue type that people added after the issue had arrived.
        arrived, self._by_bots = _given(labelled.opening_labels, config).labels, _given(judge.left_on, config)
        self.wanted = (self.theirs.subjects | self.theirs.types) - arrived
        self.wanted_type = None if labelled.opening_type else labelled.peoples_type

        # The best-scored label of each sort. A guess is None where there is nothing to judge it by.
        scores = {name: score for name, score in plan.scores.items() if name not in arrived | self._by_bots.labels}
        self.subject = _best(scores, config.areas or config.types, self.theirs.subjects - arrived)
        self.type = _best(scores, config.types, self.theirs.types - arrived) if config.areas else None
        self.queue = _best_queue(scores, config.playbook.queue_labels, self.theirs.queues) if labelled.labels else None

    def with_plan(self, plan: Plan) -> "Comparison":
        """Compare another plan for the same issue."""
        return Comparison(replace(self.verdict, plan=plan), self.labelled, self._config)

    @property
    def unjudged(self) -> int:
        """How many of the plan's labels and issue types cannot be judged, because a bot had already put them on."""
        repeated = self.judge.left_on & self._by_bots.labels & {*self.plan.add_labels, *self.plan.suggest_labels}
        repeats_type = same_name(self.plan.issue_type, self.labelled.history.bots_type)
        return len(repeated) + repeats_type if self.labelled.was_handled else 0

    @property
    def was_labelled(self) -> bool | None:
        """Whether people added an area, a type or an issue type. None if it is unhandled, or only a bot added one."""
        by_people = bool(self.wanted or self.wanted_type)
        by_bots = self._by_bots.subjects or self._by_bots.types or self.labelled.history.bots_type
        return by_people if self.labelled.was_handled and (by_people or not by_bots) else None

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
        questions = self._config.playbook.labels.kinds.get("question", ())
        return bool(self.plan.transfer_to) or (self.plan.close and not self.judge.gave_any(questions))


def _given(names: Iterable[str], config: Config) -> GivenLabels:
    labels = frozenset(name for name in map(config.canonical, names) if name in config.proposable)
    queues = frozenset(filter(None, map(config.queue_of, labels)))
    types = labels.intersection(config.types)
    subjects = frozenset(filter(config.is_area, labels)) if config.areas else types
    return GivenLabels(labels | queues, queues, subjects, types)


def _best_queue(scores: dict[str, float], queues: Iterable[str], theirs: frozenset[str]) -> Guess | None:
    best = max(sorted(queues), key=lambda name: scores.get(name, 0), default=None)
    if best is None:
        return None
    score = scores.get(best, 0)
    return Guess(score, best in theirs) if score >= _QUEUE_SCORE else Guess(1 - score, not theirs)


def _best(scores: dict[str, float], candidates: Iterable[str], theirs: frozenset[str]) -> Guess | None:
    if not theirs:
        return None
    best = max(sorted(scores.keys() & candidates), key=scores.__getitem__, default=None)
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


def differences(compared: Iterable[Comparison], against: Iterable[Verdict]) -> tuple[Difference, ...]:
    """Changes for the worse come first and mere suggestions last, each with the newest first."""
    pairs = zip(compared, against, strict=True)
    found = filter(None, (_difference(one, other.plan) for one, other in pairs))
    return tuple(sorted(found, key=lambda each: (-each.worse, each.fields == ("suggest_labels",), -each.number)))


def _difference(comparison: Comparison, against: Plan) -> Difference | None:
    issue, plan, judge = comparison.labelled, comparison.plan, comparison.judge
    ours, theirs = _compared(plan), _compared(against)
    if ours == theirs:
        return None
    gains: list[bool] = []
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
