"""Plays speech while the rest of it is still being made."""

import threading
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain

from alento.audio.audio import Audio
from alento.errors import InputError

_BLOCK_SECONDS = 0.05  # how long Ctrl-C may take to silence the speakers
_CHUNKS_AHEAD = 16  # bounds the memory that a long text takes


class Speakers:
    def __init__(self) -> None:
        try:
            import sounddevice
        except OSError as error:
            raise _no_speakers("PortAudio is missing; on Debian it is libportaudio2") from error
        try:
            sounddevice.query_devices(kind="output")
        except sounddevice.PortAudioError as error:
            raise _no_speakers("no output device was found") from error
        self._library = sounddevice

    def play(self, chunks: Iterable[Audio]) -> None:
        chunks = iter(chunks)
        first = next(chunks)
        block = round(_BLOCK_SECONDS * first.sample_rate)
        stopped = threading.Event()

        def write(chunk: Audio) -> None:
            for start in range(0, len(chunk.samples), block):
                if not stopped.is_set():
                    stream.write(chunk.samples[start : start + block])

        queued: deque[Future[None]] = deque()
        settings = {"samplerate": first.sample_rate, "channels": first.samples.ndim, "dtype": "float32"}
        try:
            with self._library.OutputStream(**settings) as stream, ThreadPoolExecutor(1) as player:
                try:
                    for chunk in chain([first], chunks):
                        queued.append(player.submit(write, chunk))
                        if len(queued) > _CHUNKS_AHEAD:
                            queued.popleft().result()
                    for written in queued:
                        written.result()
                finally:
                    stopped.set()
        except self._library.PortAudioError as error:
            raise _no_speakers(str(error)) from error


def _no_speakers(cause: str) -> InputError:
    return InputError(f"there are no speakers to play on ({cause}); write a file with --out FILE")
