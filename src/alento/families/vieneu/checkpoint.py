"""VieNeu's files, from the hub or a folder, opened and checked."""

from dataclasses import dataclass
from pathlib import Path

from alento.checkpoints.bundle import Bundle, SideFile
from alento.checkpoints.gguf.reading import open_gguf
from alento.checkpoints.gguf.recipe import Recipe
from alento.checkpoints.hub import Repo
from alento.checkpoints.identity import identify
from alento.checkpoints.weights import Weights
from alento.families.vieneu.config import CodecConfig, ModelConfig, load_codec_config, load_model_config
from alento.families.vieneu.layout import codec_layout, model_layout

REPO = Repo("pnnbao-ump/VieNeu-TTS-v3-Turbo", "61b85e3d937fbbacb387714180e8182823512523")
CODEC_REPO = Repo("OpenMOSS-Team/MOSS-Audio-Tokenizer-Nano", "6aa02b01e445cc585582cf0ba480bc3ea6c8dd68")

CURRENT = "update"  # the repository's root holds an older model, whose tokens are numbered differently
_MODEL_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_PUBLISHED_CODEC_WEIGHTS = "model-00001-of-00001.safetensors"
_TIED = ("text_lm_head.", "audio_lm_heads.", "semantic_backbone.embed_tokens.")  # copies, where they are saved
_MODEL, _CODEC, _CODEC_CONFIG = "model_weights", "speech_tokenizer_weights", "speech_tokenizer/config.json"

RECIPE = Recipe(
    "vieneu_v3_turbo",
    (_MODEL, _CODEC),
    {"config": "config.json", "tokenizer_config": "tokenizer_config.json", "speech_tokenizer_config": _CODEC_CONFIG},
    [(f"{_CODEC}/*", "f16")],
    {"tokenizer_json": "tokenizer.json"},
)


@dataclass(frozen=True)
class Checkpoint:
    bundle: Bundle
    config: ModelConfig
    weights: Weights
    tokenizer_file: SideFile
    codec_config: CodecConfig
    codec_weights: Weights
    files: list[Path]
    identity: str


def download(repo: Repo) -> tuple[Path, Path]:
    """The model's folder and the codec's."""
    model = repo.fetch([f"{CURRENT}/{name}" for name in _MODEL_FILES]) / CURRENT
    return model, CODEC_REPO.fetch(["config.json", _PUBLISHED_CODEC_WEIGHTS])


def _first_in(folder: Path, *names: str) -> Path:
    return next((folder / name for name in names if (folder / name).exists()), folder / names[-1])


def _open_bundle(source: Path | Repo) -> Bundle:
    if isinstance(source, Repo):
        folder, codec = download(source)
    elif source.is_file():
        return open_gguf(source)
    else:
        folder = _first_in(source, CURRENT, ".")
        codec = _first_in(source, f"{CURRENT}/speech_tokenizer", "speech_tokenizer")
    weights = {
        _MODEL: folder / "model.safetensors",
        _CODEC: _first_in(codec, _PUBLISHED_CODEC_WEIGHTS, "model.safetensors"),
    }
    return Bundle.of_folder(folder, {_CODEC_CONFIG: codec / "config.json"}, weights)


def open_checkpoint(source: Path | Repo) -> Checkpoint:
    bundle = _open_bundle(source)
    with bundle.trusting_config():
        config, codec_config = (
            load_model_config(bundle.file("config.json")),
            load_codec_config(bundle.file(_CODEC_CONFIG)),
        )
        weights = bundle.checked(_MODEL, model_layout(config), _TIED)
        codec_weights = bundle.checked(_CODEC, codec_layout(codec_config))
    files, tokenizer = bundle.paths("config.json", "tokenizer.json", _CODEC_CONFIG), bundle.file("tokenizer.json")
    return Checkpoint(bundle, config, weights, tokenizer, codec_config, codec_weights, files, identify(files))


def companion_file(source: Path | Repo, name: str) -> Path:
    """A file that only enrolment needs: the folder's own, else the published one."""
    if isinstance(source, Repo):
        return source.fetch([name]) / name
    places = [source / name, *([source.parent / name] if source.name in (CURRENT, "gguf") else [])]
    return next((place for place in places if place.is_file()), None) or REPO.fetch([name]) / name
