"""What every front of the server asks for: a place in the queue, and speech."""

import asyncio
import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from alento.audio.audio import Audio
from alento.audiocpp.options import translate
from alento.audiocpp.server_config import Preset
from alento.audiocpp.voices import assemble, inlined
from alento.casting import Found, cast
from alento.errors import Report
from alento.server.fragments import Fragments, check_length
from alento.server.metrics import Metrics
from alento.server.models import Models, ServedModel
from alento.server.refusals import as_refusal
from alento.server.settings import Settings
from alento.server.turns import Place, Turns
from alento.server.voices import Voices
from alento.synthesis.request import Request
from alento.synthesis.scheduler import SCHEDULER
from alento.synthesis.selection import preset_family, select_family
from alento.voices.contents import Contents, Recording

_MAX_WARNINGS = 20


@dataclass(frozen=True)
class Order:
    text: str | Fragments
    model: str | None = None
    voice: str | Path | Recording | Found | None = None
    options: Mapping[str, object] = field(default_factory=dict)  # under our names or audio.cpp's
    warnings: list[str] = field(default_factory=list)  # filled as the speech is made

    def report(self, warning: str) -> None:
        if len(self.warnings) < _MAX_WARNINGS:
            self.warnings.append(warning)


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.models, self.voices, self.turns = Models(settings), Voices(settings), Turns(settings.max_requests)
        self.metrics = Metrics(self.turns.__len__)

    @contextmanager
    def place(self, front: str) -> Iterator[Place]:
        """Whatever goes wrong in the block comes out of it as a `Refusal`."""
        outcome = "done"
        try:
            with self.turns.place() as place:
                yield place
        except (asyncio.CancelledError, ConnectionError, TimeoutError):
            outcome = "abandoned"
            raise
        except Exception as error:
            outcome = (refusal := as_refusal(error)).code
            raise refusal from None
        finally:
            self.metrics.requests.labels(front, outcome).inc()

    def speech(self, order: Order, place: Place) -> Generator[Audio, None, None]:
        """For the place's thread. Bad input fails before the first chunk."""
        opening, text = (order.text, order.text) if isinstance(order.text, str) else order.text.open(place)
        check_length(len(opening))
        started, order = time.monotonic(), self._as_configured(order)
        options = translate(inlined(order.options, self.voices.allowed))
        language = str(options.speaking.get("language") or "") or None
        source = self.voices.find(order.voice)
        model = self.choose(order.model, source, "vi" if options.parts else language, opening)
        if options.parts:
            source = assemble(
                model.family(), source if order.voice and isinstance(source, Found) else None, options.parts
            )
        voice = self.cast(model, source, order.report, language=language if source is None else None, **options.casting)
        with model.showing_downloads():
            speaking = self._with_pronunciations(options.speaking)
            request = Request(model.family(), voice, text, speaking, streaming=True, report=order.report)
        with closing(SCHEDULER.stream(request)) as chunks:
            yield from self.metrics.watch(place.in_turns(chunks), model.id, started)

    def choose(self, name: str | None, voice: Found | str | None, language: str | None, text: str = "") -> ServedModel:
        if model := self.models.named(name):
            return model
        if isinstance(voice, str) and not preset_family(voice):
            raise self.voices.unknown(voice)
        return self.models.of_family(select_family(voice, language, text))

    def cast(self, model: ServedModel, source: Found | str | None, report: Report, **settings: Any) -> Contents:
        family = model.family()
        with model.showing_downloads():
            found = self.voices.preset(family, source) if isinstance(source, str) else source
            return cast(family, found, report=report, **settings)

    def warm_up(self) -> None:
        """Load the models that the owner named, and speak in the owner's voice, so that no request waits for either."""
        for model in self.models.all:
            if model.offer.preload:
                model.family()
        if self.settings.voice is not None:
            with self.turns.place() as place, closing(self.speech(Order("Hello."), place)) as chunks:
                next(chunks)

    def _as_configured(self, order: Order) -> Order:
        """A model that is named by its id in audio.cpp's config takes its defaults and presets from there."""
        if not (entry := self.models.configured(order.model)):
            return order
        wanted = order.voice or ""
        preset = entry.preset(wanted) if isinstance(wanted, str) else None
        voice, options = (preset.voice, preset.options) if isinstance(preset, Preset) else (preset or order.voice, {})
        return replace(order, voice=voice, options={**entry.session.defaults, **options, **order.options})

    def _with_pronunciations(self, options: dict[str, object]) -> dict[str, object]:
        own = options.get("pronunciations") or {}
        if not self.settings.pronunciations or options.get("verbatim") or options.get("phonemes"):
            return options
        return options | {"pronunciations": {**self.settings.pronunciations, **own} if isinstance(own, dict) else own}
