"""The `.voice` file, whose format docs/voice-file.md gives."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any, BinaryIO

import numpy as np

from alento.errors import InputError
from alento.files import atomic_write
from alento.voices.contents import MAX_RECORDING_BYTES, Arrays, Contents, Packaged, Preset, Recording, Source

SUFFIX = ".voice"
ZIP_SIGNATURE = b"PK\x03\x04"
FORMAT, VERSION = "alento-voice", 1

_MANIFEST = "manifest.json"
_MAX_MANIFEST_BYTES = 1 << 20
_MAX_ARRAY_BYTES = 4 << 20
_MAX_ARRAYS = 8  # in one derived entry
_MAX_DERIVED = 8  # the newest are kept
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, AttributeError, RuntimeError)


def is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() == SUFFIX or file.read(4) == ZIP_SIGNATURE


def write_archive(contents: Contents, path: Path) -> None:
    members: dict[str, bytes] = {}

    def add_arrays(folder: str, arrays: Arrays) -> dict[str, str]:
        for name, array in arrays.items():
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            members[f"{folder}/{name}.npy"] = buffer.getvalue()
        return {name: f"{folder}/{name}.npy" for name in arrays}

    match contents.source:
        case Recording(name, data) as recording:
            member = "recording" + "".join(re.findall(r"^\.[A-Za-z0-9]{1,8}$", PurePath(name).suffix))
            members[member] = data
            source: dict[str, Any] = {"kind": "recording", "file": member, "name": name, "sha256": recording.sha256}
        case Preset(family, name):
            source = {"kind": "preset", "family": family, "name": name}
        case Packaged(name, embedding, codes):
            arrays = {"embedding": embedding} | ({} if codes is None else {"codes": codes})
            source = {"kind": "packaged", "name": name, "arrays": add_arrays("packaged", arrays)}
    newest = list(contents.derived.items())[-_MAX_DERIVED:]
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "source": source,
        "language": contents.language,
        "ref_seconds": contents.ref_seconds,
        "denoise": contents.denoise,
        "derived": {key: add_arrays(f"derived/{index}", arrays) for index, (key, arrays) in enumerate(newest)},
    }
    with atomic_write(path, private=True) as file, zipfile.ZipFile(file, "w") as archive:
        for name, data in {_MANIFEST: json.dumps(manifest, indent=1).encode(), **members}.items():
            archive.writestr(zipfile.ZipInfo(name), data)


def read_archive(file: Path | BinaryIO, name: str | None = None) -> Contents:
    with _opened(file, name or str(file)) as (archive, manifest):
        return Contents(
            _source(archive, manifest["source"]),
            _checked(manifest["language"], str | None),
            _checked(manifest["ref_seconds"], float | int | None),
            _checked(manifest["denoise"], bool),
            _derived(archive, manifest),
        )


def read_language(path: Path) -> str | None:
    """Without reading the recording."""
    with _opened(path, str(path)) as (_, manifest):
        language: str | None = _checked(manifest["language"], str | None)
        return language


@contextmanager
def _opened(file: Path | BinaryIO, name: str) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = json.loads(_member(archive, _MANIFEST, _MAX_MANIFEST_BYTES))
            if manifest["format"] != FORMAT:
                raise ValueError("it is some other zip file")
            if manifest["version"] <= VERSION:
                yield archive, manifest
                return
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from error
    except _DAMAGE as error:
        remedy = "restore it from a backup, or unzip it to recover the recording"
        raise InputError(f"{name} is damaged, or is not a voice file ({error}); {remedy}") from error
    raise InputError(f"{name} was written by a newer Alento; upgrade Alento to open it")


def _checked(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"its manifest holds {value!r} where that makes no sense")
    return value


def _member(archive: zipfile.ZipFile, name: str, max_bytes: int) -> bytes:
    if archive.getinfo(name).file_size > max_bytes:
        raise ValueError(f"{name} is too large")
    with archive.open(name) as member:
        return member.read(max_bytes)


def _source(archive: zipfile.ZipFile, source: dict[str, Any]) -> Source:
    if source["kind"] == "packaged":
        arrays = _arrays(archive, source["arrays"])
        codes = arrays["codes"].astype(np.int64) if "codes" in arrays else None
        return Packaged(_checked(source["name"], str), arrays["embedding"].astype(np.float32), codes)
    if source["kind"] == "preset":
        return Preset(_checked(source["family"], str), _checked(source["name"], str))
    recording = Recording(_checked(source["name"], str), _member(archive, source["file"], MAX_RECORDING_BYTES))
    if recording.sha256 != source["sha256"]:
        raise ValueError("the recording is not the one that was saved")
    return recording


def _arrays(archive: zipfile.ZipFile, members: dict[str, str]) -> Arrays:
    return {
        name: np.load(io.BytesIO(_member(archive, member, _MAX_ARRAY_BYTES)), allow_pickle=False)
        for name, member in list(members.items())[:_MAX_ARRAYS]
    }


def _derived(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> dict[str, Arrays]:
    """Whatever is still whole. The rest will be made again from the source."""
    derived = {}
    with suppress(*_DAMAGE):
        for key, members in list(manifest["derived"].items())[-_MAX_DERIVED:]:
            with suppress(*_DAMAGE, MemoryError):
                derived[key] = _arrays(archive, members)
    return derived
