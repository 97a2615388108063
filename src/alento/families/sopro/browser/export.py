"""Writes the site's graphs, and what its scripts need to know of the model."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from alento.engines.engine import Precision
from alento.engines.onnx.program import Program
from alento.errors import ModelError
from alento.families.sopro import Sopro
from alento.families.sopro.browser.language import record_language
from alento.families.sopro.browser.rendering import record_acoustic, record_vocoder
from alento.families.sopro.browser.voice import record_voice
from alento.families.sopro.vocoder import CONTEXT_FRAMES, unheard_samples


def export_model(sopro: Sopro, precision: Precision, folder: Path) -> dict[str, object]:
    """Returns the model's entries of the site's manifest."""
    config = sopro.checkpoint.config
    if not config.vocoder.causal:
        raise ModelError("this checkpoint's vocoder cannot stream; export the current one, with --model sopro")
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
    return {
        "languages": sopro.languages,
        "tokenSamples": config.token_samples,
        "tokenNoise": config.frames_per_token * config.model.acoustic_mel_n_mels,
        "chunkTokens": config.generation.stream_chunk_frames // config.frames_per_token,
        "lookaheadTokens": config.model.acoustic_pre_lookahead_frames,
        "contextTokens": config.generation.prompt_tokens,
        "unheardSamples": unheard_samples(config.vocoder, CONTEXT_FRAMES),
        "segmentCharacters": config.generation.max_segment_chars,
        "referenceSeconds": config.generation.ref_seconds,
        "temperature": config.generation.temperature,
    }
