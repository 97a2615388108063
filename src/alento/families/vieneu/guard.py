"""How long a chunk may run, and whether a short one went on talking. The model's makers calibrated the numbers."""

import re
from dataclasses import dataclass

import numpy as np

from alento.arrays import Floats
from alento.audio.levels import frame_rms, gain
from alento.text.spoken.vietnamese import EMOTION

_VOWELS = "aeiouyæɐɑɒɔəɘɛɜɤɯɵøœʉʊʌɪɨɚɝᵻᵿ"
_NUCLEUS = re.compile(rf"[{_VOWELS}][{_VOWELS}ː\d]*")  # length marks and tones do not part two vowels
_MARKUP = re.compile(rf"{EMOTION.pattern}|</?en>")

_BASE_FRAMES, _FRAMES_PER_CHARACTER = 24, 2
_ONE_SYLLABLE_FRAMES, _FRAMES_PER_SYLLABLE = 13, 5
_FEW_SYLLABLES, _MAX_CHARACTERS_PER_SYLLABLE = 4, 24
_MAX_SYLLABLES_TO_COUNT = 3

_BURST_BELOW_PEAK_DB = -18.0
_HOP_SECONDS, _MIN_BURST_HOPS, _BRIDGED_HOPS = 0.01, 3, 6


@dataclass(frozen=True)
class Expectation:
    characters: int
    syllables: int
    has_cue: bool

    @classmethod
    def of(cls, phonemes: str) -> "Expectation":
        bare = _MARKUP.sub("", phonemes)
        words = [word for word in bare.split() if any(map(str.isalpha, word))]
        syllables = sum(max(1, len(_NUCLEUS.findall(word))) for word in words)
        return cls(len(bare), syllables, EMOTION.search(phonemes) is not None)

    @property
    def frame_cap(self) -> int:
        cap, syllables = _BASE_FRAMES + _FRAMES_PER_CHARACTER * self.characters, max(1, self.syllables)
        few = syllables <= _FEW_SYLLABLES and self.characters <= _MAX_CHARACTERS_PER_SYLLABLE * syllables
        if self.syllables == 0 if self.has_cue else few:
            return min(cap, _ONE_SYLLABLE_FRAMES + _FRAMES_PER_SYLLABLE * (syllables - 1))
        return cap

    @property
    def fewest_frames(self) -> int:
        """A frame for each syllable would be 12 a second, which is twice anyone's pace."""
        return self.syllables

    @property
    def counts_bursts(self) -> bool:
        return not self.has_cue and 1 <= self.syllables <= _MAX_SYLLABLES_TO_COUNT

    @property
    def should_end_early(self) -> bool:
        """Whether ending just one frame short of the cap is suspect too."""
        return self.syllables == 0 if self.has_cue else self.syllables in (1, 2)


def count_bursts(samples: Floats, rate: int) -> int:
    hop = int(_HOP_SECONDS * rate)
    levels = frame_rms(samples, hop, hop)
    if levels.max(initial=0) <= 1e-6:
        return 0
    loud = np.flatnonzero(levels > levels.max() * gain(_BURST_BELOW_PEAK_DB))
    bursts = np.split(loud, np.flatnonzero(np.diff(loud) > _BRIDGED_HOPS) + 1)
    return sum(int(burst[-1] - burst[0]) + 1 >= _MIN_BURST_HOPS for burst in bursts)
