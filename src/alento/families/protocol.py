"""What the request pipeline and the scheduler ask of a model family."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from alento.arrays import Floats
from alento.errors import AlentoError
from alento.families.options import Options
from alento.text.chunks import PARAGRAPH_PAUSE
from alento.text.sentences import split_sentences
from alento.voices.contents import Contents

RAN_TO_LIMIT = "ran to its length limit, and may be cut short or run on"
TOO_SHORT = "is too short for its words; try again, or use a clearer recording"


@dataclass(frozen=True)
class Segment:
    """As much text as a model says in one go."""

    text: str
    pause: float = 0.0  # seconds: the least silence before it
    language: str | None = None
    first: bool = False  # of the request
    last: bool = False  # of the text that is known so far


@dataclass(frozen=True)
class Fault:
    description: str  # completes "the speech for <text> ..."
    severity: float  # of two faulty takes, the one with less is kept


class Take(Protocol):
    """One attempt at a segment, and one row of a batch.

    Its family's `prefill` and `step` decode its tokens, and `render` turns them into audio. The audio is the same
    however far decoding has run ahead of rendering.
    """

    @property
    def error(self) -> AlentoError | None:
        """Why decoding failed for this row, if it did. The other rows go on."""

    @property
    def decoded(self) -> bool:
        """Whether it has all its tokens."""

    @property
    def can_render(self) -> bool:
        """Whether it has the tokens for its next piece of audio."""

    @property
    def rendered(self) -> bool:
        """Whether `render` has returned all its audio."""

    def render(self) -> Floats:
        """The next piece of audio, which may be empty. Later segments go on from the take that was rendered."""

    def fault(self) -> Fault | None:
        """What is wrong with a decoded take, if anything."""


class Synthesizer(Protocol):
    """A family's share of one request: the voice, the options, and whatever carries over between segments."""

    @property
    def options(self) -> Options: ...

    @property
    def sample_rate(self) -> int: ...

    @property
    def language(self) -> str | None:
        """The request's, else the voice's."""

    @property
    def languages(self) -> tuple[str, ...]:
        """Those that the text may be in, the likeliest first."""

    def split(self, text: str, language: str | None) -> list[Segment]:
        """Cut a passage into segments. A line end in the text separates two paragraphs."""

    def take(self, segment: Segment, rng: np.random.Generator) -> Take:
        """Start an attempt at a segment. No network runs before the scheduler calls for it."""


class Family(Protocol):
    """A loaded model. Requests share it, and none changes what another will get."""

    @property
    def name(self) -> str: ...

    @property
    def engine_label(self) -> str: ...

    @property
    def precision_label(self) -> str: ...

    @property
    def threads(self) -> int:
        """How many cores one call of `prefill`, `step` or `render` keeps busy."""

    @property
    def batch_size(self) -> int:
        """The most rows that are worth decoding together."""

    @property
    def languages(self) -> tuple[str, ...]:
        """Those to offer before a voice is chosen. A preset may bring another."""

    @property
    def default_languages(self) -> tuple[str, ...]:
        """The languages that each have a default voice of their own. Empty if the language makes no difference."""

    def preset(self, name: str) -> Contents | None:
        """The ready-made voice of that name, if the family has one."""

    def default_voice(self, language: str | None) -> Contents: ...

    def prepare(self, voice: Contents) -> None:
        """Derive, once, what the model needs of a voice; or say why it cannot speak in it."""

    def files(self, voice: Contents) -> list[Path]:
        """The files that speaking in a prepared voice reads."""

    def synthesizer(self, voice: Contents, options: Mapping[str, object], streaming: bool) -> Synthesizer:
        """Check the options. With `streaming`, audio comes as soon as it can, and not a segment at a time."""

    def prefill(self, takes: Sequence[Any]) -> None:
        """Run the prompts of new takes of this family, and draw the first token of each."""

    def step(self, takes: Sequence[Any]) -> None:
        """Draw one more token for each take. On the CPU, no take's result depends on the others."""


def segments_of(text: str, limit: int, verbatim: bool) -> list[Segment]:
    """Sentences packed into `limit` characters, for a family with no splitting of its own."""
    return [
        Segment(part, 0 if index else PARAGRAPH_PAUSE)
        for paragraph in ([text] if verbatim else text.splitlines())
        for index, part in enumerate(split_sentences(paragraph, limit))
    ]
