"""The training tier: every stage for a few steps, on a made-up corpus and with a random Whisper."""

from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

from alento import Audio
from alento.cli import main
from tests.parity.conftest import oracle  # noqa: F401  (a fixture)

VERBS, THINGS = ("Bring", "Take", "Find"), ("tea", "book", "door", "cup", "bag", "box")
RATE = 16_000


def tones(text, pitch):
    """A buzz whose formant follows the letters, so that there is something to learn about both text and speaker."""
    formants = np.repeat([300 + 90 * (ord(letter) % 26) for letter in text], RATE // 16)[:, None]
    harmonics, time = pitch * np.arange(1, 20), np.arange(len(formants))[:, None] / RATE
    buzz = (np.exp(-(((harmonics - formants) / 300) ** 2)) * np.sin(2 * np.pi * harmonics * time)).sum(axis=1)
    buzz *= 0.05 + np.sin(2 * np.pi * 2 * time[:, 0]) ** 2  # syllables
    return Audio((0.1 * buzz + np.random.default_rng(pitch).normal(0, 1e-3, len(buzz))).astype(np.float32), RATE)


def write_corpus(folder, texts):
    folder.mkdir()
    rows = ["file,text,speaker"]
    for number, text in enumerate(texts):
        tones(text, pitch := (110, 230)[number % 2]).save(folder / f"{number}.wav")
        rows.append(f"{number}.wav,{text},{pitch}")
    (folder / "list.csv").write_text("\n".join(rows) + "\n")
    return folder


@pytest.fixture(scope="session")
def whisper(tmp_path_factory):
    """It has the real one's vocabulary, and stops after a few tokens."""
    folder, name = tmp_path_factory.mktemp("whisper"), "openai/whisper-tiny"
    sizes = {f"{side}_{size}": n for side in ("encoder", "decoder") for size, n in [("layers", 1), ("ffn_dim", 24)]}
    torch.manual_seed(0)
    model = transformers.WhisperForConditionalGeneration(
        transformers.WhisperConfig.from_pretrained(name, d_model=24, **sizes)
    )
    model.generation_config = transformers.GenerationConfig.from_pretrained(name, max_new_tokens=3)
    model.save_pretrained(folder)
    transformers.WhisperProcessor.from_pretrained(name).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def recipe(whisper, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipe")
    corpus = write_corpus(folder / "corpus", [f"{verb} the {thing}." for verb in VERBS for thing in THINGS])
    text = Path(__file__).with_name("smoke.toml").read_text()
    (folder / "smoke.toml").write_text(text.replace("CORPUS", corpus.as_posix()).replace("WHISPER", whisper.as_posix()))
    return folder / "smoke.toml"


@pytest.fixture(scope="session")
def finished(recipe, tmp_path_factory):
    """The folder of a run that nothing interrupted."""
    out = tmp_path_factory.mktemp("unbroken")
    assert main(["train", str(recipe), "--out", str(out)]) == 0
    return out
