"""A packaged voice: a speaker embedding and, optionally, a recording's codes, as text files."""

import io
from pathlib import Path

import numpy as np

from alento.arrays import Array
from alento.errors import InputError
from alento.files import atomic_write
from alento.text.files import read_text_file
from alento.voices.contents import Packaged

CODES_FILE, EMBEDDING_FILE = "ref_codes.txt", "speaker.emb.txt"


def read_packaged(path: Path, name: str | None = None) -> Packaged:
    """From a folder, or from an embedding's file alone."""
    embedding_file, codes_file = (path / EMBEDDING_FILE, path / CODES_FILE) if path.is_dir() else (path, None)
    if not embedding_file.exists():
        raise InputError(f"{path} is not a packaged voice; such a folder holds {EMBEDDING_FILE} and {CODES_FILE}")
    embedding = parse_embedding(read_text_file(embedding_file), str(embedding_file))
    codes = parse_codes(read_text_file(codes_file), str(codes_file)) if codes_file and codes_file.exists() else None
    return Packaged(name or path.resolve().name, embedding, codes)


def write_packaged(voice: Packaged, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with atomic_write(folder / EMBEDDING_FILE, private=True) as file:
        np.savetxt(file, voice.embedding[None], fmt="%.9g", delimiter=",")
    if voice.codes is None:
        (folder / CODES_FILE).unlink(missing_ok=True)  # or it would be taken for this voice's
        return
    with atomic_write(folder / CODES_FILE, private=True) as file:
        np.savetxt(file, voice.codes, fmt="%d")


def parse_embedding(text: str, source: str) -> Array:
    embedding = _numbers(text, source, np.float32).ravel()
    if not np.isfinite(embedding).all() or not embedding.any():
        raise InputError(f"{source} is all zeros or not finite, which is no one's voice; make it again")
    return embedding


def parse_codes(text: str, source: str) -> Array:
    return _numbers(text, source, np.int64)


def _numbers(text: str, source: str, dtype: type) -> Array:
    if not text.strip():
        raise InputError(f"{source} is empty; make it again")
    try:
        return np.loadtxt(io.StringIO(text.replace(",", " "), newline=None), dtype, ndmin=2)
    except ValueError as error:
        raise InputError(
            f"{source} is not a table of numbers ({str(error).partition(';')[0]}); make it again"
        ) from error
