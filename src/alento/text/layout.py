"""Reads the shape of a text from its words: what is hidden, which marks open a line, and where paragraphs end."""

import re
from collections.abc import Iterable, Iterator

PARAGRAPH = "\n"

_HIDDEN = re.compile(r"(<!--)|<(script|style)\b|(data:[\w/.+-]{1,60};base64,)", re.IGNORECASE)
_LINE_ENDS = "\n\r\u2028\u2029\x0c\x85"
_MARKER = re.compile(r"#{1,6}|>+|[-*+•◦▪]|\[[xX]\]|(?:```|~~~)[\w+#-]*")
_OPENS_BLOCK = re.compile(rf"(?:{_MARKER.pattern}|\d{{1,3}}[.)]|[-=_*]{{3,}})$|\|")
# A line this long was probably wrapped, not ended; so was a shorter one, if the next starts in lower case.
_WRAPPED, _MAYBE_WRAPPED = 60, 25


def without_hidden(words: Iterable[str]) -> Iterator[str]:
    """Drops HTML's comments, scripts and styles, and embedded files. What is never closed was not hidden."""
    closer: re.Pattern[str] | None = None
    held: list[str] = []
    for word in words:
        while word:
            if closer is None:
                if not (opening := _HIDDEN.search(word)):
                    yield word
                    break
                if opening.start():
                    yield word[: opening.start()]
                ending = "-->" if opening[1] else f"</{opening[2]}>" if opening[2] else r"(?=[^\w+/=])"
                closer, held, word = re.compile(ending, re.IGNORECASE), [opening[0]], word[opening.end() :]
                tail = ""
            elif closing := closer.search(tail + word):  # a closer may lie across two pieces of a long word
                closer, held, word = None, [], (tail + word)[closing.end() :]
            else:
                held.append(word)
                tail, word = word[-8:], ""
    yield from held


def in_paragraphs(words: Iterable[str]) -> Iterator[str]:
    """Words that end in a space or in nothing, with `PARAGRAPH` between paragraphs, headings, items and rows."""
    line_ends, length, stands_alone, opening, last = 0, 0, False, True, ""
    for word in words:
        if bare := word.rstrip():
            if line_ends:
                wrapped = length >= (_MAYBE_WRAPPED if bare[0].islower() else _WRAPPED)
                if line_ends > 1 or stands_alone or not wrapped or _OPENS_BLOCK.match(bare):
                    yield PARAGRAPH
                line_ends, length, stands_alone, opening = 0, 0, False, True
            length += len(word)
            if opening:
                stands_alone = stands_alone or bare[0] in "#|`~"
                opening = _MARKER.fullmatch(bare) is not None
            if not opening:
                yield bare + " " * (bare != word)
        if word[-1] in _LINE_ENDS and (last, word) != ("\r", "\n"):
            line_ends += 1
        last = word[-1]
