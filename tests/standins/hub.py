"""A hub of our own on loopback, which serves the stand-ins."""

import hashlib
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serve_hub(tiny_sopro, tiny_vieneu, home):
    """Clearing `flowing` holds back the second half of each model's weights, and `alter` may change them.

    `starts` has the byte from which each download of those began.
    """

    def file_at(path):
        repo, name = re.fullmatch("/(.*)/resolve/[^/]*/(.*)", path).groups()
        if "MOSS" in repo:
            return tiny_vieneu / "speech_tokenizer" / name
        return tiny_vieneu / re.sub("^(update|gguf)/", "", name) if "VieNeu" in repo else tiny_sopro / name

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            if "/resolve/" not in self.path or server.refusal:
                self.send_error(server.refusal or 404)
                return None
            data = file_at(self.path).read_bytes()
            commit = re.search("[0-9a-f]{40}|$", self.path)[0] or "0" * 40
            start = int(re.search(r"\d+", self.headers.get("Range", "0"))[0]) if server.takes_ranges else 0
            self.send_response(206 if start else 200)
            self.send_header("X-Repo-Commit", commit)
            self.send_header("ETag", hashlib.sha256(data).hexdigest())
            self.send_header("Content-Length", str(len(data) - start))
            self.end_headers()
            return start, data

        def do_GET(self):
            start, data = self.do_HEAD() or (0, b"")
            middle = max(start, len(data) // 2)
            self.wfile.write(data[start:middle])
            if self.path.endswith("/model.safetensors"):
                server.starts.append(start)
                server.flowing.wait(60)
                data = server.alter(data)
            with suppress(ConnectionError):
                self.wfile.write(data[middle:])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.refusal, server.flowing = [], None, threading.Event()
        server.takes_ranges, server.starts, server.alter = True, [], bytes
        server.flowing.set()
        server.environment = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(home)}
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.flowing.set()
        server.shutdown()
