"""From corpora to shards of clips at the model's rate and level. A bad clip is reported and skipped."""

import math
import shutil
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from alento.audio.audio import Audio
from alento.audio.levels import gain
from alento.audio.resample import resample
from alento.errors import InputError
from alento.evaluation.words import words_of
from alento.families.sopro import clip
from alento.families.sopro.config import Config
from alento.files import atomic_write, checksum
from alento.text.passages import spoken_words
from alento.training.context import HELD_OUT, TRAINING, Context
from alento.training.data.batching import groups
from alento.training.data.dataset import Label, Row, stored_samples
from alento.training.data.sources import Source, recorded_sources, synthetic_sources
from alento.training.models.audio import max_tokens
from alento.training.models.checkpoint import PartialCheckpoint
from alento.training.recipes.schema import RecordedCorpus, SyntheticCorpus
from alento.training.scoring import Figures, score_audio, write_held_out_list

_SPEAKER_RUN = 8  # clips of one speaker that stay together, so that each has references in its shard
_MIN_SECONDS = 0.3
_SILENT_DB = -60.0  # of the peak
_MAX_LETTERS_PER_SECOND = 35  # people say about 13


def train(context: Context, checkpoint: PartialCheckpoint) -> PartialCheckpoint:
    data = context.recipe.data
    corpora = [(corpus, _shuffled(context, _sources(context, corpus))) for corpus in data.corpora]
    held_out = [source for corpus, sources in corpora for source in sources[: corpus.held_out]]
    unseen = {tuple(words_of(source.text)) for source in held_out}
    rest = [source for _, sources in corpora for source in sources if tuple(words_of(source.text)) not in unseen]
    _discard_outdated_shards(context, held_out + rest)
    for split, sources in {HELD_OUT: held_out, TRAINING: _shuffled(context, rest)}.items():
        _build(context, split, groups(sources, data.shard_clips), checkpoint.config)
    if context.processes.is_first:
        write_held_out_list(context, checkpoint.config.sample_rate)
    return checkpoint


def score(context: Context, checkpoint: PartialCheckpoint) -> Figures:
    """The recordings' own word error, which is about the lowest that a model can reach."""
    config = checkpoint.config
    tokens = sum(example.label.length for example in context.clips().examples())
    recordings = [Audio(example.samples, config.sample_rate) for example in context.clips(HELD_OUT).examples()]
    size = {"clips": len(context.clips()), "hours": tokens * config.token_samples / config.sample_rate / 3600}
    return size | score_audio(context, recordings, "recordings")


def _sources(context: Context, corpus: RecordedCorpus | SyntheticCorpus) -> list[Source]:
    if isinstance(corpus, SyntheticCorpus):
        return list(synthetic_sources(corpus, context.rng(corpus.name)))
    return list(recorded_sources(corpus, context.console.warn if context.processes.is_first else lambda _: None))


def _shuffled(context: Context, sources: Sequence[Source]) -> list[Source]:
    rng, speakers = context.rng("order"), dict[str, list[Source]]()
    for index in rng.permutation(len(sources)):
        speakers.setdefault(sources[index].speaker, []).append(sources[index])
    runs = [run for own in speakers.values() for run in groups(own, _SPEAKER_RUN)]
    return list(chain.from_iterable(runs[index] for index in rng.permutation(len(runs))))


def _discard_outdated_shards(context: Context, sources: Sequence[Source]) -> None:
    """People stop this stage to fix the rows that it reports, and every clip then belongs in another shard."""
    path = context.folder / "sources.checksum"
    listed = checksum("".join(f"{source.name}\t{source.text}\n" for source in sources).encode(errors="replace"))
    if context.processes.is_first and not (path.exists() and path.read_text() == listed):
        for split in (TRAINING, HELD_OUT):
            shutil.rmtree(context.folder / split, ignore_errors=True)
        with atomic_write(path) as file:
            file.write(listed.encode())
    context.processes.barrier()


def _build(context: Context, split: str, shards: Sequence[Sequence[Source]], config: Config) -> None:
    def rows(index: int) -> Iterator[Row]:
        for source in shards[index]:
            try:
                yield _row(source, config, context.recipe.data.max_seconds)
            except InputError as error:
                context.console.warn(f"skipped {source.name}: {error}")

    if not len(context.build_dataset(split, len(shards), rows)):
        raise InputError(f"no {split} clip can be used; add clips or lower held_out, and delete {context.folder}")


def _row(source: Source, config: Config, max_seconds: float) -> Row:
    text = " ".join(spoken_words(source.text, source.corpus.language).split())
    samples, rate = source.read(max_seconds + 1)
    seconds, letters = len(samples) / rate, sum(map(str.isalnum, text))
    if not letters:
        raise InputError("its transcript has no words; write what is said")
    if seconds > max_seconds:
        raise InputError(f"it is longer than {max_seconds:g} s; cut it into sentences")
    if seconds < _MIN_SECONDS or np.abs(samples).max() < gain(_SILENT_DB):
        raise InputError(f"it is silent, or shorter than {_MIN_SECONDS} s; record it again")
    if letters > _MAX_LETTERS_PER_SECOND * seconds:
        raise InputError(f"nobody says {letters} letters in {seconds:.1f} s; check that the transcript belongs to it")
    samples, _ = clip.level(resample(samples, rate, config.sample_rate).clip(-1, 1), config.sample_rate)
    length = min(math.ceil(len(samples) / config.token_samples), max_tokens(config))
    samples = np.pad(samples, (0, config.token_samples), "reflect")[: length * config.token_samples]
    label = Label(text, source.corpus.language, source.speaker, source.corpus.name, length)
    return label, {"samples": stored_samples(samples)}
