"""Sends a prompt to an OpenAI-compatible server, in the form that the server accepts."""

import re
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

import httpx2
import openai
from pydantic import AliasPath, BaseModel, Field, ValidationError

from triage.assessment import Usage
from triage.classify.llm.answer import Reply
from triage.classify.llm.issue_text import estimate_tokens
from triage.classify.llm.prompt import Prompt
from triage.support.errors import InputError

DEFAULT_MODEL = "gpt-6-luna"
_OPENAI_URL = "https://api.openai.com/v1"
_NO_KEY = "none"  # the SDK insists on a key, and would take one from the environment
_RETRY_SECONDS = 1.0  # the wait when the server names none
_MOST_CUTS = 3  # how often one issue is asked about again with a shorter prompt
_MOST_REPLY_BYTES = 2_000_000
_TOO_LONG = re.compile(r"context.(length|size|window)|too (long|large|many tokens)", re.I)
_FILTERED = re.compile(r"content.(filter|policy|management)|invalid_prompt|flagged|moderation", re.I)
_LIKE_A_KEY = re.compile(r"\bsk-[\w*.-]+|Bearer \S+")
_UNFINISHED = {
    "content_filter": "The language model refused to answer.",
    "error": "The language model failed in the middle of its answer.",
    "length": "The language model ran out of tokens before its answer ended.",
}
_FORMATS = ("json_schema", "json_object", None)
_ABOUT_THE_FORMAT = re.compile(r"response.?format|schema|json.?(object|mode)|structured|grammar|strict|guided")

# Tokenizers split a text into such words before they encode it, so even the thriftiest needs about a token for each.
_WORD = re.compile(r"(?:[^\w\n]|_)?[^\W\d_]+|\d{1,3}|(?:[^\w\s]|_)+\n*|\n+")
_NAMED_SIZE = re.compile(r"context.(?:length|size|window)(?: is| of)?[ (:]+([0-9]{3,7})\b", re.I)
_LEAST_SHARE_READ = 0.9  # a server that counts fewer tokens than this share of the words has cut the prompt
_LEAST_MEANINGFUL_COUNT = 1024  # no context is smaller, so a lower count is a placeholder or leaves out cached tokens
_USUAL_SIZES = tuple(2**power for power in range(11, 18))
_TOKENS_OFF_A_SIZE = (-1, 0, 2)  # how far from a context's size, or from half of it, the count of a cut prompt lies


class _OutageError(Exception):
    """The next issue would fail in the same way."""


class _PromptTooLongError(Exception):
    """The server cut or refused the prompt, and so showed how many tokens its context holds."""

    def __init__(self, context: int, usage: Usage) -> None:
        self.context, self.usage = context, usage


@dataclass(frozen=True)
class Dialect:
    """The options of a request. Servers differ in which they accept, so the client drops those that one rejects."""

    answer_format: str | None = "json_schema"
    length_limit: str | None = "max_completion_tokens"
    extras: frozenset[str] = frozenset({"store"})
    system_role: bool = True

    @classmethod
    def richest(cls, model: str) -> Self:
        """The form to try first: every option that this family of models may accept."""
        if model.startswith("gpt-"):
            return cls(extras=frozenset({"store", "reasoning_effort", "prompt_cache_breakpoint"}))
        if "gemini" in model:  # it knows no `store`, and thinks at length unless told otherwise
            return cls(extras=frozenset({"reasoning_effort"}))
        return cls()

    def request(self, prompt: Prompt) -> dict[str, Any]:
        prefix, data, schema = prompt.prefix, prompt.issue, prompt.schema
        system: Any = prefix
        if "prompt_cache_breakpoint" in self.extras:
            system = [{"type": "text", "text": prefix, "prompt_cache_breakpoint": {"mode": "explicit"}}]
        apart = [{"role": "system", "content": system}, {"role": "user", "content": data}]
        together = [{"role": "user", "content": f"{prefix}\n\n{data}"}]
        request: dict[str, Any] = {"messages": apart if self.system_role else together}
        request |= {
            name: value for name, value in (("store", False), ("reasoning_effort", "low")) if name in self.extras
        }
        if self.length_limit:
            request[self.length_limit] = prompt.answer_tokens
        if self.answer_format:
            request["response_format"] = {"type": self.answer_format}
        if self.answer_format == "json_schema":
            request["response_format"]["json_schema"] = {"name": "assessment", "strict": True, "schema": schema}
        return request

    def without_what_is_named(self, complaint: str) -> Self | None:
        """Give up only what a server's complaint names."""
        complaint = complaint.lower()
        if named := {name for name in self.extras if re.search(rf"\b{name}\b", complaint)}:
            return replace(self, extras=self.extras - named)
        if self.length_limit == "max_completion_tokens" and re.search("max_(completion_)?tokens", complaint):
            return replace(self, length_limit="max_tokens")
        if self.length_limit and self.length_limit in complaint:
            return replace(self, length_limit=None)
        if self.system_role and re.search(r"system (role|message|prompt)|roles must|developer instruction", complaint):
            return replace(self, system_role=False)
        return self._plainer_format() if _ABOUT_THE_FORMAT.search(complaint) else None

    def plainer(self) -> Self | None:
        """The next thing to try when a complaint names nothing. The schema is worth most, so it goes last."""
        if self.extras - {"store"}:
            return replace(self, extras=self.extras & {"store"})
        if self.extras or self.length_limit == "max_completion_tokens":
            return replace(self, extras=frozenset(), length_limit="max_tokens")
        return self._plainer_format()

    def _plainer_format(self) -> Self | None:
        if self.answer_format is None:
            return None
        return replace(self, answer_format=_FORMATS[_FORMATS.index(self.answer_format) + 1])


class _Message(BaseModel):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None


class _Completion(BaseModel):
    """What is used of a server's reply. The SDK validates nothing, and a compatible server may send anything."""

    message: _Message = Field(validation_alias=AliasPath("choices", 0, "message"))
    finish_reason: str | None = Field(None, validation_alias=AliasPath("choices", 0, "finish_reason"))
    input_tokens: int | None = Field(None, validation_alias=AliasPath("usage", "prompt_tokens"))
    output_tokens: int | None = Field(None, validation_alias=AliasPath("usage", "completion_tokens"))

    def reply(self) -> Reply:
        usage = Usage(input_tokens=self.input_tokens or 0, output_tokens=self.output_tokens or 0)
        content = self.message.content or ""
        text = content if isinstance(content, str) else "".join(str(part.get("text", "")) for part in content)
        if problem := _UNFINISHED.get("content_filter" if self.message.refusal else self.finish_reason or ""):
            return Reply(problem=problem, usage=usage)
        return Reply(text, "" if text.strip() else "The language model's answer is empty.", usage)


class _ProviderFailure(BaseModel):
    """OpenRouter reports under status 200 that a provider has failed on one request."""

    message: str = Field(validation_alias=AliasPath("error", "message"))


class ChatClient:
    """Sends prompts to one model. It is safe to share between threads."""

    def __init__(self, *, api_key: str, base_url: str, model: str, timeout: float, context: int | None = None) -> None:
        self._key, self._model, self._timeout = api_key.strip(), model.strip() or DEFAULT_MODEL, timeout
        self._sdk = _connect(self._key, base_url.strip(), timeout)
        weakref.finalize(self, self._sdk.close)
        self._first_contact = threading.Lock()
        self._dialect: Dialect | None = None  # set once the server has accepted one
        self._context = context  # in tokens; lowered when the server shows that it holds fewer
        self._outage = ""

    def ask(self, write: Callable[[int | None], Prompt | None]) -> Reply:
        """Send the prompt that `write` makes for the size of the context. An answer to a cut prompt is dropped."""
        with self._first_contact:  # other threads wait until the first has found a dialect, or an outage
            if self._dialect is None:
                return self._ask(write)
        return self._ask(write)

    def _ask(self, write: Callable[[int | None], Prompt | None]) -> Reply:
        dialect = self._dialect or Dialect.richest(self._model)
        spent, retried, cuts = Usage(), False, 0
        while not self._outage and cuts <= _MOST_CUTS:
            try:
                if (prompt := write(self._context)) is None:
                    raise _OutageError(self._too_small())
                spent += Usage(requests=1)
                step = self._attempt(dialect, prompt, may_retry=not retried)
            except _OutageError as outage:
                self._outage = f"The language model is unavailable: {outage}."
            except _PromptTooLongError as cut:
                self._context = min(cut.context, self._context or cut.context)
                spent, cuts = spent + cut.usage, cuts + 1
            else:
                if isinstance(step, Reply):
                    notice = self._cut_notice() if cuts else ""
                    return replace(step, usage=spent + step.usage, notice=notice, offered=prompt.offered)
                retried, dialect = retried or step == dialect, step
        return Reply(problem=self._outage or "The language model's server cut the prompt short each time.", usage=spent)

    def _too_small(self) -> str:
        return (
            f"its context of {self._context:,} tokens is too small, and would cut even the shortest prompt; "
            "raise it on the server (OLLAMA_CONTEXT_LENGTH for Ollama) and in language_model.context_tokens"
        )

    def _cut_notice(self) -> str:
        return (
            f"The language model's server cut or refused the prompt, because its context holds about {self._context:,} "
            "tokens. A shorter prompt was sent instead. Raise the context on the server (OLLAMA_CONTEXT_LENGTH for "
            f"Ollama), or set language_model.context_tokens = {self._context}."
        )

    def _attempt(self, dialect: Dialect, prompt: Prompt, may_retry: bool) -> Reply | Dialect:
        """The reply, or the dialect in which to ask again."""
        try:
            body = self._send(dialect.request(prompt))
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
            reply = _Completion.model_validate_json(body).reply()
        except ValidationError:
            with suppress(ValidationError):
                complaint = _ProviderFailure.model_validate_json(body).message
                return Reply(problem=f"The language model failed on this issue ({self._said(complaint)}).")
            if self._dialect is None:
                raise _OutageError("its server does not answer as OpenAI's does; check the base URL") from None
            return Reply(problem="The language model's server sent something other than an answer.")
        self._dialect = dialect
        if context := context_shown_by_cut(prompt.prefix + prompt.issue, reply.usage.input_tokens, self._context):
            raise _PromptTooLongError(context, reply.usage)
        return reply

    def _send(self, request: dict[str, Any]) -> bytes:
        """The reply's body. The SDK times each read, so a server that trickles bytes needs our own deadline."""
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
        said = f"HTTP {status}: {self._said(complaint)}"
        if status == 403 and _FILTERED.search(complaint):  # OpenRouter's moderation
            return Reply(problem="The language model's server refused this issue (HTTP 403).")
        if status in (401, 403):  # the text of these quotes the key, in part
            raise _OutageError(
                f"its server refused access (HTTP {status}); check the API key and its right to the model"
            )
        if status == 404:
            raise _OutageError(f"check the base URL and the model's name, {self._model} ({said})")
        if status in (400, 413, 415, 422, 500, 501) and (step := self._after_rejection(status, complaint, dialect)):
            return Reply(problem=f"{step} ({said}).") if isinstance(step, str) else step
        wait = _retry_after(error)
        is_temporary = (status in (408, 409, 429) or status >= 500) and error.code != "insufficient_quota"
        if not (is_temporary and may_retry and wait <= self._timeout):
            raise _OutageError(said)
        time.sleep(wait)
        return dialect

    def _after_rejection(self, status: int, complaint: str, dialect: Dialect) -> str | Dialect | None:
        """Why this issue gets no answer, or the dialect in which to ask again, or None if the server is at fault.

        Only the first request changes the dialect, so that one odd issue cannot change how others are asked.
        """
        if _FILTERED.search(complaint):
            return "The language model's server refused this issue"
        if (size := _NAMED_SIZE.search(complaint)) and (self._context is None or int(size[1]) < self._context):
            raise _PromptTooLongError(int(size[1]), Usage())
        if self._dialect is None and (named := dialect.without_what_is_named(complaint)):
            return named
        if status == 413 or _TOO_LONG.search(complaint):
            return "The request is longer than the language model's context"
        if status >= 500:
            return None
        return "The language model's server rejected this issue" if self._dialect else dialect.plainer()

    def _said(self, text: str) -> str:
        """The server's words, shortened and without the key."""
        return _LIKE_A_KEY.sub("***", text.replace(self._key, "***") if self._key else text)[:200].rstrip(". ")


def _connect(key: str, base_url: str, timeout: float) -> openai.OpenAI:
    if not (key or base_url):
        raise InputError("A language model needs an API key or a base URL. Set one, or use the local classifier.")
    if not re.fullmatch("[!-~]*", key):
        raise InputError("The API key holds a space, a line break or a character outside ASCII. Copy it again.")
    url, _, query = base_url.partition("?")  # Azure's has `?api-version=`, after which the SDK would put its path
    url = url.rstrip("/").removesuffix("/chat/completions") or _OPENAI_URL
    try:
        address = urlsplit(url)
        if address.scheme in ("http", "https") and address.hostname and address.port != 0:
            return openai.OpenAI(
                api_key=key or _NO_KEY,
                base_url=url,
                default_query=dict(parse_qsl(query)),
                timeout=timeout,
                max_retries=0,
            )
    except (ValueError, httpx2.InvalidURL):
        pass
    raise InputError("The language model's base URL is not an address. One looks like http://127.0.0.1:8080/v1.")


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


def context_shown_by_cut(sent: str, tokens_read: int, assumed: int | None) -> int | None:
    """The size of the context if the server read only a part of the prompt, else None.

    Ollama cuts a prompt without an error, and only its count of tokens shows it: the count is far too low, or it is
    the size of a context. Some versions keep a whole context of tokens and others half of one. The larger reading is
    tried first, and a second cut corrects it.
    """
    sizes = (*_USUAL_SIZES, assumed, assumed // 2) if assumed else _USUAL_SIZES
    size = next((size for size in sizes if tokens_read - size in _TOKENS_OFF_A_SIZE), None)
    is_far_too_low = _LEAST_MEANINGFUL_COUNT <= tokens_read < _LEAST_SHARE_READ * len(_WORD.findall(sent))
    if size is None and not is_far_too_low:
        return None
    kept = size or tokens_read
    may_be_half = 2 * kept < min(estimate_tokens(sent), assumed or _USUAL_SIZES[-1])
    return 2 * kept if may_be_half else kept
