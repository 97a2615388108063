"""What is particular to the `torch` engine. The families' parity tests run on it too."""

import numpy as np
import pytest
import torch

import alento
from alento.cli import main
from alento.engines import Runtime
from alento.families.sopro import acoustic_networks, language_model
from alento.families.sopro.checkpoint import open_checkpoint
from alento.families.sopro.speaker_encoder import speaker_network
from tests.unit.test_stack import (  # noqa: F401  (collected here, with this file's `setup`)
    MIN_SNR,
    test_a_causal_stack_in_any_pieces,
    test_chunked_attention,
    test_forks_go_their_own_ways,
    test_keeping_only_the_last_rows,
)


@pytest.fixture(params=MIN_SNR)
def setup(request):
    engine = Runtime(engine="torch").open_engine("test-stacks")
    return lambda stack: engine.stack(stack, request.param), MIN_SNR[request.param]


def language_loss(engine, w, config, tokens):
    held, embed = engine.parameters.view(w), engine.network(language_model.embedding_network(w))
    speech = embed.forward(x=(held / "semantic_tok_emb").weight[tokens])
    style = engine.network(language_model.style_network(w, config))
    prefix = style.forward(queries=(held / "style_prefix.queries").read(), x=speech)
    x = torch.cat([prefix, (held / "text_tok_emb").weight[:7], speech[:-1]])
    logits = engine.stack(language_model.language_stack(w, config)).forward(x, keep=len(tokens))
    return torch.nn.functional.cross_entropy(logits, tokens)


def acoustic_loss(engine, model, config, tokens):
    w, frames, generator = model / "acoustic_head", 4 * len(tokens), torch.Generator().manual_seed(0)

    def random(*shape):
        return torch.randn(shape, generator=generator)

    def run(network, **inputs):
        return engine.network(network).forward(**inputs)

    embeddings = (engine.parameters.view(w) / "semantic_token_emb").weight[tokens]
    content = run(acoustic_networks.content_network(w, config), embeddings=embeddings, owners=torch.arange(frames) // 4)
    speaker = run(speaker_network(model, config), traits=random(1, config.cond_in_dim))
    noisy, prompt, target = random(3, frames, config.acoustic_mel_n_mels)
    known, is_prompt = torch.cat([prompt, content, speaker.expand(frames, -1)], 1), (random(frames, 1) > 0).float()
    x = run(acoustic_networks.input_network(w, config), noisy=noisy, known=known, is_prompt=is_prompt)
    modulation = run(acoustic_networks.modulation_network(w, config), times=random(1, config.acoustic_time_embed_dim))
    stack = engine.stack(acoustic_networks.velocity_stack(w, config))
    return (stack.forward(x, modulation=modulation.reshape(-1, 3, config.acoustic_dit_dim)) - target).square().mean()


@pytest.fixture
def training(tiny_sopro):
    checkpoint, engine = open_checkpoint(tiny_sopro), Runtime("f32", engine="torch").open_engine("training")
    parts = (engine, checkpoint.model, checkpoint.config.model, torch.arange(3, 50, 4))
    return engine.parameters, checkpoint.model, lambda: language_loss(*parts) + acoustic_loss(*parts)


def test_gradients_reach_every_weight_of_the_language_model_and_the_acoustic_head(training):
    parameters, model, loss = training
    loss().backward()
    gradients = {name: parameters.tensor(model / name).grad for name in model.tensors}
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
