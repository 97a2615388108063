"""Crops and levels a recording as the model's training prompts were."""

import numpy as np

from alento.arrays import Floats
from alento.audio.levels import decibels, fade, frame_rms, gain, runs

_FRAME_SECONDS, _HOP_SECONDS = 0.025, 0.010
_MIN_PAUSE_HOPS, _KEPT_PAUSE_HOPS = 10, 15
_PAUSE_OVER_FLOOR = 4.0  # as a ratio of levels
SEARCH_SECONDS = 5.0  # how far from the target a pause may be
_MIN_KEPT_SHARE = 0.75  # of a clip that is short already
_FADE_SECONDS, _ROOM_TONE_SECONDS = 0.02, 0.25

_PROMPT_LEVEL_DB, _MAX_BOOST_DB, _MAX_PEAK = -19.8, 30.0, 0.95


def _levels(samples: Floats, rate: int) -> Floats:
    return np.maximum(frame_rms(samples, int(rate * _FRAME_SECONDS), int(rate * _HOP_SECONDS)), 1e-6)


def crop(samples: Floats, rate: int, seconds: float, rng: np.random.Generator) -> Floats:
    """About `seconds` that end in a pause, since the model goes on from there. A missing pause is made up."""
    size, hop, target = int(rate * _FRAME_SECONDS), int(rate * _HOP_SECONDS), round(seconds * rate)
    levels = _levels(samples, rate)
    floor = float(np.quantile(levels, 0.1))
    quiet = runs(levels < _PAUSE_OVER_FLOOR * floor)
    pauses = [(start * hop, stop * hop) for start, stop in quiet if stop - start >= _MIN_PAUSE_HOPS]
    if len(samples) > target:
        reach = int(SEARCH_SECONDS * rate)
        choices = [(start, stop) for start, stop in pauses if target <= start <= target + reach]
        choices += [(start, stop) for start, stop in pauses[::-1] if start < target <= stop + reach]
    elif pauses and pauses[-1][1] + size + hop >= len(samples):
        return samples
    else:
        choices = [(start, stop) for start, stop in pauses[-1:] if start >= int(_MIN_KEPT_SHARE * len(samples))]
    if choices:
        start, stop = choices[0]
        return samples[: min(stop, start + _KEPT_PAUSE_HOPS * hop) + size]
    room_tone = floor * rng.standard_normal(int(_ROOM_TONE_SECONDS * rate), np.float32)
    return np.concatenate([fade(samples[:target], fall=int(_FADE_SECONDS * rate)), room_tone])


def level(samples: Floats, rate: int) -> tuple[Floats, float]:
    """Boost quiet speech as far as its peaks allow. Also returns the speech's level in dB afterwards."""
    levels = _levels(samples, rate)
    speech = levels[levels > 1.5 * np.quantile(levels, 0.2)]
    found = decibels(float(np.quantile(speech if len(speech) else levels, 0.5, method="lower")))
    headroom = decibels(_MAX_PEAK / max(float(np.abs(samples).max()), 1e-6))
    boost = max(0.0, min(_PROMPT_LEVEL_DB - found, _MAX_BOOST_DB, headroom))
    return samples * gain(boost), found + boost
