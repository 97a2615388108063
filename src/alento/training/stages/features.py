"""Runs both encoders over every clip, once, for the stages that follow."""

from collections.abc import Sequence
from functools import partial

from alento.arrays import Array
from alento.engines.torch.parameters import download
from alento.training.context import HELD_OUT, TRAINING, Context
from alento.training.data.dataset import Example
from alento.training.models.audio import SemanticEncoder, SpeakerEncoder
from alento.training.models.checkpoint import PartialCheckpoint
from alento.training.models.parameters import ParameterSet


def train(context: Context, checkpoint: PartialCheckpoint) -> PartialCheckpoint:
    on_device = partial(ParameterSet, device=context.device)
    semantic = SemanticEncoder(on_device(checkpoint.weights["semantic_encoder"]), checkpoint.config)
    speaker = SpeakerEncoder(on_device(checkpoint.weights["speaker_encoder"]), checkpoint.config)

    def annotate(examples: Sequence[Example]) -> list[dict[str, Array]]:
        clips = [example.samples for example in examples]
        pairs = zip(semantic.tokens(clips), speaker.traits(clips), strict=True)
        return [{"tokens": download(tokens), "traits": download(traits)} for tokens, traits in pairs]

    for split in (TRAINING, HELD_OUT):
        context.annotate_clips(split, annotate)
    return checkpoint
