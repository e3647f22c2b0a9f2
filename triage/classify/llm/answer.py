"""The answer that the model is asked for: a lenient parser, what the answer may say, and its strict schema."""

import json
from dataclasses import dataclass, field
from itertools import islice
from re import finditer
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, ValidationError, field_validator

from triage.assessment import Kind, Severity, Usage
from triage.config import Config
from triage.config.labels import Label
from triage.model.duplicates.judging import SCHEMA as SAME_AS
from triage.support.errors import describe_invalid

GENERAL_QUEUE = "general"
SUFFICIENT = "sufficient"  # the report can be reproduced
LACKING = "lacking"  # the report needs a reproduction
MOST_LABELS = 6
_MOST_FINDINGS = 5
_LONGEST_TEXT = 200  # characters of a quotation or a name
_LONGEST_ENUM = 100  # Gemini refuses a long enum, and it repeats the prompt's list; rule A3 catches an invented name
_MOST_OBJECTS_TRIED = 50  # opening braces in a reply at which an answer is looked for


@dataclass(frozen=True)
class Reply:
    text: str = ""
    problem: str = ""  # why there is no text, as a sentence
    usage: Usage = field(default_factory=Usage)
    notice: str = ""  # what the user should know although there is an answer


class UnusableAnswerError(Exception):
    """There is no answer to act on. The message is a sentence for a warning."""


def _percent(value: Any) -> Any:
    """Accept 0.9 for 90, which a model may write when the server does not enforce the schema."""
    return value * 100 if isinstance(value, float) and value <= 1 else value


class Claim(BaseModel):
    """The quotation comes first, so that the model finds its evidence before it commits itself."""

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


def catalogue(config: Config) -> list[Label]:
    """The labels to choose from, queues aside, in an order that no file's order changes."""
    labels = (label for name, label in config.proposable.items() if not config.queue_of(name))
    return sorted(labels, key=lambda label: label.name.casefold())


def area_prefix(config: Config) -> str:
    """What the areas' names begin with. The catalogue says it once, which saves two tokens a label."""
    first = next(iter(config.playbook.labels.areas), "")
    return first[:-1] if first.endswith("*") and "*" not in first[:-1] else ""


def sub_queues(config: Config) -> list[str]:
    distributed = config.playbook.distributed
    names = distributed.sub_queues if distributed and distributed.second_level else ()
    return [name for name in names if config.label(name)]


def findings(config: Config) -> dict[str, str]:
    """Each finding that some step acts on, with its meaning. A name is a `Severity` or an assessment's field."""
    playbook = config.playbook
    meanings: dict[str, str] = {
        Severity.CRASH: "a segfault, abort or illegal memory access, not an ordinary exception",
        Severity.SILENTLY_WRONG: "wrong results with no error" + (", not rounding" if playbook.numerics else ""),
        Severity.REGRESSION: "it worked in an earlier version",
        Severity.INTERNAL_ASSERT: "an assertion inside the project failed",
        Severity.VULNERABILITY: "a security flaw that an attacker could use",
        Severity.WIDESPREAD: "the issue shows that many users or a core component are hit",
    }
    if sub_queues(config):
        meanings[Severity.MULTI_NODE_HANG] = "a job on several machines hangs"
        meanings[Severity.CORRUPT_CHECKPOINT] = "a checkpoint is corrupted"
    if numerics := playbook.numerics:
        meanings["edge_case"] = (
            "about extreme values, NaN or Inf from extreme inputs, or precision between devices or number types"
        )
        meanings["from_fuzzer"] = "a fuzzer found it"
        if numerics.close:
            meanings["expected_numerics"] = "an edge_case in which the docs expect every stated difference"
    if playbook.compiler and playbook.distributed:
        meanings["compiled_collective"] = "the compiler mishandles a distributed operation"
    if playbook.release:
        meanings["works_on_release"] = "the newest release that it names works, and only other builds fail"
    return meanings


def answer_schema(config: Config) -> dict[str, Any]:
    """`ModelAnswer` in the strict dialect of JSON Schema, without the fields of steps that are off."""
    playbook = config.playbook
    queues, second_level, signs = [GENERAL_QUEUE, *playbook.queue_labels], sub_queues(config), list(findings(config))
    labels = [label.name for label in catalogue(config)]
    fields = {
        "root_cause": _text(),  # never read: it makes a model think before it labels
        "kind": _claim(list(Kind)),
        "transfer": playbook.transfer.targets and _or_null(_claim([])),
        "queue": playbook.queue_labels and _claim(queues),
        "sub_queue": second_level and _or_null(_claim(second_level)),
        "reproduction": playbook.reproduction.ask and _or_null(_claim([SUFFICIENT, LACKING])),
        "labels": {"type": "array", "items": _claim(labels), "maxItems": MOST_LABELS},
        "findings": {"type": "array", "items": _claim(signs), "maxItems": _MOST_FINDINGS},
        "same_as": SAME_AS,
    }
    return _object({name: shape for name, shape in fields.items() if shape})


def _claim(values: list[str]) -> dict[str, Any]:
    """The schema of a claim of one of the values. With none or too many, the claim may be of any name."""
    value = {"type": "string", "enum": list(map(str, values))} if 0 < len(values) <= _LONGEST_ENUM else _text()
    shapes = {"quote": _text(), "value": value, "confidence": {"type": "integer", "minimum": 0, "maximum": 100}}
    return _object({name: shapes[name] for name in Claim.model_fields})


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _text() -> dict[str, Any]:
    return {"type": "string", "maxLength": _LONGEST_TEXT}


def _or_null(shape: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [shape, {"type": "null"}]}
