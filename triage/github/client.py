"""Sends requests to GitHub, and keeps a run inside its rate limits.

Reads are retried, writes are sent once, and no redirect is ever followed.
"""

import json
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple, Protocol
from urllib.parse import parse_qsl, urlsplit

from github import Auth, Github
from github.Requester import HTTPRequestsConnectionClass, HTTPSRequestsConnectionClass
from requests import RequestException, Response
from requests.utils import parse_header_links

from triage.github.errors import Delayed, Denied, GitHubError, Gone, NotFound, OutOfBudget, Refused, Unavailable
from triage.support.errors import InputError
from triage.support.patterns import regex

PAGE_SIZE = 100
_ATTEMPTS = 3  # for a read that meets a server error or a rate limit
_PAGE_DIVISOR = 4  # a page that times out is asked for again at a quarter of its size
_PAGES_TO_FORGET = 50  # after this many good pages in a row, a size that timed out is tried again
_OLDEST_SERVER = "3.18"  # the first Enterprise Server that has issue types
_PASSING_ERROR = regex(r"something went wrong|time.?d?.?out|try again|internal error", re.I)
_GRAPHQL_STATUS = {
    "NOT_FOUND": 404,
    "FORBIDDEN": 403,
    "INSUFFICIENT_SCOPES": 403,
    "UNPROCESSABLE": 422,
    "INVALID_CURSOR_ARGUMENTS": 422,
}
HOUR = timedelta(hours=1)
WRITES_AN_HOUR = 500  # GitHub's limit on requests that create content
LONGEST_WAIT = timedelta(seconds=90)  # a rate limit that lasts longer ends the run
_BURST = 10  # the most writes in one window
_BURST_WINDOW = timedelta(seconds=10)  # so 60 writes a minute, where GitHub allows 80


class Clock(Protocol):
    def now(self) -> datetime: ...

    def sleep(self, seconds: float) -> None: ...


class SystemClock:
    def now(self) -> datetime:
        return datetime.now(UTC)

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


SYSTEM_CLOCK = SystemClock()


class _Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    content: Any
    message: str

    @property
    def is_rate_limit(self) -> bool:
        says_so = "rate limit" in self.message.lower() or "retry-after" in self.headers
        is_throttle = self.status in (403, 422) and "submitted too quickly" in self.message
        return self.status == 429 or (self.status == 403 and says_so) or is_throttle


class Client:
    """One token's connection. Not for use from several threads.

    It uses PyGithub's requester and returns plain JSON. PyGithub's objects fetch a missing attribute with a request
    of their own, follow a redirect into another repository, and repeat a write that was answered with a 502.
    """

    def __init__(self, token: str, api_url: str, clock: Clock, timeout: float) -> None:
        token, address = token.strip(), urlsplit(api_url.strip().rstrip("/"))
        if not (token and token.isascii() and token.isprintable()):
            raise InputError("The GitHub token is empty or holds characters that no token has. Copy it again.")
        if address.scheme not in ("http", "https") or not address.hostname:
            raise InputError(f"{api_url!r} is not an API address. Give one such as https://HOST/api/v3.")
        self.budget = Budget(clock)
        self.longest_wait = LONGEST_WAIT
        self.requests = 0
        self.server_time = clock.now()  # GitHub's own time, from its latest answer
        self._clock, self._token = clock, token
        self._lighter_pages: dict[str, tuple[int, int]] = {}  # by document: the size that works, and for how many pages
        self._requester = Github(
            auth=Auth.Token(token),
            base_url=address.geturl(),
            user_agent="issue-triage-action",
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester
        kind = HTTPSRequestsConnectionClass if address.scheme == "https" else HTTPRequestsConnectionClass
        self._connection = kind(address.hostname, address.port, timeout=timeout, retry=0)  # type: ignore[arg-type]
        self._connection.session.hooks["response"].append(_forget_redirect)

    def close(self) -> None:
        self._connection.close()

    def get(self, path: str, **parameters: str | int) -> Any:
        return self._read("GET", path, parameters).content

    def pages(self, path: str, **filters: str) -> Iterator[Any]:
        """Every item of a listing, following the Link header."""
        parameters: dict[str, Any] = {"per_page": PAGE_SIZE, **filters}
        while True:
            answer = self._read("GET", path, parameters)
            yield from answer.content
            links = {link.get("rel"): link["url"] for link in parse_header_links(answer.headers.get("link", ""))}
            if "next" not in links:
                return
            parameters = dict(parse_qsl(urlsplit(links["next"]).query))

    def query(self, document: str, **variables: Any) -> Any:
        """The data of a GraphQL query. An issue that has been moved or deleted is None in it."""
        body = {"query": document, "variables": variables}
        return self._read("POST", self._requester.graphql_url, body=body).content["data"]

    def query_once(self, document: str, **variables: Any) -> Any:
        """Query without a retry or a wait, for an answer that the run can do without."""
        answer = self._send("POST", self._requester.graphql_url, body={"query": document, "variables": variables})
        return self._checked(answer, "POST /graphql").content["data"]

    def query_page(self, document: str, size: int, **variables: Any) -> Any:
        """Run a query whose `$first` is its page size. Once a page has timed out, ask for fewer, in later ones too.

        Every time-out costs extra points of the hourly limit.
        """
        lighter, pages_left = self._lighter_pages.pop(document, (size, 0))
        size = min(size, lighter)
        while True:
            body = {"query": document, "variables": variables | {"first": size}}
            answer = self._read("POST", self._requester.graphql_url, body=body, can_shrink=size > 1)
            if answer.status < 500:
                break
            self._clock.sleep(1)
            size, pages_left = max(size // _PAGE_DIVISOR, 1), _PAGES_TO_FORGET
        if pages_left:
            self._lighter_pages[document] = size, pages_left - 1
        return answer.content["data"]

    def write(self, verb: str, path: str, body: Any = None) -> Any:
        """Send a write once. It is never repeated, since a write that seems to have failed may have taken effect."""
        self.budget.note_write()
        answer = self._send(verb, path, body=body)
        if answer.is_rate_limit:
            self.budget.wait_out(answer.headers, self.longest_wait)
            raise Delayed("GitHub's rate limit kept delaying a write.")
        return self._checked(answer, f"{verb} {urlsplit(path).path}").content

    def mutate(self, document: str, **variables: Any) -> Any:
        return self.write("POST", self._requester.graphql_url, {"query": document, "variables": variables})["data"]

    def _read(
        self, verb: str, path: str, parameters: Any = None, body: Any = None, *, can_shrink: bool = False
    ) -> _Answer:
        """Send a read, and repeat it after a rate limit or a server error.

        A caller that `can_shrink` its request gets a server error back at once, and asks for less.
        """
        for attempt in range(1, _ATTEMPTS + 1):
            answer = self._send(verb, path, parameters, body)
            if attempt == _ATTEMPTS or not (answer.is_rate_limit or answer.status >= 500):
                break
            if answer.is_rate_limit:
                self.budget.wait_out(answer.headers, self.longest_wait)
            elif can_shrink:
                return answer
            else:
                self._clock.sleep(attempt)
        return self._checked(answer, f"{verb} {urlsplit(path).path}")

    def _send(self, verb: str, path: str, parameters: dict[str, Any] | None = None, body: Any = None) -> _Answer:
        self.requests += 1
        try:
            status, headers, text = self._requester.requestJson(verb, path, parameters, None, body, self._connection)
        except RequestException as error:
            return _Answer(503, {}, None, f"no answer ({type(error).__name__})")
        self.budget.note_answer(headers)
        if "date" in headers:
            self.server_time = parsedate_to_datetime(headers["date"])
        try:
            content = json.loads(text) if status != 204 else None
        except ValueError:
            return _Answer(status if status >= 300 else 502, headers, None, f"status {status}, not in JSON")
        if status == 200 and path == self._requester.graphql_url:
            return _graphql_answer(headers, content, is_mutation=body["query"].startswith("mutation"))
        reason = _reason(content) if status >= 300 and isinstance(content, dict) else ""
        return _Answer(status, headers, content, f"{status} {reason}".strip())

    def _checked(self, answer: _Answer, request: str) -> _Answer:
        if answer.status < 300:
            return answer
        kind, cure = _failure(answer)
        raise kind(f"GitHub: {request}: {answer.message.rstrip('.')}. {cure}".replace(self._token, "***").strip())


class Quota(NamedTuple):
    limit: int
    remaining: int
    resets_at: datetime


class Budget:
    """Tracks the limits that GitHub's headers report, and the one on writes, which they do not."""

    def __init__(self, clock: Clock) -> None:
        self.quotas: dict[str, Quota] = {}
        self._clock = clock
        self._writes: list[datetime] = []
        self._spare = 0.0
        self._deadline: datetime | None = None

    @contextmanager
    def bounded(self, spare: float, duration: timedelta | None = None) -> Iterator[None]:
        """Leave this share of every hourly limit to other runs, and start nothing once the time is up."""
        self._spare, self._deadline = spare, None if duration is None else self._clock.now() + duration
        try:
            yield
        finally:
            self._spare, self._deadline = 0.0, None

    def note_answer(self, headers: Mapping[str, str]) -> None:
        try:
            limit, remaining, reset = (int(headers[f"x-ratelimit-{key}"]) for key in ("limit", "remaining", "reset"))
        except (KeyError, ValueError):  # an Enterprise Server may have its limits off
            return
        resource = headers.get("x-ratelimit-resource", "core")
        self.quotas[resource] = Quota(limit, remaining, datetime.fromtimestamp(reset, UTC))

    def note_write(self) -> None:
        self._writes.append(self._clock.now())

    def assume_writes(self, moments: Iterable[datetime]) -> None:
        """Start from the writes that earlier runs made."""
        self._writes = sorted(min(moment, self._clock.now()) for moment in moments)

    def check(self) -> None:
        """Raise unless there is time and quota to start more work."""
        now = self._clock.now()
        if self._deadline and now >= self._deadline:
            raise OutOfBudget("The time limit is reached.")
        for resource in ("core", "graphql"):
            quota = self.quotas.get(resource)
            if quota and now < quota.resets_at and quota.remaining <= quota.limit * self._spare:
                raise OutOfBudget(f"This run's share of the hourly requests is used until {quota.resets_at:%H:%M} UTC.")

    def make_room(self, writes: int) -> None:
        """Wait until this many writes can go out at once, so that no wait comes between a re-read and its writes."""
        self.check()
        now = self._clock.now()
        self._writes = [moment for moment in self._writes if now - moment <= HOUR]
        if len(self._writes) + writes > WRITES_AN_HOUR * (1 - self._spare):
            raise OutOfBudget("This run's share of the hourly writes is used.")
        may_precede = max(_BURST - writes, 0)
        if len(self._writes) > may_precede:
            wait = self._writes[-may_precede - 1] + _BURST_WINDOW - now
            self._clock.sleep(max(wait.total_seconds(), 0))

    def wait_out(self, headers: Mapping[str, str], longest: timedelta = LONGEST_WAIT) -> None:
        """Wait for as long as a rate limit's answer asks, or raise if that is too long."""
        now = self._clock.now()
        retry_after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
        if retry_after.isdecimal():
            wait = timedelta(seconds=int(retry_after))
        elif headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
            wait = datetime.fromtimestamp(int(reset) + 1, UTC) - now
        else:
            wait = timedelta(minutes=1)  # what GitHub asks for when it names no time
        if wait > longest or (self._deadline and now + wait > self._deadline):
            raise OutOfBudget(f"GitHub's rate limit holds until {now + wait:%H:%M} UTC.")
        self._clock.sleep(max(wait.total_seconds(), 1))


def _forget_redirect(response: Response, **_: Any) -> None:
    """PyGithub would follow a 301, and so repeat a write in the repository that an issue has moved to."""
    response.headers.pop("location", None)


def _reason(content: dict[str, Any]) -> str:
    """The message of a 422 is only "Validation Failed". Its reasons are in `errors`."""
    errors = (each if isinstance(each, dict) else {"message": each} for each in content.get("errors") or ())
    details = (each.get("message") or f"{each.get('field')} is {each.get('code')}" for each in errors)
    return ": ".join(map(str, filter(None, [content.get("message"), *details])))


def _graphql_answer(headers: Mapping[str, str], content: Any, is_mutation: bool) -> _Answer:
    """GraphQL reports failures under status 200, so give each the status that REST would."""
    errors = [error for error in content.get("errors") or () if is_mutation or not _is_about_one_item(error, content)]
    if not errors and content.get("data") is not None:
        return _Answer(200, headers, content, "")
    first = errors[0] if errors else content
    kind, message = first.get("type") or "", str(first.get("message", "an answer without data"))
    if kind.startswith("RATE_LIMIT") or "rate limit" in message.lower() or "retry-after" in headers:
        return _Answer(429, headers, content, message)
    if kind in _GRAPHQL_STATUS:
        return _Answer(_GRAPHQL_STATUS[kind], headers, content, message)
    is_passing = not errors or _PASSING_ERROR.search(message) or kind in ("SERVICE_UNAVAILABLE", "INTERNAL")
    # Any other error of a query may be a limit on what one query can use, and then a smaller page gets through.
    if is_passing or (kind and not is_mutation):
        return _Answer(502, headers, content, message)
    advice = f". This server rejects the query itself; an Enterprise Server needs release {_OLDEST_SERVER} or later"
    return _Answer(422, headers, content, message.rstrip(".") + advice * (not kind and not content.get("data")))


def _is_about_one_item(error: dict[str, Any], content: dict[str, Any]) -> bool:
    """Whether only one node is missing or hidden from the token. It is None, and the rest of the answer stands."""
    path = error.get("path") or []
    if error.get("type") == "NOT_FOUND":
        return len(path) > 1 or path == ["node"]
    is_deep = len(path) > 2 or (len(path) == 2 and path[0] == "nodes")
    return error.get("type") == "FORBIDDEN" and is_deep and (content.get("data") or {}).get(path[0]) is not None


def _failure(answer: _Answer) -> tuple[type[GitHubError], str]:
    if answer.is_rate_limit:
        return OutOfBudget, "Try again later."
    if answer.status >= 500:
        return Unavailable, "This usually passes, and the next run finishes the work."
    if answer.status < 400 or answer.status == 410:
        return Gone, "It has been moved or deleted."
    if answer.status == 401:
        return Denied, "Check that the token is valid and has not expired."
    if answer.status == 403 and "not accessible" in answer.message:
        return Denied, "Give the token `issues: write` and `contents: read` on the repository."
    return (NotFound, "Check the name, and that the token can see it.") if answer.status == 404 else (Refused, "")
