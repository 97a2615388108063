"""Downloads, against a hub of our own on loopback."""

import os
import re
import socket
import subprocess

import pytest

from alento.checkpoints.hub import Repo, watching_downloads
from alento.errors import ModelError
from tests.serving import eventually
from tests.unit.command import ALENTO, run_alento


@pytest.mark.parametrize(
    ("model", "paths"),
    [
        ("sopro", ["sopro-v2-turbo/resolve/c12d0dc"]),
        ("someone/fork", ["fork/resolve/main/config.json"]),
        ("vieneu", ["resolve/61b85e3d.*/update/model", "Nano/resolve/6aa02b01", "61b85e3d.*/gguf/voices/manifest"]),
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


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_a_download_that_is_killed_goes_on_and_leaves_nothing_behind(hub, tiny_sopro, tmp_path, takes_ranges):
    hub.takes_ranges, weights = takes_ranges, (tiny_sopro / "model.safetensors").read_bytes()
    hub.flowing.clear()
    with subprocess.Popen([*ALENTO, "download"], env=os.environ | hub.environment) as process:
        eventually(lambda: hub.starts and any(path.stat().st_size for path in tmp_path.rglob("*.incomplete")))
        process.kill()
    (partial,) = tmp_path.rglob("*.incomplete")
    kept = partial.stat().st_size
    partial.with_suffix(".0123abcd.incomplete").write_bytes(b"what the hub's own client leaves")
    hub.flowing.set()
    assert run_alento("download", **hub.environment).returncode == 0
    assert hub.starts == [0, kept if takes_ranges else 0]
    assert not list(tmp_path.rglob("*.incomplete"))
    assert next(tmp_path.rglob("model.safetensors")).read_bytes() == weights


@pytest.fixture
def fetch(hub, tmp_path, monkeypatch):
    """Fetches Sopro's weights in this process, and returns the counts of bytes that were reported."""
    template = hub.environment["HF_ENDPOINT"] + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))

    def fetch():
        reports = []
        with watching_downloads(reports.append):
            Repo("a/b").fetch(["model.safetensors"])
        return [report.done for report in reports if report]

    return fetch


def test_a_connection_that_drops_is_taken_up_again_and_progress_only_rises(hub, fetch, tiny_sopro):
    size = (tiny_sopro / "model.safetensors").stat().st_size
    hub.alter = lambda data: data[: size * (len(hub.starts) + 2) // 5]
    counts = fetch()
    assert hub.starts == [0, size * 3 // 5, size * 4 // 5]
    assert counts == sorted(counts) and (counts[0], counts[-1]) == (0, size)


def test_a_download_that_arrives_damaged_is_not_kept(hub, fetch, tmp_path):
    hub.alter = lambda data: data[:-1] + bytes([data[-1] ^ 1])
    with pytest.raises(ModelError, match="arrived damaged"):
        fetch()
    assert not list(tmp_path.glob("hub/*/blobs/*"))


def test_a_hub_that_refuses_connections_is_reported_with_no_waiting(fetch, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        template = f"http://127.0.0.1:{closed.getsockname()[1]}" + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr("time.sleep", lambda seconds: pytest.fail(f"waited {seconds} s"))
        with pytest.raises(ModelError, match="--model FOLDER"):
            fetch()


def test_a_refusal_names_the_model_and_the_way_round(hub, clip, tmp_path):
    hub.refusal = 403
    result = run_alento("speak", "Hi.", "--voice", clip, "--out", tmp_path / "a.wav", **hub.environment)
    (line,) = result.stderr.decode().splitlines()
    assert result.returncode == 1
    assert all(part in line for part in ("samuel-vitorino/sopro-v2-turbo", "403", "--model FOLDER"))


def test_an_unreachable_hub_names_them_too(hub):
    (line,) = run_alento("download", HF_HUB_OFFLINE="1", **hub.environment).stderr.decode().splitlines()
    assert all(part in line for part in ("samuel-vitorino/sopro-v2-turbo", "--model FOLDER"))
