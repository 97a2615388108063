"""The checks that only a machine with the real weights can run."""

import logging
import re
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from alento.audio.audio import Audio
from alento.engines import Runtime
from alento.errors import AlentoError, AlentoWarning, InputError, ModelError
from alento.files import sha256_of
from alento.findings import Finding
from alento.internal import InternalModel
from alento.voices.contents import Contents

_SENTENCE = "Please bring my glasses from the kitchen, and close the door."
_SILENCE = 1e-3

log = logging.getLogger(__name__)


def verify(source: str, runtime: Runtime, voice: str | None = None) -> list[Finding]:
    """Load a model and check it. A model that breaks is a finding; only a mistake in the arguments is an error."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", AlentoWarning)  # what they say is among the findings
        try:
            model = InternalModel.load(source, runtime)
            prepared = model.prepare_voice(voice or model.checks.test_voice())
        except ModelError as error:
            return [Finding("FAILED", "Loading", str(error))]
        checks: dict[str, Callable[[], Iterator[Finding]]] = {
            "Files": partial(_files, model.files(prepared), model.checks.hashes),
            "Known answers": model.check_known_answers,
            "Precision": partial(_precision, source, runtime, model, prepared),
            "Speech": partial(_speech, model, prepared),
        }
        summary = f"{model.name}, {model.precision_label}, {model.engine_label}, {runtime.thread_count} threads"
        findings = [Finding("ok", "Loading", summary)]
        for subject, check in checks.items():
            log.info("Checking: %s", subject.lower())
            try:
                findings.extend(check())
            except InputError:
                raise
            except AlentoError as error:
                findings.append(Finding("FAILED", subject, str(error)))
        return findings


def _files(paths: list[Path], known_hashes: Mapping[str, str]) -> Iterator[Finding]:
    for path in paths:
        # A snapshot's file links to a blob that is named by its SHA-256. That may link on to one named by its Xet hash.
        digest, stored_as = sha256_of(path), path.readlink().name if path.is_symlink() else ""
        details = f"{path.stat().st_size:,} bytes, SHA-256 {digest[:16]}"
        if re.fullmatch("[0-9a-f]{64}", stored_as) and stored_as != digest:
            yield Finding("FAILED", path.name, f"{details}, not what the hub sent; delete it, and download it again")
        elif origin := known_hashes.get(digest[:16]):
            yield Finding("ok", path.name, f"{details}, as published {origin}")
        else:
            yield Finding("note", path.name, f"{details}, which is not a hash that Alento knows")


def _precision(source: str, runtime: Runtime, model: InternalModel, voice: Contents) -> Iterator[Finding]:
    if model.precision_label == "f32":
        yield Finding("note", "Precision", "all of it runs in f32, so there is nothing to compare")
    else:
        yield from model.check_precision(InternalModel.load(source, replace(runtime, precision="f32")), voice)


def _speech(model: InternalModel, voice: Contents) -> Iterator[Finding]:
    def stream() -> Iterator[Audio]:
        options = {"seed": 1, "retries": 0, **model.checks.length_limit}
        return model.run_request(model.request(_SENTENCE, voice, options, streaming=True))

    next(stream())  # the first request in a voice also prepares it
    started = time.perf_counter()
    timed = [(chunk, time.perf_counter() - started) for chunk in stream()]
    audio = Audio.join(chunk for chunk, _ in timed)
    if np.abs(audio.samples).max(initial=0) < _SILENCE:
        yield Finding("FAILED", "Speech", "it is silent; download the model again")
        return
    factor = timed[-1][1] / audio.duration
    speed = f"real-time factor {factor:.2f}, first audio in {1000 * timed[0][1]:.0f} ms"
    yield Finding("ok", "Speed", speed) if factor < 1 else Finding("note", "Speed", f"{speed}: a stream will have gaps")
