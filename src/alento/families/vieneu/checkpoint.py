"""VieNeu's files, from the hub or a folder, opened and checked."""

from dataclasses import dataclass, replace
from pathlib import Path

from alento.checkpoints.hub import Repo
from alento.checkpoints.identity import identify
from alento.checkpoints.safetensors import open_safetensors
from alento.checkpoints.weights import Weights
from alento.families.vieneu.config import CodecConfig, ModelConfig, load_codec_config, load_model_config
from alento.families.vieneu.layout import codec_layout, model_layout

REPO = Repo("pnnbao-ump/VieNeu-TTS-v3-Turbo", "61b85e3d937fbbacb387714180e8182823512523")
CODEC_REPO = Repo("OpenMOSS-Team/MOSS-Audio-Tokenizer-Nano", "6aa02b01e445cc585582cf0ba480bc3ea6c8dd68")

CURRENT = "update"  # the repository's root holds an older model, whose tokens are numbered differently
_MODEL_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_PUBLISHED_CODEC_WEIGHTS = "model-00001-of-00001.safetensors"
_TIED = ("text_lm_head.", "audio_lm_heads.", "semantic_backbone.embed_tokens.")  # copies, where they are saved


@dataclass(frozen=True)
class Checkpoint:
    config: ModelConfig
    weights: Weights
    tokenizer_file: Path
    codec_config: CodecConfig
    codec_weights: Weights
    identity: str


def download(repo: Repo) -> tuple[Path, Path]:
    """The model's folder and the codec's."""
    model = repo.fetch([f"{CURRENT}/{name}" for name in _MODEL_FILES]) / CURRENT
    return model, CODEC_REPO.fetch(["config.json", _PUBLISHED_CODEC_WEIGHTS])


def _first_in(folder: Path, *names: str) -> Path:
    return next((folder / name for name in names if (folder / name).exists()), folder / names[-1])


def open_checkpoint(source: Path | Repo) -> Checkpoint:
    if isinstance(source, Repo):
        folder, codec = download(source)
    else:
        folder = _first_in(source, CURRENT, ".")
        codec = _first_in(source, f"{CURRENT}/speech_tokenizer", "speech_tokenizer")
    config_file, tokenizer_file, weights_file = (folder / name for name in _MODEL_FILES)
    codec_file = _first_in(codec, _PUBLISHED_CODEC_WEIGHTS, "model.safetensors")
    config, codec_config = load_model_config(config_file), load_codec_config(codec / "config.json")
    weights, codec_weights = open_safetensors(weights_file), open_safetensors(codec_file)
    weights = replace(weights, tensors={k: v for k, v in weights.tensors.items() if not k.startswith(_TIED)})
    weights.require(model_layout(config), str(weights_file))
    codec_weights.require(codec_layout(codec_config), str(codec_file))
    identity = identify([config_file, weights_file, codec / "config.json", codec_file])
    return Checkpoint(config, weights, tokenizer_file, codec_config, codec_weights, identity)


def companion_file(source: Path | Repo, name: str) -> Path:
    """A file that only enrolment needs: the folder's own, else the published one."""
    if isinstance(source, Repo):
        return source.fetch([name]) / name
    places = [source / name, *([source.parent / name] if source.name == CURRENT else [])]
    return next((place for place in places if place.is_file()), None) or REPO.fetch([name]) / name
