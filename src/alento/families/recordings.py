"""What every family that clones does with a recording first."""

import numpy as np

from alento.arrays import Floats
from alento.audio.decode import decode_mono
from alento.errors import InputError
from alento.voices.contents import Recording

_MIN_SECONDS, _MAX_SECONDS = 0.5, 120
_SILENCE = 1e-4


def speech_of(recording: Recording) -> tuple[Floats, int]:
    """Mono samples, and their rate."""
    samples, rate = decode_mono(recording.data, recording.name, _MAX_SECONDS)
    if len(samples) < _MIN_SECONDS * rate or np.abs(samples).max() < _SILENCE:
        raise InputError(f"{recording.name} holds no speech; record 5 to 15 seconds of one person talking")
    return samples, rate
