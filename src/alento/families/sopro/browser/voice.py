"""From a cropped and levelled recording to all that the other graphs need of a voice."""

import numpy as np

from alento.engines.onnx.program import Program, call
from alento.engines.onnx.recording import Recorded, recorded
from alento.engines.onnx.stack_graph import through_stack
from alento.families.sopro import Sopro, semantic_encoder, speaker_encoder
from alento.families.sopro.browser.resampling import divided_up, resampled
from alento.families.sopro.checkpoint import Checkpoint
from alento.families.sopro.language_model import style_network
from alento.families.sopro.mel import acoustic_mel, semantic_bands, semantic_mel, speaker_mel


def record_voice(program: Program, sopro: Sopro) -> None:
    checkpoint, config, op = sopro.checkpoint, sopro.checkpoint.config, program.op
    signal = program.matrix("samples", 1)
    tokens = _tokens(program, checkpoint, signal)

    with program.in_float32():
        mel = recorded(acoustic_mel(checkpoint.vocoder, config, signal))
    whole_tokens = op("Div", program.length(mel.name), [config.frames_per_token])
    prompt = mel.op("Slice", [0], op("Mul", whole_tokens, [config.frames_per_token]))

    styled = program.look_up(
        sopro.language_model.embeddings, op("Slice", tokens, [0], [config.generation.style_tokens])
    )
    style = call(style_network(checkpoint.model, config.model), x=styled)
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
    with program.in_float32():
        bands = recorded(semantic_bands(w, config, narrow))
    mel = semantic_mel(bands.op("Slice", [0], op("Add", frames, [semantic_encoder.CONTEXT_FRAMES])))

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
    with program.in_float32():
        mel = speaker_mel(w, config, narrow)
    traits = call(speaker_encoder.traits_network(w, config), mel=mel)
    return call(speaker_encoder.speaker_network(checkpoint.model, checkpoint.config.model), traits=traits)
