"""Plans again each issue that may need a person, since the bot leaves no word of why it did what it did."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from triage.assemble import ClassifierSettings, assemble_around
from triage.assessment import Assessment
from triage.classify import Classifier
from triage.classify.local import LocalClassifier
from triage.config import Config
from triage.config.labels import matches
from triage.decide import Case, Duty
from triage.digest.handling import Handling
from triage.github.errors import GitHubError
from triage.github.lookups import Lookups
from triage.issue import History, Issue, Related
from triage.live.related import (
    as_they_are_now,
    leaving_out_related_on_failure,
    stale_related,
    with_current_related,
    with_live_candidates,
    with_originals,
)
from triage.model import Model
from triage.model.duplicates.judging import to_offer
from triage.pipeline import Verdict
from triage.read.facts import Facts
from triage.support.errors import Warn
from triage.support.parallel import in_batches
from triage.timeline.queue import SameAs

MOST_RELATED = 3  # that an entry names
_MOST_JUDGED = 50  # of the newest issues; each costs one request to the language model and one to GitHub
_MOST_ASKED_ABOUT = 30  # issues whose dismissed suggestions are looked up, at a request each


@dataclass(frozen=True)
class Planner:
    lookups: Lookups
    model: Model
    config: Config
    settings: ClassifierSettings
    warn: Warn

    def plan(
        self, issues: Sequence[Handling], bodies: dict[int, str], known: SameAs, now: datetime
    ) -> tuple[dict[int, Verdict], dict[int, dict[int, float]]]:
        """The verdict on each issue but the queue's own, and the language model's answers about the newest.

        The language model is not asked again for an answer that is `known`. Without any body, GitHub is asked nothing.
        """
        pipeline = replace(assemble_around(self.model, self.config, self.settings, None, self.warn), workers=1)
        if bodies:
            pipeline = with_live_candidates(pipeline, self.lookups.repository, self.warn, single=False)
        same_as: dict[int, dict[int, float]] = {}
        if self.settings.uses_language_model:
            newest = sorted(bodies)[-_MOST_JUDGED:]
            same_as = {number: dict(known[number]) for number in newest if number in known}
            self.lookups.with_text = True
            judge = _Judge(LocalClassifier(self.config, self.model), pipeline.classifier, self.lookups, newest, same_as)
            pipeline = replace(pipeline, classifier=judge)
        first_met = (_as_first_met(each, bodies.get(each.issue.number, "")) for each in issues)
        read = (pipeline.read(issue, Duty.FIRST_PASS, now) for issue in first_met if not self._is_the_queue(issue))
        cases = [case for batch in in_batches(read) for case in pipeline.classify_batch(batch)]
        verdicts = [pipeline.decide(case) for case in (self._with_originals(cases) if bodies else cases)]
        with leaving_out_related_on_failure(self.warn):
            suggesting = [each.plan.number for each in verdicts if bodies and each.plan.suggest_labels]
            for number in suggesting[-_MOST_ASKED_ABOUT:]:
                self.lookups.look_up_suggestions(number)  # to leave out those that people have dismissed
        for warning in (warning for verdict in verdicts for warning in verdict.warnings):
            self.warn(warning)
        return {each.issue.number: with_current_related(each, self.lookups.other_issues) for each in verdicts}, same_as

    def _is_the_queue(self, issue: Issue) -> bool:
        return issue.is_queue or (issue.looks_like_the_queue and issue.author == self.lookups.our_account)

    def _with_originals(self, cases: list[Case]) -> list[Case]:
        """Read the related issues as they are now. One that is closed as a duplicate gives way to its original."""
        with leaving_out_related_on_failure(self.warn):
            self.lookups.look_up(issues=stale_related(other for case in cases for other in case.related[:MOST_RELATED]))
            return [replace(case, related=with_originals(case.related, case.facts, self.lookups)) for case in cases]
        return [replace(case, related=()) for case in cases]


def _as_first_met(handling: Handling, body: str) -> Issue:
    """The issue without what has been done to it, so that planning it gives the reasons of a first pass."""
    issue, playbook = handling.issue, handling.config.playbook
    ends_triage = (*playbook.own_labels, *playbook.labels.leave_alone)
    labels = tuple(name for name in handling.labels_before_the_bot if not matches(name, ends_triage))
    history = History(removed_labels=issue.history.removed_labels - playbook.own_labels)
    return replace(issue, body=body, labels=labels, closed=False, locked=False, history=history)


@dataclass(frozen=True)
class _Judge:
    """The local classifier, with the language model's `same_as` for some issues."""

    local: Classifier
    language_model: Classifier
    lookups: Lookups
    numbers: Collection[int]  # of the issues that the language model may be asked about
    same_as: dict[int, dict[int, float]]  # its answers so far, to which each new one is added

    def assess(self, facts: Facts, precedents: Sequence[Related] = ()) -> Assessment:
        found, number = self.local.assess(facts, precedents), facts.issue.number
        if number in self.numbers and number not in self.same_as and precedents:
            found = found.model_copy(update={"warnings": self._ask(facts, precedents)})
        if number not in self.same_as:
            return found
        passed_over = {other.number: 0.0 for other in to_offer(precedents)}
        return found.model_copy(update={"same_as": passed_over | self.same_as[number]})

    def _ask(self, facts: Facts, precedents: Sequence[Related]) -> tuple[str, ...]:
        """Note the answer, if there is one, and return the warnings. A title is sent only as it is on GitHub now."""
        try:
            self.lookups.look_up(issues=stale_related(precedents))
        except GitHubError as error:
            return (f"The language model was not asked about #{facts.issue.number}, since a look-up failed. {error}",)
        answer = self.language_model.assess(facts, as_they_are_now(precedents, self.lookups.other_issues))
        if answer.classifier != "local":
            self.same_as[facts.issue.number] = {other: sure for other, sure in answer.same_as.items() if sure}
        return answer.warnings
