"""Requests as the fake saw them, and ways to make them fail."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


class Rejected(Exception):
    def __init__(self, status, message, headers=None):
        super().__init__(message)
        self.status, self.message, self.headers = status, message, headers or {}


@dataclass
class Request:
    method: str
    path: str
    query: dict
    body: Any
    account: str | None = None
    status: int | None = None
    answer: Any = field(default=None, repr=False)

    @property
    def is_write(self):
        if self.path.endswith("/graphql"):
            return self.body["query"].startswith("mutation")
        return self.method != "GET"


@dataclass
class Fault:
    """Strikes matching requests, after letting `skip` of them through.

    "throttle" is a secondary rate limit: status 403 from REST, and from GraphQL an error without a type under 200.
    """

    how: int | str = 502  # a status, "reset", "stall" (until the client gives up), "throttle" or "proceed"
    after_effect: bool = False
    matches: Callable[[Request], bool] = lambda request: request.is_write
    skip: int = 0
    times: float = 1
    message: str = "Server Error"
    errors: list = field(default_factory=list)  # the reasons of a 422
    headers: dict = field(default_factory=dict)
    meanwhile: Callable[[], Any] | None = None  # runs as it strikes: a person's act, or a kill
    struck: int = 0

    def strikes(self, request):
        if self.struck >= self.times or not self.matches(request):
            return False
        self.skip -= 1
        self.struck += self.skip < 0
        return self.skip < 0
