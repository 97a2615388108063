"""Reads the text that users bring in files."""

from pathlib import Path
from typing import BinaryIO

import webencodings

from alento.errors import InputError

MAX_TEXT_BYTES = 20 << 20


def read_text(file: BinaryIO, name: str, encoding: str = "utf-8") -> str:
    """A byte-order mark outranks `encoding`."""
    data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_TEXT_BYTES >> 20} MB; split it")
    try:
        text: str = webencodings.decode(data, encoding, "strict")[0]
    except LookupError as error:
        raise InputError(f"there is no encoding {encoding!r}; give one such as utf-8 or cp1252") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not {encoding.upper()} text; save it again with the encoding UTF-8") from error
    if "\0" in text:
        raise InputError(f"{name} is not UTF-8 text (it has null bytes); save it again with the encoding UTF-8")
    return text


def read_text_file(path: Path, encoding: str = "utf-8") -> str:
    try:
        with path.open("rb") as file:
            return read_text(file, str(path), encoding)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
