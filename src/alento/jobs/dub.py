"""One track, in which each cue starts on time."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from alento.arrays import Floats
from alento.audio.audio import Audio, saving
from alento.audio.encode import long_format_for
from alento.audio.levels import fade, gain, soft_limit
from alento.audio.tempo import change_tempo
from alento.errors import Report
from alento.jobs.job import Job
from alento.jobs.pieces import Piece, Speaker
from alento.jobs.readers.subtitles import Cue

_SILENCE = gain(-40)  # of a cue's peak
_LEAD_SECONDS, _TAIL_SECONDS, _FADE_SECONDS = 0.01, 0.04, 0.005  # kept around the speech
_TOLERANCE_SECONDS = 0.05


def make_dub(
    cues: list[Cue],
    speaker: Speaker,
    options: Mapping[str, object],
    job: Job,
    out: Path,
    max_speed: float,
    report: Report,
) -> float:
    """Write the track to `out`, and return its length in seconds."""
    pieces = [Piece.seeded(cue.text, speaker, options) for cue in cues]
    info = job.complete(pieces, lambda piece: f"in cue {cues[pieces.index(piece)].number}")
    rate, seconds = info[pieces[0].key].rate, 0.0

    def fitted() -> Iterator[tuple[int, Floats]]:
        for cue, piece in zip(cues, pieces, strict=True):
            for warning in info[piece.key].warnings:
                report(f"cue {cue.number}: {warning}")
            samples = _trimmed(np.concatenate(list(job.store.samples(piece.key))), rate)
            room = cue.end - cue.start
            if (speed := min(len(samples) / max(room * rate, 1), max_speed)) > 1:
                samples = np.concatenate([samples[:0], *change_tempo([samples], rate, speed)])
            if (overrun := len(samples) / rate - room) > _TOLERANCE_SECONDS:
                report(f"cue {cue.number} overruns by {overrun:.2f} s; shorten it, or raise --max-speed")
            yield round(cue.start * rate), samples

    with saving(out, long_format_for(out)) as write:
        for samples in _mixed(fitted(), round(max(cue.end for cue in cues) * rate), rate):
            write(Audio(soft_limit(samples), rate))
            seconds += len(samples) / rate
    job.store.keep_only(info)
    return seconds


def _trimmed(samples: Floats, rate: int) -> Floats:
    level = np.abs(samples).reshape(len(samples), -1).max(axis=1)
    first, last = np.flatnonzero(level >= _SILENCE * level.max())[[0, -1]]
    kept = samples[max(0, first - round(_LEAD_SECONDS * rate)) : last + round(_TAIL_SECONDS * rate)]
    return fade(kept, *2 * [round(_FADE_SECONDS * rate)])


def _mixed(positioned: Iterable[tuple[int, Floats]], length: int, block: int) -> Iterator[Floats]:
    """Speech that overlaps is added, so that no cue is late and none is cut."""
    position = 0
    pending: Floats = np.zeros(0, np.float32)  # what has been mixed from `position` on

    def until(stop: int) -> Iterator[Floats]:
        nonlocal position, pending
        while (count := min(block, stop - position)) > 0:
            yield _padded(pending[:count], count)
            position, pending = position + count, pending[count:]

    for start, samples in positioned:
        pending = pending.reshape(len(pending), *samples.shape[1:])
        yield from until(start)
        size = max(len(pending), len(samples))
        pending = _padded(pending, size) + _padded(samples, size)
    yield from until(max(length, position + len(pending)))


def _padded(samples: Floats, length: int) -> Floats:
    return np.concatenate([samples, np.zeros((length - len(samples), *samples.shape[1:]), np.float32)])
