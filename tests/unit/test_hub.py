"""Downloads, against a hub of our own on loopback."""

import re

import pytest

from tests.unit.command import run_alento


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
