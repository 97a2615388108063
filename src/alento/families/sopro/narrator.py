"""One request to Sopro: segment after segment, each going on from the speech before it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from alento.arrays import Floats, Ints
from alento.audio.levels import gain
from alento.families.caching import Replay
from alento.families.contract import RAN_TO_LIMIT, TOO_SHORT, Fault, Segment, segments_of
from alento.families.sopro.edges import Edges
from alento.families.sopro.language_model import LanguageModel
from alento.families.sopro.options import SoproOptions
from alento.families.sopro.reference import Reference
from alento.families.sopro.rendering import Primed, Renderer
from alento.families.sopro.text import LANGUAGES, Tokenizer

OUTPUT_LEVEL_DB = -23.0
MAX_GAIN_DB = 9.0  # the model may not be as quiet as its reference, and then more would be too loud

# People say about 13 letters a second. Some of our users' recordings were made when they said 5.
_SLOWEST_LETTERS_PER_SECOND, _FASTEST_LETTERS_PER_SECOND = 4, 35
_SLACK_SECONDS = 2.5


@dataclass
class SoproNarrator:
    tokenizer: Tokenizer
    language_model: LanguageModel
    renderer: Renderer
    reference: Reference
    prompt_noise: Floats
    primed: Callable[[], Primed] | None  # None: offline
    options: SoproOptions
    language: str | None
    languages = LANGUAGES
    context: Ints = field(init=False)  # the tokens that the next segment goes on from

    def __post_init__(self) -> None:
        self.context = self.reference.tokens[: self.renderer.config.generation.prompt_tokens]

    @property
    def sample_rate(self) -> int:
        return self.renderer.config.sample_rate

    def split(self, text: str) -> list[Segment]:
        segments = segments_of(text, self.options.text_chunk_size, self.options.verbatim)
        tag = self.language or (None if self.options.verbatim else LANGUAGES[0])  # room for one that is detected
        return [replace(segment, text=part) for segment in segments for part in self.tokenizer.fit(segment.text, tag)]

    def take(self, segment: Segment, rng: np.random.Generator) -> "SoproTake":
        options, (token_rng, noise_rng) = self.options, rng.spawn(2)
        text_ids = self.tokenizer.encode(segment.text, segment.language)
        prompt = self.language_model.prompt(self.reference.style, text_ids, self.context)
        letters = sum(map(str.isalnum, segment.text))
        generous = max(_SLACK_SECONDS + letters / _SLOWEST_LETTERS_PER_SECOND, options.min_seconds)
        shortest, longest = self._tokens_in(options.min_seconds), self._tokens_in(options.max_seconds or generous)
        tokens = self.language_model.generate(prompt, options.sampler, token_rng, shortest, longest)
        plausible = self._tokens_in(letters / _FASTEST_LETTERS_PER_SECOND)
        return SoproTake(self, segment, Replay(tokens), range(plausible, longest), noise_rng)

    def render(self, segment: Segment, tokens: Replay[int], rng: np.random.Generator) -> Iterator[Floats]:
        def noise(frames: int) -> Floats:
            return self.options.noise * rng.standard_normal((frames, self.reference.mel.shape[1]), np.float32)

        if next(iter(tokens), None) is None:
            return
        edges = Edges(segment, self.sample_rate, self.options.verbatim)
        volume = gain(min(OUTPUT_LEVEL_DB - float(self.reference.level_db), MAX_GAIN_DB))
        if self.primed:
            pieces = self.renderer.live(self.primed(), tokens, noise)
            yield from edges.live((samples * volume, last) for samples, last in pieces)
        else:
            samples = self.renderer.offline(self.reference, self.prompt_noise, list(tokens), noise, self.options.steps)
            yield edges.whole(samples * volume)
        if carried := self.renderer.config.generation.prompt_tokens:
            self.context = np.array(list(tokens)[-carried:])

    def _tokens_in(self, seconds: float) -> int:
        return max(1, math.ceil(seconds * self.sample_rate / self.renderer.config.token_samples))


@dataclass(frozen=True)
class SoproTake:
    """Judged by its tokens alone, so a take that is thrown away is never rendered."""

    narrator: SoproNarrator
    segment: Segment
    tokens: Replay[int]
    plausible: range  # of counts of tokens; generating stops at its end
    rng: np.random.Generator

    def fault(self) -> Fault | None:
        count = len(list(self.tokens))
        if count == self.plausible.stop:
            return Fault(RAN_TO_LIMIT, severity=1)
        if count < self.plausible.start:
            return Fault(TOO_SHORT, severity=2 - count / self.plausible.start)
        return None

    def audio(self) -> Iterator[Floats]:
        return self.narrator.render(self.segment, self.tokens, self.rng)
