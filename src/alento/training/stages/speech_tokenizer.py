"""The speech tokenizer: Whisper's encoder learns a quantised bottleneck, and then teaches the small encoder."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import safetensors.torch
import torch
from torch.nn import functional

from alento.arrays import Array
from alento.checkpoints.weights import layer
from alento.engines.torch.ops import Batch
from alento.engines.torch.parameters import download
from alento.evaluation.words import word_error_rate
from alento.families.sopro.config import Config
from alento.families.sopro.layout import layouts
from alento.files import atomic_write
from alento.training.context import HELD_OUT, TRAINING, Context
from alento.training.data.dataset import Example
from alento.training.models.audio import SemanticEncoder, Vocoder
from alento.training.models.checkpoint import PartialCheckpoint
from alento.training.models.initialisation import initial_arrays, initial_weights
from alento.training.models.parameters import ParameterSet, weights_of
from alento.training.models.recogniser import Recogniser, Reconstructor, quantise
from alento.training.models.whisper import whisper_encoder
from alento.training.recipes.schema import SpeechTokenizer
from alento.training.scoring import Figures
from alento.training.trainer import Losses, Objective, Step, Trainer

_RECOGNISER_FILE = "speech_tokenizer/recogniser.safetensors"
_WHISPER_RATE = 0.2  # of the learning rate: the warm start is worth keeping


def train(context: Context, checkpoint: PartialCheckpoint) -> PartialCheckpoint:
    settings = _settings(context)
    checkpoint = checkpoint.with_section("semantic_encoder", settings.sizes)
    levels = checkpoint.config.semantic.fsq_levels
    checkpoint = checkpoint.with_keys("model", {"semantic_vocab_size": math.prod(levels)})
    teacher = _train_teacher(context, checkpoint.config)
    return checkpoint.with_weights("semantic_encoder", _distil(context, teacher, checkpoint.config).snapshot())


@torch.no_grad()
def score(context: Context, checkpoint: PartialCheckpoint) -> Figures:
    """How well the words can be read back from the small encoder's tokens."""
    encoder = SemanticEncoder(ParameterSet(checkpoint.weights["semantic_encoder"], context.device), checkpoint.config)
    recogniser, errors, used = load_recogniser(context, checkpoint.config), [], set()
    for example in context.clips(HELD_OUT).examples():
        digits = encoder.digits([example.samples])
        errors.append(word_error_rate(example.label.text, recogniser.transcribe(digits)[0]))
        used |= set(map(tuple, digits.tensor[0].tolist()))
    return {"word error from tokens": fmean(errors), "tokens in use": len(used)}


def load_recogniser(context: Context, config: Config) -> Recogniser:
    recogniser = _new_recogniser(context, config)
    recogniser.load_state_dict(safetensors.torch.load_file(context.root / _RECOGNISER_FILE))
    return recogniser


def _train_teacher(context: Context, config: Config) -> SemanticEncoder:
    settings, levels = _settings(context), config.semantic.fsq_levels
    config, warm = whisper_encoder(settings, config)
    layout = layouts(config)["semantic_encoder"] | layer("digit_head", len(levels), config.semantic.d_model)
    arrays = initial_arrays(config, "semantic_encoder", layout, context.rng("teacher"))
    teacher = SemanticEncoder(ParameterSet(weights_of(arrays | warm), context.device), config)
    front_end = Vocoder(ParameterSet(initial_weights(config, "vocoder", context.rng("mel")), context.device), config)
    recogniser = _new_recogniser(context, config)
    reconstructor = Reconstructor(levels, settings.head_width, config.vocoder.n_mels, config.frames_per_token)
    heads = torch.nn.ModuleList([recogniser, reconstructor] if settings.reconstruction_weight else [recogniser])

    def loss(step: Step) -> Losses:
        clips = [example.samples for example in step.examples]
        digits = _digits(teacher, step.examples)
        losses = {"recognition": recogniser.loss(digits, [example.label.text for example in step.examples])}
        if weight := settings.reconstruction_weight:
            losses["reconstruction"] = weight * reconstructor.loss(digits, Batch.of(front_end.mels(clips)))
        return losses

    tensors = teacher.parameters.trainable | dict(heads.to(context.device).named_parameters())
    objective = Objective(tensors, loss, relative_rates=dict.fromkeys(warm, _WHISPER_RATE))
    Trainer(context, "teacher", settings.teacher, [objective]).fit(context.clips(), context.clips(HELD_OUT))
    if context.processes.is_first:
        with atomic_write(context.root / _RECOGNISER_FILE) as file:
            file.write(safetensors.torch.save(recogniser.state_dict()))
    return teacher


def _distil(context: Context, teacher: SemanticEncoder, config: Config) -> ParameterSet:
    def annotate(examples: Sequence[Example]) -> list[dict[str, Array]]:
        return [{"digits": download(row.round().short())} for row in _digits(teacher, examples).sequences()]

    training, held_out = (context.annotate_clips(split, annotate) for split in (TRAINING, HELD_OUT))
    parameters = ParameterSet(initial_weights(config, "semantic_encoder", context.rng("student")), context.device)
    student = SemanticEncoder(parameters, config)

    def loss(step: Step) -> Losses:
        logits = student.outputs([example.samples for example in step.examples])
        digits = parameters.batch([example["digits"] for example in step.examples]).tensor[logits.mask].long()
        parts = torch.split(logits.tensor[logits.mask], list(config.semantic.fsq_levels), dim=-1)
        return {"digits": torch.stack(list(map(functional.cross_entropy, parts, digits.T))).mean()}

    objective = Objective(parameters.trainable, loss)
    Trainer(context, "student", _settings(context).student, [objective]).fit(training, held_out)
    return parameters


def _digits(teacher: SemanticEncoder, examples: Sequence[Example]) -> Batch:
    outputs = teacher.outputs([example.samples for example in examples])
    return replace(outputs, tensor=quantise(outputs.tensor, teacher.config.semantic.fsq_levels))


def _new_recogniser(context: Context, config: Config) -> Recogniser:
    settings = _settings(context)
    return Recogniser(config.semantic.fsq_levels, settings.head_width, settings.head_layers).to(context.device)


def _settings(context: Context) -> SpeechTokenizer:
    assert context.recipe.speech_tokenizer
    return context.recipe.speech_tokenizer
