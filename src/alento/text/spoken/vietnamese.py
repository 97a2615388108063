"""Vietnamese, by `sea-g2p`, with its emotion cues kept."""

import re
from collections.abc import Callable, Iterator
from functools import cache

import sea_g2p

EMOTION = re.compile(r"<\|emotion_\d+\|>")

_CUES = {
    name: f"<|emotion_{number}|>"
    for number, names in enumerate(
        [("cười", "cuoi", "chuckle"), ("thở dài", "tho dai", "sigh"), ("hắng giọng", "hang giong", "clear throat")], 1
    )
    for name in names
}
CUE = re.compile(rf"(\[\s*(?:{'|'.join(_CUES)})\s*\]|{EMOTION.pattern})", re.IGNORECASE)
_PRICE_PER = re.compile(r"(?<=\d) ?(?:đ|₫|vnđ|vnd|đồng) ?/ ?(?=\w)", re.IGNORECASE)  # it takes đ/c for "address"


@cache
def pipeline() -> sea_g2p.SEAPipeline:
    return sea_g2p.SEAPipeline("vi")


def around_cues(text: str, convert: Callable[[str], str], as_tokens: bool = True) -> Iterator[str]:
    """`sea-g2p` would spell a cue out, so it gets only what lies between them."""
    for index, part in enumerate(CUE.split(text)):
        if index % 2:
            yield _CUES.get(part.strip("[]").strip().lower(), part.lower()) if as_tokens else part
        elif part.strip() and (converted := convert(part)):
            yield converted


def spell_out(text: str) -> str:
    return " ".join(around_cues(_PRICE_PER.sub(" đồng một ", text), _normalise, as_tokens=False))


def _normalise(text: str) -> str:
    """`sea-g2p` drops a comma at the end, where a clause has its own."""
    said = str(pipeline().normalizer.normalize(text))
    return said + "," * (text.rstrip().endswith((",", ";", ":")) and said[-1:].isalnum())
