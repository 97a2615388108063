"""One request to VieNeu. Its chunks do not depend on each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from alento.arrays import Floats, Ints
from alento.audio.levels import fade_ends
from alento.families.caching import Replay
from alento.families.contract import RAN_TO_LIMIT, TOO_SHORT, Fault, Segment
from alento.families.vieneu import text as vietnamese
from alento.families.vieneu.codec import Decoder
from alento.families.vieneu.guard import Expectation, count_bursts
from alento.families.vieneu.language_model import LanguageModel, Repetition
from alento.families.vieneu.options import VieNeuOptions
from alento.families.vieneu.tokenizer import Tokenizer
from alento.voices.contents import Packaged

LANGUAGES = ("vi", "en")

_FADE_SECONDS = 0.005


@dataclass(frozen=True)
class VieNeuNarrator:
    tokenizer: Tokenizer
    language_model: LanguageModel
    decoder: Decoder
    voice: Packaged
    options: VieNeuOptions
    language: str | None
    languages = LANGUAGES

    @property
    def sample_rate(self) -> int:
        return self.decoder.config.sample_rate

    def split(self, text: str) -> list[Segment]:
        options = self.options
        sizes = options.text_chunk_size, options.text_chunk_min_size
        chunks = vietnamese.split(text, *sizes, is_phonemes=options.phonemes, verbatim=options.verbatim)
        return [Segment(chunk.text, chunk.pause) for chunk in chunks]

    def take(self, segment: Segment, rng: np.random.Generator) -> "VieNeuTake":
        options = self.options
        phonemes = segment.text if options.phonemes else vietnamese.phonemise(segment.text)
        expected = Expectation.of(phonemes)
        frames = self.language_model.generate(
            self.tokenizer.encode(phonemes),
            self.voice.embedding,
            None if options.x_vector_only_mode else self.voice.codes,
            options.sampler,
            Repetition(options.repetition_penalty, options.repetition_window),
            rng,
        )
        cap = min(options.max_tokens, expected.frame_cap) if options.auto_frame_cap else options.max_tokens
        return VieNeuTake(self.decoder, options, expected, cap, Replay(islice(frames, cap)))


class VieNeuTake:
    def __init__(
        self,
        decoder: Decoder,
        options: VieNeuOptions,
        expected: Expectation,
        cap: int,
        frames: Replay[tuple[Ints, bool]],
    ) -> None:
        self._options, self._expected, self._cap, self._frames = options, expected, cap, frames
        self._rate = decoder.config.sample_rate
        self._pieces = Replay(decoder.decode(codes for codes, _ in frames))

    def fault(self) -> Fault | None:
        """Of faulty takes, the one with fewer bursts is better, and then the shorter."""
        frames, expected = list(self._frames), self._expected
        ended, guarded = frames[-1][1], self._options.retries > 0
        bursts = 0
        if guarded and expected.counts_bursts:
            bursts = count_bursts(np.concatenate(list(self._pieces)).mean(axis=1), self._rate)
        severity = bursts + (len(frames) + (not ended)) / (self._cap + 2)
        if not ended:
            return Fault(RAN_TO_LIMIT, severity)
        if len(frames) < expected.fewest_frames:
            return Fault(TOO_SHORT, self._cap + expected.fewest_frames - len(frames))  # worse than any other
        if bursts > expected.syllables or (guarded and expected.should_end_early and len(frames) >= self._cap - 1):
            return Fault("may go on past its words", severity)
        return None

    def audio(self) -> Iterator[Floats]:
        pieces = (piece if self._options.stereo else piece.mean(axis=1) for piece in self._pieces)
        return pieces if self._options.verbatim else fade_ends(pieces, round(_FADE_SECONDS * self._rate))
