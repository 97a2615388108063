"""One request to Sopro: segment after segment, each going on from the speech before it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from alento.arrays import Floats, Ints
from alento.audio.levels import gain
from alento.families.caching import Replay
from alento.families.contract import RAN_TO_LIMIT, Fault, Segment
from alento.families.sopro.edges import Edges
from alento.families.sopro.language_model import LanguageModel
from alento.families.sopro.options import SoproOptions
from alento.families.sopro.reference import Reference
from alento.families.sopro.rendering import Primed, Renderer
from alento.families.sopro.text import Tokenizer
from alento.text.sentences import split_sentences

_OUTPUT_LEVEL_DB = -23.0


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
    context: Ints = field(init=False)  # the tokens that the next segment goes on from

    def __post_init__(self) -> None:
        self.context = self.reference.tokens[: self.renderer.config.generation.prompt_tokens]

    @property
    def sample_rate(self) -> int:
        return self.renderer.config.sample_rate

    def split(self, text: str) -> list[Segment]:
        parts = split_sentences(text, self.options.text_chunk_size)
        return [Segment(fitted) for part in parts for fitted in self.tokenizer.fit(part, self.language)]

    def take(self, segment: Segment, rng: np.random.Generator) -> "SoproTake":
        options, (token_rng, noise_rng) = self.options, rng.spawn(2)
        text_ids = self.tokenizer.encode(segment.text, self.language)
        prompt = self.language_model.prompt(self.reference.style, text_ids, self.context)
        shortest, longest = self._tokens_in(options.min_seconds), self._tokens_in(options.max_seconds)
        tokens = self.language_model.generate(prompt, options.sampler, token_rng, shortest, longest)
        return SoproTake(self, segment, Replay(tokens), longest, noise_rng)

    def render(self, segment: Segment, tokens: Replay[int], rng: np.random.Generator) -> Iterator[Floats]:
        def noise(frames: int) -> Floats:
            return self.options.noise * rng.standard_normal((frames, self.reference.mel.shape[1]), np.float32)

        if next(iter(tokens), None) is None:
            return
        edges = Edges(segment, self.sample_rate)
        volume = gain(_OUTPUT_LEVEL_DB - float(self.reference.level_db))
        if self.primed:
            pieces = self.renderer.live(self.primed(), tokens, noise)
            yield from edges.live(((samples * volume, last) for samples, last in pieces), self.options.verbatim)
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
    longest: int
    rng: np.random.Generator

    def fault(self) -> Fault | None:
        count = len(list(self.tokens))
        if count == 0:
            return Fault("is empty", severity=2)
        if count == self.longest:
            return Fault(RAN_TO_LIMIT, severity=1)
        return None

    def audio(self) -> Iterator[Floats]:
        return self.narrator.render(self.segment, self.tokens, self.rng)
