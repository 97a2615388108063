"""The models on offer, each loaded when it is first needed."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from alento.audiocpp.server_config import Entry
from alento.checkpoints.hub import Download, watching_downloads
from alento.engines import Runtime
from alento.families.protocol import Family
from alento.server.refusals import Refusal
from alento.server.settings import Offer, Settings
from alento.synthesis.loading import load_family

# OpenAI's names, and what clients send when they have no preference.
_ANY_MODEL = re.compile(r"|auto|default|local|alento|tts-\d.*|gpt-.*")


class ServedModel:
    def __init__(self, id: str, offer: Offer, runtime: Runtime) -> None:
        self.id, self.offer = id, offer
        self._runtime = offer.configured.session.runtime if offer.configured else runtime
        self._runtime.require_device()  # at the start, and not at the first request
        self._family: Family | None = None
        self._loading = threading.Lock()
        self._download: Download | None = None

    def family(self) -> Family:
        """A load that failed is tried again by the next request."""
        with self._loading, self.showing_downloads():
            self._family = self._family or load_family(self.offer.source, self._runtime)
            return self._family

    @contextmanager
    def showing_downloads(self) -> Iterator[None]:
        def show(download: Download | None) -> None:
            self._download = download

        with watching_downloads(show):
            yield

    def describe(self) -> dict[str, object]:
        download = self._download
        loaded = "ready" if self._family else "loading" if self._loading.locked() else "not_loaded"
        return {
            "id": self.id,
            "object": "model",
            "created": 0,
            "owned_by": "alento",
            "family": self.offer.family,
            "status": "downloading" if download else loaded,
            "download": download and download._asdict(),
        }


class Models:
    def __init__(self, settings: Settings) -> None:
        self.all = [ServedModel(id, offer, settings.runtime) for id, offer in settings.offers.items()]

    def named(self, name: str | None) -> ServedModel | None:
        """None if the name leaves the choice to the server."""
        wanted = (name or "").strip().lower()
        found = next((model for model in self.all if model.id.lower() == wanted), None)
        if found or _ANY_MODEL.fullmatch(wanted):
            return found
        ids = ", ".join(model.id for model in self.all)
        raise Refusal(404, f"there is no model {name!r}; choose {ids}, or auto for the one that suits", "model")

    def configured(self, name: str | None) -> Entry | None:
        return model.offer.configured if (model := self.named(name)) else None

    def of_family(self, family: str) -> ServedModel:
        return next(model for model in self.all if model.offer.family == family)
