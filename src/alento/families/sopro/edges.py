"""Trims the silence before and after a segment's speech, by the rules that the model's makers tuned."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from alento.arrays import Floats
from alento.audio.levels import fade, frame_rms, gain, soft_limit
from alento.families.protocol import Segment

_SILENCE_DB = -45.0
# The makers take the quietest tenth of a segment for its background. In a segment with little silence that tenth is
# speech, and whole words are cut off. So unless the request is verbatim, sound above this level is never trimmed.
_ALWAYS_SPEECH_DB = -35.0
_SPEECH_OVER_FLOOR_DB, _MURMUR_OVER_FLOOR_DB = 15.0, 10.0
_MIN_FRAMES_FOR_FLOOR = 30
_MURMUR_SHARE = 0.35  # of the frames between a soft start and the onset, for them to count as speech

# In seconds.
_FRAME = 0.01
_FIRST_LEAD, _LATER_LEAD, _MIN_LEAD, _MURMUR_LEAD = 0.08, 0.30, 0.02, 0.05
_LATER_SKIP = 0.10  # a later segment may open with an echo of the one before
_TRAIL = 0.30
_HOLD = 2.0  # how much a stream remembers while it waits for speech
_JOIN_FADE, _FINAL_FADE = 0.01, 0.08


class Edges:
    def __init__(self, segment: Segment, rate: int, verbatim: bool) -> None:
        self._segment, self._rate, self._verbatim = segment, rate, verbatim
        self._frame = self._samples(_FRAME)
        self._lead = self._samples(_FIRST_LEAD if segment.first else _LATER_LEAD)
        self._skip = 0 if segment.first else self._samples(_LATER_SKIP)
        self._rise = 0 if segment.first and verbatim else self._samples(_JOIN_FADE)
        self._fall = self._samples(_FINAL_FADE if segment.last else _JOIN_FADE)
        self._held: Floats | None = np.zeros(0, np.float32)  # None once speech has started
        self._dropped = 0  # samples before those that are held

    def whole(self, samples: Floats) -> Floats:
        if (onset := self._onset(samples)) is not None:
            samples = samples[self._start(onset) :]
        samples = fade(self._trim_trail(samples), rise=self._rise)
        if self._segment.last:
            return fade(soft_limit(samples), fall=self._fall)
        return soft_limit(fade(samples, fall=self._fall))

    def push(self, samples: Floats, last: bool) -> Floats:
        """Trim a segment that comes in pieces. They are held back until speech starts.

        If no start is ever found, the makers drop the segment. That can lose a faint or very short word, so unless
        the request is verbatim, what is held is still given at the end.
        """
        if self._held is not None:
            held = np.concatenate([self._held, samples])
            onset = self._onset(held)
            if onset is None and (self._verbatim or not last):
                excess = max(0, len(held) - self._samples(_HOLD))
                self._held, self._dropped = held[excess:], self._dropped + excess
                return held[:0]
            start = 0 if onset is None else max(0, self._stream_start(held, onset, self._dropped) - self._dropped)
            samples, self._held = fade(held[start:], rise=self._rise), None
        return soft_limit(fade(self._trim_trail(samples), fall=self._fall) if last else samples)

    def _samples(self, seconds: float) -> int:
        return int(seconds * self._rate)

    def _above_floor(self, samples: Floats, margin_db: float, min_frames: int = 1) -> NDArray[np.bool]:
        levels = frame_rms(samples, self._frame, self._frame)
        floor = float(np.quantile(levels, 0.1)) if len(levels) >= min_frames else 0.0
        threshold = max(gain(_SILENCE_DB), floor * gain(margin_db))
        return levels > (threshold if self._verbatim else min(threshold, gain(_ALWAYS_SPEECH_DB)))

    def _speech(self, samples: Floats) -> NDArray[np.bool]:
        return self._above_floor(samples, _SPEECH_OVER_FLOOR_DB, _MIN_FRAMES_FOR_FLOOR)

    def _first_burst(self, flags: NDArray[np.bool], needed: int, among: int) -> int | None:
        if len(flags) < among:
            return None
        bursts = np.flatnonzero(sliding_window_view(flags, among).sum(axis=1) >= needed)
        return int(bursts[0]) * self._frame if len(bursts) else None

    def _onset(self, samples: Floats) -> int | None:
        return self._first_burst(self._speech(samples), needed=5, among=6)

    def _start(self, onset: int) -> int:
        return min(max(onset - self._lead, self._skip), max(0, onset - self._samples(_MIN_LEAD)))

    def _stream_start(self, held: Floats, onset: int, dropped: int) -> int:
        """A stream judges the floor on little audio, so it also keeps a softer start that leads into the onset."""
        start, margin = self._start(dropped + onset), self._samples(_MURMUR_LEAD)
        murmur = self._above_floor(held, _MURMUR_OVER_FLOOR_DB)
        soft = self._first_burst(murmur, needed=3, among=3)
        if soft is None or soft >= onset:
            return start
        if onset - soft <= margin or murmur[soft // self._frame : onset // self._frame].mean() >= _MURMUR_SHARE:
            return min(start, max(self._skip, dropped + soft - margin))
        return start

    def _trim_trail(self, samples: Floats) -> Floats:
        speech = np.flatnonzero(self._speech(samples))
        return samples[: (speech[-1] + 1) * self._frame + self._samples(_TRAIL)] if len(speech) else samples
