"""The replies on one connection: said in order, while the connection goes on listening."""

import asyncio
from collections.abc import Awaitable, Callable

from alento.server.encoding import encode_live
from alento.server.fragments import PATIENCE_SECONDS
from alento.server.refusals import Refusal
from alento.server.service import Order, Service

_MAX_WAITING = 64


class Conversation:
    def __init__(self, service: Service, front: str) -> None:
        self._service, self._front = service, front
        self._floor = asyncio.Lock()  # which is fair, and so keeps the order
        self._replies: set[asyncio.Task[None]] = set()

    def queue(self, reply: Callable[[], Awaitable[None]]) -> None:
        async def in_order() -> None:
            async with self._floor:
                await reply()

        if len(self._replies) >= _MAX_WAITING:
            raise Refusal(429, f"{_MAX_WAITING} replies are waiting on this connection; read them first")
        self._replies.add(task := asyncio.create_task(in_order()))
        task.add_done_callback(self._forget)

    async def speak(self, order: Order, send: Callable[[bytes], Awaitable[None]]) -> None:
        """Sends raw samples."""
        with self._service.place(self._front) as place:
            async for samples in place.pull(encode_live(self._service.speech(order, place), "pcm")):
                await asyncio.wait_for(send(samples), PATIENCE_SECONDS)

    async def stop(self) -> None:
        for reply in self._replies:
            reply.cancel()
        await asyncio.gather(*self._replies, return_exceptions=True)

    def _forget(self, reply: asyncio.Task[None]) -> None:
        self._replies.discard(reply)
        if not reply.cancelled():
            reply.exception()  # only a lost connection gets this far, and the connection's reader sees that too
