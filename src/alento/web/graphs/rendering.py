"""From tokens to a mel, and from a mel to samples, piece by piece as `Renderer.live` does it."""

import math
from dataclasses import replace

import numpy as np

from alento.audio.levels import LIMITER_KNEE
from alento.engines.onnx.graph import element_type
from alento.engines.onnx.recording import END, Recorded
from alento.engines.onnx.session import IS_FIRST, IS_LAST
from alento.families.sopro import Sopro, acoustic_networks
from alento.families.sopro.synthesizer import MAX_GAIN_DB, OUTPUT_LEVEL_DB
from alento.families.sopro.vocoder import CONTEXT_FRAMES, vocoder_network
from alento.web.graphs.attention import cache_inputs, cached_rows, through_cached_stack
from alento.web.graphs.program import Program, call
from alento.web.graphs.signals import inverse_stft


def record_acoustic(program: Program, sopro: Sopro, int8: bool) -> None:
    """Takes the prompt's tokens and then the speech's as one sequence, and gives the frames past the prompt."""
    w, config, op = sopro.checkpoint.model / "acoustic_head", sopro.checkpoint.config, program.op
    model, mels = config.model, config.model.acoustic_mel_n_mels
    stack = acoustic_networks.velocity_stack(w, model)
    times, modulations = sopro.renderer.head.schedule(config.generation.steps)
    caches = [cache_inputs(program, stack, f"cache.{step}") for step in range(len(modulations))]

    # The frames lag the tokens by the lookahead, which the first piece opens up and the last one closes.
    tokens = program.integers("tokens")
    first, last = (program.input(flag, [1], np.int64) for flag in (IS_FIRST, IS_LAST))
    caught_up = op("Mul", op("Sub", last, first), [model.acoustic_pre_lookahead_frames])
    frames = op("Mul", op("Add", program.length(tokens), caught_up), [config.frames_per_token])
    owners = program.value(op("Div", program.counting(frames), [config.frames_per_token]), 0)
    embeddings = program.look_up((w / "semantic_token_emb").weight, tokens)
    content = call(acoustic_networks.content_network(w, model), int8, embeddings=embeddings, owners=owners)

    done = cached_rows(program, caches[0])
    prompt = program.matrix("prompt", mels).op("Slice", done, op("Add", done, frames))
    given = program.length(prompt.name)
    prompt = prompt.op("Pad", op("Concat", [0, 0], op("Sub", frames, given), [0], axis=0))
    is_prompt = program.value(op("Less", op("Unsqueeze", program.counting(frames), [1]), given), 1)
    speaker = program.matrix("speaker", model.acoustic_spk_dim).op("Tile", op("Concat", frames, [1], axis=0))
    conditions = {
        "known": prompt.beside(content, speaker),
        "is_prompt": is_prompt.op("Cast", to=element_type(np.float32)),
    }

    def sees(queries: str, keys: str) -> str:
        behind = op("Sub", *(op("Div", at, [config.generation.stream_chunk_frames]) for at in (queries, keys)))
        furthest = model.acoustic_num_left_chunks if model.acoustic_num_left_chunks >= 0 else END
        return op("And", op("GreaterOrEqual", behind, [0]), op("LessOrEqual", behind, [furthest]))

    mel = noise = program.matrix("noise", mels).op("Slice", [0], frames)
    for time, span, modulation, cache in zip(times, np.diff(times), modulations, caches, strict=False):
        on_path = noise * (1 - (1 - model.acoustic_sigma_min) * time) + prompt * time
        noisy = replace(is_prompt.op("Where", on_path, mel), width=mels)
        x = call(acoustic_networks.input_network(w, model), noisy=noisy, **conditions)
        program.provide(modulation=program.exact(modulation.ravel()))
        velocity, grown = through_cached_stack(program, replace(x, int8=int8), stack, cache, sees, first_kept=0)
        mel += velocity * span
        for before, after in zip(cache, grown, strict=True):
            program.update(before, after)
    program.results(mel=mel.op("Slice", given, [END]).name)


def record_vocoder(program: Program, sopro: Sopro) -> None:
    w, config, op = sopro.checkpoint.vocoder, sopro.checkpoint.config.vocoder, program.op
    vocoder, first = sopro.renderer.vocoder, program.input(IS_FIRST, [1], np.int64)
    context = program.matrix("prompt", config.n_mels)[-CONTEXT_FRAMES:].op("Slice", [0], op("Mul", first, [END]))
    mel = context.op("Concat", program.matrix("mel", config.n_mels), axis=0)
    spectra = call(vocoder_network(w, config), mel=mel * vocoder.std + vocoder.mean)
    bins = spectra.width // 2
    magnitude = spectra[:, :bins].op("Min", np.array(math.log(config.max_magnitude), np.float32)).op("Exp")
    in_band = (np.arange(bins) < (vocoder.bins or bins)).astype(np.float32)
    signal = inverse_stft(
        program, magnitude * in_band, spectra[:, bins:], (w / "head.istft.window").read(), config.hop_length
    )

    boost = program.value(op("Sub", np.array(OUTPUT_LEVEL_DB, np.float32), program.input("level", [None])), 1)
    volume = (boost.op("Min", np.array(MAX_GAIN_DB, np.float32)) * (math.log(10) / 20)).op("Exp")
    program.results(samples=_soft_limit(signal * volume).name)


def _soft_limit(x: Recorded) -> Recorded:
    within, headroom = x.op("Clip", *np.array([[-LIMITER_KNEE], [LIMITER_KNEE]], np.float32)), 1 - LIMITER_KNEE
    return within + ((x - within) / headroom).activate("tanh") * headroom
