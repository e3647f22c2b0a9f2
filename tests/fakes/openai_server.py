"""A fake OpenAI server on loopback, with the documented rules for strict schemas and the ways of Ollama and Gemini."""

import json
import math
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
        "same_as": [],
    } | changes


def completion(content, *, finish_reason="stop", refusal=None, prompt_tokens=1000):
    text = json.dumps(content) if isinstance(content, dict) else content
    message = {"role": "assistant", "content": text, "refusal": refusal}
    return Response(
        {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 1,
            "model": "fake",
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 100, "total_tokens": prompt_tokens + 100},
        }
    )


def error(status, message, *, code=None, retry_after="0"):
    return Response({"error": {"message": message, "code": code}}, status, {"Retry-After": retry_after})


def count_tokens(request, characters_a_token=3.7):
    """The tokens of a request's messages. A local server turns the schema into a grammar, which takes none."""
    return math.ceil(sum(len(message["content"]) for message in request["messages"]) / characters_a_token)


def like_ollama(reply, *, when_cut=None, context=4096, keeps_half=False, characters_a_token=3.7):
    """Cuts a long prompt without an error, as only `usage.prompt_tokens` shows. Some versions keep half a context."""

    def respond(request):
        tokens = count_tokens(request, characters_a_token)
        if tokens <= context:
            return completion(reply, prompt_tokens=tokens)
        return completion(when_cut or reply, prompt_tokens=context // 2 + 2 if keeps_half else context)

    return respond


def like_gemini(reply, *, thinking_tokens=5000):
    """Refuses `store` and long enums, and counts its thinking against the limit on the output."""

    def respond(request):
        schema = request.get("response_format", {}).get("json_schema", {}).get("schema", {})
        if "store" in request:
            return Response([{"error": {"code": 400, "message": "Request contains an invalid argument."}}], 400)
        if any(len(node.get("enum", ())) > 120 for node in _nodes(schema)):
            return error(400, "The specified schema produces a constraint that has too many states for serving.")
        limit = request.get("max_completion_tokens") or request.get("max_tokens") or math.inf
        if limit < thinking_tokens + len(json.dumps(reply)) / 4:
            return completion("", finish_reason="length", prompt_tokens=count_tokens(request))
        return completion(reply, prompt_tokens=count_tokens(request))

    return respond


class FakeOpenAI:
    """A context manager. `reply` is an answer, a `Response`, or a function from a request to either."""

    def __init__(self, reply: dict | Response | Callable | None = None):
        self.reply = reply or answer()
        self.requests = []
        self.authorizations = []
        self.queries = []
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
        path, _, query = self.path.partition("?")
        fake.queries.append(query)
        response = fake.respond(request) if path == "/v1/chat/completions" else error(404, "Not found")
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
