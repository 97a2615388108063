"""The two encoders and the vocoder, on batches of clips. All samples here are at the model's own rate."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from alento.arrays import Floats
from alento.audio.resample import resample
from alento.engines.torch.ops import Batch, as_batch
from alento.families.sopro import semantic_encoder as semantic
from alento.families.sopro.config import Config
from alento.families.sopro.mel import acoustic_mel, semantic_bands, semantic_mel, speaker_mel
from alento.families.sopro.speaker_encoder import traits_network
from alento.families.sopro.vocoder import vocoder_network
from alento.training.models.parameters import ParameterSet


def max_tokens(config: Config) -> int:
    """In one clip. The semantic encoder has positions for 30 s, one for every two of its frames."""
    own = config.semantic
    return 2 * own.max_positions * own.hop_length * config.sample_rate // (own.sample_rate * config.token_samples)


class AudioModel:
    def __init__(self, parameters: ParameterSet, config: Config) -> None:
        self.parameters, self.config = parameters, config

    def _waveforms(self, clips: Sequence[Floats], rate: int) -> Batch:
        return self.parameters.batch([resample(samples, self.config.sample_rate, rate)[:, None] for samples in clips])

    def _in_float32(self) -> torch.autocast:
        """For the mel front ends, which 16 bits would shift by several dB."""
        return torch.autocast(self.parameters.device.type, enabled=False)


class SemanticEncoder(AudioModel):
    def outputs(self, clips: Sequence[Floats]) -> Batch:
        """[batch, tokens, width]: what the head gives for each token."""
        own, config, w = self.parameters, self.config.semantic, self.parameters.weights
        waveforms = self._waveforms(clips, config.sample_rate)
        frames, steps = zip(*(semantic.lengths_for(config, length) for length in waveforms.lengths), strict=True)
        with self._in_float32():
            bands = as_batch(semantic_bands(own.view, config, waveforms))
            mel = as_batch(semantic_mel(bands.shortened(frames)))
        x = own.run(semantic.stem_network(w, config), mel=mel).shortened(steps)
        x = replace(x, tensor=x.tensor + own.tensors["pos_emb"][: max(steps)])
        x = own.stack(semantic.trunk_stack(w, config)).forward(x)
        counts = [-(-len(samples) // self.config.token_samples) for samples in clips]
        points = zip(*map(semantic.interpolation_points, steps, counts), strict=True)
        below, above, share = (own.batch(list(arrays)) for arrays in points)
        x = x.gather(below) + (x.gather(above) - x.gather(below)) * share
        return own.run(semantic.digit_network(w, config), x=x)

    def digits(self, clips: Sequence[Floats]) -> Batch:
        """[batch, tokens, digits]: the likeliest level of each."""
        logits = self.outputs(clips)
        parts = torch.split(logits.tensor, list(self.config.semantic.fsq_levels), dim=-1)
        return replace(logits, tensor=torch.stack([part.argmax(-1) for part in parts], dim=-1))

    def tokens(self, clips: Sequence[Floats]) -> list[Tensor]:
        places = np.cumprod([1, *self.config.semantic.fsq_levels[:-1]])  # the first digit changes fastest
        return [(digits * digits.new_tensor(places)).sum(-1) for digits in self.digits(clips).sequences()]


class SpeakerEncoder(AudioModel):
    def traits(self, clips: Sequence[Floats]) -> Tensor:
        """[batch, width]: who speaks, as a vector of length 1, and then how."""
        own, config = self.parameters, self.config.speaker
        with self._in_float32():
            mel = as_batch(speaker_mel(own.view, config, self._waveforms(clips, config.sample_rate)))
        return own.run(traits_network(own.weights, config), mel=mel).tensor[:, 0]

    def identities(self, clips: Sequence[Floats]) -> Tensor:
        """The product of two is their cosine."""
        return self.traits(clips)[:, : self.config.speaker.id_emb_dim]


class Vocoder(AudioModel):
    def analyse(self, clips: Sequence[Floats]) -> Batch:
        """Normalised mels, with a frame for each hop and one more."""
        with self._in_float32():
            waveforms = self._waveforms(clips, self.config.sample_rate)
            return as_batch(acoustic_mel(self.parameters.view, self.config, waveforms))

    def mels(self, clips: Sequence[Floats]) -> list[Tensor]:
        """Without the last frame, so that each token has the same number."""
        return self.analyse(clips)[:, :-1].sequences()

    def synthesize(self, mels: Batch) -> list[Tensor]:
        """The samples from each mel's first frame's centre to its last frame's."""
        frames = self.parameters.run(vocoder_network(self.parameters.weights, self.config), mel=mels)
        return [own[1:].ravel() for own in frames.sequences()]
