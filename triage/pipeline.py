"""From an issue to its plan: read, classify, decide. Nothing here writes anywhere."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import chain
from typing import Any

from triage.assessment import Assessment
from triage.classify import Classifier
from triage.classify.local import LocalClassifier
from triage.config import Config
from triage.decide import Case, Duty, decide, needs_classifier, owed
from triage.decide.case import UNASSESSED, WHOLE_PASSES
from triage.decide.owed import why_at_rest
from triage.issue import Issue, Related
from triage.model.duplicates.finder import first_few
from triage.model.duplicates.judging import judged
from triage.plan import Outcome, Plan, Reason
from triage.read.facts import Facts
from triage.read.versions import Release
from triage.support.parallel import in_batches, look_ahead, on_every_core
from triage.testnames import Checkout, DecodedTest

FindRelated = Callable[[Facts], Sequence[Related]]


@dataclass(frozen=True)
class Verdict:
    """A plan, with what a report shows beside it."""

    issue: Issue
    plan: Plan
    assessment: Assessment | None = None  # None when the issue was not classified
    related: tuple[Related, ...] = ()
    tests: tuple[DecodedTest, ...] = ()
    shows_step_ids: bool = False  # ids such as 4a mean something only to those who follow PyTorch's playbook

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.assessment.warnings if self.assessment else ()

    def as_json(self) -> dict[str, Any]:
        return self.plan.model_dump(mode="json") | {
            "classifier": self.assessment.classifier if self.assessment else None,
            "related_issues": [
                {"number": other.number, "chance": other.chance or None, "state": other.state} for other in self.related
            ],
            "tests": [test.model_dump(mode="json") for test in self.tests],
            "warnings": list(self.warnings),
        }


def skipped(issue: Issue, why: str | Reason) -> Verdict:
    """The verdict on an issue that is left alone."""
    reason = Reason(rule="0", text=why) if isinstance(why, str) else why
    return Verdict(issue, Plan(number=issue.number, outcome=Outcome.SKIPPED, reasons=(reason,)))


@dataclass(frozen=True)
class Pipeline:
    config: Config
    classifier: Classifier
    release: Release | None = None
    find_related: FindRelated | None = None
    checkout: Checkout | None = None
    workers: int = 1  # more than one pays only while a classifier waits on the network
    sends_precedents: bool = False  # the classifier sends related issues to a language model

    def plan(self, issue: Issue, now: datetime | None = None) -> Verdict:
        return self.plan_batch([issue], now)[0]

    def plan_batch(self, issues: Sequence[Issue], now: datetime | None = None) -> list[Verdict]:
        """Read, classify and decide each issue that is owed something."""
        now = now or datetime.now(UTC)
        duties = [(issue, owed(issue, self.config, self.release, now)) for issue in issues]
        cases = [self.read(issue, duty, now) for issue, duty in duties if isinstance(duty, Duty)]
        decided = map(self.decide, self.classify_batch(cases))
        return [next(decided) if isinstance(duty, Duty) else skipped(issue, duty) for issue, duty in duties]

    def read(self, issue: Issue, duty: Duty, now: datetime) -> Case:
        """Gather the facts for a classifier, with the related issues if the duty needs a classifier at all."""
        facts = Facts(issue, self.config.playbook, self.checkout)
        is_classified = needs_classifier(duty, issue, self.config.playbook)
        found = self.find_related(facts) if self.find_related and is_classified else ()
        related = tuple(other for other in found if other.number < issue.number)
        return Case(facts, UNASSESSED, self.config, self.release, duty, related, now)

    def classify(self, case: Case, precedents: Sequence[Related]) -> Case:
        """Ask the classifier if the duty needs it, and show it these related issues. Threads may call this."""
        if not _needs_classifier(case):
            return case
        assessment = self.classifier.assess(case.facts, precedents)
        # A language model is offered more related issues than a plan lists, and its answer picks among them.
        related = first_few(judged(case.related, assessment.same_as)) if self.sends_precedents else case.related
        return replace(case, assessment=assessment, related=related)

    def classify_batch(self, cases: Sequence[Case]) -> list[Case]:
        """Classify each case with its own related issues. The local classifier is quicker with many at once."""
        if not isinstance(self.classifier, LocalClassifier):
            return [self.classify(case, case.related) for case in cases]
        wanted = [case for case in cases if _needs_classifier(case)]
        found = iter(self.classifier.assess_all([case.facts for case in wanted], [case.related for case in wanted]))
        return [replace(case, assessment=next(found)) if _needs_classifier(case) else case for case in cases]

    def decide(self, case: Case) -> Verdict:
        issue, plan = case.issue, decide(case)
        is_reported = case.duty & (WHOLE_PASSES | Duty.RELEASE_CHECK | Duty.TICKED)
        if not (is_reported or plan.changes_issue or plan.ends_wait):
            # An order or an edit stays owed for two days, even once it is dealt with. Report that as a plain skip.
            plan = plan.model_copy(update={"reasons": (why_at_rest(issue, case.playbook),)})
        is_pytorchs = bool(case.playbook.extends or case.playbook.model.bundled)
        if case.assessment is UNASSESSED:
            return Verdict(issue, plan, shows_step_ids=is_pytorchs)
        return Verdict(issue, plan, case.assessment, case.related, case.facts.tests, is_pytorchs)

    def plan_all(self, issues: Iterable[Issue]) -> Iterator[Verdict]:
        """Plan the issues in their order, holding only some in memory at a time."""
        if not isinstance(self.classifier, LocalClassifier):
            return (verdict() for _, verdict in look_ahead(self.plan, issues, self.workers))
        if self.find_related:  # a finder remembers each issue, which another process would keep to itself
            return chain.from_iterable(map(self.plan_batch, in_batches(issues, _length)))
        return on_every_core(self.plan_batch, issues, _length)


def _needs_classifier(case: Case) -> bool:
    return needs_classifier(case.duty, case.issue, case.playbook)


def _length(issue: Issue) -> int:
    return len(issue.body) + sum(len(comment.body) for comment in issue.comments)
