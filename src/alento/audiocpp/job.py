"""Run audio.cpp's requests as a job, and write the files and the lines on standard output that audio.cpp would."""

import io
import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from alento.audio.audio import Audio, saving
from alento.audio.encode import FORMATS
from alento.audiocpp.batches import CliRequest
from alento.audiocpp.items import RequestItem
from alento.audiocpp.session import Session
from alento.caching import LruCache
from alento.errors import AlentoError, InputError
from alento.files import atomic_write
from alento.internal import InternalModel
from alento.jobs.runner import run_items, run_items_in_order

CODECS = {"pcm16": "pcm_s16le", "pcm24": "pcm_s24le", "float32": "pcm_f32le"}

_CODES = "vieneu_v3_turbo_reference_codes"
_WINDOW_BATCHES = 4  # how far the work may run ahead of the output, which keeps the requests' order


@dataclass(frozen=True)
class Outputs:
    file: Path | None
    folder: Path | None
    manifest: Path | None
    sample_format: str
    metrics: bool


class AudioCppJob:
    def __init__(self, session: Session, outputs: Outputs) -> None:
        self._outputs = outputs
        self._format = replace(FORMATS["wav"], codec=CODECS[outputs.sample_format])
        self._model = InternalModel.load(session.model, session.runtime)
        # A batch mostly keeps one voice, which is then prepared once.
        self._item = partial(RequestItem, model=self._model, defaults=session.defaults, voices=LruCache(1))

    def offline(self, request: CliRequest) -> None:
        for item, error in run_items([self._item(request, folder=self._outputs.folder)]):
            self._write_results(item, error, self._outputs.file, "metrics")

    def streaming(self, request: CliRequest) -> None:
        file, folder = self._outputs.file, self._outputs.folder
        item = self._item(request, folder=folder, streaming=True)
        with ExitStack() as stack:
            write = stack.enter_context(saving(_with_folder(file), self._format)) if file else None
            started = item.start()
            _write_codes(item)
            for index, chunk in enumerate(self._model.run_request(started) if started else ()):
                if write:
                    write(chunk)
                if folder:
                    self._save(chunk, folder / f"chunk_{index}.wav", f"audio_out[chunk_{index}]")
        if file:
            print(f"audio_out={file}")

    def batch(self, requests: Sequence[CliRequest]) -> None:
        merged, folder = self._outputs.file, self._outputs.folder
        names = [re.sub(rb"[^\w-]", b"_", request.id.encode(errors="replace")).decode() for request in requests]
        if folder and (twice := [name for name, count in Counter(map(str.lower, names)).items() if count > 1]):
            raise InputError(f"two requests would both be written to {twice[0]}.wav; give them different ids")
        items = (self._item(one, folder=folder and folder / name) for one, name in zip(requests, names, strict=True))
        results = run_items_in_order(items, _WINDOW_BATCHES * self._model.batch_size)
        listed, chapters, end = [], [], 0
        with ExitStack() as stack:
            write = stack.enter_context(saving(_with_folder(merged), self._format)) if merged else None
            for index, (request, name, (item, error)) in enumerate(zip(requests, names, results, strict=True)):
                print(f"request_index={index}\nrequest_id={name}")
                audio = self._write_results(item, error, folder and folder / f"{name}.wav", f"metrics[{name}]")
                print(f"[TIMING] request.{name}.wall_ms {1000 * item.seconds:g}", flush=True)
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

    def _write_results(
        self, item: RequestItem, error: AlentoError | None, file: Path | None, label: str
    ) -> Audio | None:
        """Write what an item made, and return its audio, if it has any; or raise its error."""
        _write_codes(item)
        if error:
            raise error
        if not item.chunks:
            return None
        audio, wall = Audio.join(item.chunks), item.seconds
        if file:
            self._save(audio, file, "audio_out")
        if self._outputs.metrics:
            figures = {"wall_ms": 1000 * wall, "audio_duration_ms": 1000 * audio.duration}
            figures |= {"rtf": wall / audio.duration, "x_realtime": audio.duration / wall}
            lines = {name: f"{value:g}" for name, value in figures.items()} | {"audio_duration_source": "output"}
            print(*(f"{label}.{name}={value}" for name, value in (lines | _layout(audio)).items()), sep="\n")
        return audio

    def _save(self, audio: Audio, path: Path, label: str) -> None:
        with saving(_with_folder(path), self._format) as write:
            write(audio)
        print(f"{label}={path}", flush=True)


def _layout(audio: Audio) -> dict[str, int]:
    return {"sample_rate": audio.sample_rate, "channels": audio.samples.ndim}


def _write_codes(item: RequestItem) -> None:
    if item.codes is None:
        return
    np.savetxt(text := io.BytesIO(), item.codes, fmt="%d")
    print(f"artifacts=1\nartifact={_CODES} kind=acoustic_tokens bytes={text.tell()}")
    if item.folder:
        _write(item.folder / f"{_CODES}.txt", text.getvalue(), f"artifact_out[{_CODES}]")


def _write(path: Path, data: bytes, label: str) -> None:
    with atomic_write(_with_folder(path)) as file:
        file.write(data)
    print(f"{label}={path}")


def _with_folder(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
