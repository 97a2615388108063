"""Requests take turns at the cores, a chunk at a time.

One chunk already uses every core, so running two at once would only make both late. The turn goes to whoever's
listener will run out of audio first. A new request has none, so it goes ahead of every stream that has some in hand.
"""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from alento.audio.audio import Audio
from alento.server.refusals import Refusal

Result = TypeVar("Result")


class Abandoned(Exception):
    """Unwinds the work of a request that nobody waits for."""


class Turns:
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self.threads = ThreadPoolExecutor(capacity, "request")  # a place uses one at a time, so none ever waits
        self._changed = threading.Condition()
        self._places: set[Place] = set()
        self._waiting: dict[Place, float] = {}  # with when each one's next chunk is due
        self._holder: Place | None = None

    def __len__(self) -> int:
        return len(self._places)

    @contextmanager
    def place(self) -> Iterator["Place"]:
        """Leaving the block abandons the work. The place is free as soon as its thread has noticed."""
        with self._changed:
            if len(self._places) >= self._capacity:
                raise Refusal(429, f"the server is busy with {self._capacity} requests; try again in a moment")
            self._places.add(place := Place(self))
        try:
            yield place
        finally:
            with self._changed:
                place.abandoned = True
                self._changed.notify_all()
            place.step.add_done_callback(lambda _: self._vacate(place))

    def drain(self, seconds: float) -> bool:
        """Whether all the work ended in that time."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._places, seconds)

    def take(self, place: "Place", due: float) -> None:
        def is_next() -> bool:
            return self._holder is None and min(self._waiting, key=self._waiting.__getitem__) is place

        with self._changed:
            self._waiting[place] = max(due, time.monotonic())  # those who are late go in the order that they came
            self._changed.wait_for(lambda: place.abandoned or is_next())
            del self._waiting[place]
            if place.abandoned:
                self._changed.notify_all()
                raise Abandoned
            self._holder = place

    def give_up(self, place: "Place") -> bool:
        """Whether the place had the turn."""
        with self._changed:
            if held := self._holder is place:
                self._holder = None
                self._changed.notify_all()
            return held

    def _vacate(self, place: "Place") -> None:
        try:
            if place.source is not None:
                place.source.close()
        finally:
            place.source = None
            with self._changed:
                self._places.remove(place)
                self._changed.notify_all()


class Place:
    """One request's place in the queue."""

    def __init__(self, turns: Turns) -> None:
        self._turns = turns
        self._due = 0.0  # when its listener will run out of audio, on the monotonic clock
        self.abandoned = False
        self.source: Generator[Any, None, None] | None = None
        self.step: Future[Any] = Future()
        self.step.set_result(None)

    async def run(self, work: Callable[[], Result]) -> Result:
        """In a thread."""
        self.step = step = self._turns.threads.submit(work)
        return await asyncio.wrap_future(step)

    async def pull(self, source: Generator[Result, None, None]) -> AsyncIterator[Result]:
        """Nothing is made before it is asked for, so a slow reader holds neither a thread nor the turn."""
        self.source = source
        while (item := await self.run(partial(next, source, None))) is not None:
            yield item

    def in_turns(self, chunks: Iterator[Audio]) -> Iterator[Audio]:
        while True:
            self._turns.take(self, self._due)
            try:
                chunk = next(chunks, None)
            finally:
                self._turns.give_up(self)
            if chunk is None:
                return
            self._due = max(self._due, time.monotonic()) + chunk.duration
            yield chunk

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Let others have the turn during a wait."""
        held = self._turns.give_up(self)
        yield
        if held:
            self._turns.take(self, self._due)
