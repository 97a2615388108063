"""The speech that a recipe names, listed without reading or making any audio yet."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch

from alento.arrays import Floats
from alento.audio.decode import decode_mono
from alento.errors import InputError, Report
from alento.model import Model, load
from alento.training.data.corpora import read_corpus
from alento.training.recipes.schema import SLOT, Corpus, RecordedCorpus, SyntheticCorpus

_MAX_FILE_BYTES = 200 << 20
_DRAWS_PER_SENTENCE = 50  # before the templates count as used up


@dataclass(frozen=True, slots=True)
class Source:
    name: str  # for messages
    text: str  # as written
    speaker: str
    corpus: Corpus
    read: Callable[[float], tuple[Floats, int]]  # from a limit in seconds to mono samples and their rate


def recorded_sources(corpus: RecordedCorpus, report: Report) -> Iterator[Source]:
    for one in read_corpus(corpus.layout, Path(corpus.path).expanduser(), report):
        yield Source(str(one.audio), one.text, f"{corpus.name}/{one.speaker}", corpus, partial(_decode, one.audio))


def synthetic_sources(corpus: SyntheticCorpus, rng: np.random.Generator) -> Iterator[Source]:
    """The voices take turns, and no sentence is said twice."""
    for number, text in enumerate(_sentences(corpus, rng)):
        voice = corpus.voices[number % len(corpus.voices)]
        yield Source(repr(text), text, voice, corpus, partial(_say, text, voice, int(rng.integers(2**63))))


def check_voices(corpus: SyntheticCorpus) -> None:
    for voice in corpus.voices:
        _stock().voice(voice)


def _sentences(corpus: SyntheticCorpus, rng: np.random.Generator) -> list[str]:
    def pick(phrases: list[str]) -> str:
        return phrases[rng.integers(len(phrases))]

    found: dict[str, None] = {}
    for _ in range(_DRAWS_PER_SENTENCE * corpus.clips):
        sentence = SLOT.sub(lambda slot: pick(corpus.slots[slot[1]]), pick(corpus.templates))
        found[sentence[0].upper() + sentence[1:]] = None
        if len(found) == corpus.clips:
            return list(found)
    raise InputError(f"the templates of {corpus.name} give only {len(found):,} sentences; add some, or lower clips")


def _decode(path: Path, max_seconds: float) -> tuple[Floats, int]:
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise InputError(f"it is over the limit of {_MAX_FILE_BYTES >> 20} MB; cut it into sentences")
        return decode_mono(path.read_bytes(), "it", max_seconds)
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}") from error


def _say(text: str, voice: str, seed: int, max_seconds: float) -> tuple[Floats, int]:
    audio = _stock().speak(text, voice, seed=seed)
    return audio.samples[: round(max_seconds * audio.sample_rate)], audio.sample_rate


@cache
def _stock() -> Model:
    """With PyTorch's number of threads, which `torchrun` lowers so that its processes share the cores."""
    return load("stock", threads=torch.get_num_threads())
