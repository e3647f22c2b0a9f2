"""Plans again each issue that may need a person, since the bot leaves no word of why it did what it did."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from triage.assemble import ClassifierSettings, assemble_around
from triage.assessment import Assessment
from triage.classify import Classifier
from triage.classify.local import LocalClassifier
from triage.config import Config
from triage.config.labels import matches
from triage.digest.handling import Handling
from triage.github.errors import GitHubError
from triage.github.lookups import Lookups
from triage.issue import History, Issue, Related
from triage.live.related import as_they_are_now, stale_related, with_current_related, with_live_candidates
from triage.model import Model
from triage.model.duplicates.judging import MOST_OFFERED
from triage.pipeline import Pipeline, Verdict
from triage.read.facts import Facts
from triage.support.errors import Warn

MOST_RELATED = 3  # that an entry names
_MOST_JUDGED = 50  # of the newest issues; each costs one request to the language model and one to GitHub
_MOST_ASKED_ABOUT = 30  # issues whose dismissed suggestions are looked up, at a request each


@dataclass
class Planner:
    lookups: Lookups
    model: Model
    config: Config
    settings: ClassifierSettings
    warn: Warn
    # By issue: a language model's confidence in each older one that it named. It is asked about an issue only once.
    same_as: dict[int, dict[int, float]] = field(default_factory=dict)

    def plan(self, issues: Sequence[Handling], bodies: dict[int, str], now: datetime) -> dict[int, Verdict]:
        """The verdict on each issue but the queue's own. Without any body, GitHub is asked nothing more."""
        pipeline, repository = self._pipeline(sorted(bodies)), self.lookups.repository
        verdicts = [pipeline.plan(_as_first_met(each, bodies.get(each.issue.number, "")), now) for each in issues]
        if bodies:
            self._look_up(verdicts)
        for warning in (warning for verdict in verdicts for warning in verdict.warnings):
            self.warn(warning)
        return {
            issue.number: with_current_related(verdict, self.lookups.other_issues)
            for verdict in verdicts
            if not (
                (issue := verdict.issue).is_queue or (issue.looks_like_the_queue and issue.author == repository.viewer)
            )
        }

    def _pipeline(self, numbers: list[int]) -> Pipeline:
        pipeline = replace(assemble_around(self.model, self.config, self.settings, None, self.warn), workers=1)
        if numbers:
            pipeline = with_live_candidates(pipeline, self.lookups.repository, self.warn, single=False)
        newest = numbers[-_MOST_JUDGED:] if self.settings.uses_language_model else []
        self.same_as = {number: self.same_as[number] for number in newest if number in self.same_as}
        if not self.settings.uses_language_model:
            return pipeline
        self.lookups.with_text = True
        local = LocalClassifier(self.config, self.model)
        return replace(pipeline, classifier=_Judge(local, pipeline.classifier, self.lookups, newest, self.same_as))

    def _look_up(self, verdicts: Sequence[Verdict]) -> None:
        """Read the related issues as they are now, and find out which suggestions people have dismissed."""
        stale = stale_related(other for each in verdicts for other in each.related[:MOST_RELATED])
        try:
            self.lookups.look_up(issues=stale)
            for number in [each.plan.number for each in verdicts if each.plan.suggest_labels][-_MOST_ASKED_ABOUT:]:
                self.lookups.look_up_suggestions(number)
        except GitHubError as error:
            self.warn(f"Related issues are left out, since they could not be looked up. {error}")


def _as_first_met(handling: Handling, body: str) -> Issue:
    """The issue without what has been done to it, so that planning it gives the reasons of a first pass."""
    issue, playbook = handling.history.issue, handling.history.config.playbook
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
    numbers: Collection[int]
    same_as: dict[int, dict[int, float]]

    def assess(self, facts: Facts, precedents: Sequence[Related] = ()) -> Assessment:
        found, number = self.local.assess(facts, precedents), facts.issue.number
        if number in self.numbers and number not in self.same_as and precedents:
            found = found.model_copy(update={"warnings": self._ask(facts, precedents)})
        if number not in self.same_as:
            return found
        passed_over = dict.fromkeys([other.number for other in precedents if not other.is_named][:MOST_OFFERED], 0.0)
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
