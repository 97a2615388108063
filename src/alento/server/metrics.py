"""What Prometheus is told. No label holds anything that a client wrote."""

import time
from collections.abc import Callable, Iterator

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from alento.audio.audio import Audio


class Metrics:
    def __init__(self, in_progress: Callable[[], int]) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Gauge("alento_requests_in_progress", "Speaking or waiting", registry=registry).set_function(in_progress)
        self.requests = Counter("alento_requests", "Requests that have ended", ["front", "outcome"], registry=registry)
        self._audio = Counter("alento_audio_seconds", "Speech made", ["model"], registry=registry)
        self._first = Histogram("alento_first_audio_seconds", "Wait for the first chunk", ["model"], registry=registry)

    def watch(self, chunks: Iterator[Audio], model: str, started: float) -> Iterator[Audio]:
        for index, chunk in enumerate(chunks):
            if index == 0:
                self._first.labels(model).observe(time.monotonic() - started)
            self._audio.labels(model).inc(chunk.duration)
            yield chunk
