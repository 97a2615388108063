"""Text that a client is still writing."""

import queue
from collections.abc import Iterator
from contextlib import suppress

from alento.server.admission import Slot
from alento.server.errors import ApiError
from alento.text.languages import peek_opening

MAX_CHARACTERS = 100_000  # in one request: about two hours of speech
IDLE_TIMEOUT_SECONDS = 600  # with a client that neither reads nor writes

_POLL_SECONDS = 0.05


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise ApiError(400, f"the text is over the limit of {MAX_CHARACTERS:,} characters; split it", "input")


class Fragments:
    """Written on the event loop, and read in a request's thread."""

    def __init__(self) -> None:
        self._queue: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._length = 0

    def write(self, text: str) -> None:
        if text and self._length <= MAX_CHARACTERS:  # past it the reader fails, and needs no more
            self._length += len(text)
            self._queue.put(text)

    def end(self) -> None:
        self._queue.put(None)

    def open(self, slot: Slot, until_detected: bool) -> tuple[str, Iterator[str]]:
        """Return the first words, to choose a model and a voice by, and all the fragments."""
        return peek_opening(self._read(slot), until_detected)

    def _read(self, slot: Slot) -> Iterator[str]:
        while (fragment := self._next(slot)) is not None:
            check_length(self._length)
            yield fragment

    def _next(self, slot: Slot) -> str | None:
        for _ in range(round(IDLE_TIMEOUT_SECONDS / _POLL_SECONDS)):
            slot.raise_if_cancelled()
            with suppress(queue.Empty):
                return self._queue.get(timeout=_POLL_SECONDS)
        raise ApiError(400, f"no text came for {IDLE_TIMEOUT_SECONDS} s; end each text once it is complete")
