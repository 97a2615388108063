"""Next-token prediction and flow matching on a dataset: alone for pretraining, and with a teacher for distillation."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from alento.arrays import Floats
from alento.audio.audio import Audio
from alento.engines.torch.ops import Batch
from alento.training.context import HELD_OUT, Context
from alento.training.data.dataset import Dataset
from alento.training.models.acoustic_head import Conditions, draw_chunk
from alento.training.models.synthesizer import Synthesizer
from alento.training.recipes.schema import Schedule
from alento.training.scoring import held_out_pairs
from alento.training.trainer import Losses, Objective, Step, Trainer, normal_noise


def fit_language_model(
    context: Context,
    model: Synthesizer,
    schedule: Schedule,
    dataset: Dataset,
    teacher: Synthesizer | None = None,
    teacher_share: float = 0.0,
) -> None:
    own, token_noise = model.language_model, context.recipe.pretraining.token_noise

    def loss(step: Step) -> Losses:
        prompts = [own.training_prompt(example, step.rng) for example in step.examples]
        speech = [example["tokens"] for example in step.examples]
        history = [own.with_noise(tokens, token_noise, step.rng) for tokens in speech]
        logits = own.logits(prompts, history)
        losses = {"next token": (1 - teacher_share) * functional.cross_entropy(logits, own.targets(speech))}
        if teacher:
            with torch.no_grad():
                expected = teacher.language_model.logits(prompts, history).softmax(-1)
            losses["teacher"] = teacher_share * functional.cross_entropy(logits, expected)
        return losses

    Trainer(context, "language_model", schedule, [Objective(own.tensors, loss)]).fit(
        dataset, context.features(HELD_OUT)
    )


def fit_acoustic_head(
    context: Context,
    model: Synthesizer,
    schedule: Schedule,
    teacher: Synthesizer | None = None,
    teacher_share: float = 0,
) -> None:
    head, settings = model.acoustic_head, context.recipe.pretraining

    def loss(step: Step) -> Losses:
        examples, rng = step.examples, step.rng
        references = [example.reference(rng) for example in examples]
        passages = model.passages(references, [example["tokens"] for example in examples], share=1 - rng.random())
        spoken = model.vocoder.mels([example.samples for example in examples])
        mel = Batch.of([torch.cat([passage.prompt, own]) for passage, own in zip(passages, spoken, strict=True)])
        times = spread_times(len(examples), rng) ** settings.time_power
        point = head.path_point(normal_noise(rng, mel.tensor), mel, times)
        dropped, chunk = (rng.random(len(examples)) < settings.guidance_dropout).tolist(), draw_chunk(rng)
        conditions, target = head.conditions(passages).dropped(dropped), point.velocity
        if teacher:
            with torch.no_grad():
                told = teacher.acoustic_head.conditions(passages).dropped(dropped)
                expected = teacher.acoustic_head.velocity(told, point.noisy, point.times, chunk)
            target = target.lerp(expected.tensor, teacher_share)
        return {"flow": velocity_error(head.velocity(conditions, point.noisy, point.times, chunk), target, conditions)}

    trainer = Trainer(context, "acoustic_head", schedule, [Objective(head.tensors, loss)], sample_of(context, model))
    trainer.fit(context.features(), context.features(HELD_OUT))


def spread_times(count: int, rng: np.random.Generator) -> Floats:
    """Uniform from 0 to 1, with one in each of `count` equal parts, which steadies the gradient."""
    return ((rng.permutation(count) + rng.random(count)) / count).astype(np.float32)


def velocity_error(found: Batch, target: Tensor, conditions: Conditions) -> Tensor:
    """The mean square, over the frames that follow the prompts."""
    return (found.tensor - target).square().mean(-1)[conditions.to_solve].mean()


def sample_of(context: Context, model: Synthesizer) -> Callable[[], Audio]:
    """Says the first held-out text with the model as it then is."""
    examples, references = held_out_pairs(context.features(HELD_OUT))
    return lambda: model.speak(examples[:1], references[:1], context.rng("sample"))[0]
