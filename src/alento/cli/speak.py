"""`alento speak`."""

import argparse
import io
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

from alento import casting
from alento.audio.audio import Audio, save_chunks
from alento.audio.encode import FORMATS, encoder, format_for
from alento.cli import arguments as shared
from alento.cli.console import ProgressLine, say
from alento.errors import InputError
from alento.synthesis.request import Request
from alento.synthesis.scheduler import SCHEDULER
from alento.text.words import checked


def register(commands: "shared.Commands") -> None:
    parser = commands.add_parser("speak", help="say a text", description="Say a text, aloud or into a file.")
    shared.add_text_arguments(parser)
    shared.add_speaking_arguments(parser)
    parser.add_argument("--out", metavar="FILE", help=f"{', '.join(FORMATS)}; or - for WAV on standard output")
    parser.add_argument("--stream", action="store_true", help="start at once, as playing aloud always does")
    parser.add_argument("--metrics", action="store_true", help="report the engine and the speed")
    shared.add_model_arguments(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    options = shared.options(arguments)
    voice_settings = {name: options.pop(name, None) for name in casting.VOICE_SETTINGS}
    text = "".join(checked(shared.given_text(arguments)))
    deliver = _destination(arguments)
    arguments.language = options["language"]  # which --set can give too
    family, source = shared.load_for_voice(arguments, arguments.voice, text)
    voice = casting.cast(family, source, language=options["language"] if source is None else None, **voice_settings)
    live = arguments.stream or arguments.out is None
    progress, timing = ProgressLine(), _Timing()
    request = Request(family, voice, text, options, streaming=live, progress=progress.segments)
    with closing(SCHEDULER.stream(request)) as chunks:
        try:
            deliver(timing.watch(chunks, progress))
        finally:
            progress.clear()
    if arguments.metrics:
        say(f"model {family.name}, engine {family.engine_label}, precision {family.precision_label}, {timing}")


def _destination(arguments: argparse.Namespace) -> Callable[[Iterable[Audio]], None]:
    """Checked before the model loads, so that a mistake costs no wait."""
    if arguments.out is None:
        from alento.audio.playback import Speakers

        return Speakers().play
    if arguments.out == "-":
        if sys.stdout.isatty():
            raise InputError("standard output is a terminal; pipe it to a player, or use --out FILE")
        return partial(_to_standard_output, arguments.stream)
    path = Path(arguments.out).expanduser()
    format_for(path)
    shared.protect_recording(arguments.voice, path)
    return partial(save_chunks, path=path)


class _Pipe:
    """Standard output with no way to seek, which would go wrong in a file opened for appending."""

    def write(self, data: bytes) -> int:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return len(data)


def _to_standard_output(live: bool, chunks: Iterable[Audio]) -> None:
    """A live WAV cannot know its length, and says so in its header. Any other has the true one."""
    whole = io.BytesIO()
    with encoder(cast(BinaryIO, _Pipe()) if live else whole, FORMATS["wav"]) as write:
        for chunk in chunks:
            write(chunk.samples, chunk.sample_rate)
    sys.stdout.buffer.write(whole.getbuffer())


@dataclass
class _Timing:
    """In seconds. Time spent waiting for the speakers or the disk does not count."""

    audio: float = 0.0
    work: float = 0.0
    to_first_audio: float = 0.0

    def watch(self, chunks: Iterable[Audio], progress: ProgressLine) -> Iterator[Audio]:
        started = time.perf_counter()
        for chunk in chunks:
            self.work += time.perf_counter() - started
            self.to_first_audio = self.to_first_audio or self.work
            self.audio += chunk.duration
            progress.add_speech(chunk.duration)
            yield chunk
            started = time.perf_counter()

    def __str__(self) -> str:
        return (
            f"{self.audio:.2f} s of audio, real-time factor {self.work / self.audio:.3f}, "
            f"first audio after {self.to_first_audio * 1000:.0f} ms"
        )
