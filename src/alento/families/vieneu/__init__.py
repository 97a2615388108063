"""VieNeu-TTS v3 Turbo: Vietnamese and English."""

from pathlib import Path

from alento.checkpoints.bundle import Bundle
from alento.checkpoints.hub import Repo
from alento.engines import Runtime
from alento.families.protocol import Family
from alento.families.vieneu import checkpoint
from alento.families.vieneu.presets import PRESETS, load_preset, names_preset

__all__ = ["PRESETS", "RECIPE", "REPO", "checked_bundle", "download", "load", "names_preset", "recognises"]

REPO, RECIPE = checkpoint.REPO, checkpoint.RECIPE


def recognises(folder: Path) -> bool:
    return any((folder / name).exists() for name in ("speech_tokenizer", "tokenizer.json", checkpoint.CURRENT))


def download(repo: Repo) -> Path:
    """All that speaking and cloning need, and the default voice."""
    folder, _ = checkpoint.download(repo)
    repo.fetch(["speaker_encoder.onnx", "denoiser.onnx"])
    load_preset(repo, None)
    return folder


def load(source: Path | Repo, runtime: Runtime) -> Family:
    from alento.families.vieneu.family import VieNeu  # only now, since it brings in the text front end

    return VieNeu(source, runtime)


def checked_bundle(source: Path | Repo) -> Bundle:
    if isinstance(source, Repo):
        source.fetch([f"{checkpoint.CURRENT}/tokenizer_config.json"])  # which only audio.cpp reads
    return checkpoint.open_checkpoint(source).bundle
