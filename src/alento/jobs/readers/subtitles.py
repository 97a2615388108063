"""The cues of an SRT or VTT file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pysubs2

from alento.errors import InputError

MAX_HOURS = 24

_TIME = r"(?:\d{1,2}:)?\d{1,2}:\d{2}[.,]\d{2,3}"
_TIMING = re.compile(rf"({_TIME})\s*-->\s*({_TIME})(?:\s.*)?")
_MEANT_AS_TIMING = re.compile(r"\d+:\d+\S{0,12}\s*[-–—]+\s*>|\d+:\d+:\d+[.,]\d+\W+\d+:\d+")


@dataclass(frozen=True)
class Cue:
    number: int  # in the file, from 1
    start: float  # seconds
    end: float
    text: str


def read_cues(text: str, name: str) -> list[Cue]:
    """In the order of their times."""
    events = pysubs2.SSAFile.from_string("\n".join(_cue_lines(text, name)), "vtt")
    cues = [Cue(n, e.start / 1000, e.end / 1000, " ".join(e.plaintext.split())) for n, e in enumerate(events, 1)]
    for cue in cues:
        if not cue.start <= cue.end <= 3600 * MAX_HOURS:
            raise InputError(
                f"cue {cue.number} of {name} ends before it starts, or after {MAX_HOURS} hours; correct it"
            )
    if not (spoken := [cue for cue in cues if cue.text]):
        raise InputError(f"{name} has no cues with words; give an SRT or VTT file")
    return sorted(spoken, key=lambda cue: cue.start)


def _cue_lines(text: str, name: str) -> Iterator[str]:
    """Only times and words. pysubs2 would take notes, cues' names and mistyped times for words to say."""
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    is_vtt, in_cue, before = text.lstrip().upper().startswith("WEBVTT"), False, 0
    for (number, line), (next_number, following) in zip(lines, [*lines[1:], (0, "")], strict=False):
        opens_block, before = number > before + 1, number
        # A label is the line before a cue's times: a number, or in VTT any name that opens its block.
        if is_vtt or not opens_block:
            is_label = next_number == number + 1 and (opens_block or line.isdigit())
        else:
            is_label = line.isdigit()
        if timing := _TIMING.fullmatch(line):
            in_cue = True
            yield f"{timing[1]} --> {timing[2]}".replace(",", ".")
        elif _MEANT_AS_TIMING.match(line):
            raise InputError(f"line {number} of {name} is not a cue's times; write 00:00:01,000 --> 00:00:02,500")
        elif is_vtt and opens_block and re.match(r"(NOTE|STYLE|REGION)\b", line):
            in_cue = False
        elif in_cue and not (is_label and _TIMING.fullmatch(following)):
            yield re.sub(rf"<{_TIME}>", "", line) + "{}"  # an empty tag, so that a last line of digits is kept
