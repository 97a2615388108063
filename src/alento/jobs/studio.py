"""Where a piece is made: in the job's own process, in a helper, or on a cluster's worker."""

import io
import threading
from pathlib import Path

from alento.audio.encode import FORMATS, encoder
from alento.audio.loudness import LoudnessMeter
from alento.caching import LruCache
from alento.checkpoints.identity import identify
from alento.errors import ModelError
from alento.families.protocol import Family
from alento.files import atomic_write, cache_folder
from alento.jobs.pieces import Facts, ModelOrder, Piece, packed
from alento.synthesis.loading import FAMILIES, load_family
from alento.synthesis.request import Request
from alento.synthesis.scheduler import SCHEDULER

_loaded: LruCache[Family] = LruCache(len(FAMILIES))
_loading = threading.Lock()


class MissingModel(ModelError):
    """This machine has no copy of a local model."""


def make(piece: Piece, family: Family | None = None) -> bytes:
    model, voice = piece.performer.model, piece.performer.voice
    if family is None:
        with _loading:
            family = _loaded.get(model, lambda: load_family(find(model), model.runtime))
        if identify(family.files(voice)) != model.identity:
            raise ModelError(f"a worker's copy of {model.source} differs from this machine's; download both again")
    warnings: list[str] = []
    narrator = Request(family, voice, piece.text, piece.options, streaming=False, report=warnings.append)
    audio, meter, length = io.BytesIO(), LoudnessMeter(narrator.sample_rate), 0
    with encoder(audio, FORMATS["flac"]) as write:
        for chunk in SCHEDULER.stream(narrator):
            write(chunk.samples, chunk.sample_rate)
            meter.add(chunk.samples)
            length += len(chunk.samples)
    return packed(
        Facts(narrator.sample_rate, narrator.options.channels, length, meter.lufs, warnings), audio.getvalue()
    )


def receive(model: ModelOrder, name: str, data: bytes) -> None:
    """One file of a local model, which is kept in the cache."""
    (path := _copy_of(model) / name).parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as file:
        file.write(data)


def home_of(source: Path) -> Path:
    return source.parent if source.is_file() else source


def _copy_of(model: ModelOrder) -> Path:
    return cache_folder() / "received" / model.identity


def find(model: ModelOrder) -> str:
    if not model.files:
        return model.source
    for home in (home_of(Path(model.source)), _copy_of(model)):
        files = [home / name for name in model.files]
        if all(file.is_file() for file in files) and identify(files) == model.identity:
            return str(next((file for file in files if file.suffix.lower() == ".gguf"), home))
    raise MissingModel(f"a worker has no copy of {model.source}, or it changed during the job; run the job again")
