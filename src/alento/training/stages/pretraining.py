"""The language model and the acoustic head, from nothing or from the base checkpoint's. They share no weights."""

import torch

from alento.training.context import Context
from alento.training.data.batching import batches
from alento.training.fitting import fit_acoustic_head, fit_language_model
from alento.training.models.audio import Vocoder
from alento.training.models.checkpoint import PartialCheckpoint
from alento.training.models.initialisation import initial_weights
from alento.training.models.parameters import ParameterSet
from alento.training.models.synthesizer import Synthesizer

_STATISTICS_CLIPS = 1000


def train(context: Context, checkpoint: PartialCheckpoint) -> PartialCheckpoint:
    settings, checkpoint = context.recipe.pretraining, checkpoint.with_keys("generation", context.recipe.generation)
    if not context.recipe.fine_tune:
        checkpoint = _with_mel_statistics(context, checkpoint.with_model_sizes(settings.sizes))
        checkpoint = checkpoint.with_weights(
            "model", initial_weights(checkpoint.config, "model", context.rng("weights"))
        )
    if settings.acoustic_head:
        checkpoint = checkpoint.with_solver(settings.solver_steps, settings.guidance)
    model = Synthesizer(checkpoint, context.device)
    fit_language_model(context, model, settings.language_model, context.features())
    if settings.acoustic_head:
        fit_acoustic_head(context, model, settings.acoustic_head)
    return model.snapshot()


def _with_mel_statistics(context: Context, checkpoint: PartialCheckpoint) -> PartialCheckpoint:
    """Each band's mean and deviation. The vocoder undoes the normalisation, so its weights suit any."""
    config, clips = checkpoint.config, context.clips()
    vocoder = Vocoder(ParameterSet(checkpoint.weights["vocoder"], context.device), config)
    examples = next(batches(clips, min(len(clips), _STATISTICS_CLIPS), context.seed("statistics")))
    mel = torch.cat([vocoder.mels([example.samples])[0] for example in examples])
    log_mel = mel * mel.new_tensor(config.model.acoustic_mel_std) + mel.new_tensor(config.model.acoustic_mel_mean)
    statistics = {"acoustic_mel_mean": log_mel.mean(0).tolist(), "acoustic_mel_std": log_mel.std(0).tolist()}
    return checkpoint.with_keys("model", statistics)
