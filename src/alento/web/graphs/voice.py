"""From a cropped and levelled recording to all that the other graphs need of a voice."""

import math

import numpy as np

from alento.engines.onnx.recording import Recorded
from alento.engines.onnx.stack_graph import through_stack
from alento.families.sopro import Sopro, semantic_encoder, speaker_encoder
from alento.families.sopro.checkpoint import Checkpoint
from alento.families.sopro.language_model import style_network
from alento.web.graphs.program import Program, call
from alento.web.graphs.signals import divided_up, mel_spectrogram, resampled


def record_voice(program: Program, sopro: Sopro) -> None:
    checkpoint, config, op = sopro.checkpoint, sopro.checkpoint.config, program.op
    signal = program.matrix("samples", 1)
    tokens = _tokens(program, checkpoint, signal)

    bands = mel_spectrogram(
        program, signal, checkpoint.vocoder / "feature_extractor.mel_spec", config.vocoder.hop_length, power=1
    )
    vocoder = sopro.renderer.vocoder
    mel = (_log(bands, 1e-7) - vocoder.mean) / vocoder.std
    whole_tokens = op("Div", program.length(mel.name), [config.frames_per_token])
    prompt = mel.op("Slice", [0], op("Mul", whole_tokens, [config.frames_per_token]))

    queries = (checkpoint.model / "style_prefix.queries").read()
    style = call(
        style_network(checkpoint.model, config.model),
        queries=program.value(op("Identity", queries), queries.shape[1]),
        x=program.look_up(sopro.language_model.embeddings, op("Slice", tokens, [0], [config.generation.style_tokens])),
    )
    program.results(prompt=prompt.name, style=style.name, speaker=_speaker(program, checkpoint, signal).name)
    program.results(
        np.int64,
        promptTokens=op("Slice", tokens, [0], whole_tokens),
        context=op("Slice", tokens, [0], [config.generation.prompt_tokens]),
    )


def _tokens(program: Program, checkpoint: Checkpoint, signal: Recorded) -> str:
    w, config, op = checkpoint.semantic_encoder, checkpoint.config.semantic, program.op
    narrow = resampled(program, signal, checkpoint.config.sample_rate, config.sample_rate)
    frames = divided_up(program, program.length(narrow.name), config.hop_length)
    steps = divided_up(program, frames, 2)
    bands = mel_spectrogram(program, narrow.pad(0, config.n_fft), w / "frontend.mel", config.hop_length, power=2)
    decades = _log(bands.op("Slice", [0], op("Add", frames, [semantic_encoder.CONTEXT_FRAMES])), 1e-10) / math.log(10)
    mel = decades.op("Max", decades.op("ReduceMax") - semantic_encoder.DYNAMIC_RANGE) / 4.0 + 1.0

    x = call(semantic_encoder.stem_network(w, config), mel=mel).op("Slice", [0], steps)
    x += program.look_up((w / "pos_emb").read(), program.counting(steps))
    program.provide(first_kept=op("Identity", [0]))
    x = through_stack(x, semantic_encoder.trunk_stack(w, config), lambda q, k, v, *_: q.attend(k, v, config.heads))
    count = divided_up(program, program.length(signal.name), checkpoint.config.token_samples)
    x = x.op("Resize", None, None, op("Concat", count, [x.width], axis=0), mode="linear")

    logits, levels = call(semantic_encoder.digit_network(w, config), x=x), list(config.fsq_levels)
    digits = [
        op("ArgMax", part, axis=1)
        for part in program.op_with_outputs(len(levels), "Split", logits.name, levels, axis=1)
    ]
    places = np.cumprod([1, *levels[:-1]])
    return op("ReduceSum", op("Mul", op("Concat", *digits, axis=1), places), [1], keepdims=0)


def _speaker(program: Program, checkpoint: Checkpoint, signal: Recorded) -> Recorded:
    w, config = checkpoint.speaker_encoder, checkpoint.config.speaker
    narrow = resampled(program, signal, checkpoint.config.sample_rate, config.sample_rate)
    bands = mel_spectrogram(program, narrow, w / "frontend.mel", config.hop_length, power=2)
    traits = call(speaker_encoder.traits_network(w, config), mel=_log(bands, config.mel_log_floor))
    return call(speaker_encoder.speaker_network(checkpoint.model, checkpoint.config.model), traits=traits)


def _log(x: Recorded, floor: float) -> Recorded:
    return x.op("Max", np.array(floor, np.float32)).op("Log")
