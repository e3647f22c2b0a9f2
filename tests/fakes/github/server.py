"""The HTTP server: tokens, limits and faults around the REST and GraphQL endpoints."""

import json
import os
import socket
import struct
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.fakes.github import graph, rest, shapes
from tests.fakes.github.clock import SimulatedClock
from tests.fakes.github.faults import Rejected, Request
from tests.fakes.github.limits import Limits
from tests.fakes.github.state import Repository, World

WORKFLOW_TOKEN, APP_TOKEN, PERSONAL_TOKEN = "fake-workflow-token", "fake-app-token", "fake-personal-token"
READ_ONLY_TOKEN = "fake-read-only-token"
_LATENCY = 0.1  # simulated seconds a request
_THROTTLED = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."

# No proxy may stand before the fake. This also spares `requests` a search of the environment at every request.
os.environ["no_proxy"] = ",".join(filter(None, ["127.0.0.1", os.environ.get("no_proxy")]))


@dataclass
class Token:
    login: str
    only: set | None = None  # the ids of the repositories that it may write to; None for all

    def may_write(self, repository):
        return self.only is None or repository.id in self.only


class FakeGitHub:
    def __init__(self, clock=None, port=0):
        self.clock = clock or SimulatedClock()
        self.world, self.limits = World(self.clock), Limits(self.clock)
        self.tokens = {
            WORKFLOW_TOKEN: Token("github-actions[bot]", only=set()),
            READ_ONLY_TOKEN: Token("github-actions[bot]", only=set()),
            APP_TOKEN: Token("triage-app[bot]"),
            PERSONAL_TOKEN: Token("operator"),
        }
        self.requests, self.faults, self.crashes = [], [], []
        self.before_request, self.after_request = [], []  # each is called with every request, to act as a person
        self.keeps_answers = True
        self.lock = threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
        self._server.github = self
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        if self.crashes:
            raise self.crashes[0]

    @property
    def writes(self):
        return [request for request in self.requests if request.is_write]

    def add_repository(self, name, labels=()):
        """The first is the one that the workflow's token belongs to."""
        repository = Repository(self.world, name, next(self.world.ids))
        if not self.world.repositories:
            self.tokens[WORKFLOW_TOKEN].only.add(repository.id)
        self.world.repositories[name.casefold()] = self.world.nodes[repository.node_id] = repository
        for label in labels:
            repository.add_label(label)
        return repository

    def payload(self, action, issue, sender=None, *, label=None, comment=None, **others):
        """The webhook payload of an `issues` event, or with `comment`, of an `issue_comment` one."""
        owner, name = issue.repository.name.split("/")
        return {
            "action": action,
            "issue": shapes.issue(issue),
            "sender": shapes.user(sender or (comment.actor if comment else issue.author)),
            "repository": {"full_name": issue.repository.name, "name": name, "owner": shapes.user(owner)},
            **({"label": shapes.label(issue.repository.labels[label.casefold()])} if label else {}),
            **({"comment": shapes.comment(issue, comment)} if comment else {}),
            **others,
        }

    def call_hooks(self, hooks, request):
        """A hook's exception is raised when the fake stops, since the server's thread cannot fail a test."""
        try:
            for hook in list(hooks):
                hook(request)
        except Exception as error:
            self.crashes.append(error)

    def serve(self, request, secret):
        """The status, headers and content of the answer."""
        headers = {}
        self.world.pass_time(_LATENCY)
        try:
            with self.world.serving():
                status, content = self._dispatch(request, secret, headers)
        except Rejected as rejection:
            status, content, headers = rejection.status, {"message": rejection.message}, headers | rejection.headers
            if request.path.endswith("/graphql") and headers.get("x-ratelimit-remaining") == "0":
                status, content = 200, {"errors": [{"type": "RATE_LIMITED", "message": rejection.message}]}
        except Exception as error:
            self.crashes.append(error)
            status, content = 500, {"message": repr(error)}
        request.status, request.answer = status, content if self.keeps_answers else None
        return status, headers, content

    def _dispatch(self, request, secret, headers):
        token = self.tokens.get(secret)
        if token is None:
            raise Rejected(401, "Bad credentials")
        request.account = token.login
        if request.is_write:
            self.limits.write(token.login)
        if request.path == "/graphql":
            headers |= self.limits.spend(token.login, "graphql")
            execution = graph.Execution(self.world, token)
            content = execution.answer(request.body)
            headers |= self.limits.spend(token.login, "graphql", execution.points - 1)
            return 200, content
        headers |= self.limits.spend(token.login, "core")
        return rest.answer(rest.Call(self.world, self.url, token, request, headers))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def _respond(self):
        github, address = self.server.github, urlsplit(self.path)
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        path = address.path.removeprefix("/api").removeprefix("/v3")  # as on an Enterprise Server
        request = Request(self.command, path, dict(parse_qsl(address.query)), json.loads(raw) if raw else None)
        secret = self.headers.get("authorization", "").rpartition(" ")[2]
        with github.lock:
            github.requests.append(request)
            github.call_hooks(github.before_request, request)
            fault = next((fault for fault in github.faults if fault.strikes(request)), None)
            answer = github.serve(request, secret) if fault is None or fault.after_effect else None
            if fault and fault.meanwhile:
                fault.meanwhile()
            if fault and fault.how == "proceed":
                answer, fault = answer or github.serve(request, secret), None
            github.call_hooks(github.after_request, request)
        if fault is None:
            self._send(*answer)
        elif isinstance(fault.how, int):
            self._send(fault.how, fault.headers, {"message": fault.message, "errors": fault.errors})
        elif fault.how == "throttle" and path == "/graphql":
            self._send(200, fault.headers, {"errors": [{"message": _THROTTLED}]})
        elif fault.how == "throttle":
            self._send(403, fault.headers, {"message": _THROTTLED})
        else:
            self._hang_up(stall=fault.how == "stall")

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _respond

    def _send(self, status, headers, content):
        body = b"" if status == 204 else json.dumps(content).encode()
        self.send_response_only(status)
        date = format_datetime(self.server.github.clock.now(), usegmt=True)
        standard = {"date": date, "content-type": "application/json; charset=utf-8", "content-length": len(body)}
        for name, value in (standard | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def _hang_up(self, stall):
        self.close_connection = True
        if stall:
            self.rfile.read(1)
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.connection.close()
