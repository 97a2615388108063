"""The WebSocket: text in as it is written, audio out, and a stop at any time. docs/server.md has the messages."""

from functools import partial

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from alento.server.conversation import Conversation
from alento.server.fragments import Fragments
from alento.server.refusals import Refusal, as_refusal
from alento.server.requests import Manner, SocketMessage
from alento.server.service import Order, Service


def socket_route(service: Service) -> APIRouter:
    router = APIRouter()

    @router.websocket("/v1/audio/stream")
    async def stream(socket: WebSocket) -> None:
        await socket.accept()
        await _Connection(socket, Conversation(service, "websocket")).listen()

    return router


class _Connection:
    def __init__(self, socket: WebSocket, conversation: Conversation) -> None:
        self._socket, self._conversation = socket, conversation
        self._manner = Manner()
        self._text: Fragments | None = None  # of the reply that is being written

    async def listen(self) -> None:
        try:
            while (frame := await self._socket.receive())["type"] == "websocket.receive":
                try:
                    await self._obey(SocketMessage.model_validate_json(frame.get("text") or frame.get("bytes") or ""))
                except (ValidationError, Refusal) as error:
                    await self._socket.send_json({"type": "error", **as_refusal(error).body})
        except WebSocketDisconnect:
            return
        finally:
            await self._conversation.stop()

    async def _obey(self, message: SocketMessage) -> None:
        if message.type == "start":
            self._manner = message
        elif message.type == "stop":
            self._text = None
            await self._conversation.stop()
            await self._socket.send_json({"type": "stopped"})
        else:
            text, is_new = self._text or Fragments(), self._text is None
            self._text = text if message.type == "text" else None
            text.write(message.text)
            if message.type == "end":
                text.end()
            if is_new:
                self._conversation.queue(partial(self._reply, self._manner.order(text)))

    async def _reply(self, order: Order) -> None:
        try:
            await self._conversation.speak(order, self._send_audio)
        except Refusal as refusal:
            await self._socket.send_json({"type": "error", **refusal.body})
        else:
            await self._socket.send_json({"type": "done", "warnings": order.warnings})

    async def _send_audio(self, samples: bytes) -> None:
        try:
            await self._socket.send_bytes(samples)
        except (WebSocketDisconnect, RuntimeError) as error:
            raise ConnectionError from error
