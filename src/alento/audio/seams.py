"""Pauses between segments, as minimums: the hush that the speech has already counts towards them."""

from collections.abc import Iterable, Iterator

import numpy as np

from alento.arrays import Floats, Ints
from alento.audio.levels import gain

_WINDOW_SECONDS = 0.01
_HUSH = gain(-45)  # mean absolute value


class Seams:
    def __init__(self, rate: int) -> None:
        self._rate, self._window = rate, int(_WINDOW_SECONDS * rate)
        self._hush = 0  # samples at the end of the segment so far

    def join(self, pieces: Iterable[Floats], pause: float) -> Iterator[Floats]:
        """A segment's pieces, after any zeros that it takes for the silence before its speech to last `pause`."""
        missing = int(pause * self._rate) - self._hush
        self._hush = 0
        held: list[Floats] = []
        for piece in pieces:
            sounding = self._sounding(piece)
            held.append(piece)
            if len(sounding):
                missing -= self._hush + int(sounding[0]) * self._window
                self._hush = len(piece) - (int(sounding[-1]) + 1) * self._window
            else:
                self._hush += len(piece)
            if len(sounding) or missing <= self._hush:
                yield from _after_zeros(held, missing if len(sounding) else 0)
                held, missing = [], 0
        yield from _after_zeros(held, missing - self._hush)

    def _sounding(self, piece: Floats) -> Ints:
        mono = piece if piece.ndim == 1 else piece.mean(axis=1)
        windows = mono[: len(mono) - len(mono) % self._window].reshape(-1, self._window)
        return np.flatnonzero(np.abs(windows).mean(axis=1) > _HUSH)


def _after_zeros(pieces: list[Floats], zeros: int) -> Iterator[Floats]:
    if pieces and zeros > 0:
        yield np.zeros((zeros, *pieces[0].shape[1:]), np.float32)
    yield from pieces
