"""Turns text, whole or still being written, into passages that can be spoken."""

import re
from collections.abc import Iterable, Iterator

from alento.errors import InputError

MAX_CHARACTERS = 5_000_000

_UP_TO_LAST_SENTENCE_END = re.compile(r".*[.!?…]\s", re.DOTALL)


def passages(text: str | Iterable[str]) -> Iterator[str]:
    """A string is one passage. Fragments are gathered until they complete a sentence."""
    if isinstance(text, str):
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"the text is over the limit of {MAX_CHARACTERS:,} characters; split it")
        yield text
        return
    pending = ""
    for fragment in text:
        pending += fragment
        if complete := _UP_TO_LAST_SENTENCE_END.match(pending):
            yield complete[0]
            pending = pending[complete.end() :]
    yield pending
