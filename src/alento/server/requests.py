"""What clients may send: OpenAI's fields and audio.cpp's. Fields that only other servers know are passed over."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, StringConstraints

from alento.audiocpp.references import VoiceRef
from alento.server.fragments import Fragments
from alento.server.service import Order

Name = Annotated[str, StringConstraints(max_length=200)]
FormatName = Literal["mp3", "opus", "aac", "flac", "wav", "pcm"]

_SHORTCUTS = {"language", "seed", "speed", "temperature", "top_k", "top_p", "num_inference_steps"}
_SHORTCUTS |= {"max_tokens", "repetition_penalty"}


def _id_of(voice: object) -> object:
    return voice.get("id", voice) if isinstance(voice, dict) else voice


class Manner(BaseModel):
    """How to speak. The model's own options check the values, so that each rule stands once."""

    model: Name | None = None
    voice: Annotated[Name | None, BeforeValidator(_id_of)] = None
    voice_ref: VoiceRef = None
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
