"""A smaller student learns from the real data, the teacher's best takes and the teacher's own predictions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from alento.checkpoints.weights import Weights
from alento.training.context import Context
from alento.training.data.dataset import Example, Row
from alento.training.fitting import fit_acoustic_head, fit_language_model
from alento.training.models.checkpoint import PartialCheckpoint
from alento.training.models.initialisation import initial_weights
from alento.training.models.parameters import weights_of
from alento.training.models.synthesizer import Synthesizer
from alento.training.ranking import Ranker

_BLOCK = re.compile(r"(ar_prior\.temporal\.layers|acoustic_head\.blocks)\.(\d+)")


def train(context: Context, checkpoint: PartialCheckpoint) -> PartialCheckpoint:
    settings, ranker = context.recipe.distillation, Ranker(context, checkpoint)
    assert settings
    teacher = Synthesizer(checkpoint, context.device)

    def best_takes(examples: Sequence[Example], rng: np.random.Generator) -> Iterator[Row]:
        for one in ranker.rank(teacher, examples, rng):
            label = replace(one.example.label, length=len(one.takes[0]))
            yield label, {"reference": one.reference["tokens"], "tokens": one.takes[0]}

    both = context.features() + context.generate_dataset("takes", settings.texts, best_takes)
    smaller = checkpoint.with_model_sizes(settings.sizes)
    weights = inherited(checkpoint, smaller, initial_weights(smaller.config, "model", context.rng("weights")))
    student = Synthesizer(smaller.with_weights("model", weights), context.device)
    fit_language_model(context, student, settings.language_model, both, teacher, settings.teacher_share)
    fit_acoustic_head(context, student, settings.acoustic_head, teacher, settings.teacher_share)
    return student.snapshot()


def inherited(teacher: PartialCheckpoint, student: PartialCheckpoint, initial: Weights) -> Weights:
    """The teacher's tensors where they have the student's shape, with its blocks taken at even steps."""
    pairs = [(one.config.model.ar_blocks, one.config.model.acoustic_dit_depth) for one in (teacher, student)]
    depths = dict(zip(("ar_prior.temporal.layers", "acoustic_head.blocks"), zip(*pairs, strict=True), strict=True))

    def teachers_block(match: re.Match[str]) -> str:
        theirs, ours = depths[match[1]]
        return f"{match[1]}.{round(int(match[2]) * (theirs - 1) / max(1, ours - 1))}"

    arrays = {}
    for name in initial.tensors:
        theirs, fresh = teacher.weights["model"] / _BLOCK.sub(teachers_block, name), initial / name
        arrays[name] = (theirs if theirs.exists and theirs.shape == fresh.shape else fresh).read()
    return weights_of(arrays)
