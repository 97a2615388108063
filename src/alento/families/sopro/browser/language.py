"""Draws a token for each of `draws` in one call, since every call copies the keys and values in and out.

The first call brings `style`, `text` and `context`, and later ones leave them empty. Fewer tokens mean the end.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from alento.arrays import Floats
from alento.engines.onnx.graph import element_type
from alento.engines.onnx.program import Program
from alento.engines.onnx.program_stack import cache_inputs, through_cached_stack
from alento.engines.onnx.recording import END, Recorded, recorded
from alento.engines.onnx.session import STATE_PREFIX
from alento.families.sopro import Sopro
from alento.families.sopro.language_model import language_stack, prompt_layout

_COLDEST = 1e-20  # stands for a temperature of 0


def record_language(program: Program, sopro: Sopro, int8: bool) -> None:
    w, config, op = sopro.checkpoint.model, sopro.checkpoint.config, program.op
    model, generation = config.model, config.generation
    stack, embed = language_stack(w, model), partial(program.look_up, sopro.language_model.embeddings)
    shortest = math.ceil(generation.min_seconds * config.sample_rate / config.token_samples)
    temperature, draws = (program.input(name, [None]) for name in ("temperature", "draws"))
    drawn, cache = program.integers(f"{STATE_PREFIX}tokens"), cache_inputs(program, stack, "cache")

    def banned(*tokens: int) -> Floats:
        return np.where(np.isin(np.arange(stack.output_width), tokens), np.float32(-np.inf), np.float32(0))

    def step(prefix: str, pending: str, tokens: str, *cache: str) -> tuple[str, list[str]]:
        x = replace(program.value(op("Concat", prefix, embed(pending).name, axis=0), stack.width), int8=int8)
        logits, grown = through_cached_stack(program, x, stack, cache, partial(op, "GreaterOrEqual"), first_kept=-1)
        early = op("Less", program.length(tokens), [shortest - 1])
        bans = op("Where", early, banned(model.start_token, model.end_token), banned(model.start_token))
        draw = op("Gather", draws, op("Sub", program.length(tokens), program.length(drawn)))
        token = sample(logits.op("Add", bans), draw, temperature, generation.top_k, generation.top_p)
        goes_on = op("Squeeze", op("Less", token, [model.end_token]))
        return goes_on, [op("Slice", prefix, [0], [0]), token, op("Concat", tokens, token, axis=0), *grown]

    ids = (program.value(program.integers(name), 0) for name in ("text", "context"))
    prompt = prompt_layout(w, model, sopro.language_model.embeddings, program.matrix("style", stack.width), *ids)
    # After the first call the prompt is its start token alone, and the latest token takes its place.
    pending = op("Slice", drawn, [-1], [END])
    prefix = op("Slice", recorded(prompt).name, program.length(pending), [END])
    carried = {prefix: np.float32, pending: np.int64, drawn: np.int64} | dict.fromkeys(cache, np.float32)
    _, _, tokens, *grown = program.loop(program.length(draws), carried, step)

    new = op("Slice", tokens, program.length(drawn), [END])
    program.results(np.int64, tokens=op("Compress", new, op("Less", new, [model.end_token])))
    program.update(drawn, tokens, np.int64)
    for before, after in zip(cache, grown, strict=True):
        program.update(before, after)


def sample(logits: Recorded, draw: str, temperature: str, top_k: int, top_p: float) -> str:
    """`Sampler.pick` as operators, on one row."""
    graph, op = logits.graph, logits.graph.op
    count = min(top_k or logits.width, logits.width)
    scores, candidates = graph.op_with_outputs(2, "TopK", op("Squeeze", logits.name, [0]), [count])
    scaled = op(
        "Div", op("Sub", scores, op("ReduceMax", scores)), op("Max", temperature, np.array(_COLDEST, np.float32))
    )
    mass = op("CumSum", op("Exp", scaled), np.array(0))

    def reaching(level: str) -> str:
        """The first candidate with which the mass comes to `level`."""
        return op("ReduceSum", op("Cast", op("Less", mass, level), to=element_type(np.int64)))

    last = reaching(op("Mul", op("ReduceMax", mass), np.array(top_p, np.float32)))
    return op("Gather", candidates, reaching(op("Mul", draw, op("Gather", mass, last))))
