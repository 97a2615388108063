"""Carries out audio.cpp's requests, with its files and its lines on standard output."""

import io
import json
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from alento.arrays import Array
from alento.audio.audio import Audio, saving
from alento.audio.encode import FORMATS
from alento.audiocpp.batches import Request
from alento.audiocpp.options import translate
from alento.audiocpp.session import Session
from alento.audiocpp.voices import assemble, codes_of
from alento.casting import Found, cast, find_stored, no_such_voice
from alento.errors import InputError
from alento.files import atomic_write
from alento.model import Model
from alento.synthesis.loading import load_family
from alento.voices.contents import Contents, Packaged, Recording
from alento.voices.voice import Voice

CODECS = {"pcm16": "pcm_s16le", "pcm24": "pcm_s24le", "float32": "pcm_f32le"}

_CODES = "vieneu_v3_turbo_reference_codes"


@dataclass(frozen=True)
class Outputs:
    file: Path | None
    folder: Path | None
    manifest: Path | None
    sample_format: str
    metrics: bool


class Performer:
    def __init__(self, session: Session, outputs: Outputs) -> None:
        self._defaults, self._outputs = session.defaults, outputs
        self._format = replace(FORMATS["wav"], codec=CODECS[outputs.sample_format])
        self._family = load_family(session.model, session.runtime)
        self._last: tuple[object, Found] | None = None  # a batch mostly keeps one voice, which is then prepared once

    def offline(self, request: Request) -> None:
        self._perform(request, self._outputs.file, self._outputs.folder, "metrics")

    def streaming(self, request: Request) -> None:
        file, folder = self._outputs.file, self._outputs.folder
        with ExitStack() as stack:
            write = stack.enter_context(saving(_placed(file), self._format)) if file else None
            for index, chunk in enumerate(self._speech(request, folder, live=True)):
                if write:
                    write(chunk)
                if folder:
                    self._save(chunk, folder / f"chunk_{index}.wav", f"audio_out[chunk_{index}]")
        if file:
            print(f"audio_out={file}")

    def batch(self, requests: Sequence[Request]) -> None:
        merged, folder = self._outputs.file, self._outputs.folder
        names = [re.sub(rb"[^\w-]", b"_", request.id.encode(errors="replace")).decode() for request in requests]
        if folder and (twice := [name for name, count in Counter(map(str.lower, names)).items() if count > 1]):
            raise InputError(f"two requests would both be written to {twice[0]}.wav; give them different ids")
        listed, chapters, end = [], [], 0
        with ExitStack() as stack:
            write = stack.enter_context(saving(_placed(merged), self._format)) if merged else None
            for index, (request, name) in enumerate(zip(requests, names, strict=True)):
                print(f"request_index={index}\nrequest_id={name}")
                started, file = time.perf_counter(), folder and folder / f"{name}.wav"
                audio = self._perform(request, file, folder and folder / name, f"metrics[{name}]")
                print(f"[TIMING] request.{name}.wall_ms {1000 * (time.perf_counter() - started):g}", flush=True)
                listed.append({"id": request.id} | (_layout(audio) | {"samples": audio.samples.size} if audio else {}))
                if write and audio:
                    write(audio)
                    chapters.append(
                        {"id": request.id, "start_sample": end, "end_sample": (end := end + len(audio.samples))}
                    )
        if merged:
            print(f"merged_audio_out={merged}")
        if manifest := self._outputs.manifest:
            _write(manifest, json.dumps({"requests": listed, "chapters": chapters}).encode(), "batch_manifest_out")

    def _perform(self, request: Request, file: Path | None, folder: Path | None, label: str) -> Audio | None:
        started = time.perf_counter()
        if (audio := next(self._speech(request, folder, live=False), None)) is None:
            return None
        wall = time.perf_counter() - started
        if file:
            self._save(audio, file, "audio_out")
        if self._outputs.metrics:
            figures = {"wall_ms": 1000 * wall, "audio_duration_ms": 1000 * audio.duration}
            figures |= {"rtf": wall / audio.duration, "x_realtime": audio.duration / wall}
            lines = {name: f"{value:g}" for name, value in figures.items()} | {"audio_duration_source": "output"}
            print(*(f"{label}.{name}={value}" for name, value in (lines | _layout(audio)).items()), sep="\n")
        return audio

    def _speech(self, request: Request, folder: Path | None, live: bool) -> Iterator[Audio]:
        options, reference = translate(self._defaults | request.options), self._reference(request.voice)
        if options.speaking.pop("encode_reference_only", False):
            if reference is None or folder is None:
                raise InputError("encode_reference_only needs --voice-ref, and --out-dir for the codes")
            _offer_codes(codes_of(self._family, reference), folder)
            return
        if request.text is None:
            raise InputError("there is no text to speak; give it with --text")
        if reference is None and not options.parts:
            raise InputError("there is no voice; give a recording with --voice-ref")
        source = assemble(self._family, reference, options.parts) if options.parts else reference
        voice = cast(self._family, source, **options.casting)
        if reference and self._family.name == "vieneu" and "reference_codes" not in options.parts:
            own = voice.source.codes if isinstance(voice.source, Packaged) else None
            _offer_codes(codes_of(self._family, reference) if own is None else own, folder)
        model = Model(self._family)
        if live:
            yield from model.stream(request.text, Voice(voice), **options.speaking)
        else:
            yield model.speak(request.text, Voice(voice), **options.speaking)

    def _reference(self, voice: Path | Recording | None) -> Found | None:
        if voice is None or isinstance(voice, Recording):
            return Found(Contents(voice)) if voice else None
        if self._last is None or self._last[0] != voice:
            if not (found := find_stored(voice)):
                raise no_such_voice(voice)
            self._last = voice, found
        return self._last[1]

    def _save(self, audio: Audio, path: Path, label: str) -> None:
        with saving(_placed(path), self._format) as write:
            write(audio)
        print(f"{label}={path}", flush=True)


def _layout(audio: Audio) -> dict[str, int]:
    return {"sample_rate": audio.sample_rate, "channels": audio.samples.ndim}


def _offer_codes(codes: Array, folder: Path | None) -> None:
    np.savetxt(text := io.BytesIO(), codes, fmt="%d")
    print(f"artifacts=1\nartifact={_CODES} kind=acoustic_tokens bytes={text.tell()}")
    if folder:
        _write(folder / f"{_CODES}.txt", text.getvalue(), f"artifact_out[{_CODES}]")


def _write(path: Path, data: bytes, label: str) -> None:
    with atomic_write(_placed(path)) as file:
        file.write(data)
    print(f"{label}={path}")


def _placed(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
