"""Requests through PyGithub: reads are retried, writes are sent once, and no redirect is ever followed."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from github import Auth, Github
from github.Requester import HTTPRequestsConnectionClass, HTTPSRequestsConnectionClass
from requests import RequestException, Response
from requests.utils import parse_header_links

from triage.github.budget import LONGEST_WAIT, Budget, Clock
from triage.github.errors import Delayed, Denied, GitHubError, Gone, NotFound, OutOfBudget, Refused, Unavailable
from triage.support.errors import InputError

PAGE_SIZE = 100
_ATTEMPTS = 3  # for a read that meets a server error or a rate limit
_PAGE_DIVISOR = 4  # a page that times out is asked for again at a quarter of its size
_PAGES_TO_FORGET = 50  # good ones in a row, after which a size that timed out is tried again
_OLDEST_SERVER = "3.18"  # the first Enterprise Server that has issue types
_PASSING_ERROR = re.compile(r"something went wrong|time.?d?.?out|try again|internal error", re.I)
_GRAPHQL_STATUS = {
    "NOT_FOUND": 404,
    "FORBIDDEN": 403,
    "INSUFFICIENT_SCOPES": 403,
    "UNPROCESSABLE": 422,
    "INVALID_CURSOR_ARGUMENTS": 422,
}


@dataclass(frozen=True)
class _Answer:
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
            answer = self._read("POST", self._requester.graphql_url, body=body, retry_server_errors=size == 1)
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
        self,
        verb: str,
        path: str,
        parameters: dict[str, Any] | None = None,
        body: Any = None,
        *,
        retry_server_errors: bool = True,
    ) -> _Answer:
        for attempt in range(1, _ATTEMPTS):
            answer = self._send(verb, path, parameters, body)
            if answer.is_rate_limit:
                self.budget.wait_out(answer.headers, self.longest_wait)
            elif answer.status >= 500 and not retry_server_errors:
                return answer
            elif answer.status >= 500:
                self._clock.sleep(attempt)
            else:
                break
        else:
            answer = self._send(verb, path, parameters, body)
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
    if not errors or _PASSING_ERROR.search(message) or kind in ("SERVICE_UNAVAILABLE", "INTERNAL"):
        return _Answer(502, headers, content, message)
    if kind and not is_mutation:  # such as a limit on what one query may use, which a smaller page may keep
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
