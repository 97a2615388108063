"""What the pipeline asks of a family."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from alento.arrays import Floats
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
    """One attempt at a segment. Nothing is computed before it is asked for, and nothing twice."""

    def fault(self) -> Fault | None:
        """Generate as much as it takes to judge the attempt."""

    def audio(self) -> Iterator[Floats]:
        """The samples, piece by piece. Asking for them makes this the take that later segments follow."""


class Narrator(Protocol):
    """One request: a voice, its options, and whatever carries over between segments."""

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

    def split(self, text: str) -> list[Segment]:
        """A line end in the text parts two paragraphs."""

    def take(self, segment: Segment, rng: np.random.Generator) -> Take: ...


class Family(Protocol):
    """A loaded model. Requests share it, and none changes what another will get."""

    @property
    def name(self) -> str: ...

    @property
    def engine_label(self) -> str: ...

    @property
    def precision_label(self) -> str: ...

    def preset(self, name: str) -> Contents | None:
        """The ready-made voice of that name, if the family has one."""

    def default_voice(self, language: str | None) -> Contents: ...

    def prepare(self, voice: Contents) -> None:
        """Derive, once, what the model needs of a voice; or say why it cannot speak in it."""

    def files(self, voice: Contents) -> list[Path]:
        """Those that speaking in a prepared voice reads."""

    def narrator(self, voice: Contents, options: Mapping[str, object], live: bool) -> Narrator:
        """With `live`, audio should start as soon as it can, not come a segment at a time."""


def segments_of(text: str, limit: int, verbatim: bool) -> list[Segment]:
    """Sentences packed into `limit` characters, for a family with no splitting of its own."""
    return [
        Segment(part, 0 if index else PARAGRAPH_PAUSE)
        for paragraph in ([text] if verbatim else text.splitlines())
        for index, part in enumerate(split_sentences(paragraph, limit))
    ]
