"""Every engine's operations against plain numpy, whole and in chunks."""

import numpy as np
import pytest

from alento.audio.spectra import stft
from alento.engines import Runtime
from alento.engines.engine import State
from alento.engines.native import NativeEngine
from alento.engines.native.library import Machine, kernels
from alento.nn.arrays import ArrayValue, evaluate
from alento.nn.ops import Network, conv, layer_norm, linear, mean, rms_norm, sqrt
from alento.nn.signal import inverse_stft, mel_spectrogram
from tests.measures import snr
from tests.unit.plain_stack import weights_of

SHAPES = {"wide": (70, 44), "plain": (37, 44, 3), "grouped": (20, 11, 5), "depthwise": (44, 1, 7), "norm": (44,)}
RANDOM = np.random.default_rng(0)
WEIGHTS = weights_of(
    {f"{name}.weight": RANDOM.normal(0, 0.3, shape).astype("f") for name, shape in SHAPES.items()}
    | {f"{name}.bias": RANDOM.normal(0, 1, shape[0]).astype("f") for name, shape in SHAPES.items()}
    | {"window": np.hamming(42).astype("f"), "filterbank": RANDOM.random((25, 6), "f")}
)
UNARY = "cos exp gelu gelu_tanh leaky_relu mish sigmoid silu sin tanh".split()


def istft(w, x, hop):
    return inverse_stft(x[..., :22], x[..., 22:], (w / "window").read(), hop)


STREAMING = {
    **{kind: lambda w, x, kind=kind: (x * 4.0).apply(kind) for kind in UNARY},
    **{f"fused-{kind}": lambda w, x, kind=kind: linear(x, w / "wide").apply(kind) for kind in ("gelu", "mish", "silu")},
    "used-twice": lambda w, x: (y := linear(x, w / "wide")).apply("silu") + y,
    "arithmetic": lambda w, x: ((x - x[..., 3:4]) * (w / "norm").weight / (x * x + 1.0)).combine("min", 0.3),
    "outer-product": lambda w, x: x[..., :1] * (w / "norm").weight + x.combine("max", x[..., 5:6]),
    "norms": lambda w, x: layer_norm(x, w / "norm").concat(rms_norm(x, w / "norm", 1e-6), x[..., 7:9]),
    "convolution": lambda w, x: conv(x.with_streaming_context(1, 1), w / "plain"),
    "grouped": lambda w, x: conv(x.with_streaming_context(4, 0), w / "grouped", groups=4),
    "depthwise": lambda w, x: conv(y := x.with_streaming_context(4, 2), w / "depthwise", groups=44) + y[:, 4:-2],
    "istft": lambda w, x: istft(w, x, 7),
    "istft-uneven": lambda w, x: istft(w, x, 10),
}
WHOLE = {
    "strided": lambda w, x: conv(x.pad(2, 1), w / "grouped", stride=2, dilation=3, groups=4),
    "statistics": lambda w, x: (x - mean(x, "time")) / sqrt(mean(x * x, "channels")) - (x - 9.0).reduce("max", "time"),
    "attention": lambda w, x: x.constant((w / "wide").weight).attend(x, x * x, 2).concat(x[:, 2:-1], axis="time"),
    "mel": lambda w, x: mel_spectrogram(x[..., :1], (w / "window").read(), (w / "filterbank").read(), 5, 1).apply(
        "log"
    ),
}
NETWORKS = {name: Network(name, forward, WEIGHTS, {"x": 44}) for name, forward in (STREAMING | WHOLE).items()}


@pytest.fixture(params=["onnx", *(kernel.name for kernel in kernels())])
def engine(request):
    onnx = Runtime(engine="onnx", threads=1).open_engine("test-ops")
    return next((NativeEngine(Machine(k, 3), onnx) for k in kernels() if k.name == request.param), onnx)


def signal(steps, seed=0):
    return np.random.default_rng(seed).standard_normal((steps, 44), np.float32)


def plainly(network, x):
    return network.forward(WEIGHTS, ArrayValue(x)).array


@pytest.mark.parametrize("name", NETWORKS)
def test_a_whole_sequence(engine, name):
    assert snr(plainly(NETWORKS[name], signal(333)), engine.network(NETWORKS[name]).run(x=signal(333))) > 95


@pytest.mark.parametrize("name", ["convolution", "grouped", "depthwise", "istft", "istft-uneven"])
def test_chunks_give_what_the_whole_does_and_a_fork_leaves_its_original_alone(engine, name):
    running, state, x = engine.network(NETWORKS[name]), State(), signal(100)
    chunks = [running.run(state, False, x=chunk) for chunk in np.split(x[:60], [9, 10, 11, 40])]
    running.run(state.fork(), True, x=signal(20, seed=1))
    assert snr(plainly(NETWORKS[name], x), np.concatenate([*chunks, running.run(state, True, x=x[60:])])) > 95


def test_gathering_steps_and_adding_one_step_to_all(engine):
    network = Network("gather", lambda w, x, at, one: x.gather(at) + one, WEIGHTS, {"x": 44, "at": None, "one": 44})
    x, at, one = signal(9), np.array([0, 0, 8, 3, 3]), signal(1, seed=1)
    np.testing.assert_array_equal(engine.network(network).run(x=x, at=at, one=one), x[at] + one)


@pytest.mark.parametrize(("size", "hop"), [(64, 16), (60, 25), (60, 20)])
def test_the_inverse_transform_undoes_the_forward_one(size, hop):
    samples, window = np.random.default_rng(0).standard_normal(40 * hop, np.float32), np.hamming(size).astype("f")
    spectra = stft(samples, window, size, hop)
    back = evaluate(lambda *parts: inverse_stft(*parts, window, hop), spectra.real, spectra.imag)
    np.testing.assert_allclose(back[1:].ravel(), samples, atol=1e-4)
