"""Text that a client is still writing."""

import queue
import re
from collections.abc import Iterator
from itertools import chain

from alento.server.refusals import Refusal
from alento.server.turns import Abandoned, Place

MAX_CHARACTERS = 100_000  # in one request: about two hours of speech
PATIENCE_SECONDS = 600  # with a client that neither reads nor writes

_OPENING_CHARACTERS = 60
_POLL_SECONDS = 0.05


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise Refusal(400, f"the text is over the limit of {MAX_CHARACTERS:,} characters; split it", "input")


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

    def open(self, place: Place) -> tuple[str, Iterator[str]]:
        """The first words, to choose a model by, and all the fragments. It waits no longer than speaking would."""
        fragments, opening = self._read(place), ""
        for fragment in fragments:
            opening += fragment
            if len(opening) >= _OPENING_CHARACTERS or re.search(r"[,.;:!?…\n]", opening):
                break
        return opening, chain([opening], fragments)

    def _read(self, place: Place) -> Iterator[str]:
        while (fragment := self._wait(place) if self._queue.empty() else self._queue.get()) is not None:
            check_length(self._length)
            yield fragment

    def _wait(self, place: Place) -> str | None:
        with place.aside():
            for _ in range(round(PATIENCE_SECONDS / _POLL_SECONDS)):
                if place.abandoned:
                    raise Abandoned
                try:
                    return self._queue.get(timeout=_POLL_SECONDS)
                except queue.Empty:
                    continue
        raise Refusal(400, f"no text came for {PATIENCE_SECONDS} s; end each text once it is complete")
