"""The checks that only a machine with the real weights can run."""

import logging
import re
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from alento.audio.audio import Audio
from alento.casting import cast
from alento.engines import Runtime
from alento.errors import AlentoError, AlentoWarning, InputError, ModelError
from alento.families.protocol import Family
from alento.files import sha256_of
from alento.synthesis.loading import load_family
from alento.synthesis.request import Request
from alento.synthesis.scheduler import SCHEDULER
from alento.verification import sopro, vieneu
from alento.verification.findings import Finding, Proofs
from alento.voices.contents import Contents

_PROOFS = {"sopro": sopro.PROOFS, "vieneu": vieneu.PROOFS}
_SENTENCE = "Please bring my glasses from the kitchen, and close the door."
_SILENCE = 1e-3

log = logging.getLogger(__name__)


def verify(model: str, runtime: Runtime, voice: str | None = None) -> list[Finding]:
    """A model that breaks is a finding. Only a mistake in the request is an error."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", AlentoWarning)  # what they say is among the findings
        try:
            family = load_family(model, runtime)
            proofs = _PROOFS.get(family.name, Proofs())
            speaker = cast(family, voice or proofs.test_voice())
        except ModelError as error:
            return [Finding("FAILED", "Loading", str(error))]
        checks: dict[str, Callable[[], Iterator[Finding]]] = {
            "Files": partial(_files, family.files(speaker), proofs),
            "Known answers": partial(proofs.known_answers, family),
            "Precision": partial(_precision, model, runtime, family, speaker, proofs),
            "Speech": partial(_speech, family, speaker, proofs),
        }
        summary = f"{family.name}, {family.precision_label}, {family.engine_label}, {runtime.thread_count} threads"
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


def _files(paths: list[Path], proofs: Proofs) -> Iterator[Finding]:
    for path in paths:
        digest, stored_as = sha256_of(path), path.resolve().name
        facts = f"{path.stat().st_size:,} bytes, SHA-256 {digest[:16]}"
        if re.fullmatch("[0-9a-f]{64}", stored_as) and stored_as != digest:  # the hub's cache names a file by its hash
            yield Finding("FAILED", path.name, f"{facts}, not what the hub sent; delete it, and download it again")
        elif origin := proofs.hashes.get(digest[:16]):
            yield Finding("ok", path.name, f"{facts}, as published {origin}")
        else:
            yield Finding("note", path.name, f"{facts}, which is not a hash that Alento knows")


def _precision(model: str, runtime: Runtime, family: Family, voice: Contents, proofs: Proofs) -> Iterator[Finding]:
    if family.precision_label == "f32":
        yield Finding("note", "Precision", "all of it runs in f32, so there is nothing to compare")
    else:
        yield from proofs.precision(load_family(model, replace(runtime, precision="f32")), family, voice)


def _speech(family: Family, voice: Contents, proofs: Proofs) -> Iterator[Finding]:
    def stream() -> Iterator[Audio]:
        options = {"seed": 1, "retries": 0, **proofs.brief}
        return SCHEDULER.stream(Request(family, voice, _SENTENCE, options, streaming=True))

    next(stream())  # the first request in a voice also prepares it
    started = time.perf_counter()
    timed = [(chunk, time.perf_counter() - started) for chunk in stream()]
    audio = Audio.join(chunk for chunk, _ in timed)
    if not np.isfinite(audio.samples).all() or np.abs(audio.samples).max(initial=0) < _SILENCE:
        yield Finding("FAILED", "Speech", "it is silent, or not a number; download the model again")
        return
    factor = timed[-1][1] / audio.duration
    speed = f"real-time factor {factor:.2f}, first audio in {1000 * timed[0][1]:.0f} ms"
    yield Finding("ok", "Speed", speed) if factor < 1 else Finding("note", "Speed", f"{speed}: a stream will have gaps")
