"""VieNeu's options."""

from dataclasses import dataclass
from typing import Annotated

from alento.families.options import Options, Range, Temperature, TopK, TopP
from alento.nn.sampling import Sampler

MAKERS_CHUNK_SIZE = 256  # the default under `verbatim`


@dataclass(frozen=True)
class VieNeuOptions(Options):
    temperature: Temperature = 0.8
    top_k: TopK = 25
    top_p: TopP = 0.95
    repetition_penalty: Annotated[float, Range(0.1, 10)] = 1.2
    repetition_window: Annotated[int, Range(0, 100_000)] = 64  # frames; 0: all
    max_tokens: Annotated[int, Range(1, 4096)] = 300  # frames in a chunk
    auto_frame_cap: bool = True  # also cap a chunk by its phonemes
    text_chunk_size: Annotated[int, Range(1, 2000)] = 200  # characters
    text_chunk_min_size: Annotated[int, Range(0, 2000)] = 20
    # The acoustic decoder draws every code, so each of these simply takes the place of its namesake above.
    subtalker_temperature: Annotated[float | None, Range(0, 10)] = None
    subtalker_top_k: Annotated[int | None, Range(0, 100_000)] = None
    subtalker_top_p: Annotated[float | None, Range(0, 1)] = None
    x_vector_only_mode: bool = False  # use the speaker's embedding, but not the recording's codes
    stereo: bool = False
    phonemes: bool = False  # the text is phonemes already

    @property
    def rewrites_text(self) -> bool:
        return super().rewrites_text and not self.phonemes

    @property
    def channels(self) -> int:
        return 2 if self.stereo else 1

    @property
    def sampler(self) -> Sampler:
        return Sampler(
            self.temperature if self.subtalker_temperature is None else self.subtalker_temperature,
            self.top_k if self.subtalker_top_k is None else self.subtalker_top_k,
            self.top_p if self.subtalker_top_p is None else self.subtalker_top_p,
        )

    @property
    def attempts(self) -> int:
        return 1 if self.sampler.is_greedy else super().attempts
