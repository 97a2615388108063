"""The language model on whole batches: its logits with gradients, and batched sampling."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from alento.arrays import Floats, Ints
from alento.engines.torch.generation import generate
from alento.engines.torch.ops import Batch, as_batch
from alento.families.sopro import language_model as networks
from alento.families.sopro.text import Tokenizer
from alento.nn.sampling import Sampler
from alento.training.data.dataset import Example
from alento.training.models.checkpoint import PartialCheckpoint
from alento.training.models.parameters import ParameterSet

_SHORTEST = 8  # draws; the encoders cannot take a clip of only a token or two
_ACOUSTIC = ("acoustic_head.", "cond_proj.")  # the rest of model.safetensors is the language model's


@dataclass(frozen=True)
class TextPrompt:
    text: list[int]
    style: Ints  # speech tokens of the reference
    context: Ints  # the speech tokens that the new ones go on from


def is_acoustic(name: str) -> bool:
    return name.startswith(_ACOUSTIC)


class LanguageModel:
    def __init__(self, parameters: ParameterSet, checkpoint: PartialCheckpoint) -> None:
        self._parameters, self._tokenizer = parameters, Tokenizer(checkpoint.tokenizer)
        self._config, self._generation = checkpoint.config.model, checkpoint.config.generation
        self._stack = parameters.stack(networks.language_stack(parameters.weights, self._config))
        self.tensors = {name: tensor for name, tensor in parameters.trainable.items() if not is_acoustic(name)}

    def prompt(self, example: Example, reference: Ints, continues: bool = False) -> TextPrompt:
        """A first segment goes on from the reference's first tokens. A later one `continues` from the last ones."""
        count = self._generation.prompt_tokens
        text = self._tokenizer.encode(example.label.text, example.label.language)
        context = reference[max(0, len(reference) - count) :] if continues else reference[:count]
        return TextPrompt(text, reference[: self._generation.style_tokens], context)

    def training_prompt(self, example: Example, rng: np.random.Generator) -> TextPrompt:
        """Speech that a model made keeps the reference that it was made from."""
        reference = example["reference"] if "reference" in example else example.reference(rng)["tokens"]
        return self.prompt(example, reference, continues=rng.random() < 0.5)

    def logits(self, prompts: Sequence[TextPrompt], speech: Sequence[Ints]) -> Tensor:
        """[sum of lengths + batch, vocabulary]: for each row's tokens and then its end token, row after row."""
        embeddings, tokens = self._embeddings(), self._parameters.batch(list(speech))
        x = self._embed(prompts, embeddings).concat(tokens.embed(cast(Floats, embeddings)), axis="time")
        rows = self._stack.forward(x).sequences()
        return torch.cat([row[-len(own) - 1 :] for row, own in zip(rows, speech, strict=True)]).float()

    def targets(self, speech: Sequence[Ints]) -> Tensor:
        """The tokens that `logits` predicts."""
        joined = np.concatenate([np.append(tokens, self._config.end_token) for tokens in speech])
        return torch.tensor(joined, device=self._parameters.device)

    def log_probabilities(self, prompts: Sequence[TextPrompt], speech: Sequence[Ints]) -> Tensor:
        """[batch]: of each whole sequence."""
        each = -functional.cross_entropy(self.logits(prompts, speech), self.targets(speech), reduction="none")
        return torch.stack([row.sum() for row in torch.split(each, [len(tokens) + 1 for tokens in speech])])

    def with_noise(self, tokens: Ints, share: float, rng: np.random.Generator) -> Ints:
        """With some of its earlier tokens wrong, the model learns to go by the text and to recover from mistakes."""
        random = rng.integers(self._config.semantic_vocab_size, size=len(tokens))
        return np.where(rng.random(len(tokens)) < share, random, tokens)

    @torch.no_grad()
    def sample(
        self,
        prompts: Sequence[TextPrompt],
        longest: Sequence[int],
        sampler: Sampler,
        takes: int,
        rng: np.random.Generator,
    ) -> list[Ints]:
        """`takes` sequences for each prompt, one after another."""
        embeddings, config = self._embeddings(), self._config
        draws = torch.tensor(rng.random((len(prompts) * takes, max(longest)), np.float32), device=embeddings.device)
        rows = generate(
            self._stack,
            self._embed(prompts, embeddings),
            embeddings,
            sampler,
            draws,
            end=config.end_token,
            banned=config.start_token,
            shortest=_SHORTEST,
            longest=longest,
            repeats=takes,
        )
        return [np.array(row, np.int64) for row in rows]

    def _embeddings(self) -> Tensor:
        """[vocabulary, width]: the stack's input for each speech token."""
        own = self._parameters
        table = Batch.of([own.tensors["semantic_tok_emb.weight"]])
        return own.run(networks.embedding_network(own.weights), x=table).tensor[0].float()

    def _embed(self, prompts: Sequence[TextPrompt], embeddings: Tensor) -> Batch:
        own, table = self._parameters, cast(Floats, embeddings)
        heard = own.batch([prompt.style for prompt in prompts]).embed(table)
        style = own.run(networks.style_network(own.weights, self._config), x=heard)
        text = own.batch([np.array(prompt.text) for prompt in prompts])
        context = own.batch([prompt.context for prompt in prompts])
        return as_batch(networks.prompt_layout(own.view, self._config, table, style, text, context))
