"""One of audio.cpp's requests, as a work item for the job runner."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from alento.arrays import Array
from alento.audio.audio import Audio
from alento.audiocpp.batches import CliRequest
from alento.audiocpp.options import translate
from alento.audiocpp.voices import assemble, codes_of, pop_parts
from alento.errors import InputError
from alento.internal import InternalModel, Request
from alento.voices.contents import Packaged
from alento.voices.resolver import VoiceCache, resolve_voice


@dataclass
class RequestItem:
    request: CliRequest
    model: InternalModel
    defaults: Mapping[str, object]  # the session's options
    voices: VoiceCache
    folder: Path | None  # for what the request makes besides its audio
    streaming: bool = False
    codes: Array | None = None  # the reference codes, which audio.cpp also writes out
    chunks: list[Audio] = field(default_factory=list)
    seconds: float = 0.0  # from its start to its last chunk
    _started: float = 0.0

    def start(self) -> Request | None:
        """Prepare the voice and return the request; or None, if only the reference codes are wanted."""
        self._started = time.perf_counter()
        request = self._prepare()
        self.seconds = time.perf_counter() - self._started
        return request

    def write(self, chunk: Audio) -> None:
        self.chunks.append(chunk)
        self.seconds = time.perf_counter() - self._started

    def _prepare(self) -> Request | None:
        model, options = self.model, translate({**self.defaults, **self.request.options})
        parts, reference = pop_parts(options), resolve_voice(self.request.voice, cache=self.voices)
        if options.pop("encode_reference_only", False):
            if reference is None or self.folder is None:
                raise InputError("encode_reference_only needs --voice-ref, and --out-dir for the codes")
            self.codes = codes_of(model, reference)
            return None
        if self.request.text is None:
            raise InputError("there is no text to speak; give it with --text")
        if reference is None and not parts:
            raise InputError("there is no voice; give a recording with --voice-ref")
        voice = model.prepare_request_voice(assemble(model, reference, parts) if parts else reference, options)
        if reference and model.has_packaged_voices and "reference_codes" not in parts:
            own = voice.source.codes if isinstance(voice.source, Packaged) else None
            self.codes = codes_of(model, reference) if own is None else own
        return model.request(self.request.text, voice, options, streaming=self.streaming)
