"""Asks a language model about each issue, and falls back on the local classifier whenever the model fails."""

from collections.abc import Mapping, Sequence

from triage.assessment import Assessment, Choice
from triage.classify.base import Classifier
from triage.classify.llm.answer import UnusableAnswerError, parse_answer
from triage.classify.llm.client import ChatClient
from triage.classify.llm.combination import combine_views
from triage.classify.llm.grounding import ground
from triage.classify.llm.prompt import Prompt, PromptWriter
from triage.classify.llm.reply import Reply
from triage.classify.llm.safeguards import with_safeguards
from triage.config import Config
from triage.issue import Issue, Related
from triage.read.facts import Facts

# It is long enough to fill a prompt, so that a server which would cut a real issue cuts this one.
_SAMPLE = Issue(1, "Crash at start-up", "The program exits with a segmentation fault as soon as it starts.\n\n" * 200)


class LanguageModelClassifier:
    """With `combine`, the model sees the local scores as hints, and firm local evidence overrules it.

    An empty string is an unset one. A base URL with no key is a local server.
    """

    def __init__(
        self, config: Config, local: Classifier, *, api_key: str, base_url: str, model: str, combine: bool
    ) -> None:
        self._config, self._local, self._combine = config, local, combine
        self._writer = PromptWriter(config)
        settings = config.playbook.language_model
        self._client = ChatClient(
            api_key=api_key,
            base_url=base_url,
            model=model,
            timeout=settings.timeout_seconds,
            context=settings.context_tokens,
        )

    def assess(self, facts: Facts, precedents: Sequence[Related] = ()) -> Assessment:
        local = self._local.assess(facts, precedents)
        reply = self._ask(facts, precedents, local.scores)
        warnings = (*local.warnings, *filter(None, [reply.notice]))
        try:
            answer = parse_answer(reply)
        except UnusableAnswerError as problem:
            warnings += (f"{problem} The local classifier stood in.",)
            return local.model_copy(update={"usage": reply.usage, "warnings": warnings})
        view = ground(answer, local, facts, self._config)
        if self._combine:
            view = combine_views(view, local, facts, self._config)
        view = with_safeguards(view, local, self._config)
        scores = view.scores if any(map(self._config.is_area, view.scores)) else self._area_scores(local) | view.scores
        changes = {"scores": scores, "usage": reply.usage, "warnings": warnings, "issue_type": local.issue_type}
        return view.model_copy(update=changes | _without_percentages(view, local))

    def check_access(self) -> str | None:
        """What keeps the model from answering a long issue, or from reading all of its prompt, in words."""
        reply = self._ask(Facts(_SAMPLE, self._config.playbook), (), {})
        try:
            parse_answer(reply)
        except UnusableAnswerError as problem:
            return str(problem)
        return reply.notice or None

    def _ask(self, facts: Facts, precedents: Sequence[Related], scores: Mapping[str, float]) -> Reply:
        def write(context: int | None) -> Prompt | None:
            needs_scores = self._combine or not self._writer.lists_every_label(context)
            return self._writer.write(facts, precedents, scores if needs_scores else {}, context)

        return self._client.ask(write)

    def _area_scores(self, local: Assessment) -> dict[str, float]:
        return {name: score for name, score in local.scores.items() if self._config.is_area(name)}


def _without_percentages(view: Assessment, local: Assessment) -> dict[str, tuple[Choice[str], ...]]:
    """Give each label a reason in words, since no history has shown that a language model's confidence comes true.

    What only the local classifier would add or suggest is suggested.
    """

    def saying(choice: Choice[str], because: str) -> Choice[str]:
        return choice.model_copy(update={"because": choice.because or because})

    ours = "The local classifier finds this label likely."
    labels = (
        saying(each, ours if each in local.labels else "The language model chose this label.") for each in view.labels
    )
    chosen = {label.value for label in view.labels}
    others = (saying(each, ours) for each in (*local.labels, *local.suggestions) if each.value not in chosen)
    return {"labels": tuple(labels), "suggestions": tuple(others)}
