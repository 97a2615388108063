"""The voice that users hold."""

import os
from pathlib import Path

from alento.errors import InputError
from alento.voices.archive import SUFFIX, write_archive
from alento.voices.contents import Contents


class Voice:
    """Someone's voice, from `Model.voice`. One made from a recording works with every model that clones."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents

    def __repr__(self) -> str:
        return f"<Voice {self._contents.source.name!r}>"

    @property
    def language(self) -> str | None:
        """The language that the voice speaks unless a request names another."""
        return self._contents.language

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a `.voice` file, which holds the original recording byte for byte."""
        if Path(path).suffix.lower() != SUFFIX:  # so that a slip cannot overwrite the recording itself
            raise InputError(f"cannot save a voice as {path}; end the name in {SUFFIX}")
        write_archive(self._contents, Path(path))


def contents_of(voice: Voice) -> Contents:
    return voice._contents
