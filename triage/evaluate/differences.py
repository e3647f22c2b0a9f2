"""The issues that two configurations plan differently, and which of the two the maintainers bear out."""

from collections.abc import Iterable

from triage.assessment import Frozen
from triage.config import Config
from triage.evaluate.comparison import Comparison, Judge
from triage.issue import Issue
from triage.pipeline import Verdict
from triage.plan import Plan

# These explain a plan or follow from the rest of it, and most move a little with any change of the model.
_UNCOMPARED = {"outcome", "scores", "gravity", "related", "reasons", "suggestion_reasons", "deadline"}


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
