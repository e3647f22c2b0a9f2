"""Offers candidates to a language model, and calibrates its opinion of them together with their local chances."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, OnErrorOmit, TypeAdapter

from triage.config.config import BUNDLED
from triage.config.playbook import Playbook
from triage.issue import Issue, Related
from triage.model.duplicates.finder import LEAST_CHANCE, MOST_CHANCE
from triage.model.opinion import OpinionCurve, bundled_curve
from triage.read.facts import Facts

CURVE_FILE = BUNDLED / "same_as.json"
MOST_OFFERED = 20
_MOST_SAME = 3  # issues that one answer may name
_CLAIM = {"number": {"type": "integer"}, "confidence": {"type": "integer", "minimum": 0, "maximum": 100}}
SCHEMA = {
    "type": "array",
    "items": {"type": "object", "properties": _CLAIM, "required": list(_CLAIM), "additionalProperties": False},
    "maxItems": _MOST_SAME,
}
_HEADING = (
    f'older issues, one a line. In same_as give up to {_MOST_SAME} {{"number": integer, "confidence": integer}} of '
    "these that report the same problem or request, or that answer it. A shared topic is not enough"
)
_LONGEST_TITLE, _LONGEST_LABELS, _LONGEST_OPENING = 120, 100, 330  # characters
_BODY_READ = 6000  # characters in which the opening is looked for
# A section's tag and a chat template's markers begin with a bracket. We replace those, so that an issue forges neither.
_BRACKETS = str.maketrans("<[]", "\u2039()")


class _Claim(BaseModel, defer_build=True):
    number: int
    confidence: int | float = Field(ge=0, le=100)

    @property
    def probability(self) -> float:
        """A model may write 0.9 for 90 when the server does not enforce the schema."""
        return self.confidence if isinstance(self.confidence, float) and self.confidence <= 1 else self.confidence / 100


def to_offer(related: Sequence[Related]) -> list[Related]:
    """The issues that a model may name. None is one that the report cites."""
    return [other for other in related if not other.is_named][:MOST_OFFERED]


def offers(related: Sequence[Related], playbook: Playbook) -> Iterator[tuple[int, str]]:
    """The number and the prompt's line of each issue that is offered."""
    for other in to_offer(related):
        parts = Facts(Issue(other.number, other.title, other.body[:_BODY_READ]), playbook).parts
        fields = (
            f"#{other.number} {other.state or 'state unknown'}",
            _as_data(other.title, _LONGEST_TITLE),
            _as_data(", ".join(other.labels), _LONGEST_LABELS),
            _as_data(" ".join([parts.prose, *parts.errors[-1:], parts.code]), _LONGEST_OPENING),
        )
        yield other.number, " | ".join(filter(None, fields))


def with_offers(
    message: str, related: Sequence[Related], playbook: Playbook, room: int, tokens: Callable[[str], int]
) -> tuple[str, tuple[int, ...]]:
    """The message with a last section of as many offers as its `room` in tokens holds, and their numbers.

    The message's last line closes its data, and begins with the tag that each section has.
    """
    data, _, closing = message.rpartition("\n")
    heading = f"{closing.partition(' ')[0]} {_HEADING}"
    room -= tokens(f"{message}\n{heading}")
    lines = {}
    for number, line in offers(related, playbook):
        room -= tokens(f"{line}\n")
        if room < 0:
            break
        lines[number] = line
    return "\n".join([data, heading, *lines.values(), closing]) if lines else message, tuple(lines)


def confidences(same_as: Any, offered: Collection[int]) -> dict[int, float]:
    """The answer's confidence in each offered issue. A model that gave no list has passed none of them over."""
    if not isinstance(same_as, list):
        return {}
    claims = TypeAdapter(list[OnErrorOmit[_Claim]]).validate_python(same_as)
    ranked = sorted((each for each in claims if each.number in offered), key=lambda each: each.probability)
    return dict.fromkeys(offered, 0.0) | {each.number: each.probability for each in ranked[-_MOST_SAME:]}


def judged(
    related: Sequence[Related], same_as: Mapping[int, float], curve: OpinionCurve | None = None
) -> Sequence[Related]:
    """The issues in their new order, with the model's opinion in the chance of each that it was offered."""
    if not same_as:
        return related
    theirs = np.array([same_as.get(other.number, 0) for other in related])
    ours = np.array([other.chance for other in related])
    chances = (curve or bundled_curve(CURVE_FILE)).chances(ours, 1.0, theirs)
    revised = (
        replace(other, chance=chance, is_chosen=same_as[other.number] > 0) if other.number in same_as else other
        for other, chance in zip(related, chances.clip(LEAST_CHANCE, MOST_CHANCE).round(3).tolist(), strict=True)
    )
    return sorted(revised, key=lambda other: (not other.is_copy, -other.chance))


def _as_data(text: str, limit: int) -> str:
    return " ".join(text.split())[:limit].translate(_BRACKETS).encode(errors="replace").decode()
