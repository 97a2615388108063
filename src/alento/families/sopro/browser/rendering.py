"""From tokens to a mel, and from a mel to samples, chunk by chunk as a stream does it."""

import math
from dataclasses import replace

import numpy as np

from alento.audio.levels import LIMITER_KNEE
from alento.engines.onnx.graph import element_type
from alento.engines.onnx.program import Program, call
from alento.engines.onnx.program_stack import cache_inputs, cached_rows, through_cached_stack
from alento.engines.onnx.recording import END, Recorded, recorded
from alento.engines.onnx.session import IS_FIRST, IS_LAST
from alento.families.sopro import Sopro, acoustic_networks
from alento.families.sopro.flow import solve_flow
from alento.families.sopro.synthesizer import MAX_GAIN_DB, OUTPUT_LEVEL_DB
from alento.families.sopro.vocoder import CONTEXT_FRAMES, vocoder_network
from alento.nn.ops import Value


def record_acoustic(program: Program, sopro: Sopro, int8: bool) -> None:
    """Takes the prompt's tokens and then the speech's as one sequence, and gives the frames past the prompt."""
    w, config, op = sopro.checkpoint.model / "acoustic_head", sopro.checkpoint.config, program.op
    model, mels = config.model, config.model.acoustic_mel_n_mels
    stack = acoustic_networks.velocity_stack(w, model)
    modulations = sopro.renderer.head.modulations(config.generation.steps)
    caches = [cache_inputs(program, stack, f"cache.{step}") for step in range(len(modulations))]

    # The frames lag the tokens by the lookahead, which the first piece opens up and the last one closes.
    tokens = program.integers("tokens")
    first, last = (program.input(flag, [1], np.int64) for flag in (IS_FIRST, IS_LAST))
    caught_up = op("Mul", op("Sub", last, first), [model.acoustic_pre_lookahead_frames])
    frames = op("Mul", op("Add", program.length(tokens), caught_up), [config.frames_per_token])
    alignment = program.value(op("Div", program.counting(frames), [config.frames_per_token]), 0)
    embeddings = program.look_up((w / "semantic_token_emb").weight, tokens)
    content = call(acoustic_networks.content_network(w, model), int8, embeddings=embeddings, alignment=alignment)

    done = cached_rows(program, caches[0])
    prompt = program.matrix("prompt", mels).op("Slice", done, op("Add", done, frames))
    given = program.length(prompt.name)
    prompt = prompt.op("Pad", op("Concat", [0, 0], op("Sub", frames, given), [0], axis=0))
    is_given = op("Less", op("Unsqueeze", program.counting(frames), [1]), given)
    mask = program.value(op("Cast", is_given, to=element_type(np.float32)), 1)
    conditions = {"prompt": prompt, "content": content, "speaker": program.matrix("speaker", model.acoustic_spk_dim)}

    def sees(queries: str, keys: str) -> str:
        behind = op("Sub", *(op("Div", at, [config.generation.stream_chunk_frames]) for at in (queries, keys)))
        furthest = model.acoustic_num_left_chunks if model.acoustic_num_left_chunks >= 0 else END
        return op("And", op("GreaterOrEqual", behind, [0]), op("LessOrEqual", behind, [furthest]))

    def velocity(step: int, noisy: Value) -> Value:
        x = call(acoustic_networks.input_network(w, model), noisy=noisy, mask=mask, **conditions)
        program.provide(modulation=program.exact(modulations[step].ravel()))
        y, grown = through_cached_stack(program, replace(x, int8=int8), stack, caches[step], sees, first_kept=0)
        for before, after in zip(caches[step], grown, strict=True):
            program.update(before, after)
        return y

    noise = program.matrix("noise", mels).op("Slice", [0], frames)
    mel = solve_flow(model, len(modulations), velocity, noise, prompt, mask)
    program.results(mel=recorded(mel).op("Slice", given, [END]).name)


def record_vocoder(program: Program, sopro: Sopro) -> None:
    config, op = sopro.checkpoint.config, program.op
    mels, first = config.vocoder.n_mels, program.input(IS_FIRST, [1], np.int64)
    context = program.matrix("prompt", mels)[:, -CONTEXT_FRAMES:].op("Slice", [0], op("Mul", first, [END]))
    mel = context.concat(program.matrix("mel", mels), axis="time")
    signal = replace(call(vocoder_network(sopro.checkpoint.vocoder, config), mel=mel).op("Reshape", [-1, 1]), width=1)

    boost = program.value(op("Sub", np.array(OUTPUT_LEVEL_DB, np.float32), program.input("level", [None])), 1)
    volume = (boost.op("Min", np.array(MAX_GAIN_DB, np.float32)) * (math.log(10) / 20)).op("Exp")
    program.results(samples=_soft_limit(signal * volume).name)


def _soft_limit(x: Recorded) -> Recorded:
    within, headroom = x.op("Clip", *np.array([[-LIMITER_KNEE], [LIMITER_KNEE]], np.float32)), 1 - LIMITER_KNEE
    return within + ((x - within) / headroom).apply("tanh") * headroom
