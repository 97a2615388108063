"""Regroups text into words, so that nothing downstream can tell how it was cut up."""

import re
from collections.abc import Iterable, Iterator

from alento.errors import InputError

MAX_CHARACTERS = 5_000_000

_MAX_WORD = 2000  # characters: more than a link has
_WORD = re.compile(rf"\S{{1,{_MAX_WORD}}}+\s|\S{{{_MAX_WORD}}}(?=\S)|\s")


def checked(text: str | Iterable[str]) -> Iterator[str]:
    """The text's fragments. Text that is too long, is not text or is empty fails as soon as that is known."""
    length, blank = 0, True
    for fragment in [text] if isinstance(text, str | bytes) or not isinstance(text, Iterable) else text:
        if not isinstance(fragment, str):
            raise InputError(f"the text must be a string or strings, not {type(fragment).__name__}")
        if (length := length + len(fragment)) > MAX_CHARACTERS:
            raise InputError(f"the text is over the limit of {MAX_CHARACTERS:,} characters; split it")
        blank = blank and not fragment.strip()
        yield fragment
    if blank:
        raise InputError("there is no text to speak; type some words")


def words_of(fragments: Iterable[str]) -> Iterator[str]:
    """Each word with the one blank that ends it, as soon as that has come; and each further blank by itself."""
    pending = ""
    for fragment in fragments:
        pending, position = pending + fragment, 0
        while word := _WORD.match(pending, position):
            yield word[0]
            position = word.end()
        pending = pending[position:]
    if pending:
        yield pending
