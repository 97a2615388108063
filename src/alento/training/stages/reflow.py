"""Reflow: the acoustic head learns the straight paths from noise to its own guided results, so few steps suffice."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from alento.engines.torch.ops import Batch
from alento.engines.torch.parameters import download
from alento.families.sopro.flow import solver_times
from alento.training.context import Context
from alento.training.data.dataset import Example, Row
from alento.training.fitting import sample_of, spread_times, velocity_error
from alento.training.models.acoustic_head import Passage, draw_chunk
from alento.training.models.checkpoint import PartialCheckpoint
from alento.training.models.synthesizer import Synthesizer
from alento.training.trainer import Losses, Objective, Step, Trainer, normal_noise

_SOLVER_TIME_SHARE = 0.75  # of the examples; the rest are at any time, so that other numbers of steps still work


def train(context: Context, checkpoint: PartialCheckpoint) -> PartialCheckpoint:
    settings = context.recipe.reflow
    assert settings
    slow = Synthesizer(checkpoint, context.device)
    fast = Synthesizer(checkpoint.with_solver(settings.solver_steps, guidance=1), context.device)
    head, starts = fast.acoustic_head, solver_times(checkpoint.config.model, settings.solver_steps)[:-1]

    def loss(step: Step) -> Losses:
        examples, rng, count = step.examples, step.rng, len(step.examples)
        mel, noise = (Batch.of([_tensor(one, name, context.device) for one in examples]) for name in ("mel", "noise"))
        prompts = (row[: one["prompt frames"].item()] for row, one in zip(mel.tensor, examples, strict=True))
        passages = [Passage(one["tokens"], x, one["traits"]) for one, x in zip(examples, prompts, strict=True)]
        times = np.where(rng.random(count) < _SOLVER_TIME_SHARE, rng.choice(starts, count), spread_times(count, rng))
        conditions, point = head.conditions(passages), head.path_point(noise.tensor, mel, times)
        found = head.velocity(conditions, point.noisy, times, draw_chunk(rng))
        return {"flow": velocity_error(found, point.velocity, conditions)}

    dataset = context.generate_dataset("pairs", settings.pairs, lambda *batch: _pairs(slow, *batch))
    objective = Objective(head.tensors, loss)
    Trainer(context, "acoustic_head", settings.acoustic_head, [objective], sample_of(context, fast)).fit(dataset)
    return fast.snapshot()


@torch.no_grad()
def _pairs(model: Synthesizer, examples: Sequence[Example], rng: np.random.Generator) -> Iterator[Row]:
    """Noise, and the mel that the model makes of it. Both start with the prompt's frames."""
    references = [example.reference(rng) for example in examples]
    passages = model.passages(references, [example["tokens"] for example in examples], share=1 - rng.random())
    conditions = model.acoustic_head.conditions(passages)
    noise = normal_noise(rng, conditions.prompt.tensor)
    solved = model.acoustic_head.solve(conditions, noise, model.config.generation.steps, model.guidance)
    for example, passage, own_noise, own_mel in zip(examples, passages, noise, solved, strict=True):
        mel = torch.cat([passage.prompt, own_mel])
        arrays = {"mel": download(mel.half()), "noise": download(own_noise[: len(mel)].half())}
        told = {"tokens": passage.tokens, "traits": passage.traits, "prompt frames": np.array(len(passage.prompt))}
        yield example.label, arrays | told


def _tensor(example: Example, name: str, device: torch.device) -> torch.Tensor:
    return torch.tensor(example[name], dtype=torch.float32, device=device)
