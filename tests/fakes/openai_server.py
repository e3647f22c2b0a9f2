"""A fake OpenAI server on loopback, which holds requests to the documented rules for strict schemas."""

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Response:
    body: object = ""  # text as it is, anything else as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)


HANG = Response()  # sends nothing
TRICKLE = Response()  # sends a space now and then, for ever
RESET = Response()  # closes the connection


def claim(value, confidence=95, quote=""):
    return {"quote": quote, "value": value, "confidence": confidence}


def answer(**changes):
    """A valid answer about a plain bug in the general queue."""
    return {
        "root_cause": "A kernel is wrong.",
        "kind": claim("bug"),
        "transfer": None,
        "queue": claim("general"),
        "sub_queue": None,
        "reproduction": claim("sufficient"),
        "labels": [],
        "findings": [],
    } | changes


def completion(content, *, finish_reason="stop", refusal=None):
    text = json.dumps(content) if isinstance(content, dict) else content
    message = {"role": "assistant", "content": text, "refusal": refusal}
    return Response(
        {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 1,
            "model": "fake",
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100},
        }
    )


def error(status, message, *, code=None, retry_after="0"):
    return Response({"error": {"message": message, "code": code}}, status, {"Retry-After": retry_after})


class FakeOpenAI:
    """A context manager. `reply` is an answer, a `Response`, or a function from a request to either."""

    def __init__(self, reply: dict | Response | Callable | None = None):
        self.reply = reply or answer()
        self.requests = []
        self.authorizations = []
        self.stopping = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.005,))
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()
        self._thread.join()

    def respond(self, request):
        self.requests.append(request)
        if schema := request.get("response_format", {}).get("json_schema", {}).get("schema"):
            faults = list(strict_schema_faults(schema))
            if faults:
                return error(400, f"Invalid schema for response_format: {faults[0]}")
        reply = self.reply(request) if callable(self.reply) else self.reply
        return reply if isinstance(reply, Response) else completion(reply)


def strict_schema_faults(schema):
    nodes = list(_nodes(schema))
    enums = [node["enum"] for node in nodes if "enum" in node]
    if sum(map(len, enums)) > 1000:
        yield "more than 1,000 enum values"
    if any(not values or (len(values) > 250 and sum(map(len, values)) > 15_000) for values in enums):
        yield "an enum is empty or too long"
    for node in nodes:
        if node.get("type") == "object" and (
            node.get("additionalProperties") is not False or set(node["required"]) != set(node["properties"])
        ):
            yield "an object must require every property and allow no other"


def _nodes(node):
    yield node
    for child in [*node.get("properties", {}).values(), *node.get("anyOf", []), *filter(None, [node.get("items")])]:
        yield from _nodes(child)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        fake = self.server.fake
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        fake.authorizations.append(self.headers["Authorization"])
        response = fake.respond(request) if self.path == "/v1/chat/completions" else error(404, "Not found")
        try:
            if response is HANG:
                fake.stopping.wait()
            elif response is TRICKLE:
                self._begin(response)
                while not fake.stopping.wait(0.02):
                    self.wfile.write(b" ")
            elif response is not RESET:
                self._begin(response)
                body = response.body
                self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())
        except ConnectionError:
            pass  # the client has given up

    def _begin(self, response):
        self.send_response(response.status)
        for name, value in ({"Content-Type": "application/json"} | response.headers).items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
