"""The vocoder: Vocos with centred convolutions, and then the same weights made causal."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from alento.arrays import Floats
from alento.audio.audio import Audio
from alento.checkpoints.weights import Weights
from alento.engines.torch.parameters import download
from alento.families.sopro.layout import VOCODER_KERNEL
from alento.training.context import HELD_OUT, Context
from alento.training.data.dataset import Example
from alento.training.models.audio import Vocoder
from alento.training.models.checkpoint import PartialCheckpoint
from alento.training.models.discriminators import Discriminators, spectrogram
from alento.training.models.initialisation import initial_weights
from alento.training.models.parameters import ParameterSet, arrays_of, weights_of
from alento.training.recipes.schema import VocoderSchedule
from alento.training.scoring import Figures, score_audio
from alento.training.trainer import Losses, Objective, Step, Trainer

_CENTRE = VOCODER_KERNEL // 2  # frames that a centred convolution looks ahead
_MEL_WEIGHT = 45.0  # as in Vocos
_SPECTRUM_WEIGHT, _SPECTRUM_SIZES = 15.0, (512, 2048)
_QUIETEST = 1e-3  # a magnitude a little above the noise of 16-bit samples; errors below it are not heard


def train(context: Context, checkpoint: PartialCheckpoint) -> PartialCheckpoint:
    settings = context.recipe.vocoder
    assert settings
    checkpoint = checkpoint.with_section("vocoder", settings.sizes)
    layers = checkpoint.config.vocoder.num_layers
    discriminators = Discriminators(settings.discriminator_channels).to(context.device)

    def fit(name: str, schedule: VocoderSchedule, weights: Weights, block_lookahead: int) -> PartialCheckpoint:
        keys = {"causal": True, "lookahead_frames": _CENTRE, "block_lookaheads": [block_lookahead] * layers}
        configured = checkpoint.with_keys("vocoder", keys)
        vocoder = Vocoder(ParameterSet(weights, context.device), configured.config)
        objectives = _objectives(vocoder, discriminators, settings.crop_frames, schedule.adversarial_after)
        example = next(iter(context.clips(HELD_OUT).examples()))
        trainer = Trainer(
            context, name, schedule, objectives, lambda: _resynthesis(vocoder, example), allows_bf16=False
        )
        trainer.fit(context.clips(), context.clips(HELD_OUT))
        return configured.with_weights("vocoder", vocoder.parameters.snapshot())

    offline = fit("offline", settings.offline, initial_weights(checkpoint.config, "vocoder", context.rng("w")), _CENTRE)
    return fit("causal", settings.causal, _made_causal(offline.weights["vocoder"]), 0)


@torch.no_grad()
def score(context: Context, checkpoint: PartialCheckpoint) -> Figures:
    vocoder = Vocoder(ParameterSet(checkpoint.weights["vocoder"], context.device), checkpoint.config)
    speech = [_resynthesis(vocoder, example) for example in context.clips(HELD_OUT).examples()]
    return score_audio(context, speech, "recordings through the vocoder")


def _objectives(
    vocoder: Vocoder, discriminators: Discriminators, frames: int, adversarial_after: int
) -> list[Objective]:
    filterbank = vocoder.parameters.tensors["feature_extractor.mel_spec.mel_scale.fb"]
    config = vocoder.config.vocoder

    def real_and_made(step: Step) -> tuple[Tensor, Tensor]:
        crops = _crops(step.examples, frames * config.hop_length, step.rng)
        made = torch.stack(vocoder.synthesize(vocoder.analyse(crops)))
        return torch.tensor(np.stack(crops), device=made.device), made

    def discriminator_loss(step: Step) -> Losses:
        with torch.no_grad():
            real, made = real_and_made(step)
        return {"discriminator": discriminators.own_loss(real, made)}

    def generator_loss(step: Step) -> Losses:
        pair = real_and_made(step)
        mel = _log_distance(*(_magnitudes(x, config.n_fft).mT @ filterbank for x in pair))
        spectra = [_log_distance(*(_magnitudes(x, size) for x in pair)) for size in _SPECTRUM_SIZES]
        losses = {"mel": _MEL_WEIGHT * mel, "spectrum": _SPECTRUM_WEIGHT * torch.stack(spectra).mean()}
        return losses | (discriminators.generator_losses(*pair) if step.number >= adversarial_after else {})

    return [
        Objective(dict(discriminators.named_parameters()), discriminator_loss, first_step=adversarial_after),
        Objective(vocoder.parameters.trainable, generator_loss),
    ]


def _crops(examples: Sequence[Example], length: int, rng: np.random.Generator) -> list[Floats]:
    clips = (np.resize(samples, max(length, len(samples))) for samples in (example.samples for example in examples))
    return [samples[rng.integers(len(samples) - length + 1) :][:length] for samples in clips]


def _magnitudes(samples: Tensor, size: int) -> Tensor:
    real, imaginary = torch.view_as_real(spectrogram(samples, size)).unbind(-1)
    return (real * real + imaginary * imaginary + _QUIETEST**2).sqrt()


def _log_distance(one: Tensor, other: Tensor) -> Tensor:
    return functional.l1_loss(one.log(), other.log())


def _made_causal(weights: Weights) -> Weights:
    """Each block's kernel loses its taps on the future, and keeps the others on the frames that they had."""
    arrays = arrays_of(weights)
    for name in (name for name in arrays if name.endswith("dwconv.weight")):
        arrays[name] = np.pad(arrays[name][..., :-_CENTRE], ((0, 0), (0, 0), (_CENTRE, 0)))
    return weights_of(arrays)


def _resynthesis(vocoder: Vocoder, example: Example) -> Audio:
    (samples,) = vocoder.synthesize(vocoder.analyse([example.samples]))
    return Audio(download(samples.clip(-1, 1)), vocoder.config.sample_rate)
