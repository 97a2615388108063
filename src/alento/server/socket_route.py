"""The WebSocket: text in as it is written, audio out, and a stop at any time. docs/server.md has the messages."""

from functools import partial

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from alento.errors import AlentoError
from alento.server.errors import ApiError, as_api_error
from alento.server.fragments import Fragments
from alento.server.replies import ReplyQueue
from alento.server.requests import SocketMessage, SpeechSettings
from alento.server.service import Service, SynthesisRequest


def socket_route(service: Service) -> APIRouter:
    router = APIRouter()

    @router.websocket("/v1/audio/stream")
    async def stream(socket: WebSocket) -> None:
        await socket.accept()
        await _Connection(socket, ReplyQueue(service, "websocket")).listen()

    return router


class _Connection:
    def __init__(self, socket: WebSocket, replies: ReplyQueue) -> None:
        self._socket, self._replies = socket, replies
        self._settings = SpeechSettings()
        self._text: Fragments | None = None  # of the reply that is being written

    async def listen(self) -> None:
        try:
            while (frame := await self._socket.receive())["type"] == "websocket.receive":
                try:
                    await self._handle(SocketMessage.model_validate_json(frame.get("text") or frame.get("bytes") or ""))
                except (ValidationError, AlentoError) as error:
                    await self._socket.send_json({"type": "error", **as_api_error(error).body})
        except WebSocketDisconnect:
            return
        finally:
            await self._replies.stop()

    async def _handle(self, message: SocketMessage) -> None:
        if message.type == "start":
            self._settings = message
        elif message.type == "stop":
            self._text = None
            await self._replies.stop()
            await self._socket.send_json({"type": "stopped"})
        else:
            text, is_new = self._text or Fragments(), self._text is None
            self._text = text if message.type == "text" else None
            text.write(message.text)
            if message.type == "end":
                text.end()
            if is_new:
                self._replies.add(partial(self._reply, self._settings.to_request(text)))

    async def _reply(self, request: SynthesisRequest) -> None:
        try:
            await self._replies.speak(request, self._send_audio)
        except ApiError as api_error:
            await self._socket.send_json({"type": "error", **api_error.body})
        else:
            await self._socket.send_json({"type": "done", "warnings": request.warnings})

    async def _send_audio(self, samples: bytes) -> None:
        try:
            await self._socket.send_bytes(samples)
        except (WebSocketDisconnect, RuntimeError) as error:
            raise ConnectionError from error
