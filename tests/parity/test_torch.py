"""What is particular to the `torch` engine. The families' parity tests run on it too."""

import numpy as np
import pytest
import torch

import alento
from alento.cli import main
from alento.engines import Runtime
from alento.engines.torch.ops import Batch
from alento.families.sopro import acoustic_networks, language_model
from alento.families.sopro.checkpoint import open_checkpoint
from alento.families.sopro.flow import solve_flow
from alento.families.sopro.speaker_encoder import speaker_network
from tests.measures import snr
from tests.unit.test_ops import (  # noqa: F401  (the tests are collected here, with this file's `engine`)
    NETWORKS,
    plainly,
    signal,
    test_chunks_give_what_the_whole_does_and_a_fork_leaves_its_original_alone,
    test_gathering_steps_and_adding_one_step_to_all,
)
from tests.unit.test_stack import (  # noqa: F401  (the tests are collected here, with this file's `setup`)
    ADAPTIVE,
    DECODER,
    MIN_SNR,
    MODULATION,
    WINDOWED,
    rows,
    test_a_causal_stack_in_any_pieces,
    test_chunked_attention,
    test_forks_go_their_own_ways,
    test_keeping_only_the_last_rows,
)


@pytest.fixture(params=MIN_SNR)
def setup(request):
    engine = Runtime(engine="torch").open_engine("test-stacks")
    return lambda stack: engine.stack(stack, request.param), MIN_SNR[request.param]


@pytest.fixture
def engine():
    return Runtime("f32", engine="torch").open_engine("test-torch")


@pytest.mark.parametrize("name", NETWORKS)
def test_each_sequence_of_a_padded_batch_gets_what_it_would_alone(engine, name):
    xs = [signal(steps, seed=steps) for steps in (90, 31, 64)]
    batch = Batch.of([torch.tensor(x) for x in xs])
    batch.tensor[~batch.mask] = torch.nan
    for x, y in zip(xs, engine.network(NETWORKS[name]).forward(x=batch).sequences(), strict=True):
        assert snr(plainly(NETWORKS[name], x), y.numpy(force=True)) > 95


@pytest.mark.parametrize("stack", [DECODER, WINDOWED], ids=lambda stack: stack.name)
def test_a_batch_is_decoded_as_its_sequences_are_alone(engine, stack):
    running = engine.stack(stack)
    together, alone = ([running.new_cache() for _ in range(3)] for _ in range(2))
    for lengths in [(50, 3, 41), (1, 1, 1), (1, 7, 1)]:
        xs = [rows(stack, length, seed) for seed, length in enumerate(lengths)]
        expected = np.concatenate([running.run(x, cache, keep=1) for x, cache in zip(xs, alone, strict=True)])
        assert snr(expected, running.decode(xs, together)) > 95


@pytest.mark.parametrize(("chunk", "lookback"), [(None, None), (16, None), (16, 32)])
def test_a_padded_batch_attends_in_chunks_as_a_stream_does(engine, chunk, lookback):
    running, modulations = engine.stack(ADAPTIVE), np.stack([MODULATION, MODULATION[::-1]])
    xs = [rows(ADAPTIVE, 37), rows(ADAPTIVE, 100, 1)]
    ys = running.forward(Batch.of([torch.tensor(x) for x in xs]), torch.tensor(modulations), chunk, lookback)
    for x, y, modulation in zip(xs, ys.sequences(), modulations, strict=True):
        cache, chunks = running.new_cache(), np.split(x, range(chunk or len(x), len(x), chunk or 1))
        expected = [running.run(one, cache, modulation=modulation, lookback=lookback) for one in chunks]
        assert snr(np.concatenate(expected), y.numpy(force=True)) > 95


def language_loss(engine, model, config, tokens):
    w = engine.parameters.view(model)
    table = engine.network(language_model.embedding_network(model)).forward(
        x=Batch.of([(w / "semantic_tok_emb").weight])
    )
    speech = tokens.embed(table.tensor[0])
    style = engine.network(language_model.style_network(model, config)).forward(x=speech)
    prompt = language_model.prompt_layout(w, config, table.tensor[0], style, tokens[:, :7], tokens[:, 5:])
    logits = engine.stack(language_model.language_stack(model, config)).forward(
        prompt.concat(speech[:, :-1], axis="time")
    )
    predicted = torch.cat([row[-count:] for row, count in zip(logits.sequences(), tokens.lengths, strict=True)])
    return torch.nn.functional.cross_entropy(predicted, tokens.tensor[tokens.mask])


def acoustic_loss(engine, model, config, tokens):
    """Of one solver step from noise, through the very solver that speaks."""
    w, frames, generator = model / "acoustic_head", [4 * n for n in tokens.lengths], torch.Generator().manual_seed(0)

    def random(lengths, width):
        return Batch.of([torch.randn(length, width, generator=generator) for length in lengths])

    def run(network, **inputs):
        return engine.network(network).forward(**inputs)

    embeddings = tokens.embed(engine.parameters.view(w) / "semantic_token_emb.weight")
    alignment = Batch.of([torch.arange(count) // 4 for count in frames])
    mask = Batch.of([(torch.arange(count) < count // 3).float()[:, None] for count in frames])
    noise, mel = random(frames, config.acoustic_mel_n_mels), random(frames, config.acoustic_mel_n_mels)
    conditions = {
        "content": run(acoustic_networks.content_network(w, config), embeddings=embeddings, alignment=alignment),
        "speaker": run(speaker_network(model, config), traits=random([1, 1], config.cond_in_dim)),
        "prompt": mel * mask,
        "mask": mask,
    }
    modulation = run(acoustic_networks.modulation_network(w, config), times=random([1, 1], 1)).tensor

    def velocity(_, noisy):
        x = run(acoustic_networks.input_network(w, config), noisy=noisy, **conditions)
        stack = engine.stack(acoustic_networks.velocity_stack(w, config))
        return stack.forward(x, modulation.reshape(2, -1, 3, config.acoustic_dit_dim))

    error = solve_flow(config, 1, velocity, noise, conditions["prompt"], mask) - mel
    return error.tensor[error.mask].square().mean()


@pytest.fixture
def training(tiny_sopro, engine):
    checkpoint, tokens = open_checkpoint(tiny_sopro), Batch.of([torch.arange(3, 50, 4), torch.arange(20, 28)])
    parts = (engine, checkpoint.model, checkpoint.config.model, tokens)
    return engine.parameters, checkpoint.model, lambda: language_loss(*parts) + acoustic_loss(*parts)


def test_gradients_reach_every_weight_of_the_language_model_and_the_acoustic_head(training):
    parameters, model, loss = training
    loss().backward()
    gradients = {name: tensor.grad for name, tensor in parameters.named(model).items()}
    assert len(gradients) > 80
    assert [name for name, grad in gradients.items() if grad is None or not grad.abs().max() > 1e-6] == []


def test_an_optimiser_brings_the_loss_down(training):
    parameters, _, loss = training
    before, optimiser = loss().item(), torch.optim.Adam(parameters, lr=3e-3)
    for _ in range(20):
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
    assert loss().item() < before / 2


@pytest.mark.filterwarnings("ignore::alento.AlentoWarning")
def test_requests_leave_the_model_and_the_voice_as_they_were(tiny_sopro, clip):
    model = alento.load(tiny_sopro, engine="torch")
    assert repr(model) == "<Model sopro, int8, torch cpu>"
    voice = model.voice(clip)
    first, _, again = (alento.Audio.join(model.stream("Good morning.", voice, seed=seed)) for seed in (1, 2, 1))
    assert first.samples.any() and np.array_equal(first.samples, again.samples)


def test_a_server_does_not_start_without_its_device(capsys):
    assert main(["serve", "--port", "0", "--device", "cuda:99"]) == 1
    assert "there is no device" in capsys.readouterr().err


@pytest.mark.parametrize("model", ["sopro", "stock"])
def test_a_device_that_is_not_there_is_one_clear_line_before_any_download(capsys, tmp_path, model):
    assert main(["speak", "Hello.", "--model", model, "--device", "cuda:99", "--out", str(tmp_path / "a.wav")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "there is no device 'cuda:99'" in line and "leave out --device" in line
