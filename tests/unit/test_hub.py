"""Downloads, against a hub of our own on loopback."""

import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.unit.command import run_alento


@pytest.fixture
def hub(tiny_sopro, tiny_vieneu, tmp_path):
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
            self.send_response(200)
            self.send_header("X-Repo-Commit", commit)
            self.send_header("ETag", hashlib.sha256(data).hexdigest())
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            return data

        def do_GET(self):
            self.wfile.write(self.do_HEAD() or b"")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.refusal = [], None
        server.environment = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path / "hf")}
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("model", "paths"),
    [
        ("sopro", ["sopro-v2-turbo/resolve/c12d0dc"]),
        ("someone/fork", ["fork/resolve/main/config.json"]),
        ("vieneu", ["resolve/61b85e3d.*/update/model", "Nano/resolve/6aa02b01", "resolve/main/gguf/voices/manifest"]),
    ],
)
def test_a_model_is_downloaded_once_and_then_needs_no_network(hub, clip, tmp_path, model, paths):
    assert run_alento("download", model, **hub.environment).returncode == 0
    assert all(re.search(path, "\n".join(hub.requests)) for path in paths)
    hub.requests.clear()
    spoken = run_alento(
        "speak", "Hi.", "--voice", clip, "--model", model, "--out", tmp_path / "a.wav", **hub.environment
    )
    assert (spoken.returncode, hub.requests) == (0, [])


def test_a_refusal_names_the_model_and_the_way_round(hub, clip, tmp_path):
    hub.refusal = 403
    result = run_alento("speak", "Hi.", "--voice", clip, "--out", tmp_path / "a.wav", **hub.environment)
    (line,) = result.stderr.decode().splitlines()
    assert result.returncode == 1
    assert all(part in line for part in ("samuel-vitorino/sopro-v2-turbo", "403", "--model FOLDER"))


def test_an_unreachable_hub_names_them_too(hub):
    (line,) = run_alento("download", HF_HUB_OFFLINE="1", **hub.environment).stderr.decode().splitlines()
    assert all(part in line for part in ("samuel-vitorino/sopro-v2-turbo", "--model FOLDER"))
