"""Private, fast, on-device voice cloning."""

from alento.audio.audio import Audio
from alento.errors import AlentoError, AlentoWarning
from alento.model import Model, load, spoken_form
from alento.voices.voice import Voice

__all__ = ["AlentoError", "AlentoWarning", "Audio", "Model", "Voice", "load", "spoken_form"]
