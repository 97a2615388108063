"""What a recipe may say. docs/training.md describes each key."""

import re
from functools import partial
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from alento.families.sopro.config import GenerationConfig
from alento.training.recipes import sizes

SLOT = re.compile(r"\{([^{}]*)\}")

Count = Annotated[int, Field(ge=1, le=10**9)]
CountOrZero = Annotated[int, Field(ge=0, le=10**9)]
Weight = Annotated[float, Field(ge=0, le=1000)]
Share = Annotated[float, Field(ge=0, le=1)]
SolverSteps = Annotated[int, Field(ge=1, le=128)]
Text = Annotated[str, Field(min_length=1, max_length=1000)]
Texts = Annotated[list[Text], Field(min_length=1)]

ModelSizes = Annotated[dict[str, Any], AfterValidator(sizes.check_model)]
EncoderSizes = Annotated[dict[str, Any], AfterValidator(sizes.check_semantic_encoder)]
SpeakerSizes = Annotated[dict[str, Any], AfterValidator(sizes.check_speaker_encoder)]
VocoderSizes = Annotated[dict[str, Any], AfterValidator(sizes.check_vocoder)]
Generation = Annotated[dict[str, Any], AfterValidator(partial(sizes.check_keys, GenerationConfig))]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class Schedule(Table):
    """AdamW, with a linear warm-up and then a cosine decay."""

    steps: Count
    batch: Count  # over all the processes
    learning_rate: Annotated[float, Field(gt=0, le=1)]
    warmup: Share = 0.05  # of the steps
    weight_decay: Share = 0.01
    accumulate: Count = 1  # parts that each process splits its share of a batch into, to save memory


class Corpus(Table):
    name: Annotated[str, Field(pattern=r"^[\w-]{1,40}$")]
    language: Annotated[str, Field(pattern=r"^[a-z]{2,3}$")]
    held_out: Annotated[int, Field(ge=0, le=5000)] = 0  # clips for scoring, whose texts are never trained on


class RecordedCorpus(Corpus):
    layout: Literal["ljspeech", "librispeech", "common-voice", "csv"]
    path: Text


class SyntheticCorpus(Corpus):
    """Sentences made from templates, said by stock voices."""

    voices: Texts
    clips: Annotated[int, Field(ge=1, le=10**6)]
    templates: Texts  # each {slot} stands for one of that slot's phrases
    slots: dict[str, Texts] = {}

    @model_validator(mode="after")
    def _check_slots(self) -> Self:
        for template in self.templates:
            for slot in SLOT.findall(template):
                if slot not in self.slots:
                    raise ValueError(f"the template {template!r} needs a list called slots.{slot}")
        return self


class Data(Table):
    recorded: list[RecordedCorpus] = []
    synthetic: list[SyntheticCorpus] = []
    max_seconds: Annotated[float, Field(ge=1, le=30)] = 30.0
    shard_clips: Annotated[int, Field(ge=8, le=10_000)] = 1000

    @property
    def corpora(self) -> list[RecordedCorpus | SyntheticCorpus]:
        return [*self.recorded, *self.synthetic]

    @model_validator(mode="after")
    def _check_corpora(self) -> Self:
        if not self.corpora:
            raise ValueError("it names no speech; add a [[data.recorded]] or a [[data.synthetic]] table")
        if len({corpus.name for corpus in self.corpora}) < len(self.corpora):
            raise ValueError("two corpora have the same name; rename one")
        if sum(corpus.held_out for corpus in self.corpora) < 2:
            raise ValueError("nothing is held out for scoring; give a corpus a held_out of 2 or more")
        return self


class TextTokenizer(Table):
    pieces: Annotated[int, Field(ge=0, le=100_000)] = 8192  # at most: in all, or when fine-tuning, to add


class SpeechTokenizer(Table):
    whisper: Text
    whisper_layers: Count | None = None  # of its encoder, below the bottleneck; None: all
    head_width: Count = 512
    head_layers: Count = 4
    reconstruction_weight: Weight = 0.0
    sizes: EncoderSizes = {}
    teacher: Schedule
    student: Schedule


class VocoderSchedule(Schedule):
    adversarial_after: CountOrZero = 0  # steps on the spectral losses alone


class Vocoder(Table):
    sizes: VocoderSizes = {}
    crop_frames: Annotated[int, Field(ge=16, le=1024)] = 64
    discriminator_channels: Count = 32
    offline: VocoderSchedule
    causal: VocoderSchedule


class SpeakerEncoder(Table):
    sizes: SpeakerSizes = {}
    identity: Schedule


class Pretraining(Table):
    sizes: ModelSizes = {}
    token_noise: Share = 0.0  # of the language model's earlier tokens, replaced at random
    # The flow's times are uniform draws to this power. The words are settled near time 0, and only there must the
    # head read its tokens, so a power above 1 teaches it the words sooner.
    time_power: Annotated[float, Field(ge=0.25, le=8)] = 1.0
    guidance_dropout: Share = 0.2
    guidance: Annotated[float, Field(ge=1, le=10)] = 3.0
    solver_steps: SolverSteps = 32
    language_model: Schedule
    acoustic_head: Schedule | None = None


class Ranking(Table):
    """How the takes of one text are sampled and compared, for preference training and distillation."""

    takes: Annotated[int, Field(ge=2, le=64)] = 8
    temperature: Annotated[float, Field(gt=0, le=10)] = 1.0
    solver_steps: SolverSteps = 32
    batch: Count = 8  # texts at a time, in each process
    recogniser: Text | None = None  # None: the speech tokenizer's own
    word_error_weight: Weight = 1.0
    similarity_weight: Weight = 0.5
    duration_weight: Weight = 0.2


class Preference(Table):
    rounds: Annotated[int, Field(ge=1, le=100)] = 3
    texts: Count  # in each round
    beta: Annotated[float, Field(gt=0, le=10)] = 0.1
    likelihood_weight: Weight = 1.0
    language_model: Schedule


class Distillation(Table):
    sizes: ModelSizes = {}
    texts: Count
    teacher_share: Share = 0.5  # of each target; the rest is the data's own
    language_model: Schedule
    acoustic_head: Schedule


class Reflow(Table):
    solver_steps: SolverSteps = 2
    pairs: Count
    acoustic_head: Schedule


class Evaluation(Table):
    recogniser: Text = "openai/whisper-large-v3"
    speaker_model: Text | None = None


class Recipe(Table):
    seed: CountOrZero = 0
    base: Text | None = None  # a checkpoint: it gives the parts that no stage trains
    fine_tune: bool = False
    precision: Literal["f32", "bf16"] = "f32"
    checkpoint_every: Count = 1000  # steps
    generation: Generation = {}
    data: Data
    text_tokenizer: TextTokenizer = TextTokenizer()
    speech_tokenizer: SpeechTokenizer | None = None
    vocoder: Vocoder | None = None
    speaker_encoder: SpeakerEncoder | None = None
    pretraining: Pretraining
    ranking: Ranking = Ranking()
    preference: Preference | None = None
    distillation: Distillation | None = None
    reflow: Reflow | None = None
    evaluation: Evaluation = Evaluation()

    @model_validator(mode="after")
    def _check_stages(self) -> Self:
        if self.fine_tune and not self.base:
            raise ValueError("base: fine_tune needs a checkpoint to start from; name one here, or with --base")
        for key in ("speech_tokenizer", "vocoder", "speaker_encoder"):
            if not (self.base or getattr(self, key)):
                raise ValueError(f"{key}: it is missing; add that table, or a base checkpoint to take the part from")
            if self.fine_tune and key != "vocoder" and getattr(self, key):
                raise ValueError(f"{key}: the base checkpoint only understands its own; remove this, or fine_tune")
        if self.fine_tune and self.pretraining.sizes:
            raise ValueError("pretraining.sizes: fine_tune keeps the base checkpoint's sizes; remove one of the two")
        if not (self.fine_tune or self.pretraining.acoustic_head):
            raise ValueError("pretraining.acoustic_head: it is missing; only a recipe with fine_tune can leave it out")
        if (self.preference or self.distillation) and not (self.ranking.recogniser or self.speech_tokenizer):
            raise ValueError("ranking.recogniser: no stage trains a recogniser here, so name a Whisper model")
        return self
