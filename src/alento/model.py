"""The library's front door."""

import os
from collections.abc import Generator, Iterable, Mapping
from typing import Literal

from alento.audio.audio import Audio
from alento.casting import VoiceSource, cast
from alento.engines import Runtime
from alento.families.contract import Family, Narrator
from alento.families.options import Options
from alento.loading import load_family
from alento.narration import narrate
from alento.text.passages import Reader
from alento.text.pronunciations import Pronunciations
from alento.text.spoken import LANGUAGES
from alento.voices.voice import Voice


def load(
    model: str | os.PathLike[str] = "sopro",
    *,
    precision: Literal["int8", "f32"] = "int8",
    threads: int | None = None,
    engine: str | None = None,
    device: str | None = None,
    revision: str | None = None,
) -> "Model":
    """Load a model by its family's name, from a folder or a GGUF file, or by its hub id.

    The first load downloads the model if need be and prepares it for this machine. After that, nothing
    touches the network. `threads` defaults to all the cores that the process may use.
    """
    return Model(load_family(model, Runtime(precision, threads, engine, device), revision))


def spoken_form(
    text: str | Iterable[str], language: str | None = None, *, pronunciations: Mapping[str, str] | None = None
) -> str:
    """The words that will be said for a text, a paragraph to a line. With no language, it is detected."""
    known = (*LANGUAGES, "vi")
    code = Options().updated({"language": language}).language_among(known, None, "the text front end")
    return Reader(code, known, Pronunciations(pronunciations or {})).words(text)


class Model:
    """A loaded model, from `load`. Threads can share one."""

    def __init__(self, family: Family) -> None:
        self._family = family

    def __repr__(self) -> str:
        return f"<Model {self._family.name}, {self._family.precision_label}, {self._family.engine_label}>"

    def voice(
        self,
        source: VoiceSource | None = None,
        *,
        language: str | None = None,
        ref_seconds: float | None = None,
        denoise: bool | None = None,
    ) -> Voice:
        """Get a voice ready: from a recording, a saved voice's name, a `.voice` file or a preset's name.

        `language` is what the voice speaks by default, and `ref_seconds` how much of a recording to use.
        """
        return Voice(cast(self._family, source, language=language, ref_seconds=ref_seconds, denoise=denoise))

    def speak(self, text: str, voice: VoiceSource | None = None, **options: object) -> Audio:
        """Say the whole text. The same `seed` and options give the same samples."""
        return Audio.join(narrate(self._narrator(voice, options, live=False), text, live=False))

    def stream(
        self, text: str | Iterable[str], voice: VoiceSource | None = None, **options: object
    ) -> Generator[Audio, None, None]:
        """Say the text chunk by chunk, starting at once. Closing the generator stops the work."""
        return narrate(self._narrator(voice, options, live=True), text, live=True)

    def _narrator(self, voice: VoiceSource | None, options: dict[str, object], live: bool) -> Narrator:
        language = str(options["language"]) if voice is None and options.get("language") else None
        return self._family.narrator(cast(self._family, voice, language=language), options, live)
