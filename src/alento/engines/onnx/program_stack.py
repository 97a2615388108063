"""A transformer stack whose keys and values are tensors of the graph, which the browser hands from call to call."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from alento.engines.onnx.graph import element_type
from alento.engines.onnx.program import Program
from alento.engines.onnx.recording import Recorded
from alento.engines.onnx.session import STATE_PREFIX
from alento.engines.onnx.stack_graph import kept, through_stack
from alento.nn.transformer import Stack


def cache_inputs(program: Program, stack: Stack, name: str) -> list[str]:
    shape = [1, stack.kv_heads, None, stack.head_dim]
    return [program.input(f"{STATE_PREFIX}{name}.{index}", shape) for index in range(2 * len(stack.blocks))]


def cached_rows(program: Program, cache: Sequence[str]) -> str:
    return program.length(cache[0], axis=2)


def through_cached_stack(
    program: Program, x: Recorded, stack: Stack, cache: Sequence[str], sees: Callable[[str, str], str], first_kept: int
) -> tuple[Recorded, list[str]]:
    """Also returns the grown cache. `sees` takes a column of queries' positions and a row of keys'."""
    op, grown, held = program.op, [], cached_rows(program, cache)
    positions = op("Unsqueeze", op("Add", program.counting(program.length(x.name)), held), [1])
    visible = program.value(sees(positions, program.counting(op("Add", held, program.length(x.name)))), 0)
    assert stack.rope is not None
    angles = op("Mul", op("Cast", positions, to=element_type(np.float32)), stack.rope.frequencies(stack.head_dim))
    cos, sin = (op("Unsqueeze", op(kind, angles), [0]) for kind in ("Cos", "Sin"))
    program.provide(cos=cos, sin=sin, first_kept=op("Identity", [first_kept]))

    def attention(q: Recorded, k: Recorded, v: Recorded, index: int, last: bool) -> Recorded:
        name, *pair = program.op_with_outputs(
            3,
            "Attention",
            *(x.op("Unsqueeze", [0]).name for x in (kept(q) if last else q, k, v)),
            (kept(visible) if last else visible).name,
            *cache[2 * index : 2 * index + 2],
            q_num_heads=stack.heads,
            kv_num_heads=stack.kv_heads,
        )
        grown.extend(pair)
        return replace(q, name=name).op("Squeeze", [0])

    return through_stack(x, stack, attention), grown
