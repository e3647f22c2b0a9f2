"""A loopback server that answers as Hugging Face does, for one model at one commit."""

import hashlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from tests.related.encoders import write_encoder

COMMIT = "0123456789" * 4


class FakeHub(ThreadingHTTPServer):
    def __init__(self, directory):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder = write_encoder(directory / "served")
        self.paths = []
        self.limited = ()  # the methods that are answered with 429
        self.variables = {
            "HF_ENDPOINT": f"http://127.0.0.1:{self.server_port}",
            "HF_HUB_OFFLINE": "0",
            "HF_HOME": str(directory),
        }

    def __enter__(self):
        Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.paths.append(self.path)
        file = self.server.folder / self.path.removeprefix(f"/acme/tiny/resolve/{COMMIT}/").lstrip("/")
        if self.command in self.server.limited:
            return self._answer(429, {"Retry-After": "1"})
        if not file.is_file():
            return self._answer(404, {"X-Error-Code": "EntryNotFound"})
        content = file.read_bytes()
        return self._answer(200, {"ETag": hashlib.sha256(content).hexdigest()}, content)

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass

    def _answer(self, status, headers, content=b""):
        self.send_response(status)
        for name, value in (headers | {"X-Repo-Commit": COMMIT, "Content-Length": str(len(content))}).items():
            self.send_header(name, value)
        self.end_headers()
        return content
