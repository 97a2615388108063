"""Changes the pace of speech and keeps its pitch."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

import numpy as np

from alento.arrays import Floats
from alento.audio.encode import to_frame


def change_tempo(pieces: Iterable[Floats], rate: int, speed: float) -> Iterator[Floats]:
    if speed == 1:
        yield from pieces
        return
    import av.filter

    pieces = iter(pieces)
    if (first := next(pieces, None)) is None:
        return
    stages = math.ceil(abs(math.log2(speed)))  # each within 0.5 to 2, where the filter skips no samples
    graph = av.filter.Graph()
    source = graph.add_abuffer(format="flt", sample_rate=rate, layout=to_frame(first, rate).layout.name)
    filters = [graph.add("atempo", str(speed ** (1 / stages))) for _ in range(stages)]
    graph.link_nodes(source, *filters, graph.add("abuffersink")).configure()
    for piece in chain([first], pieces, [None]):
        graph.push(None if piece is None else to_frame(piece, rate))
        ready = []
        with suppress(BlockingIOError, EOFError):
            while True:
                ready.append(graph.pull().to_ndarray().reshape(-1, *first.shape[1:]))
        if ready:
            yield np.concatenate(ready, dtype=np.float32)
