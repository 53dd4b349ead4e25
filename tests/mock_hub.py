"""A model hub on loopback that serves the bundled en-de, or fails as a model's name says."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from headscope.model.bundled import CHECKPOINTS

REJECTED_TOKEN = "hf_expired"
FAILURES = {"refused": (403, ""), "gated": (401, "GatedRepo"), "missing": (404, "RepoNotFound")}


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.answer()

    def do_GET(self):
        if self.path.endswith("safetensors"):
            self.server.sends_weights.wait()
        body = self.answer()
        is_cut = "/interrupted/" in self.path and self.path.endswith("safetensors")
        self.wfile.write(b"" if is_cut else body)

    def answer(self):
        self.server.requests.append(f"{self.command} {self.path}")
        parts = self.path.split("/")
        model = parts[2]
        file = self.server.folders.get(model, CHECKPOINTS / "en-de") / parts[-1]
        absent = not file.is_file() or (model, file.name) == ("weightless", "model.safetensors")
        status, code = FAILURES.get(model, (404, "EntryNotFound") if absent else (200, ""))
        if self.headers["Authorization"] == f"Bearer {REJECTED_TOKEN}":
            status = 401
        body = file.read_bytes() if status == 200 else b""
        if model == "bart":
            body = b'{"model_type": "bart"}'
        if model == "endless" and file.name == "config.json":
            body += b" " * 2_000_000
        if model == "deeper" and file.name == "config.json":
            body = body.replace(b'"encoder_layers": 4', b'"encoder_layers": 5')
        if model == "truncated" and file.suffix == ".safetensors":
            body = body[:5000]
        self.send_response(status)
        if self.server.explains:
            self.send_header("X-Error-Code", code)
        self.send_header("X-Repo-Commit", self.server.commit)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@contextmanager
def mock_hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.commit = [], "a" * 40
        server.folders = {}  # by a model's name, to serve in place of en-de
        server.explains = True  # a mirror may send a status alone
        server.sends_weights = threading.Event()  # clear it to hold a download
        server.sends_weights.set()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
