"""The speech recogniser and the speaker model. Each takes mono samples at `RATE`, and is loaded on first use."""

import runpy
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from alento.arrays import Floats
from alento.errors import InputError, ModelError
from alento.files import sha256_of

RATE = 16_000

_WHISPER_SECONDS = 30  # that it hears at once
_SHORTEST = RATE  # samples: a one-word reply is repeated to this length, for the speaker models' convolutions


@dataclass(frozen=True)
class Scorers:
    recogniser: str
    speaker_model: str | None
    device: str
    flags: tuple[str, str] = ("--recogniser", "--speaker-model")  # how the user chose the two, for messages

    @cached_property
    def identity(self) -> list[str | None]:
        return [self.recogniser, sha256_of(self._script) if self._script else self.speaker_model]

    def load(self) -> None:
        _ = self._recognise, self.speaker_model and self._embed

    def settings_for(self, language: str) -> dict[str, object]:
        """How the recogniser is told the language. Fails if it does not know it."""
        config = self._recognise.model.generation_config
        if not getattr(config, "is_multilingual", False):
            return {}
        if f"<|{language}|>" not in config.lang_to_id:
            raise InputError(f"the recogniser {self.recogniser} does not know {language!r}; choose one that does")
        return {"language": language, "task": "transcribe", "num_beams": 1}

    def transcribe(self, samples: Floats, language: str) -> str:
        settings = self.settings_for(language)
        is_long = len(samples) > _WHISPER_SECONDS * RATE
        return str(
            self._recognise(samples, generate_kwargs=settings, return_timestamps=is_long or None)["text"]
        ).strip()

    def speaker_embedding(self, samples: Floats) -> Floats:
        """Return a vector of length 1, so that the product of two is their cosine."""
        found = self._embed(np.resize(samples, max(len(samples), _SHORTEST)))
        vector = np.nan_to_num(np.asarray(found, np.float32).ravel())  # silence is like nobody
        return vector / max(float(np.linalg.norm(vector)), 1e-12)

    @property
    def _script(self) -> Path | None:
        name = self.speaker_model or ""
        return Path(name).expanduser() if name.endswith(".py") else None

    @cached_property
    def _recognise(self) -> Any:
        with loading(self.recogniser, self.flags[0]) as transformers:
            return transformers.pipeline("automatic-speech-recognition", self.recogniser, device=self.device)

    @cached_property
    def _embed(self) -> Callable[[Floats], Any]:
        with loading(self.speaker_model, self.flags[1]) as transformers:
            if self._script:
                embed: Callable[[Floats], Any] = runpy.run_path(str(self._script))["embed"]
                return embed
            prepare = transformers.AutoFeatureExtractor.from_pretrained(self.speaker_model)
            model = transformers.AutoModelForAudioXVector.from_pretrained(self.speaker_model)
        model.to(self.device).requires_grad_(False)
        return lambda samples: model(
            **prepare(samples, sampling_rate=RATE, return_tensors="pt").to(self.device)
        ).embeddings.cpu()


@contextmanager
def loading(name: str | None, flag: str) -> Iterator[Any]:
    """Yield `transformers`, quietened. A failure names the model, and the flag or key that chose it."""
    transformers = import_module("transformers")
    transformers.logging.set_verbosity_error()
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    try:
        yield transformers
    except Exception as error:  # of the hub's client, of transformers, or of the user's own script
        cause = " ".join(str(error).split()).partition(". ")[0]
        raise ModelError(f"cannot load {name} ({type(error).__name__}: {cause}); choose another with {flag}") from error
