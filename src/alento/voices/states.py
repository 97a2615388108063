"""A saved voice's prompt state, kept on disk so that a new process starts speaking sooner.

It is derived from the voice, so it stays in the voices' folder and goes when the voice does. It is only a cache:
if it cannot be written, or is damaged or out of date, it is worked out again.
"""

import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from alento.errors import InputError
from alento.files import atomic_write
from alento.voices.contents import Arrays


def load_state(voice_path: Path, key: str) -> Arrays | None:
    """The arrays that were saved under `key`. The zip format's checksums catch damage."""
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile), np.load(_path(voice_path)) as saved:
        if str(saved["key"]) == key:
            return {name: saved[name] for name in saved if name != "key"}
    return None


def save_state(voice_path: Path, key: str, arrays: Arrays) -> None:
    """It takes the place of the voice's earlier state, so there is at most one for each voice."""
    with suppress(OSError, InputError):
        if voice_path.exists():
            _path(voice_path).parent.mkdir(exist_ok=True)
            with atomic_write(_path(voice_path), private=True) as file:
                np.savez(file, key=np.array(key), **arrays)  # type: ignore[arg-type]


def delete_state(voice_path: Path) -> None:
    for path in [_path(voice_path), *_path(voice_path).parent.glob(".*.partial")]:  # which a killed writer leaves
        path.unlink(missing_ok=True)


def _path(voice_path: Path) -> Path:
    return voice_path.parent / ".states" / f"{voice_path.stem}.npz"
