"""Fits the prompt to a context. Its prefix is the same for every issue, so that a server can cache it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from triage.classify.llm.answer import answer_schema
from triage.classify.llm.context import estimate_tokens
from triage.classify.llm.instructions import instructions
from triage.classify.llm.issue_text import issue_text
from triage.classify.llm.vocabulary import catalogue, sub_queues
from triage.config import Config
from triage.config.labels import Label
from triage.issue import Related
from triage.model.duplicates.judging import with_offers
from triage.read.facts import Facts

# These are estimated tokens. The first two, with the schema, keep a request under 12,000 real ones.
_USUAL_PREFIX_TOKENS = 4850
_MOST_MESSAGE_TOKENS = 4600  # for the issue and the older ones together
_USUAL_ISSUE_TOKENS = 1650
_LEAST_ISSUE_TOKENS = 500
_LEAST_ANSWER_TOKENS = 450
_MOST_ANSWER_TOKENS = 8000  # thinking counts too, and the answer is empty when thinking uses them up
_SAFETY_FACTOR = 1.12  # a model's tokenizer and chat template may need this many tokens for each estimated one


@dataclass(frozen=True)
class Prompt:
    prefix: str
    issue: str
    schema: dict[str, Any]
    answer_tokens: int = _MOST_ANSWER_TOKENS
    offered: tuple[int, ...] = ()  # the older issues that the answer may name


class PromptWriter:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._schema = answer_schema(config)
        self._full_prefix = cache(self._fit_full_prefix)

    def write(
        self, facts: Facts, related: Sequence[Related], hints: Mapping[str, float], context: int | None
    ) -> Prompt | None:
        """The prompt for a context of that many tokens, or of unknown size. None if the context is too small."""
        prefix = self._full_prefix(context) or instructions(self._config, described=None)
        room = _MOST_MESSAGE_TOKENS if context is None else _room(context) - estimate_tokens(prefix)
        if room < _LEAST_ISSUE_TOKENS:
            return None
        issue = issue_text(facts, hints, min(room, _USUAL_ISSUE_TOKENS), shortlist=not self.lists_every_label(context))
        issue, offered = with_offers(issue, related, facts.playbook, room, estimate_tokens)
        left = context - int(_SAFETY_FACTOR * estimate_tokens(prefix + issue)) if context else _MOST_ANSWER_TOKENS
        return Prompt(prefix, issue, self._schema, min(max(left, _LEAST_ANSWER_TOKENS), _MOST_ANSWER_TOKENS), offered)

    def lists_every_label(self, context: int | None) -> bool:
        """Whether the model chooses from all labels, and not from the local classifier's shortlist."""
        return self._full_prefix(context) is not None

    def _fit_full_prefix(self, context: int | None) -> str | None:
        """The prefix that lists every label, with as many descriptions as there is room for. None if it cannot fit."""
        config = self._config
        bare = estimate_tokens(instructions(config, described=()))
        if context and bare + _LEAST_ISSUE_TOKENS > _room(context):
            return None
        budget = (_USUAL_PREFIX_TOKENS if context is None else _room(context) - _USUAL_ISSUE_TOKENS) - bare
        queues = filter(None, map(config.label, [*config.playbook.queue_labels, *sub_queues(config)]))
        described = set()
        for label in [*queues, *sorted(catalogue(config), key=_name_says_enough)]:
            budget -= estimate_tokens(f"= {label.description.removesuffix('.')}") if label.description else 0
            if budget >= 0:
                described.add(label.name)
        return instructions(config, described)


def _room(context: int) -> int:
    """The estimated tokens that a prompt may take, leaving enough for the answer."""
    return int((context - _LEAST_ANSWER_TOKENS) / _SAFETY_FACTOR)


def _name_says_enough(label: Label) -> tuple[bool, float]:
    """Sorts the descriptions that teach most first: those with a second sentence, which usually draws a line to
    another label, and then those that least repeat the label's name."""
    words = label.name.rpartition(":")[2].casefold().split() or [label.name]
    repeated = sum(word[:5] in label.description.casefold() for word in words)
    return ". " not in label.description, repeated / len(words)
