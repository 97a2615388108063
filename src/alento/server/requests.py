"""What clients may send: OpenAI's fields and audio.cpp's. Fields that only other servers know are passed over."""

import base64
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints

from alento.server.fragments import Fragments
from alento.server.refusals import Refusal
from alento.server.service import Order
from alento.voices.contents import Recording

Name = Annotated[str, StringConstraints(max_length=200)]
FormatName = Literal["mp3", "opus", "aac", "flac", "wav", "pcm"]

_SHORTCUTS = {"language", "seed", "speed", "temperature", "top_k", "top_p", "num_inference_steps"}
_SHORTCUTS |= {"max_tokens", "repetition_penalty"}


def _id_of(voice: object) -> object:
    return voice.get("id", voice) if isinstance(voice, dict) else voice


def _as_reference(value: object) -> object:
    return ({"type": "path", "path": value} if value else None) if isinstance(value, str) else value


class Reference(BaseModel):
    type: Literal["path", "base64"]
    path: str = Field("", max_length=4096)
    data: str = ""

    def voice(self) -> Path | Recording:
        if self.type == "path":
            return Path(self.path)
        try:
            return Recording("voice_ref", base64.b64decode(self.data.rpartition(",")[2]))  # after a data URI's comma
        except ValueError as error:
            raise Refusal(400, "voice_ref's data is not base64; encode the whole file", "voice_ref") from error


class Manner(BaseModel):
    """How to speak. The model's own options check the values, so that each rule stands once."""

    model: Name | None = None
    voice: Annotated[Name | None, BeforeValidator(_id_of)] = None
    voice_ref: Annotated[Reference | None, BeforeValidator(_as_reference)] = None
    options: dict[str, Any] | None = None
    language: Name | None = None
    seed: Any = None
    speed: Any = None
    speaking_rate: Any = None
    temperature: Any = None
    top_k: Any = None
    top_p: Any = None
    num_inference_steps: Any = None
    max_tokens: Any = None
    repetition_penalty: Any = None

    def order(self, text: str | Fragments) -> Order:
        shortcuts = {"speed": self.speaking_rate} | self.model_dump(include=_SHORTCUTS, exclude_none=True)
        options = (self.options or {}) | {name: value for name, value in shortcuts.items() if value not in (None, "")}
        return Order(text, self.model, self.voice_ref.voice() if self.voice_ref else self.voice, options)


class SpeechRequest(Manner):
    input: str
    response_format: Annotated[FormatName | None, BeforeValidator(lambda name: name and str(name).lower())] = None
    stream_format: Literal["audio", "sse"] | None = None
    stream: bool | None = None


class SocketMessage(Manner):
    type: Literal["start", "text", "end", "stop"]
    text: str = ""
