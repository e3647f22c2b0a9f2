"""One request an issue, with the local classifier behind it for whenever the model fails."""

from collections.abc import Sequence

from triage.assessment import Assessment
from triage.classify.base import Classifier
from triage.classify.llm.answer import UnusableAnswerError, answer_schema, parse_answer
from triage.classify.llm.client import ChatClient
from triage.classify.llm.combination import combine_views
from triage.classify.llm.dossier import dossier
from triage.classify.llm.grounding import ground
from triage.classify.llm.prompt import fixed_prefix
from triage.config import Config
from triage.issue import Issue, Related
from triage.read.facts import Facts

_SAMPLE = Issue(1, "Crash at start-up", "The program exits with a segmentation fault as soon as it starts.")


class LanguageModelClassifier:
    """With `combine`, the model sees the local scores as hints, and firm local evidence holds against it.

    An empty string is an unset one. A base URL with no key is a local server.
    """

    def __init__(
        self, config: Config, local: Classifier, *, api_key: str, base_url: str, model: str, combine: bool
    ) -> None:
        self._config, self._local, self._combine = config, local, combine
        self._prefix, self._schema = fixed_prefix(config), answer_schema(config)
        timeout = config.playbook.language_model.timeout_seconds
        self._client = ChatClient(api_key=api_key, base_url=base_url, model=model, timeout=timeout)

    def assess(self, facts: Facts, precedents: Sequence[Related] = ()) -> Assessment:
        local = self._local.assess(facts, precedents)
        data = dossier(facts, precedents, local.scores if self._combine else {})
        reply = self._client.ask(self._prefix, data, self._schema)
        try:
            answer = parse_answer(reply)
        except UnusableAnswerError as problem:
            warning = f"{problem} The local classifier stood in."
            return local.model_copy(update={"usage": reply.usage, "warnings": (*local.warnings, warning)})
        view = ground(answer, facts, self._config)
        if self._combine:
            view = combine_views(view, local, facts, self._config)
        scores = view.scores if any(map(self._config.is_area, view.scores)) else self._area_scores(local) | view.scores
        return view.model_copy(update={"scores": scores, "usage": reply.usage, "warnings": local.warnings})

    def check_access(self) -> str | None:
        """What keeps the model from answering, in words. It costs one request, the same as an issue's."""
        data = dossier(Facts(_SAMPLE, self._config.playbook), (), {})
        try:
            parse_answer(self._client.ask(self._prefix, data, self._schema))
        except UnusableAnswerError as problem:
            return str(problem)
        return None

    def _area_scores(self, local: Assessment) -> dict[str, float]:
        return {name: score for name, score in local.scores.items() if self._config.is_area(name)}
