"""All that the steps may look at, and the questions that several of them ask of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import Flag, auto
from functools import cached_property

from triage.assessment import Assessment, Choice, Finding, Kind, Severity
from triage.config import Config
from triage.config.labels import matches
from triage.config.playbook import Playbook
from triage.issue import Issue, Related
from triage.read.conditions import Conditions
from triage.read.facts import Facts
from triage.read.standing import is_protected, verdict_on
from triage.read.versions import Release
from triage.support.names import Names

# Only the distributed team's own triage (3d) flags these.
_DISTRIBUTED_ONLY = frozenset({Severity.MULTI_NODE_HANG, Severity.CORRUPT_CHECKPOINT})
# The assessment of an issue that no classifier has been asked about.
UNASSESSED = Assessment(classifier="none", kind=Choice[Kind](value=Kind.UNCLEAR))


class Duty(Flag):
    """The work that an issue can be owed. The first four are whole passes, and the others can be owed together."""

    FIRST_PASS = auto()
    ANSWERED = auto()  # triage it again, with the answer (W1)
    UNANSWERED = auto()  # warn, close or call a person (W2)
    APPEALED = auto()  # reopen it for a person (W3)
    RESUME = auto()  # finish the plan in our marker
    EDITED = auto()  # follow the form's new answers, and remove new links
    RELEASE_CHECK = auto()  # only flag it for the release manager (5b)
    ORDERED = auto()  # only what maintainers have ordered
    TICKED = auto()  # only what they have ticked in the queue; it is never owed together with another


WHOLE_PASSES = Duty.FIRST_PASS | Duty.ANSWERED | Duty.UNANSWERED | Duty.APPEALED


@dataclass(frozen=True)
class Case:
    """One issue, with what the classifier and the configuration say about it."""

    facts: Facts
    assessment: Assessment
    config: Config
    release: Release | None = None
    duty: Duty = Duty.FIRST_PASS
    related: tuple[Related, ...] = ()
    now: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def issue(self) -> Issue:
        return self.facts.issue

    @property
    def playbook(self) -> Playbook:
        return self.config.playbook

    @property
    def kind(self) -> Kind:
        return self.assessment.kind.value

    @cached_property
    def labels_only(self) -> bool:
        """Whether labels are all that it may get: a maintainer or CI is on it (A11), or it is appealed (W3)."""
        wait = self.issue.history.wait
        return (
            is_protected(self.issue, self.playbook) or self.duty is Duty.APPEALED or bool(wait and wait.by_maintainer)
        )

    @property
    def is_in_hand(self) -> bool:
        """Whether a maintainer labelled it, and assigned or answered it, before our first pass (0)."""
        issue, history = self.issue, self.issue.history
        is_taken_up = issue.has_owner or any(comment.by_maintainer for comment in issue.comments)
        return self.duty is Duty.FIRST_PASS and bool(history.maintainers_labels) and is_taken_up

    @cached_property
    def verdict(self) -> str | None:
        """The label with which a maintainer has ruled on the issue, such as `wontfix` (A4)."""
        return verdict_on(self.issue, self.playbook)

    @property
    def may_close_or_transfer(self) -> bool:
        """Whether a step may close or transfer it. A label or a type that says what it is rules that out."""
        return not (self._is_left_open or self._is_classified(self.issue.labels, self.issue.peoples_type))

    @property
    def may_close_by_rule(self) -> bool:
        """Whether a rule may close it. A form gives its label or type to every report, so those do not count."""
        issue = self.issue
        labels = Names(issue.labels) - issue.opening_labels
        issue_type = None if issue.peoples_type == issue.opening_type else issue.peoples_type
        is_grave = any(matches(name, self.playbook.labels.grave) for name in issue.labels)
        is_confirmed = issue.maintainers_labels and not self.may_close_or_transfer
        return not (is_grave or is_confirmed or self._is_left_open or self._is_classified(labels, issue_type))

    def _is_classified(self, labels: Iterable[str], issue_type: str | None) -> bool:
        """Whether these labels, or this type, show that someone else takes the issue for more than a question."""
        names = self.playbook.labels
        theirs = (name for name in labels if name not in self.issue.history.our_labels)
        kept_here = (*names.forbidden, *names.only_by_rule, *names.areas, *names.types)
        judged = any(matches(name, kept_here) and not matches(name, names.kinds.get("question", ())) for name in theirs)
        return judged or bool(issue_type and self.config.kind_of_type(issue_type) != "question")

    @property
    def _is_left_open(self) -> bool:
        """Whether a person has taken the issue up (A4, A11), its wait has run out, or a close could not be appealed."""
        issue, names = self.issue, self.playbook.labels
        others_joined = any(not comment.by_bot and comment.author != issue.author for comment in issue.comments)
        overruled = self.labels_only or issue.history.reopened or issue.has_or_lost_label(names.review) or self.verdict
        is_taken_up = issue.has_owner or issue.is_planned or others_joined or issue.history.orders
        return bool(overruled or is_taken_up or self.duty is Duty.UNANSWERED or issue.lost_label(names.signature))

    @cached_property
    def queue(self) -> str | None:
        """The team's queue that the classifier named, or None for the general one."""
        named = self.assessment.queue.value
        return self.config.queue_of(named) if named else None

    @property
    def queue_is_certain(self) -> bool:
        overruled = self.queue is not None and self.issue.lost_label(self.queue)
        return self.assessment.queue.confidence >= self.playbook.certainty.queue and not overruled

    @property
    def in_compiler_queue(self) -> bool:
        return self.playbook.compiler is not None and self.queue == self.playbook.compiler.queue

    @cached_property
    def proposals(self) -> tuple[Choice[str], ...]:
        """The classifier's labels in the catalogue's spelling. Queues and the steps' own labels are not its to add."""
        config, playbook = self.config, self.playbook
        steps_own = {*playbook.own_labels, playbook.numerics and playbook.numerics.label}
        spelled = (
            label.model_copy(update={"value": config.canonical(label.value)}) for label in self.assessment.labels
        )
        return tuple(label for label in spelled if label.value not in steps_own and not config.queue_of(label.value))

    @cached_property
    def severity(self) -> dict[Severity, Finding]:
        """The grave symptoms that the issue reports. A feature request reports none."""
        found = {} if self.is_clearly(Kind.FEATURE) else self.assessment.severity
        return {criterion: finding for criterion, finding in found.items() if self.holds(finding)}

    @property
    def escalations(self) -> dict[Severity, Finding]:
        """The symptoms that call for a person (5a). Docs that used to work do not count as a regression."""
        ignored = _DISTRIBUTED_ONLY | ({Severity.REGRESSION} if self.kind is Kind.DOCS else set())
        return {criterion: finding for criterion, finding in self.severity.items() if criterion not in ignored}

    @property
    def looks_grave(self) -> bool:
        gravity = self.assessment.gravity
        return bool(self.escalations or (gravity and gravity.confidence >= self.playbook.certainty.grave))

    def conditions(self, labels: Iterable[str]) -> Conditions:
        """What the repository's own rules are tested against, with these labels counted as on the issue."""
        conditions = Conditions(self.issue, self.config, labels)
        if self.assessment.classifier != UNASSESSED.classifier:
            conditions.kinds = [self.kind] if self.is_clearly(self.kind) else []
        return conditions

    def holds(self, finding: Finding) -> bool:
        return finding.confidence >= max(self.playbook.certainty.finding, 0.01)

    def is_clearly(self, kind: Kind) -> bool:
        return self.kind is kind and self.assessment.kind.confidence >= self.playbook.certainty.request
