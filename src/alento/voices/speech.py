"""Finds the speech in a recording, repairs what a model could not bear, and says what it found."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from alento.arrays import Floats
from alento.audio.decode import decode
from alento.audio.levels import gain
from alento.audio.survey import FRAMES_PER_SECOND, Survey, frame_size
from alento.errors import InputError
from alento.voices.contents import Contents, Recording

_FINDINGS = "findings"  # the key in a voice's derived data

_MIN_SECONDS, _SHORT_SECONDS, _LONG_SECONDS = 0.5, 3, 25
_MAX_HOURS = 3  # that are searched
_CANCELLED = 0.1  # the mix's power, as a share of the strongest channel's
_SILENCE_DB, _QUIET_DB, _NORMAL_DB = -85.0, -45.0, -26.0
_STEADY_DB, _NOISY_DB = 2.0, 20.0  # of contrast between the loudest sound and the background
_CLIPPED_SHARE = 0.001
_TELEPHONE_HZ, _DULL_DB = 4300, -55.0


@dataclass(frozen=True)
class Findings:
    summary: str
    warnings: list[str]


def findings_of(voice: Contents) -> Findings | None:
    """From when a model last listened to the voice's recording."""
    kept = voice.derived.get(_FINDINGS, {})
    if kept.keys() != {"summary", "warnings"}:
        return None
    return Findings(str(kept["summary"]), [str(warning) for warning in kept["warnings"].ravel()])


def speech_of(voice: Contents, seconds: float) -> tuple[Floats, int]:
    """Mono samples and their rate: all of a short recording, and about `seconds` of a long one."""
    assert isinstance(voice.source, Recording)
    track, warnings = _Track(voice.source), []
    survey = track.survey()
    if track.is_cancelled():
        track.channel = int(track.channel_power.argmax())
        survey = track.survey()
        warnings.append(f"its channels cancel each other out, so only channel {track.channel + 1} is used")
    duration = track.length / track.rate
    summary, start, stop = f"{duration:.1f} s at {track.rate} Hz", 0, track.length
    if duration > _LONG_SECONDS:
        start, stop = (
            frame_size(track.rate) * frame for frame in survey.best_stretch(int(seconds * FRAMES_PER_SECOND))
        )
        stretch = f"{_clock(start / track.rate)} to {_clock(stop / track.rate)}"
        searched = f" of the first {_MAX_HOURS} hours" * (duration >= _MAX_HOURS * 3600)
        warnings.append(f"it is long, so only the clearest stretch{searched} is used: {stretch}")
    samples = track.samples(start, stop)
    survey = Survey.of([samples], track.rate)
    if duration < _MIN_SECONDS or survey.speech_db < _SILENCE_DB or survey.contrast_db < _STEADY_DB:
        raise InputError(f"{voice.source.name} holds no speech; record 5 to 15 seconds of one person talking")
    warnings += _flaws(samples, track.rate, survey)
    summary += f", with speech at {survey.speech_db:.0f} dB and the background at {survey.floor_db:.0f} dB"
    voice.derived.pop(_FINDINGS, None)  # so that it counts among the newest entries
    voice.derived[_FINDINGS] = {"summary": np.array(summary), "warnings": np.array(warnings, str)}
    return _at_safe_level(samples, survey), track.rate


class _Track:
    """A recording as one channel. It is decoded anew each time, so that its length costs no memory."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self.channel: int | None = None  # None: the mean of them all
        self.rate = next(decode(recording.data, recording.name))[1]

    def survey(self) -> Survey:
        return Survey.of(self._pieces(), self.rate)

    def is_cancelled(self) -> bool:
        return bool(self._power < _CANCELLED * self.channel_power.max())

    def samples(self, start: int, stop: int) -> Floats:
        kept = []
        for piece in self._pieces():
            if (offset := self.length - len(piece)) >= stop:
                break
            if self.length > start:
                kept.append(piece[max(0, start - offset) : stop - offset])
        return np.concatenate(kept)

    def _pieces(self) -> Iterator[Floats]:
        self.length, self._power, self.channel_power = 0, 0.0, np.zeros(1)
        for channels, _ in decode(self._recording.data, self._recording.name):
            piece = channels.mean(axis=0) if self.channel is None else channels[self.channel]
            self.length += len(piece)
            self._power += float(np.square(piece).sum())
            self.channel_power = self.channel_power + np.square(channels).sum(axis=1)
            yield piece
            if self.length >= _MAX_HOURS * 3600 * self.rate:
                return


def _flaws(samples: Floats, rate: int, survey: Survey) -> Iterator[str]:
    if len(samples) < _SHORT_SECONDS * rate:
        yield "it is very short, which weakens the likeness; 5 to 15 seconds work best"
    if survey.speech_db < _QUIET_DB:
        yield "it is very quiet, and was made louder; record closer to the microphone if you can"
    if np.mean(np.abs(samples) >= 0.98 * np.abs(samples).max()) > _CLIPPED_SHARE:
        yield "it is clipped, so the voice may sound harsh; record further from the microphone if you can"
    if survey.contrast_db < _NOISY_DB:
        yield "it is noisy, so the voice may sound breathy; try a test sentence, and a quieter room if you can"
    power = np.abs(np.fft.rfft(samples * np.hanning(len(samples)))) ** 2
    if power[np.fft.rfftfreq(len(samples), 1 / rate) > _TELEPHONE_HZ].sum() <= gain(2 * _DULL_DB) * power.sum():
        yield "it has a telephone's narrow band, so the voice will sound dull; use a voice memo, not a call, if you can"


def _at_safe_level(samples: Floats, survey: Survey) -> Floats:
    """A recording at a normal level stays as it is."""
    if not _QUIET_DB <= survey.speech_db <= 0:
        samples = (samples - samples.mean()) * gain(_NORMAL_DB - survey.speech_db)
    return samples.clip(-1, 1)


def _clock(seconds: float) -> str:
    return f"{int(seconds // 60)}:{seconds % 60:04.1f}"
