"""Samples several takes of each text, and ranks them by word error, similarity to the reference, and duration."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from alento.arrays import Floats, Ints
from alento.audio.resample import resample
from alento.evaluation.scorers import RATE, Scorers
from alento.evaluation.words import word_error_rate
from alento.text.passages import spoken_words
from alento.training.context import Context
from alento.training.data.batching import groups
from alento.training.data.dataset import Example
from alento.training.models.audio import SemanticEncoder, SpeakerEncoder
from alento.training.models.checkpoint import PartialCheckpoint
from alento.training.models.parameters import ParameterSet
from alento.training.models.synthesizer import Synthesizer
from alento.training.stages.speech_tokenizer import load_recogniser


@dataclass(frozen=True)
class RankedTakes:
    example: Example
    reference: Example
    takes: list[Ints]  # speech tokens, the best first


class Ranker:
    def __init__(self, context: Context, checkpoint: PartialCheckpoint) -> None:
        self._settings, self._rate = context.recipe.ranking, checkpoint.config.sample_rate
        config, weights = checkpoint.config, checkpoint.weights
        self._speaker = SpeakerEncoder(ParameterSet(weights["speaker_encoder"], context.device), config)
        self._semantic = SemanticEncoder(ParameterSet(weights["semantic_encoder"], context.device), config)
        name = self._settings.recogniser
        self._recogniser = Scorers(name, None, str(context.device)) if name else load_recogniser(context, config)

    @torch.no_grad()
    def rank(self, model: Synthesizer, examples: Sequence[Example], rng: np.random.Generator) -> list[RankedTakes]:
        settings, count = self._settings, self._settings.takes
        references = [example.reference(rng) for example in examples]
        takes = model.draw_tokens(examples, references, rng, count, settings.temperature)
        clips = model.render([one for one in references for _ in range(count)], takes, rng, settings.solver_steps)
        ranked = []
        parts = zip(examples, references, groups(takes, count), groups(clips, count), strict=True)
        for example, reference, own_takes, own_clips in parts:
            order = np.argsort(self._penalties(example, reference, own_takes, own_clips), kind="stable")
            ranked.append(RankedTakes(example, reference, [own_takes[index] for index in order]))
        return ranked

    def _penalties(
        self, example: Example, reference: Example, takes: Sequence[Ints], clips: Sequence[Floats]
    ) -> Floats:
        settings, label = self._settings, example.label
        errors = np.array([word_error_rate(label.text, heard) for heard in self._transcribe(clips, label.language)])
        identities = self._speaker.identities(clips).numpy(force=True)
        similarities = identities @ reference["traits"][: identities.shape[1]]
        stretches = np.array([abs(math.log(len(take) / label.length)) for take in takes])
        faults = settings.word_error_weight * errors + settings.duration_weight * stretches
        return np.asarray(faults - settings.similarity_weight * similarities)

    def _transcribe(self, clips: Sequence[Floats], language: str) -> list[str]:
        if not isinstance(self._recogniser, Scorers):
            return self._recogniser.transcribe(self._semantic.digits(clips))
        heard = (self._recogniser.transcribe(resample(samples, self._rate, RATE), language) for samples in clips)
        return [spoken_words(text, language) for text in heard]
