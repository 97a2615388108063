"""The commands in audio.cpp's own documents, run by a shell, and the sizes of its published files."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from alento.cli import main
from tests.serving import Server
from tests.standins.vieneu import write_vieneu


def commands_in(shared, program):
    documents = sorted((shared / "sources").glob("audiocpp-*.txt"))
    return re.findall(
        rf"^{program} (?=[-\\])(?:.*[\\,]\n)*.*", "\n".join(path.read_text() for path in documents), re.MULTILINE
    )


@pytest.fixture
def workplace(tiny_sopro, tiny_vieneu, clip, tmp_path):
    """With the files that the examples name."""
    packaged = tmp_path / "models/VieNeu-TTS-v3-Turbo-GGUF"
    shutil.copytree(tiny_sopro, tmp_path / "models/sopro-v2-turbo")
    shutil.copytree(tiny_vieneu / "voices", packaged / "voices")
    shutil.copytree(tiny_vieneu / "voices/ngoc_huyen", tmp_path / "voice")
    main(["convert", str(tiny_vieneu), "--out", str(packaged / "vieneu-v3-turbo-q8_0.gguf")])
    (tmp_path / "assets/resources").mkdir(parents=True)
    for name in ("assets/resources/b.wav", "voice/ref.wav"):
        shutil.copy(clip, tmp_path / name)
    (tmp_path / "article.txt").write_text("The rain had stopped by noon, and the river was high. " * 6)
    return tmp_path


def test_every_command_line_example_runs(shared, workplace):
    commands = commands_in(shared, "(?:build/bin/)?audiocpp_cli")
    assert len(commands) == 7
    for command in commands:
        ours = re.sub(r"^\S+", f"{sys.executable} -m alento audiocpp", command)
        ours = ours.replace(".../", "models/VieNeu-TTS-v3-Turbo-GGUF/")
        result = subprocess.run(["bash", "-c", ours], cwd=workplace, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        written = re.findall(r"^\w+_out(?:\[\w+\])?=(.*)", result.stdout, re.MULTILINE)
        assert min((workplace / name).stat().st_size for name in written) > 44, command


def test_the_curl_example_runs(shared, workplace):
    (command,) = commands_in(shared, "curl")
    model = {"id": "sopro-stream", "family": "sopro_tts", "path": "models/sopro-v2-turbo", "mode": "streaming"}
    (workplace / "server.json").write_text(json.dumps({"voice_dir": "assets/resources", "models": [model]}))
    with Server("--config", "server.json", cwd=workplace) as server:
        ours = f"ffplay() {{ cat; }}; {command.replace('http://127.0.0.1:8080', server.url)}"
        played = subprocess.run(["bash", "-c", ours], capture_output=True, env=os.environ | {"no_proxy": "*"}).stdout
        seconds = server.metric("alento_audio_seconds_total")
    assert len(played) == round(48_000 * seconds) > 0


def test_full_size_files_have_the_published_sizes(shared, tmp_path):
    names = ("vieneu-config.json", "moss-nano-config.json", "vieneu-tokenizer.json")
    folder = write_vieneu(tmp_path / "full", *(json.loads((shared / "facts" / name).read_bytes()) for name in names))
    for kind, size in {"q8_0": 188e6, "bf16": 292e6}.items():
        main(["convert", str(folder), "--type", kind, "--out", str(tmp_path / "a.gguf")])
        assert (tmp_path / "a.gguf").stat().st_size == pytest.approx(size, rel=0.02)
    shutil.rmtree(tmp_path)
