"""The one pipeline: text, segments, the family's takes, the guard, seams, then speed."""

import textwrap
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from alento.arrays import Floats
from alento.audio.audio import Audio
from alento.audio.seams import Seams
from alento.audio.tempo import change_tempo
from alento.errors import Report, warn
from alento.families.contract import Narrator, Segment, Take
from alento.text.passages import Passage, Reader, verbatim_passages
from alento.text.pronunciations import Pronunciations

Progress = Callable[[int, int], object]  # segments done, and segments known so far

_NOTHING_TO_SAY_SECONDS = 0.1
_FEW_WORDS, _FEW_CHARACTERS = 4, 60  # a stream holds a segment this short until it has passed the guard


def narrate(
    narrator: Narrator, text: str | Iterable[str], live: bool, progress: Progress | None = None, report: Report = warn
) -> Generator[Audio, None, None]:
    """A string is checked before this returns. Closing the generator ends the work."""
    options, rate = narrator.options, narrator.sample_rate
    if options.rewrites_text:
        reader = Reader(narrator.language, narrator.languages, Pronunciations(options.pronunciations or {}), report)
        passages: Iterable[Passage] = reader.passages(text)
    else:
        passages = verbatim_passages(text, narrator.language)
    if isinstance(text, str | bytes) or not isinstance(text, Iterable):
        passages = list(passages)
    pieces = change_tempo(_Performance(narrator, live, progress, report).of(passages), rate, options.speed)
    return (Audio(samples, rate) for samples in map(_within_range, pieces))


def _within_range(samples: Floats) -> Floats:
    return np.nan_to_num(samples, nan=0, posinf=0, neginf=0).clip(-1, 1)


@dataclass
class _Performance:
    narrator: Narrator
    live: bool
    progress: Progress | None
    report: Report
    done: int = field(default=0, init=False)  # segments

    def of(self, passages: Iterable[Passage]) -> Iterator[Floats]:
        options, silent = self.narrator.options, True
        seeds, seams = np.random.SeedSequence(options.seed), Seams(self.narrator.sample_rate)
        for passage in passages:
            if passage.silence:
                silent = False
                yield from self._silence(passage.silence * options.speed)  # which the change of speed undoes
            for segment in self._segments(passage):
                take = self._take(segment, seeds.spawn(1)[0])
                for samples in filter(len, seams.join(take.audio(), segment.pause)):
                    silent = False
                    yield samples
                if fault := take.fault():
                    quoted = textwrap.shorten(segment.text[:200], 60, placeholder="...")
                    self.report(f"the speech for {quoted!r} {fault.description}")
        if silent:
            yield from self._silence(_NOTHING_TO_SAY_SECONDS * options.speed)

    def _segments(self, passage: Passage) -> Iterator[Segment]:
        segments = self.narrator.split(passage.text) if passage.text else []
        known = self.done + len(segments)
        for index, segment in enumerate(segments):
            if self.progress:
                self.progress(self.done, known)
            first, last = self.done == 0, index + 1 == len(segments)
            pause = segment.pause if index else 0 if first or passage.silence else passage.pause
            yield replace(segment, language=passage.language, pause=pause, first=first, last=last)
            self.done += 1

    def _take(self, segment: Segment, seeds: np.random.SeedSequence) -> Take:
        attempts = seeds.spawn(self.narrator.options.attempts)
        takes = (self.narrator.take(segment, np.random.default_rng(seed)) for seed in attempts)
        is_short = len(segment.text) <= _FEW_CHARACTERS and len(segment.text.split()) <= _FEW_WORDS
        if len(attempts) == 1 or (self.live and not is_short):  # a stream cannot take back what it has sent
            return next(takes)
        return _best(takes)

    def _silence(self, seconds: float) -> Iterator[Floats]:
        rate, channels = self.narrator.sample_rate, self.narrator.options.channels
        length = max(1, round(seconds * rate))
        for start in range(0, length, rate):
            count = min(rate, length - start)
            yield np.zeros(count if channels == 1 else (count, channels), np.float32)


def _best(takes: Iterable[Take]) -> Take:
    """The first take with no fault, else the least bad."""
    faulty = []
    for take in takes:
        if (fault := take.fault()) is None:
            return take
        faulty.append((fault.severity, take))
    return min(faulty, key=lambda judged: judged[0])[1]
