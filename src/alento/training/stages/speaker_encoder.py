"""The speaker encoder learns to tell the corpus's speakers apart, by a softmax with an additive cosine margin."""

import torch
from torch import Tensor
from torch.nn import functional

from alento.training.context import HELD_OUT, Context
from alento.training.models.audio import SpeakerEncoder
from alento.training.models.checkpoint import PartialCheckpoint
from alento.training.models.initialisation import initial_weights
from alento.training.models.parameters import ParameterSet
from alento.training.scoring import Figures
from alento.training.trainer import Losses, Objective, Step, Trainer

_MARGIN, _SCALE = 0.2, 30.0
_CROP_SECONDS = 6


def train(context: Context, checkpoint: PartialCheckpoint) -> PartialCheckpoint:
    settings = context.recipe.speaker_encoder
    assert settings
    checkpoint = checkpoint.with_section("speaker_encoder", settings.sizes)
    config, own = checkpoint.config, checkpoint.config.speaker
    parameters = ParameterSet(initial_weights(config, "speaker_encoder", context.rng("weights")), context.device)
    encoder, longest = SpeakerEncoder(parameters, config), _CROP_SECONDS * config.sample_rate
    numbers = {name: n for n, name in enumerate(sorted({one.label.speaker for one in context.clips().examples()}))}
    # The makers do not say what their style heads learn. Here they too must tell speakers apart.
    widths = {"identity": own.id_emb_dim, "style": own.style_emb_dim + own.style_ctrl_dim}
    centres = {name: torch.randn(len(numbers), n).to(context.device).requires_grad_() for name, n in widths.items()}

    def loss(step: Step) -> Losses:
        clips = (example.samples for example in step.examples)
        traits = encoder.traits([x[step.rng.integers(max(1, len(x) - longest)) :][:longest] for x in clips])
        speakers = torch.tensor([numbers[example.label.speaker] for example in step.examples], device=context.device)
        parts = zip(widths, torch.split(traits, list(widths.values()), dim=1), strict=True)
        return {name: _margin_loss(vectors, centres[name], speakers) for name, vectors in parts}

    Trainer(context, "identity", settings.identity, [Objective(parameters.trainable | centres, loss)]).fit(
        context.clips()
    )
    checkpoint = checkpoint.with_keys("model", {"cond_in_dim": sum(widths.values())})
    return checkpoint.with_weights("speaker_encoder", parameters.snapshot())


@torch.no_grad()
def score(context: Context, checkpoint: PartialCheckpoint) -> Figures:
    """The share of held-out clips whose nearest other clip is by the same speaker."""
    encoder = SpeakerEncoder(ParameterSet(checkpoint.weights["speaker_encoder"], context.device), checkpoint.config)
    examples = list(context.clips(HELD_OUT).examples())
    identities = torch.cat([encoder.identities([example.samples]) for example in examples])
    nearest = (identities @ identities.T).fill_diagonal_(-1).argmax(1).tolist()
    right = [one.label.speaker == examples[other].label.speaker for one, other in zip(examples, nearest, strict=True)]
    return {"speakers matched": sum(right) / len(right)}


def _margin_loss(vectors: Tensor, centres: Tensor, speakers: Tensor) -> Tensor:
    cosines = functional.normalize(vectors) @ functional.normalize(centres).T
    return functional.cross_entropy(_SCALE * (cosines - _MARGIN * functional.one_hot(speakers, len(centres))), speakers)
