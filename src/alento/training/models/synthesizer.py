"""A whole checkpoint on the training device, which speaks in batches and with guidance."""

import math
from collections.abc import Sequence

import numpy as np
import torch

from alento.arrays import Floats, Ints
from alento.audio.audio import Audio
from alento.engines.torch.ops import Batch
from alento.engines.torch.parameters import download
from alento.families.sopro.vocoder import CONTEXT_FRAMES
from alento.nn.sampling import Sampler
from alento.training.data.dataset import Example
from alento.training.models.acoustic_head import AcousticHead, Passage
from alento.training.models.audio import Vocoder, max_tokens
from alento.training.models.checkpoint import PartialCheckpoint
from alento.training.models.language_model import LanguageModel
from alento.training.models.parameters import ParameterSet
from alento.training.trainer import normal_noise

_LONGEST_TAKE = 2  # as a multiple of the length of the text's real recording


class Synthesizer:
    def __init__(self, checkpoint: PartialCheckpoint, device: torch.device) -> None:
        self._checkpoint, self.config = checkpoint, checkpoint.config
        self._parameters = ParameterSet(checkpoint.weights["model"], device)
        self.language_model = LanguageModel(self._parameters, checkpoint)
        self.acoustic_head = AcousticHead(self._parameters, self.config)
        self.vocoder = Vocoder(ParameterSet(checkpoint.weights["vocoder"], device), self.config)
        self.guidance = checkpoint.guidance

    def snapshot(self) -> PartialCheckpoint:
        return self._checkpoint.with_weights("model", self._parameters.snapshot())

    def passages(self, references: Sequence[Example], speech: Sequence[Ints], share: float = 1.0) -> list[Passage]:
        """Each prompt is the end of its reference: this `share` of as much as synthesis would take."""
        config, passages = self.config, []
        most = math.ceil(config.generation.ref_seconds * config.sample_rate / config.token_samples)
        mels = self.vocoder.mels([reference.samples for reference in references])
        for reference, mel, tokens in zip(references, mels, speech, strict=True):
            count = math.ceil(share * min(most, reference.label.length))
            start = reference.label.length - count
            joined = np.concatenate([reference["tokens"][start:], tokens])
            passages.append(Passage(joined, mel[start * config.frames_per_token :], reference["traits"]))
        return passages

    def draw_tokens(
        self,
        examples: Sequence[Example],
        references: Sequence[Example],
        rng: np.random.Generator,
        takes: int = 1,
        temperature: float | None = None,
    ) -> list[Ints]:
        """`takes` of each example's text, one after another, in the manner of its reference."""
        model, generation = self.language_model, self.config.generation
        prompts = [model.prompt(one, reference["tokens"]) for one, reference in zip(examples, references, strict=True)]
        sampler = Sampler(temperature or generation.temperature, generation.top_k, generation.top_p)
        longest = [min(_LONGEST_TAKE * one.label.length, max_tokens(self.config)) for one in examples]
        return model.sample(prompts, longest, sampler, takes, rng)

    @torch.no_grad()
    def render(
        self, references: Sequence[Example], speech: Sequence[Ints], rng: np.random.Generator, steps: int | None = None
    ) -> list[Floats]:
        passages = self.passages(references, speech)
        conditions = self.acoustic_head.conditions(passages)
        noise = normal_noise(rng, conditions.prompt.tensor)
        mels = self.acoustic_head.solve(conditions, noise, steps or self.config.generation.steps, self.guidance)
        contexts = [passage.prompt[-CONTEXT_FRAMES:] for passage in passages]
        waveforms = self.vocoder.synthesize(Batch.of([torch.cat(pair) for pair in zip(contexts, mels, strict=True)]))
        hop = self.config.vocoder.hop_length
        return [download(x[len(context) * hop :].clip(-1, 1)) for x, context in zip(waveforms, contexts, strict=True)]

    def speak(
        self, examples: Sequence[Example], references: Sequence[Example], rng: np.random.Generator
    ) -> list[Audio]:
        clips = self.render(references, self.draw_tokens(examples, references, rng), rng)
        return [Audio(samples, self.config.sample_rate) for samples in clips]
