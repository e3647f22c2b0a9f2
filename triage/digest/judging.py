"""Has a language model choose the originals of the queue's newest issues, and asks about each issue only once."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from triage.assessment import Assessment
from triage.classify.base import Classifier
from triage.github.errors import GitHubError
from triage.github.lookups import Lookups
from triage.issue import Related
from triage.live.related import as_they_are_now, stale_related
from triage.model.duplicates.judging import MOST_OFFERED
from triage.pipeline import Pipeline
from triage.read.facts import Facts

MOST_JUDGED = 50  # of the newest issues that need a person; each costs one request of the model's and one of GitHub's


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


def with_judge(
    pipeline: Pipeline,
    local: Classifier,
    lookups: Lookups,
    numbers: Collection[int],
    same_as: dict[int, dict[int, float]],
) -> Pipeline:
    """The pipeline, asking its language model only about those of the issues that `same_as` lacks. It fills that in."""
    lookups.with_text = True
    return replace(pipeline, classifier=_Judge(local, pipeline.classifier, lookups, numbers, same_as))
