"""Cuts text into pieces of a size that a model can say."""

import re
from collections.abc import Iterator

SENTENCE_MARKS = ".!?…।؟۔։።"  # the last five are of the Indic, Arabic, Urdu, Armenian and Ethiopic scripts

# Where to cut, from best to worst: after a sentence, after a clause, between words.
_BREAKS = (re.compile(f"(?<=[{SENTENCE_MARKS}]) "), re.compile(r"(?<=[,;:]) "), re.compile(" "))


def split_sentences(text: str, limit: int) -> list[str]:
    """Fill each segment with as many sentences as fit in `limit` characters, else clauses, else words."""
    text = " ".join(text.split())
    return list(_pack(text, limit, 0)) if text else []


def _pack(text: str, limit: int, level: int) -> Iterator[str]:
    if len(text) <= limit or level == len(_BREAKS):
        yield text
        return
    group, *parts = _BREAKS[level].split(text)
    for part in parts:
        if len(group) + 1 + len(part) <= limit:
            group += " " + part
        else:
            yield from _pack(group, limit, level + 1)
            group = part
    yield from _pack(group, limit, level + 1)
