"""Reads the text that users bring in files."""

from pathlib import Path
from typing import BinaryIO

from alento.errors import InputError

MAX_TEXT_BYTES = 20 << 20


def read_text(file: BinaryIO, name: str) -> str:
    data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_TEXT_BYTES >> 20} MB; split it")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text; save it again with the encoding UTF-8") from error
    if "\0" in text:
        raise InputError(f"{name} is not UTF-8 text (it may be UTF-16); save it again with the encoding UTF-8")
    return text


def read_text_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return read_text(file, str(path))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
