"""One request to Sopro: segment after segment, each going on from the speech before it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from alento.arrays import Floats, Ints
from alento.audio.levels import gain
from alento.errors import AlentoError
from alento.families.protocol import RAN_TO_LIMIT, TOO_SHORT, Fault, Segment, segments_of
from alento.families.sopro.edges import Edges
from alento.families.sopro.language_model import Decoding, LanguageModel
from alento.families.sopro.options import SoproOptions
from alento.families.sopro.reference import Reference
from alento.families.sopro.rendering import PromptState, Renderer, StreamRendering
from alento.families.sopro.text import Tokenizer

OUTPUT_LEVEL_DB = -23.0
MAX_GAIN_DB = 9.0  # the model may not be as quiet as its reference, and then more would be too loud

# People say about 13 letters a second. The lower bound leaves room for a voice that was recorded speaking slowly.
_SLOWEST_LETTERS_PER_SECOND, _FASTEST_LETTERS_PER_SECOND = 4, 35
_SLACK_SECONDS = 2.5


@dataclass
class SoproSynthesizer:
    tokenizer: Tokenizer
    language_model: LanguageModel
    renderer: Renderer
    reference: Reference
    prompt_noise: Floats
    prompt_state: Callable[[], PromptState] | None  # None: offline
    options: SoproOptions
    language: str | None
    context: Ints = field(init=False)  # the tokens that the next segment goes on from

    def __post_init__(self) -> None:
        self.context = self.reference.tokens[: self.renderer.config.generation.prompt_tokens]

    @property
    def languages(self) -> tuple[str, ...]:
        return self.tokenizer.languages

    @property
    def sample_rate(self) -> int:
        return self.renderer.config.sample_rate

    def split(self, text: str, language: str | None) -> list[Segment]:
        segments = segments_of(text, self.options.text_chunk_size, self.options.verbatim)
        tag = self.language or (None if self.options.verbatim else self.languages[0])  # room for one that is detected
        return [replace(segment, text=part) for segment in segments for part in self.tokenizer.fit(segment.text, tag)]

    def take(self, segment: Segment, rng: np.random.Generator) -> "SoproTake":
        options, (token_rng, noise_rng) = self.options, rng.spawn(2)
        text_ids = self.tokenizer.encode(segment.text, segment.language)
        prompt = self.language_model.prompt(self.reference.style, text_ids, self.context)
        letters = sum(map(str.isalnum, segment.text))
        generous = max(_SLACK_SECONDS + letters / _SLOWEST_LETTERS_PER_SECOND, options.min_seconds)
        shortest, longest = self._tokens_in(options.min_seconds), self._tokens_in(options.max_seconds or generous)
        decoding = Decoding(prompt, options.sampler, token_rng, shortest, longest)
        return SoproTake(self, segment, decoding, self._tokens_in(letters / _FASTEST_LETTERS_PER_SECOND), noise_rng)

    def _tokens_in(self, seconds: float) -> int:
        return max(1, math.ceil(seconds * self.sample_rate / self.renderer.config.token_samples))


class SoproTake:
    """It is judged by its tokens alone, so a take that is thrown away is never rendered."""

    def __init__(
        self, owner: SoproSynthesizer, segment: Segment, decoding: Decoding, fewest: int, rng: np.random.Generator
    ) -> None:
        self.decoding, self.rendered = decoding, False
        self._owner, self._noise = owner, partial(_noise, rng, owner.options.noise, owner.reference.mel.shape[1])
        self._fewest = fewest  # tokens that could hold the segment's words
        self._edges = Edges(segment, owner.sample_rate, owner.options.verbatim)
        self._volume = output_gain(float(owner.reference.level_db))
        self._stream: StreamRendering | None = None

    @property
    def error(self) -> AlentoError | None:
        return self.decoding.error

    @property
    def decoded(self) -> bool:
        return self.decoding.finished

    @property
    def can_render(self) -> bool:
        if self.decoded or self._owner.prompt_state is None:
            return self.decoded
        return len(self.decoding.tokens) >= (self._stream.tokens_needed if self._stream else 1)

    def render(self) -> Floats:
        owner, tokens = self._owner, self.decoding.tokens
        if not tokens:
            self.rendered = True
            return np.zeros(0, np.float32)
        samples = self._next_chunk(owner.prompt_state) if owner.prompt_state else self._whole()
        if self.rendered and (carried := owner.renderer.config.generation.prompt_tokens):
            owner.context = np.array(tokens[-carried:])
        return samples

    def fault(self) -> Fault | None:
        count = len(self.decoding.tokens)
        if count == self.decoding.longest:
            return Fault(RAN_TO_LIMIT, severity=1)
        if count < self._fewest:
            return Fault(TOO_SHORT, severity=2 - count / self._fewest)
        return None

    def _whole(self) -> Floats:
        owner, self.rendered = self._owner, True
        tokens, steps = self.decoding.tokens, owner.options.steps
        samples = owner.renderer.offline(owner.reference, owner.prompt_noise, tokens, self._noise, steps)
        return self._edges.whole(samples * self._volume)

    def _next_chunk(self, prompt_state: Callable[[], PromptState]) -> Floats:
        """The first call gets the voice's prompt state, which says how many tokens the first chunk needs."""
        self._stream = self._stream or self._owner.renderer.stream(prompt_state(), self._noise)
        if not self.can_render:
            return np.zeros(0, np.float32)
        samples, self.rendered = self._stream.render(self.decoding.tokens), self._stream.finished
        return self._edges.push(samples * self._volume, self.rendered)


def _noise(rng: np.random.Generator, scale: float, mels: int, frames: int) -> Floats:
    return scale * rng.standard_normal((frames, mels), np.float32)


def output_gain(reference_level_db: float) -> float:
    return gain(min(OUTPUT_LEVEL_DB - reference_level_db, MAX_GAIN_DB))
