"""Every example in the README and the manual, as it is written, with stand-ins in the hub's cache."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from alento import Audio
from tests.serving import Server
from tests.standins.hub import serve_hub
from tests.standins.speech import babble

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)

FILES = {
    "letter.txt": "Dear all.",
    "story.md": "# One\n\nIt rained.",
    "film.srt": "1\n00:00:01,000 --> 00:00:09,000\nHello.\n",
    "lines.csv": "id,text\na,Hello.\n",
    # This machine may have no speakers. `.ci/run` itself runs the commands that install and test.
    "stand-ins/sounddevice.py": "from unittest.mock import MagicMock\nOutputStream = query_devices = MagicMock()",
    "stand-ins/aplay": "#!/bin/sh\ntest $(wc -c) -gt 1000",
    "stand-ins/pip": "#!/bin/sh",
    "stand-ins/pytest": "#!/bin/sh",
}


@pytest.fixture(scope="module")
def hub_cache(tiny_sopro, tiny_vieneu, tmp_path_factory):
    home = tmp_path_factory.mktemp("hf")
    with serve_hub(tiny_sopro, tiny_vieneu, home) as hub:
        environment = os.environ | hub.environment | {"HF_HUB_CACHE": str(home)}
        subprocess.run([sys.executable, "-m", "alento", "download", "sopro", "vieneu"], env=environment, check=True)
    for name in ("models--rhasspy--piper-voices", "models--openai--whisper-base"):
        (real := Path(HF_HUB_CACHE, name)).mkdir(parents=True, exist_ok=True)
        (home / name).symlink_to(real)
    return home


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.stem
)
def test_the_examples_run(page, hub_cache, tmp_path):
    (stand_ins := tmp_path / "stand-ins").mkdir()
    for name, content in FILES.items():
        (tmp_path / name).write_text(content)
        (tmp_path / name).chmod(0o755)
    for name in ("me.m4a", "ana.m4a"):
        Audio(babble(5.0), 24_000).save(tmp_path / name)
    settings = {"HF_HUB_CACHE": str(hub_cache), "ALENTO_VOICES": str(tmp_path / "voices"), "PYTHONPATH": str(stand_ins)}
    settings["PATH"] = os.pathsep.join([str(stand_ins), str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(*command):
        subprocess.run(command, cwd=tmp_path, env=os.environ | settings, check=True)

    if "--voice ana" in page.read_text() and "voice add ana" not in page.read_text():
        run("alento", "voice", "add", "ana", "ana.m4a")
    for language, example in EXAMPLE.findall(page.read_text()):
        if language == "python" and (address := re.search(r"http://127.0.0.1:8000", example)):
            with Server(**settings) as server:
                run(sys.executable, "-c", example.replace(address[0], server.url))
        elif language == "python":
            run(sys.executable, "-c", example)
        else:
            for serving in re.findall(r"^alento serve\b(.*)", example, re.MULTILINE):
                with Server(*shlex.split(serving, comments=True), **settings) as server:
                    assert server.url
            run("bash", "-euo", "pipefail", "-c", re.sub(r"(?m)^alento serve\b.*", "", example))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.is_file(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
