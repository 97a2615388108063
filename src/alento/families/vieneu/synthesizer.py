"""One request to VieNeu. Its chunks do not depend on each other."""

from dataclasses import dataclass

import numpy as np

from alento.arrays import Floats
from alento.audio.levels import EdgeFades
from alento.errors import AlentoError
from alento.families.protocol import RAN_TO_LIMIT, TOO_SHORT, Fault, Segment
from alento.families.vieneu import text as vietnamese
from alento.families.vieneu.codec import Decoder
from alento.families.vieneu.guard import Expectation, count_bursts
from alento.families.vieneu.language_model import Decoding, Repetition
from alento.families.vieneu.options import VieNeuOptions
from alento.families.vieneu.tokenizer import Tokenizer
from alento.nn.sampling import checked_numbers
from alento.voices.contents import Packaged

LANGUAGES = ("vi", "en")

_FADE_SECONDS = 0.005
# Frames that the codec decodes at a time: few at first, so that audio starts at once, then more, which is cheaper.
# Offline follows the same steps, and so gives the very same samples as a stream.
_BLOCK_FRAMES = (1, 2, 3, 4, 6, 8)


@dataclass(frozen=True)
class VieNeuSynthesizer:
    tokenizer: Tokenizer
    decoder: Decoder
    voice: Packaged
    options: VieNeuOptions
    language: str | None
    languages = LANGUAGES

    @property
    def sample_rate(self) -> int:
        return self.decoder.config.sample_rate

    def split(self, text: str, language: str | None) -> list[Segment]:
        options = self.options
        sizes = options.text_chunk_size, options.text_chunk_min_size
        normalised = options.rewrites_text and language != "en"  # the front end has spelled out Vietnamese already
        chunks = vietnamese.split(
            text, *sizes, is_phonemes=options.phonemes, is_normalised=normalised, verbatim=options.verbatim
        )
        return [Segment(chunk.text, chunk.pause) for chunk in chunks]

    def take(self, segment: Segment, rng: np.random.Generator) -> "VieNeuTake":
        options, phonemes = self.options, segment.text
        if not options.phonemes:  # the makers normalise each chunk a second time
            phonemes = vietnamese.phonemise(segment.text, is_normalised=not options.verbatim)
        expected = Expectation.of(phonemes)
        decoding = Decoding(
            self.tokenizer.encode(phonemes),
            self.voice.embedding,
            None if options.x_vector_only_mode else self.voice.codes,
            options.sampler,
            Repetition(options.repetition_penalty, options.repetition_window),
            rng,
            longest=min(options.max_tokens, expected.frame_cap) if options.auto_frame_cap else options.max_tokens,
        )
        return VieNeuTake(self.decoder, options, expected, decoding)


class VieNeuTake:
    def __init__(self, decoder: Decoder, options: VieNeuOptions, expected: Expectation, decoding: Decoding) -> None:
        self.decoding, self.rendered = decoding, False
        self._decoder, self._options, self._expected = decoder, options, expected
        self._caches = decoder.new_caches()
        self._blocks: list[Floats] = []  # the codec's output so far, each [time, channels]
        self._decoded_frames = self._played_blocks = 0
        self._fades = EdgeFades(0 if options.verbatim else round(_FADE_SECONDS * decoder.config.sample_rate))

    @property
    def error(self) -> AlentoError | None:
        return self.decoding.error

    @property
    def decoded(self) -> bool:
        return self.decoding.finished

    @property
    def can_render(self) -> bool:
        return self.decoded or len(self.decoding.frames) >= self._decoded_frames + self._block_frames

    def render(self) -> Floats:
        if self._played_blocks == len(self._blocks) and not self._decode_block():
            self.rendered = True
            return self._fades.flush()
        block, self._played_blocks = self._blocks[self._played_blocks], self._played_blocks + 1
        return self._fades.push(block if self._options.stereo else block.mean(axis=1))

    def fault(self) -> Fault | None:
        """Of faulty takes, the one with fewer bursts is better, and then the shorter."""
        frames, ended, cap = len(self.decoding.frames), self.decoding.ended, self.decoding.longest
        expected, guarded = self._expected, self._options.retries > 0
        bursts = self._bursts() if guarded and expected.counts_bursts else 0
        severity = bursts + (frames + (not ended)) / (cap + 2)
        if not ended:
            return Fault(RAN_TO_LIMIT, severity)
        if frames < expected.fewest_frames:
            return Fault(TOO_SHORT, cap + expected.fewest_frames - frames)  # worse than any other
        if bursts > expected.syllables or (guarded and expected.should_end_early and frames >= cap - 1):
            return Fault("may go on past its words", severity)
        return None

    @property
    def _block_frames(self) -> int:
        return _BLOCK_FRAMES[min(len(self._blocks), len(_BLOCK_FRAMES) - 1)]

    def _decode_block(self) -> bool:
        """Run the codec on the next block of frames. Returns whether there was one."""
        if frames := self.decoding.frames[self._decoded_frames : self._decoded_frames + self._block_frames]:
            self._blocks.append(checked_numbers(self._decoder.decode(np.array(frames), self._caches)))
            self._decoded_frames += len(frames)
        return bool(frames)

    def _bursts(self) -> int:
        while self._decode_block():
            pass
        return count_bursts(np.concatenate(self._blocks).mean(axis=1), self._decoder.config.sample_rate)
