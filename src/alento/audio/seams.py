"""Pauses between segments, as minimums: the silence that the speech already has counts towards them."""

import numpy as np

from alento.arrays import Floats, Ints
from alento.audio.levels import gain

_WINDOW_SECONDS = 0.01
_SILENCE = gain(-45)  # mean absolute value


class Seams:
    """Puts zeros before a segment, as many as it takes for the silence before its speech to last its pause."""

    def __init__(self, rate: int) -> None:
        self._rate, self._window = rate, int(_WINDOW_SECONDS * rate)
        self._trailing = 0  # silent samples at the end of the segment so far
        self._missing = 0  # samples of the pause that no silence accounts for yet
        self._held: list[Floats] = []  # silent pieces, until it is known how many zeros go before them

    def start_segment(self, pause: float) -> None:
        self._missing, self._trailing = int(pause * self._rate) - self._trailing, 0

    def push(self, piece: Floats) -> list[Floats]:
        """The pieces that can be played now."""
        if not len(piece):
            return []
        self._held.append(piece)
        if len(sounding := self._sounding(piece)):
            leading = self._trailing + int(sounding[0]) * self._window
            self._trailing = len(piece) - (int(sounding[-1]) + 1) * self._window
            return self._release(self._missing - leading)
        self._trailing += len(piece)
        return self._release(0) if self._missing <= self._trailing else []

    def end_segment(self) -> list[Floats]:
        return self._release(self._missing - self._trailing)

    def _release(self, zeros: int) -> list[Floats]:
        pieces, self._held, self._missing = self._held, [], 0
        return [np.zeros((zeros, *pieces[0].shape[1:]), np.float32), *pieces] if pieces and zeros > 0 else pieces

    def _sounding(self, piece: Floats) -> Ints:
        mono = piece if piece.ndim == 1 else piece.mean(axis=1)
        windows = mono[: len(mono) - len(mono) % self._window].reshape(-1, self._window)
        return np.flatnonzero(np.abs(windows).mean(axis=1) > _SILENCE)
