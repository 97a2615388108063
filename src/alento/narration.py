"""The one pipeline: text, segments, the family's takes, the guard, seams, then speed."""

import textwrap
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace

import numpy as np

from alento.arrays import Floats
from alento.audio.audio import Audio
from alento.audio.seams import Seams
from alento.audio.tempo import change_tempo
from alento.errors import AlentoWarning, InputError
from alento.families.contract import Narrator, Segment, Take
from alento.text.fragments import passages

Progress = Callable[[int, int], object]  # segments done, and segments known so far

_SILENCE_SECONDS = 0.1


def narrate(
    narrator: Narrator, text: str | Iterable[str], live: bool, progress: Progress | None = None
) -> Generator[Audio, None, None]:
    """A string is checked before this returns. Closing the generator ends the work."""
    if not isinstance(text, Iterable) or isinstance(text, bytes):
        raise InputError(f"the text must be a string or strings, not {type(text).__name__}")
    groups: Iterable[list[Segment]] = _segments(narrator, text)
    if isinstance(text, str):
        groups = list(groups)
    rate = narrator.sample_rate
    pieces = change_tempo(_speech(narrator, groups, live, progress), rate, narrator.options.speed)
    return (Audio(samples.clip(-1, 1), rate) for samples in pieces)


def _segments(narrator: Narrator, text: str | Iterable[str]) -> Iterator[list[Segment]]:
    first = True
    for segments in filter(None, map(narrator.split, passages(text))):
        segments[0] = replace(segments[0], first=first)
        segments[-1] = replace(segments[-1], last=True)
        first = False
        yield segments
    if first:
        raise InputError("there is no text to speak; type some words")


def _speech(
    narrator: Narrator, groups: Iterable[list[Segment]], live: bool, progress: Progress | None
) -> Iterator[Floats]:
    seeds = np.random.SeedSequence(narrator.options.seed)
    seams = Seams(narrator.sample_rate)
    done = known = spoken = 0
    for segments in groups:
        known += len(segments)
        for segment in segments:
            if progress:
                progress(done, known)
            attempts = seeds.spawn(1)[0].spawn(narrator.options.attempts)
            takes = (narrator.take(segment, np.random.default_rng(seed)) for seed in attempts)
            take = next(takes) if live else _best(takes)  # a stream cannot take back what it has sent
            for samples in seams.join(take.audio(), 0 if segment.first else segment.pause):
                if len(samples):
                    spoken += len(samples)
                    yield samples
            if fault := take.fault():
                quoted = textwrap.shorten(segment.text, 60, placeholder="...")
                warnings.warn(f"the speech for {quoted!r} {fault.description}", AlentoWarning, stacklevel=2)
            done += 1
    if not spoken:
        yield np.zeros(round(_SILENCE_SECONDS * narrator.sample_rate), np.float32)


def _best(takes: Iterable[Take]) -> Take:
    """The first take with no fault, else the least bad."""
    faulty = []
    for take in takes:
        if (fault := take.fault()) is None:
            return take
        faulty.append((fault.severity, take))
    return min(faulty, key=lambda judged: judged[0])[1]
