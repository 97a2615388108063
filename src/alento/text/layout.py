"""Reads the shape of a text from its words: what is hidden, which marks open a line, and where paragraphs end."""

import re
from collections.abc import Iterable, Iterator

PARAGRAPH = "\n"

_HIDDEN = re.compile(
    r"(<!--)|<(script\b|style\b|(?:think|thinking|thought|reasoning|scratchpad)(?=>))|(data:[\w/.+-]{1,60};base64,)",
    re.IGNORECASE,
)
_MAX_CLOSER = 16  # characters
_LINE_ENDS = "\n\r\u2028\u2029\x0c\x85"
_MARKER = re.compile(r"#{1,6}|>+|[-*+•◦▪]|\[[xX]\]|(?:```|~~~)[\w+#-]*")
_OPENS_BLOCK = re.compile(rf"(?:{_MARKER.pattern}|\d{{1,3}}[.)]|[-=_*]{{3,}})$|\|")
# A line this long was probably wrapped, not ended; so was a shorter one, if the next starts in lower case.
_WRAPPED, _MAYBE_WRAPPED = 60, 25
_ATTRIBUTE = re.compile(r"""[\w:-]{1,40}=["']""")  # of a tag that goes on from the line before

_BROKEN = re.compile(r"[^\W_][-‐\xad]\s$")
_MAX_BLANKS = 100  # around the line end
_AFTER_OPEN_HYPHEN = ("and", "or", "und", "oder", "bzw", "et", "ou")  # as in "Ein- und Ausgang"
# The parts of compounds whose hyphen is their own.
_BEFORE_HYPHEN = "self well non ex twenty thirty forty fifty sixty seventy eighty ninety peut celui celle dix".split()
_AFTER_HYPHEN = "il ils elles vous nous moi toi là lhe lhes feira".split()


def without_hidden(words: Iterable[str]) -> Iterator[str]:
    """Drops a language model's reasoning, HTML's comments, scripts and styles, and embedded files.

    What is never closed was not hidden.
    """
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
                tail, word = word[-_MAX_CLOSER:], ""
    yield from held


def with_broken_words_joined(words: Iterable[str]) -> Iterator[str]:
    """Joins a word that a hyphen breaks at the end of a line."""
    held: list[str] = []  # its first part, and the blanks since
    for word in words:
        if held and word.isspace() and len(held) < _MAX_BLANKS:
            held.append(word)
            continue
        if held and len("".join([*held, "."]).splitlines()) == 2 and (joined := _joined(held[0].rstrip(), word)):
            word = joined
        else:
            yield from held
        held = [word] if _BROKEN.search(word[-3:]) else []
        if not held:
            yield word
    yield from held


def _joined(first: str, rest: str) -> str | None:
    if first[-2].isdigit():
        return first + rest if rest[0].isdigit() else None
    if not (letters := re.match(r"[^\W\d_]+", rest)) or letters[0] in _AFTER_OPEN_HYPHEN:
        return None
    keeps_hyphen = first[:-1].lower() in _BEFORE_HYPHEN or letters[0] in _AFTER_HYPHEN or "-" in first[:-1]
    return (first if keeps_hyphen or rest[0].isupper() else first[:-1]) + rest


def in_paragraphs(words: Iterable[str]) -> Iterator[str]:
    """Words that end in a space or in nothing, with `PARAGRAPH` between paragraphs, headings, items and rows."""
    line_ends, length, stands_alone, opening, last = 0, 0, False, True, ""
    for word in words:
        if bare := word.rstrip():
            if line_ends:
                wrapped = length >= (_MAYBE_WRAPPED if bare[0].islower() else _WRAPPED)
                is_new = stands_alone or not wrapped or _OPENS_BLOCK.match(bare)
                if line_ends > 1 or (is_new and not _ATTRIBUTE.match(bare)):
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
