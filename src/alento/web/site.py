"""Puts the site together: the server's page, the second back end, the runtime and the model."""

import json
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.resources import as_file, files
from pathlib import Path

from alento.checkpoints.identity import identify
from alento.engines.engine import Precision
from alento.errors import InputError, ModelError
from alento.families.sopro import Sopro
from alento.families.sopro.text import LANGUAGES
from alento.families.sopro.vocoder import CONTEXT_FRAMES
from alento.web.graphs.language import record_language
from alento.web.graphs.program import Program
from alento.web.graphs.rendering import record_acoustic, record_vocoder
from alento.web.graphs.voice import record_voice
from alento.web.runtime import runtime_files

_MANIFEST = "model/manifest.json"


def check_destination(out: Path) -> None:
    """An earlier export may be replaced, but nothing else."""
    if out.exists() and not (out.is_dir() and ((out / _MANIFEST).is_file() or not any(out.iterdir()))):
        raise InputError(f"{out} exists, and is not a site that Alento exported; choose a new or an empty folder")


def export_site(sopro: Sopro, precision: Precision, out: Path) -> None:
    """Files of the user's own beside an earlier export stay."""
    if not sopro.checkpoint.config.vocoder.causal:
        raise ModelError("this checkpoint's vocoder cannot stream; export the current one, with --model sopro")
    runtime = runtime_files()
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".partial", ".", out.parent) as at:
        draft = Path(at)
        for package in ("alento.server", "alento.web"):  # the second's backend.js takes the place of the first's
            with as_file(files(package) / "page") as page:
                shutil.copytree(page, draft, dirs_exist_ok=True, copy_function=shutil.copyfile)
        (draft / "runtime").mkdir()
        for path in runtime:
            shutil.copyfile(path, draft / "runtime" / path.name)
        _write_model(sopro, precision, draft)
        for part in sorted(draft.iterdir(), key=lambda part: part.name != "model"):
            if part.is_dir():
                shutil.rmtree(out / part.name, ignore_errors=True)
            shutil.move(part, out / part.name)


def _write_model(sopro: Sopro, precision: Precision, site: Path) -> None:
    config, folder = sopro.checkpoint.config, site / "model"
    recorders: dict[str, Callable[[Program, Sopro], None]] = {
        "voice": record_voice,
        "language": partial(record_language, int8=precision == "int8"),
        "acoustic": partial(record_acoustic, int8=sopro.head_precision == "int8"),
        "vocoder": record_vocoder,
    }
    for name, record in recorders.items():
        (folder / name).mkdir(parents=True)
        record(program := Program(folder / name, compact=precision == "int8"), sopro)
        program.save()
    (folder / "pieces.json").write_text(json.dumps(sopro.tokenizer.vocabulary()))
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    manifest = {
        "identity": identify(paths),
        "sizes": {path.relative_to(folder).as_posix(): path.stat().st_size for path in paths},
        "languages": LANGUAGES,
        "tokenSamples": config.token_samples,
        "tokenNoise": config.frames_per_token * config.model.acoustic_mel_n_mels,
        "chunkTokens": config.generation.stream_chunk_frames // config.frames_per_token,
        "lookaheadTokens": config.model.acoustic_pre_lookahead_frames,
        "contextTokens": config.generation.prompt_tokens,
        "unheardSamples": (CONTEXT_FRAMES + 1) * config.vocoder.hop_length,
        "segmentCharacters": config.generation.max_segment_chars,
        "referenceSeconds": config.generation.ref_seconds,
        "temperature": config.generation.temperature,
    }
    (site / _MANIFEST).write_text(json.dumps(manifest, indent=1))
