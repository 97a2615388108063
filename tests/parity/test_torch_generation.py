"""Batched generation on the `torch` engine, against one sequence at a time with the sampler in numpy."""

from concurrent.futures import ThreadPoolExecutor
from types import MappingProxyType

import numpy as np
import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx

import alento
from alento.engines import Runtime
from alento.engines.tokens import Draw, SteppedTokens, Vocabulary
from alento.engines.torch import TorchEngine, generation
from alento.engines.torch.generation import generate
from alento.engines.torch.graphs import CudaGraphs, Eager, Graph
from alento.engines.torch.ops import Batch
from alento.engines.torch.sampling import Samplers
from alento.engines.torch.tokens import TorchTokens
from alento.errors import ModelError
from alento.nn.sampling import NO_TOKEN, Sampler
from tests.measures import snr
from tests.unit.test_stack import ADAPTIVE, DECODER, MODULATION, WINDOWED, rows

CPU = torch.device("cpu")
VOCABULARY, END, BANNED = DECODER.output_width, 5, 9
EMBEDDINGS = rows(DECODER, VOCABULARY, seed=99)
SAMPLERS = [Sampler(0.8, 25, 0.9), Sampler(1.5, 0, 1), Sampler(1, 500, 0.5), Sampler(0, 25, 0.9), Sampler(1, 3, 1)]


class TracedGraphs(CudaGraphs):
    """`CudaGraphs` on the CPU, with a trace of PyTorch's operators for a graph.

    As in a capture, Python runs once, tensors are held by identity, and reading one's value on the host fails.
    """

    def __init__(self, device=CPU):
        super().__init__(device)
        self.replays = 0

    def _capture(self, function, inputs):
        output = function(*inputs)
        trace = make_fx(function)(*inputs)
        assert torch.ops.aten.lift_fresh_copy.default not in [node.target for node in trace.graph.nodes], "an upload"

        def replay():
            self.replays += 1
            output.copy_(trace(*inputs))

        return output.clone(), Graph(replay, inputs, output)


@pytest.fixture
def engine():
    return Runtime("f32", engine="torch").open_engine("test-torch")


@pytest.fixture(params=[Eager, TracedGraphs])
def runner(request, monkeypatch):
    runner = request.param()
    monkeypatch.setattr(generation, "runner_for", lambda _: runner)
    yield runner
    assert isinstance(runner, Eager) or runner.replays


def one_by_one(stack, prompt, sampler, draws, shortest):
    tokens, x, cache = [], prompt, stack.new_cache()
    for number, draw in enumerate(draws, 1):
        (logits,) = stack.run(x, cache, keep=1)
        logits[[BANNED] if number >= shortest else [BANNED, END]] = -np.inf
        if (token := sampler.pick(logits, draw)) == END:
            break
        tokens.append(token)
        x = EMBEDDINGS[token, None]
    return tokens


def batched(stack, prompts, sampler, draws, **limits):
    batch = Batch.of([torch.tensor(prompt) for prompt in prompts])
    batch.tensor[~batch.mask] = torch.nan
    inputs = (batch, torch.tensor(EMBEDDINGS), sampler, torch.tensor(draws))
    return generate(stack, *inputs, **{"end": END, "banned": BANNED, "shortest": 0} | limits)


def favour(engine, token, amount):
    with torch.no_grad():
        engine.parameters.tensor(DECODER.head / "bias")[token] += amount


def test_each_row_picks_what_its_sampler_does():
    rng, samplers = np.random.default_rng(0), SAMPLERS * 100
    logits, draws = rng.normal(0, 2, (500, VOCABULARY)).astype(np.float32), rng.random(500)
    logits[:, 3], draws[:10], draws[10:20] = -np.inf, 0, np.nextafter(1, 0)
    logits[250:, [60, 7, 31]] = logits[250:].max(axis=1, keepdims=True) + 1  # ties are common in bf16
    logits[20:25, 8], logits[25:30, 8], logits[30:35] = np.nan, np.inf, -np.inf
    expected = [sampler.pick(*row) for sampler, *row in zip(samplers, logits, draws, strict=True)]
    assert Samplers.of(samplers, VOCABULARY, CPU).pick(torch.tensor(logits), torch.tensor(draws)).tolist() == expected
    assert expected[20:35] == [NO_TOKEN] * 15


@pytest.mark.parametrize(("repeats", "sampler"), [(1, SAMPLERS[0]), (3, SAMPLERS[1]), (2, SAMPLERS[3])])
def test_a_batch_gives_what_its_rows_do_alone(engine, runner, repeats, sampler):
    stack, longest = engine.stack(DECODER), [7, 1, 40, 12, 30]
    prompts = [rows(DECODER, length, length) for length in (20, 9, 1, 33, 14)]
    draws = np.random.default_rng(1).random((len(prompts) * repeats, max(longest)))
    expected = [
        one_by_one(stack, prompts[row // repeats], sampler, own[: longest[row // repeats]], 10)
        for row, own in enumerate(draws)
    ]
    assert batched(stack, prompts, sampler, draws, shortest=10, longest=longest, repeats=repeats) == expected
    assert max(map(len, expected)) > 8  # past the first look for finished rows


@pytest.mark.parametrize("shortest", [0, 1, 2, 11])
def test_the_end_comes_no_sooner_than_allowed_and_the_banned_token_never(engine, shortest):
    stack, draws = engine.stack(DECODER), np.random.default_rng(2).random((4, 30))
    favour(engine, END, 50)
    favour(engine, BANNED, 100)
    results = batched(stack, [rows(DECODER, 6)], SAMPLERS[0], draws, shortest=shortest, longest=[30], repeats=4)
    assert [len(tokens) for tokens in results] == [max(0, shortest - 1)] * 4
    assert not any(BANNED in tokens for tokens in results)


def test_finished_prompts_are_no_longer_computed(engine, monkeypatch):
    stack, batches = engine.stack(DECODER), []
    hidden = stack.hidden
    monkeypatch.setattr(stack, "hidden", lambda x, *rest: batches.append(len(x)) or hidden(x, *rest))
    favour(engine, END, 50)
    batched(stack, [rows(DECODER, 6)] * 4, SAMPLERS[0], np.zeros((4, 99)), shortest=20, longest=[3, 99, 3, 3])
    assert batches == [4] * 8 + [1] * 16


def test_generation_follows_the_parameters_as_they_are_trained(engine):
    arguments = (engine.stack(DECODER), [rows(DECODER, 6)], SAMPLERS[0], np.full((1, 5), 0.5))
    assert batched(*arguments, longest=[5]) != [[42] * 5]
    favour(engine, 42, 50)
    assert batched(*arguments, longest=[5]) == [[42] * 5]


def test_generation_in_16_bits(engine):
    stack, draws = engine.stack(DECODER, "int8"), np.random.default_rng(3).random((2, 6))
    prompt, greedy = rows(DECODER, 6), SAMPLERS[3]
    expected = one_by_one(stack, prompt, greedy, draws[0], 9)
    assert batched(stack, [prompt], greedy, draws, shortest=9, longest=[6], repeats=2) == [expected] * 2


def test_generation_refuses_what_it_cannot_do(engine):
    stack, prompts, draws = engine.stack(DECODER), [rows(DECODER, 6)], np.zeros((1, 5))
    with pytest.raises(ValueError, match=r"draws of shape \(2, 5\)"):
        batched(stack, prompts, SAMPLERS[0], draws, longest=[5], repeats=2)
    with pytest.raises(ValueError, match="no window"):
        batched(engine.stack(WINDOWED), prompts, SAMPLERS[0], draws, longest=[5])
    favour(engine, 0, torch.nan)
    with pytest.raises(ModelError, match="not a number"):
        batched(stack, prompts, SAMPLERS[0], draws, longest=[5])


def opened(engine, runner):
    return TorchTokens(engine.stack(DECODER), Vocabulary(EMBEDDINGS, END, BANNED), runner)


def continuous_batching(decoder):
    """Every token that is drawn while rows join, wait and leave at random."""
    rng, running, drawn = np.random.default_rng(4), {}, []

    def draws(numbers):
        return [Draw(SAMPLERS[number % 2 * 4], rng.random(), may_end=number % 3 == 0) for number in numbers]

    for step in range(70):
        if step % 10 == 0:
            new = [step, step + 1]
            caches, tokens = decoder.prefill([rows(DECODER, rng.integers(1, 16), n) for n in new], draws(new))
        else:
            new = [number for number in running if rng.random() < 0.7] or [min(running)]
            caches, tokens = zip(*(running[number] for number in new), strict=True)
            tokens = decoder.step(caches, tokens, draws(new))
        running |= zip(new, zip(caches, tokens, strict=True), strict=True)
        drawn.append(tokens)
        if len(running) > 3 and step % 10 == 5:
            del running[rng.choice(list(running))]
    return drawn


def test_rows_join_wait_and_leave_between_steps(engine, runner):
    on_the_host = SteppedTokens(engine.stack(DECODER), Vocabulary(EMBEDDINGS, END, BANNED))
    assert continuous_batching(opened(engine, runner)) == continuous_batching(on_the_host)


def test_a_row_that_has_filled_its_slot_can_wait(engine):
    decoder, draw = opened(engine, Eager()), Draw(SAMPLERS[0], 0.5, False)
    (first, waiting, last), _ = decoder.prefill([rows(DECODER, length) for length in (2, 15, 2)], [draw] * 3)
    decoder.step([waiting], [1], [draw])
    one, other = decoder.step([first, last], [1, 1], [draw] * 2)
    assert one == other


def test_a_dropped_row_frees_its_slot_and_leaves_nothing_in_it(engine):
    decoder, draws = opened(engine, Eager()), [Draw(SAMPLERS[0], 0.5, False)] * 2
    long, short = rows(DECODER, 30), rows(DECODER, 3)
    (bad, good), tokens = decoder.prefill([np.full_like(long, np.nan), long], draws)
    assert tokens[0] == NO_TOKEN != tokens[1]
    del bad
    (new,), _ = decoder.prefill([short], draws[:1])
    assert new.index == 0
    assert NO_TOKEN not in decoder.step([new, good], [1, 1], draws)


def test_a_fork_holds_no_copy_of_its_prompt(engine):
    stack = engine.stack(ADAPTIVE)
    stack.run(rows(ADAPTIVE, 40), prompt := stack.new_cache(), modulation=MODULATION)
    one, other = prompt.fork(), prompt.fork()
    for fork in (one, other):
        stack.run(rows(ADAPTIVE, 4), fork, modulation=MODULATION)
    assert [x.data_ptr() for x in one.shared] == [x.data_ptr() for x in other.shared]
    assert (one.rows, one.own[0].shape[1]) == (44, 4)


def test_a_fork_looks_back_past_its_own_rows_into_the_prompt(engine):
    stack, chunks = engine.stack(ADAPTIVE), np.split(rows(ADAPTIVE, 80), 8)
    whole, forked = stack.new_cache(), stack.new_cache()
    for index, x in enumerate(chunks):
        forked = forked.fork() if index in (3, 4) else forked
        expected, found = (stack.run(x, cache, modulation=MODULATION, lookback=25) for cache in (whole, forked))
        np.testing.assert_array_equal(found, expected)


@pytest.mark.filterwarnings("ignore::alento.AlentoWarning")
class TestSopro:
    TEXTS = ("Good morning.", "Please bring my glasses from the kitchen.", "We had rain on Monday.")
    OPTIONS = MappingProxyType({"seed": 1, "min_seconds": 1, "max_seconds": 3, "retries": 0})

    def test_a_batch_of_several_rows_says_what_onnx_does(self, tiny_sopro, clip, monkeypatch):
        monkeypatch.setattr(TorchEngine, "batch_size", 2)
        expected, found = (
            alento.load(tiny_sopro, precision="f32", engine=name).speak_batch(self.TEXTS, clip, **self.OPTIONS)
            for name in ("onnx", "torch")
        )
        assert min(snr(one.samples, other.samples) for one, other in zip(expected, found, strict=True)) > 60

    def test_streams_side_by_side_give_the_samples_that_they_do_alone(self, tiny_sopro, clip):
        model = alento.load(tiny_sopro, precision="f32", engine="torch", threads=1)
        voice = model.voice(clip)

        def say(text):
            return alento.Audio.join(model.stream(text, voice, **self.OPTIONS)).samples

        alone = [say(text) for text in self.TEXTS]
        with ThreadPoolExecutor(3) as pool:
            assert all(map(np.array_equal, alone, pool.map(say, self.TEXTS)))

    def test_neither_logits_nor_solver_steps_come_back_to_the_host(self, tiny_sopro, clip, monkeypatch):
        model = alento.load(tiny_sopro, precision="f32", engine="torch")
        voice, downloads, numpy = model.voice(clip), [], torch.Tensor.numpy
        model.speak(self.TEXTS[0], voice, steps=4, **self.OPTIONS)  # builds the table of modulations
        monkeypatch.setattr(torch.Tensor, "numpy", lambda x, **how: downloads.append(x.shape) or numpy(x, **how))
        model.speak(self.TEXTS[0], voice, steps=4, **self.OPTIONS)
        assert len(downloads) == 2  # the mel, and the vocoder's output
