"""Asks a language model about each issue, and falls back on the local classifier whenever the model fails."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf

import numpy as np

from triage.assessment import Assessment, Choice
from triage.classify.labels import LabelChooser
from triage.classify.llm.answer import Reply, UnusableAnswerError, parse_answer
from triage.classify.llm.client import DEFAULT_MODEL, ChatClient
from triage.classify.llm.grounding import UNQUOTED, ground, is_blocked
from triage.classify.llm.prompt import Prompt, PromptWriter
from triage.classify.llm.safeguards import combine_views, with_safeguards
from triage.classify.local import LocalClassifier, with_labels
from triage.config import Config
from triage.issue import Issue, Related
from triage.model.duplicates.judging import confidences
from triage.model.model import with_usage
from triage.model.opinion import OpinionCurve, bundled_curve, revisable
from triage.read.facts import Facts

# This issue checks access. It fills a prompt, so that a server which would cut a real issue cuts this one too.
_SAMPLE = Issue(1, "Crash at start-up", "The program exits with a segmentation fault as soon as it starts.\n\n" * 200)


class LanguageModelClassifier:
    """With `combine`, the model sees the local scores as hints, and firm local evidence overrules it.

    An empty key, URL or model name counts as unset. A base URL with no key is taken for a local server.
    """

    def __init__(
        self, config: Config, local: LocalClassifier, *, api_key: str, base_url: str, model: str, combine: bool
    ) -> None:
        self._config, self._local, self._combine = config, local, combine
        self._writer = PromptWriter(with_usage(config, local.model))
        self._curve = local.model.own_curves.get(model.strip() or DEFAULT_MODEL)
        settings = config.playbook.language_model
        self._client = ChatClient(
            api_key=api_key,
            base_url=base_url,
            model=model,
            timeout=settings.timeout_seconds,
            context=settings.context_tokens,
        )

    def assess(self, facts: Facts, precedents: Sequence[Related] = ()) -> Assessment:
        local, chooser = self._local.assess_with_chooser(facts, precedents)
        reply = self._ask(facts, precedents, local.scores)
        warnings = (*local.warnings, *filter(None, [reply.notice]))
        try:
            answer = parse_answer(reply)
        except UnusableAnswerError as problem:
            warnings += (f"{problem} The local classifier stood in.",)
            return local.model_copy(update={"usage": reply.usage, "warnings": warnings})
        claimed = ground(answer, local, facts, self._config)
        view = combine_views(claimed, local, facts, self._config) if self._combine else claimed
        view = with_safeguards(view, local, self._config)
        # The model's type label is dropped when its kind was overruled, or when a user's cue demands a type.
        types = set(self._config.types)
        is_overruled = view.kind.value is not claimed.kind.value or not types.isdisjoint(local.demanded)
        standing = tuple(label for label in view.labels if not (is_overruled and label.value in types))
        view = with_labels(view, revised(chooser, view.model_copy(update={"labels": standing}), self._curve))
        labels = (*view.labels, *(label for label in claimed.labels if is_blocked(label, self._config)))
        same_as = confidences(answer.same_as, reply.offered)
        return view.model_copy(
            update={"labels": labels, "same_as": same_as, "usage": reply.usage, "warnings": warnings}
        )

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


def named_in(view: Assessment, config: Config) -> dict[str, Choice[str]]:
    """The model's labels and its queue, by name."""
    named = {label.value: label for label in view.labels if not config.queue_of(label.value)}
    if queue := view.queue.value and config.queue_of(view.queue.value):
        named[queue] = Choice[str](value=queue, confidence=view.queue.confidence, evidence=view.queue.evidence)
    return {name: label for name, label in named.items() if label.confidence}


def revised(chooser: LabelChooser, view: Assessment, own_curve: OpinionCurve | None) -> LabelChooser:
    """The chooser, with chances, cut-offs and evidence that take in the labels of the model's view."""
    config, curve = chooser.config, own_curve or bundled_curve()
    names, named = revisable(config), named_in(view, config)
    chances = curve.chances(
        np.array([chooser.chances[name] for name in names]),
        np.array([chooser.scorer.in_use(name) for name in names]),
        np.array([named[name].confidence if name in named else 0 for name in names]),
    )
    cutoff = curve.cutoff(config.playbook.certainty.target_precision)
    quotes = {name: (label.evidence,) for name, label in named.items() if label.evidence != UNQUOTED}
    return replace(
        chooser,
        chances={**chooser.chances, **dict(zip(names, chances.round(4).tolist(), strict=True))},
        cutoffs={**chooser.cutoffs, **{name: min(cutoff, chooser.cutoffs.get(name, inf)) for name in named}},
        explain=lambda name: quotes.get(name) or chooser.explain(name) or (UNQUOTED,) * (name in named),
        is_revised=True,
        named={name: label.confidence for name, label in named.items()},
        is_measured=own_curve is not None,
    )
