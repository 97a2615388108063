"""Sopro's options. The checkpoint's config has their defaults."""

from dataclasses import dataclass
from typing import Annotated

from alento.families.options import Options, Range, Temperature, TopK, TopP
from alento.families.sopro.config import GenerationConfig
from alento.nn.sampling import Sampler


@dataclass(frozen=True, kw_only=True)
class SoproOptions(Options):
    temperature: Temperature
    top_k: TopK
    top_p: TopP
    steps: Annotated[int, Range(1, 128)]  # of the flow's solver
    max_seconds: Annotated[float | None, Range(0.01, 120)]  # for a segment; None goes by its text
    min_seconds: Annotated[float, Range(0, 120)]
    text_chunk_size: Annotated[int, Range(1, 2000)]  # characters in a segment
    chunk_frames: Annotated[int, Range(64, 4096)]  # solved at a time when streaming
    noise: Annotated[float, Range(0, 2)] = 1.0  # scale of the flow's starting noise

    @property
    def sampler(self) -> Sampler:
        return Sampler(self.temperature, self.top_k, self.top_p)

    @property
    def attempts(self) -> int:
        return 1 if self.sampler.is_greedy else super().attempts


def default_options(config: GenerationConfig, verbatim: bool) -> SoproOptions:
    return SoproOptions(
        temperature=config.temperature,
        top_k=config.top_k,
        top_p=config.top_p,
        steps=config.steps,
        max_seconds=config.max_seconds if verbatim else None,
        min_seconds=config.min_seconds,
        text_chunk_size=config.max_segment_chars,
        chunk_frames=config.stream_chunk_frames,
    )
