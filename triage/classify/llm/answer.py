"""Reads the answer in a model's reply, leniently, since not every server enforces the schema."""

import json
from dataclasses import dataclass, field
from itertools import islice
from re import finditer
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, ValidationError, field_validator

from triage.assessment import Kind, Usage
from triage.support.errors import describe_invalid

GENERAL_QUEUE = "general"
LACKING = "lacking"  # the report needs a reproduction
_MOST_OBJECTS_TRIED = 50  # opening braces in a reply at which an answer is looked for


@dataclass(frozen=True)
class Reply:
    text: str = ""
    problem: str = ""  # why there is no text, as a sentence
    usage: Usage = field(default_factory=Usage)
    notice: str = ""  # what the user should know although there is an answer
    offered: tuple[int, ...] = ()  # the older issues in the prompt that was answered


class UnusableAnswerError(Exception):
    """There is no answer to act on. The message is a sentence for a warning."""


def _percent(value: Any) -> Any:
    """Accept 0.9 for 90, which a model may write when the server does not enforce the schema."""
    return value * 100 if isinstance(value, float) and value <= 1 else value


class Claim(BaseModel):
    quote: Annotated[str, BeforeValidator(lambda text: text or "")] = ""
    value: Annotated[str, StringConstraints(strip_whitespace=True)]
    confidence: Annotated[float, Field(ge=0, le=100), BeforeValidator(_percent)]

    @property
    def probability(self) -> float:
        return self.confidence / 100


def _none_if_empty(claim: Any) -> Any:
    """Accept a claim whose value is "none" in place of null."""
    return None if isinstance(claim, dict) and str(claim.get("value")).lower() in ("", "none", "null") else claim


OptionalClaim = Annotated[Claim | None, BeforeValidator(_none_if_empty)]
Claims = Annotated[tuple[Claim, ...], BeforeValidator(lambda claims: claims or ())]


class ModelAnswer(BaseModel):
    kind: Claim
    transfer: OptionalClaim = None
    queue: OptionalClaim = None
    sub_queue: OptionalClaim = None
    reproduction: OptionalClaim = None
    labels: Claims
    findings: Claims = ()
    same_as: Any = None  # `judging` reads it, so that a fault in it does not spoil the rest

    @field_validator("kind")
    @classmethod
    def _known_kind(cls, kind: Claim) -> Claim:
        if kind.value.lower() not in tuple(Kind):
            raise ValueError("not one of the kinds")
        return kind


def parse_answer(reply: Reply) -> ModelAnswer:
    """The first answer in a reply, which may stand in a code fence, in prose or after the model's thinking."""
    if reply.problem:
        raise UnusableAnswerError(reply.problem)
    text = reply.text.strip()
    if not text.startswith("{"):
        text = text.split("</think>", 1)[-1]
    for opening in islice(finditer(r"\{", text), _MOST_OBJECTS_TRIED):
        try:
            content, _ = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            continue
        if "kind" not in content:
            continue
        try:
            return ModelAnswer.model_validate(content)
        except ValidationError as error:
            raise UnusableAnswerError(f"The language model's answer is invalid ({describe_invalid(error)}).") from None
    raise UnusableAnswerError("The language model's answer is not the JSON object that was asked for.")
