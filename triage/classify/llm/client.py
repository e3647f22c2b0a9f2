"""Talks to the server. The first request finds out what it accepts; an outage ends all requests for the run."""

import re
import threading
import time
import weakref
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai
from pydantic import BaseModel, Field, ValidationError

from triage.assessment import Usage
from triage.classify.llm.dialect import Dialect
from triage.errors import InputError

DEFAULT_MODEL = "gpt-6-luna"
_OPENAI_URL = "https://api.openai.com/v1"
_NO_KEY = "none"  # the SDK insists on a key, and would take one from the environment
_RETRY_SECONDS = 1.0
_MOST_REPLY_BYTES = 2_000_000
_TOO_LONG = re.compile(r"context.(length|size|window)|too (long|large|many tokens)", re.I)
_FILTERED = re.compile(r"content.(filter|policy|management)|invalid_prompt|flagged", re.I)
_LIKE_A_KEY = re.compile(r"\bsk-[\w*.-]+|Bearer \S+")


@dataclass(frozen=True)
class Reply:
    text: str = ""
    problem: str = ""  # why there is no text, as a sentence
    usage: Usage = field(default_factory=Usage)


class _Message(BaseModel):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Tokens(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    """The SDK validates nothing, and a compatible server may send anything."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Tokens | None = None


class _OutageError(Exception):
    """The next issue would fail in the same way."""


class ChatClient:
    """Safe to share between threads."""

    def __init__(self, *, api_key: str, base_url: str, model: str, timeout: float) -> None:
        self._key, self._model, self._timeout = api_key.strip(), model.strip() or DEFAULT_MODEL, timeout
        self._sdk = _connect(self._key, base_url.strip(), timeout)
        weakref.finalize(self, self._sdk.close)
        self._first_contact = threading.Lock()
        self._dialect: Dialect | None = None  # set once the server has accepted one
        self._outage = ""

    def ask(self, prefix: str, data: str, schema: dict[str, Any]) -> Reply:
        with self._first_contact:  # the others wait, so that they neither probe nor time out as well
            if self._dialect is None:
                return self._ask(prefix, data, schema)
        return self._ask(prefix, data, schema)

    def _ask(self, prefix: str, data: str, schema: dict[str, Any]) -> Reply:
        dialect, requests, retried = self._dialect or Dialect.richest(self._model), 0, False
        while not self._outage:
            requests += 1
            try:
                step = self._attempt(dialect, dialect.request(prefix, data, schema), may_retry=not retried)
            except _OutageError as outage:
                self._outage = f"The language model is unavailable: {outage}."
                break
            if isinstance(step, Reply):
                return replace(step, usage=step.usage.model_copy(update={"requests": requests}))
            retried, dialect = retried or step == dialect, step
        return Reply(problem=self._outage, usage=Usage(requests=requests))

    def _attempt(self, dialect: Dialect, request: dict[str, Any], may_retry: bool) -> Reply | Dialect:
        """The reply, or the dialect in which to ask again."""
        try:
            body = self._send(request)
        except openai.APIStatusError as error:
            return self._after_error(error, dialect, may_retry)
        except (openai.APITimeoutError, httpx2.TimeoutException, TimeoutError):
            raise _OutageError(
                f"no answer in {self._timeout:g} s; a slow server needs a longer language_model.timeout_seconds"
            ) from None
        except (openai.APIError, httpx2.HTTPError):
            if not may_retry:
                raise _OutageError("its server cannot be reached; check the base URL") from None
            return dialect
        try:
            completion = _Completion.model_validate_json(body)
        except ValidationError:
            if self._dialect is None:
                raise _OutageError("its server does not answer as OpenAI's does; check the base URL") from None
            return Reply(problem="The language model's server sent something other than an answer.")
        self._dialect = dialect
        return _reply(completion)

    def _send(self, request: dict[str, Any]) -> bytes:
        """The SDK's time-out is for each read, which a server that trickles keep-alive bytes never reaches."""
        deadline, body = time.monotonic() + self._timeout, bytearray()
        with self._sdk.chat.completions.with_streaming_response.create(model=self._model, **request) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(body) > _MOST_REPLY_BYTES:
                    break
        return bytes(body)

    def _after_error(self, error: openai.APIStatusError, dialect: Dialect, may_retry: bool) -> Reply | Dialect:
        status, complaint = error.status_code, _complaint(error)
        said = f"HTTP {status}: {self._without_key(complaint)[:200].rstrip('. ')}"
        if status in (401, 403):  # the text of these quotes the key, in part
            raise _OutageError(
                f"its server refused access (HTTP {status}); check the API key and its right to the model"
            )
        if status == 404:
            raise _OutageError(f"check the base URL and the model's name, {self._model} ({said})")
        if status in (400, 413, 415, 422, 500, 501) and (step := self._after_rejection(status, complaint, dialect)):
            return replace(step, problem=f"{step.problem} ({said}).") if isinstance(step, Reply) else step
        wait = _retry_after(error)
        passing = (status in (408, 409, 429) or status >= 500) and error.code != "insufficient_quota"
        if not (passing and may_retry and wait <= self._timeout):
            raise _OutageError(said)
        time.sleep(wait)
        return dialect

    def _after_rejection(self, status: int, complaint: str, dialect: Dialect) -> Reply | Dialect | None:
        """What one issue provokes must not change how the others are asked."""
        if _FILTERED.search(complaint):
            return Reply(problem="The language model's server refused this issue")
        if self._dialect is None and (named := dialect.without_what_is_named(complaint)):
            return named
        if status == 413 or _TOO_LONG.search(complaint):
            return Reply(problem="The request is longer than the language model's context")
        if status >= 500:
            return None
        return Reply(problem="The language model's server rejected this issue") if self._dialect else dialect.plainer()

    def _without_key(self, text: str) -> str:
        return _LIKE_A_KEY.sub("***", text.replace(self._key, "***") if self._key else text)


def _connect(key: str, base_url: str, timeout: float) -> openai.OpenAI:
    if not (key or base_url):
        raise InputError("A language model needs an API key or a base URL. Set one, or use the local classifier.")
    if not re.fullmatch("[!-~]*", key):
        raise InputError("The API key holds a space, a line break or a character outside ASCII. Copy it again.")
    url = base_url.rstrip("/").removesuffix("/chat/completions") or _OPENAI_URL
    try:
        address = urlsplit(url)
        if address.scheme in ("http", "https") and address.hostname and address.port != 0:
            return openai.OpenAI(api_key=key or _NO_KEY, base_url=url, timeout=timeout, max_retries=0)
    except (ValueError, httpx2.InvalidURL):
        pass
    raise InputError("The language model's base URL is not an address. One looks like http://127.0.0.1:8080/v1.")


def _reply(completion: _Completion) -> Reply:
    choice, tokens = completion.choices[0], completion.usage or _Tokens()
    usage = Usage(input_tokens=tokens.prompt_tokens or 0, output_tokens=tokens.completion_tokens or 0)
    content = choice.message.content or ""
    text = content if isinstance(content, str) else "".join(str(part.get("text", "")) for part in content)
    if choice.message.refusal or choice.finish_reason == "content_filter":
        return Reply(problem="The language model refused to answer.", usage=usage)
    if choice.finish_reason == "length":
        return Reply(problem="The language model ran out of tokens before its answer ended.", usage=usage)
    return Reply(text, "" if text.strip() else "The language model's answer is empty.", usage)


def _complaint(error: openai.APIStatusError) -> str:
    body = error.body
    if isinstance(body, dict) and body.get("message"):
        return " ".join(str(body[key]) for key in ("message", "param", "code") if isinstance(body.get(key), str))
    if isinstance(body, dict) and isinstance(body.get("detail"), list):  # FastAPI's findings repeat the request
        return " ".join(f"{item.get('loc')} {item.get('msg')}" for item in body["detail"] if isinstance(item, dict))
    return str(body or "no reason given")


def _retry_after(error: openai.APIStatusError) -> float:
    seconds = error.response.headers.get("retry-after", "")
    return float(seconds) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", seconds) else _RETRY_SECONDS
