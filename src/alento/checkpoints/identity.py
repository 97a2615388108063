"""Names a set of model files by their content."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from alento.errors import InputError, ModelError
from alento.files import atomic_write, cache_folder, checksum, sha256_of


def identify(paths: Iterable[Path]) -> str:
    return hashlib.sha256("".join(map(file_sha256, paths)).encode()).hexdigest()[:20]


def file_version(path: Path) -> tuple[Path, int, int, int, int]:
    """Changes whenever the file does."""
    stat = path.stat()
    return path.resolve(), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def file_sha256(path: Path) -> str:
    """Hashing the weights takes seconds, so the answer is remembered until the file changes."""
    try:
        memo = cache_folder() / "hashes" / hashlib.sha256(repr(file_version(path)).encode()).hexdigest()
        digest, _, check = (memo.read_text("ascii", "replace") if memo.exists() else "").partition(" ")
        if check == checksum(digest.encode()):
            return digest
        digest = sha256_of(path)
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}; download the model again") from error
    with suppress(OSError, InputError):  # a cache that cannot be written is reported by the first build
        memo.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(memo) as out:
            out.write(f"{digest} {checksum(digest.encode())}".encode())
    return digest
