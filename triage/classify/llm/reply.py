"""What a server sends back, and what is made of it."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from triage.assessment import Usage


@dataclass(frozen=True)
class Reply:
    text: str = ""
    problem: str = ""  # why there is no text, as a sentence
    usage: Usage = field(default_factory=Usage)
    notice: str = ""  # what the user should know although there is an answer


class _Message(BaseModel):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None


class _Candidate(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Tokens(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Completion(BaseModel):
    """The SDK validates nothing, and a compatible server may send anything."""

    choices: list[_Candidate] = Field(min_length=1)
    usage: _Tokens | None = None


class _Complaint(BaseModel):
    message: str


class _Failure(BaseModel):
    error: _Complaint


def provider_error(body: bytes) -> str:
    """OpenRouter reports under status 200 that a provider has failed on one request."""
    try:
        return _Failure.model_validate_json(body).error.message
    except ValidationError:
        return ""


def read_completion(completion: Completion) -> Reply:
    choice, tokens = completion.choices[0], completion.usage or _Tokens()
    usage = Usage(input_tokens=tokens.prompt_tokens or 0, output_tokens=tokens.completion_tokens or 0)
    content = choice.message.content or ""
    text = content if isinstance(content, str) else "".join(str(part.get("text", "")) for part in content)
    if choice.message.refusal or choice.finish_reason == "content_filter":
        return Reply(problem="The language model refused to answer.", usage=usage)
    if choice.finish_reason == "error":
        return Reply(problem="The language model failed in the middle of its answer.", usage=usage)
    if choice.finish_reason == "length":
        return Reply(problem="The language model ran out of tokens before its answer ended.", usage=usage)
    return Reply(text, "" if text.strip() else "The language model's answer is empty.", usage)
