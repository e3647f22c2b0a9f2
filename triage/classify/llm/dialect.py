"""The form of a request that a server accepts, and how to make it plainer when the server refuses."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

from triage.classify.llm.prompt import Prompt

_FORMATS = ("json_schema", "json_object", None)
_ABOUT_THE_FORMAT = re.compile(r"response.?format|schema|json.?(object|mode)|structured|grammar|strict|guided")


@dataclass(frozen=True)
class Dialect:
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
