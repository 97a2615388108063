"""Direct preference optimisation (DPO): the language model learns to prefer its best takes to its worst."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch.nn import functional

from alento.training.context import Context
from alento.training.data.dataset import Example, Row
from alento.training.fitting import sample_of
from alento.training.models.checkpoint import PartialCheckpoint
from alento.training.models.synthesizer import Synthesizer
from alento.training.ranking import Ranker
from alento.training.recipes.schema import Preference
from alento.training.trainer import Losses, Objective, Step, Trainer


def train(context: Context, checkpoint: PartialCheckpoint) -> PartialCheckpoint:
    settings, ranker = context.recipe.preference, Ranker(context, checkpoint)
    assert settings
    for number in range(1, settings.rounds + 1):
        checkpoint = _round(context, settings, f"round-{number}", checkpoint, ranker)
    return checkpoint


def _round(
    context: Context, settings: Preference, name: str, checkpoint: PartialCheckpoint, ranker: Ranker
) -> PartialCheckpoint:
    """The model as the round finds it makes the pairs, and is the anchor that the policy is compared with."""
    anchor, policy = Synthesizer(checkpoint, context.device), Synthesizer(checkpoint, context.device)

    def pairs(examples: Sequence[Example], rng: np.random.Generator) -> Iterator[Row]:
        for one in ranker.rank(anchor, examples, rng):
            if not np.array_equal(best := one.takes[0], worst := one.takes[-1]):
                yield one.example.label, {"reference": one.reference["tokens"], "chosen": best, "rejected": worst}

    def loss(step: Step) -> Losses:
        prompts = [policy.language_model.prompt(example, example["reference"]) for example in step.examples] * 2
        speech = [example[side] for side in ("chosen", "rejected") for example in step.examples]
        likelihoods = policy.language_model.log_probabilities(prompts, speech)
        with torch.no_grad():
            anchored = anchor.language_model.log_probabilities(prompts, speech)
        chosen, rejected = (likelihoods - anchored).chunk(2)
        # DPO alone is content to make both takes less likely. This term keeps the chosen one where it was.
        drop = (-chosen).relu().sum() / sum(len(example["chosen"]) for example in step.examples)
        preference = -functional.logsigmoid(settings.beta * (chosen - rejected)).mean()
        return {"preference": preference + settings.likelihood_weight * drop}

    dataset = context.generate_dataset(name, settings.texts, pairs)
    objective = Objective(policy.language_model.tensors, loss)
    Trainer(context, name, settings.language_model, [objective], sample_of(context, policy)).fit(dataset)
    return policy.snapshot()
