"""Encode speech for a response."""

import tempfile
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from typing import BinaryIO, cast

from alento.audio.audio import Audio
from alento.audio.encode import FORMATS, encoder
from alento.server.errors import ApiError

PCM_RATE = 24_000  # raw samples cannot say their rate, so clients assume this one, and one channel
MEDIA_TYPES = {
    "mp3": "audio/mpeg",
    "opus": "audio/ogg",
    "aac": "audio/aac",
    "flac": "audio/flac",
    "wav": "audio/wav",
    "pcm": "audio/pcm",
}

_MAX_WHOLE_BYTES = 2 << 30
_IN_MEMORY_BYTES, _BLOCK_BYTES = 8 << 20, 1 << 20


class _AppendOnlyBuffer:
    """A sink that cannot seek, so that nothing written is ever changed."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: bytes) -> int:
        self._parts.append(bytes(data))
        return len(data)

    def drain(self) -> Iterator[bytes]:
        """Remove and yield what has been written since the last call, if anything."""
        parts, self._parts = self._parts, []
        return filter(None, [b"".join(parts)])


def encode_stream(chunks: Generator[Audio, None, None], name: str) -> Generator[bytes, None, None]:
    """Encode audio as it comes, into one stream with one header, whose sizes are placeholders."""
    buffer, is_raw = _AppendOnlyBuffer(), name == "pcm"
    format = replace(FORMATS[name], rate=PCM_RATE) if is_raw else FORMATS[name]
    with closing(chunks), encoder(cast(BinaryIO, buffer), format) as write:
        for chunk in chunks:
            write(chunk.samples.mean(axis=1) if is_raw and chunk.samples.ndim > 1 else chunk.samples, chunk.sample_rate)
            yield from buffer.drain()
    yield from buffer.drain()


class CompleteFile:
    """A file whose header has the true sizes, and so is sent only once it is complete."""

    size = 0  # in bytes, from the first block on

    def encode(self, chunks: Generator[Audio, None, None], name: str) -> Generator[bytes, None, None]:
        with tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES) as file:
            with closing(chunks), encoder(cast(BinaryIO, file), FORMATS[name]) as write:
                for chunk in chunks:
                    write(chunk.samples, chunk.sample_rate)
                    if file.tell() > _MAX_WHOLE_BYTES:
                        raise ApiError(413, f"the audio is over the limit of {_MAX_WHOLE_BYTES >> 30} GB; stream it")
            self.size = file.seek(0, 2)
            file.seek(0)
            yield from iter(lambda: file.read(_BLOCK_BYTES), b"")
