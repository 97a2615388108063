"""The parts of the browser's graphs that greedy speech from a stand-in cannot show."""

from dataclasses import replace

import numpy as np
import pytest

from alento.engines.onnx.program import Program
from alento.engines.onnx.session import GRAPH_FILE, open_session
from alento.engines.quantise import quantise
from alento.families.sopro.browser.language import sample
from alento.nn.sampling import Sampler


def opened(program, folder):
    program.save()
    return open_session(folder / GRAPH_FILE, 1)


@pytest.mark.parametrize(
    "sampler", [Sampler(0.8, 25, 0.9), Sampler(1.5, 0, 1), Sampler(1, 5, 0.3), Sampler(0, 25, 0.9)]
)
def test_the_graph_samples_as_the_sampler_does(tmp_path, sampler):
    program, rng = Program(tmp_path, compact=False), np.random.default_rng(0)
    given = [program.input(name, [1]) for name in ("draw", "temperature")]
    program.results(np.int64, token=sample(program.matrix("logits", 60), *given, sampler.top_k, sampler.top_p))
    session, temperature = opened(program, tmp_path), np.array([sampler.temperature], np.float32)
    for logits, draw in zip(rng.standard_normal((200, 1, 60), np.float32), rng.random((200, 1), "f"), strict=True):
        logits[0, 7] = -np.inf
        [[token]] = session.run(None, {"logits": logits, "draw": draw, "temperature": temperature})
        assert token == sampler.pick(logits[0], draw[0])


def test_int8_weights_are_stored_once_and_widen_to_their_blocks_values(tmp_path):
    program, weight = Program(tmp_path, compact=True), np.random.default_rng(0).standard_normal((300, 100), np.float32)
    x = replace(program.matrix("x", 100), int8=True)
    program.results(y=(x.affine(weight) + x.affine(weight)).name)
    (y,) = opened(program, tmp_path).run(None, {"x": np.eye(100, dtype=np.float32)})
    codes, scales = quantise(weight)
    assert np.array_equal(y.T / 2, (codes * scales.astype(np.float32)[..., None]).reshape(300, -1)[:, :100])
    assert (tmp_path / "weights.bin").stat().st_size == codes.nbytes
