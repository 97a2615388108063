"""Loudness as ITU-R BS.1770 has it, with its K-weighting applied to spectra."""

import numpy as np

from alento.arrays import Floats

_STEP_SECONDS, _STEPS_IN_BLOCK = 0.1, 4
_OFFSET, _SILENCE, _RELATIVE_GATE = -0.691, -70.0, 0.1  # in LUFS, in LUFS, and as a share of the power

# The standard's two filters, as numerator and denominator at 48 kHz.
_FILTER_RATE = 48_000
_SHELF = (1.53512485958697, -2.69169618940638, 1.19839281085285), (1, -1.69065929318241, 0.73248077421585)
_HIGH_PASS = (1, -2, 1), (1, -1.99004745483398, 0.99007225036621)


class LoudnessMeter:
    """Channels are averaged."""

    def __init__(self, rate: int) -> None:
        self._step = step = round(rate * _STEP_SECONDS)
        z = np.exp(2j * np.pi * np.fft.rfftfreq(step, 1 / rate) / _FILTER_RATE)
        response = np.prod([np.polyval(top, z) / np.polyval(bottom, z) for top, bottom in (_SHELF, _HIGH_PASS)], axis=0)
        self._weights = 2 * np.abs(response) ** 2 / step**2
        self._rest: Floats = np.zeros(0, np.float32)
        self._powers: list[float] = []

    def add(self, samples: Floats) -> None:
        mono = np.concatenate([self._rest, samples if samples.ndim == 1 else samples.mean(axis=1)])
        whole, self._rest = np.split(mono, [len(mono) - len(mono) % self._step])
        self._powers += (np.abs(np.fft.rfft(whole.reshape(-1, self._step))) ** 2 * self._weights).sum(axis=1).tolist()

    @property
    def lufs(self) -> float | None:
        """None for silence."""
        size = max(1, min(_STEPS_IN_BLOCK, len(self._powers)))
        blocks = np.convolve(self._powers or [0], np.ones(size) / size, "valid")
        if not len(blocks := blocks[blocks > 10 ** ((_SILENCE - _OFFSET) / 10)]):
            return None
        return float(_OFFSET + 10 * np.log10(blocks[blocks > _RELATIVE_GATE * blocks.mean()].mean()))
