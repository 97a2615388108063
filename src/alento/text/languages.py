"""Language codes, and telling a language from its text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from alento.errors import InputError, Report
from alento.text.clues import NAME, STRONG, WEAK, Clue, clues
from alento.text.common_words import VOCABULARIES

_SAMPLE_CHARACTERS = 4000  # of a long text
_OPENING_CHARACTERS = 60  # of a stream
_MIN_WORDS = 3
_MIN_SHARE = 0.4  # of the words, which keeps out most text in languages that are not listed here

_CLAUSE_END = re.compile(r"[,.;:!?…\n]")
_SENTENCE = re.compile(r"[^\W\d_].*[.!?…\n]")
_UNFINISHED_WORD = re.compile(r"\b\w+\Z")


def language_code(tag: str) -> str:
    """The language of a tag such as `pt`, `pt-PT` or `en_US`."""
    if isinstance(tag, str) and (match := re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", tag.strip().lower())):
        return match[1]
    raise InputError(f"{tag!r} is not a language code; use one such as en, pt, fr, de or vi")


def detect_language(text: str) -> str | None:
    """Return the language to choose a voice by, even of one word; or None if the text does not make it plain."""
    detector = Detector(tuple(VOCABULARIES))
    detector.read(text[:_SAMPLE_CHARACTERS])
    return detector.plain_language()


def can_detect(language: str) -> bool:
    return language in VOCABULARIES


def report_undetectable(candidates: tuple[str, ...], report: Report) -> None:
    """Warn, before detecting among these, of any language whose text would be taken for another's."""
    if codes := [repr(code) for code in candidates if not can_detect(code)]:
        report(f"the language was not named, and {' or '.join(codes)} cannot be detected from the text; name it")


def peek_opening(fragments: Iterable[str], until_detected: bool) -> tuple[str, Iterator[str]]:
    """Return the first clause of a text that is still being written, and all the fragments.

    With `until_detected`, a clause that shows no language, such as "OK,", waits for more of its sentence.
    """
    rest, read = iter(fragments), ""
    for fragment in rest:
        read += fragment
        opening = _UNFINISHED_WORD.sub("", read)  # the start of "jam" is a German word
        if len(read) >= _OPENING_CHARACTERS or (
            _CLAUSE_END.search(fragment) and (not until_detected or _SENTENCE.search(read) or detect_language(opening))
        ):
            return opening, chain([read], rest)
    return read, iter([read])


class Detector:
    """Weighs the words that are common in each language, or spelled in its way.

    docs/speaking.md compares it with statistical models, which take more short English for foreign, and load slowly.
    """

    def __init__(self, candidates: tuple[str, ...]) -> None:
        self._candidates = candidates
        self._clues = Counter[Clue]()

    def read(self, text: str) -> None:
        self._clues.update(clues(text))

    def language(self, sure: bool) -> str | None:
        """Return the language that leads, once there are a few words. To be `sure`, it must lead by two words."""
        best, rivals = self._ranked()
        lead = self._weight(best) - max(map(self._weight, rivals), default=0)
        return best if self._clues.total() >= _MIN_WORDS and lead >= (2 * STRONG if sure else WEAK) else None

    def plain_language(self) -> str | None:
        """Return the language that leads, if little speaks against it. English is the default, so doubt favours it."""
        best, rivals = self._ranked()
        if any(self._weight(rival) == self._weight(best) for rival in rivals):
            return None
        if best == "en":
            return best
        own, english = self._weight(best, but_not="en"), self._weight("en", but_not=best)
        has_strong = any(clue.weight == STRONG and clue.languages & {best, "en"} == {best} for clue in self._clues)
        matching = sum(count for clue, count in self._clues.items() if best in clue.languages)
        share = matching / (self._clues.total() - self._clues[NAME])
        return best if own > 2 * english and (has_strong or own > 3 * WEAK) and share >= _MIN_SHARE else None

    def _ranked(self) -> tuple[str, list[str]]:
        best, *rivals = sorted(self._candidates, key=self._weight, reverse=True)
        return best, rivals

    def _weight(self, language: str, but_not: str | None = None) -> int:
        return sum(
            clue.weight * count
            for clue, count in self._clues.items()
            if language in clue.languages and but_not not in clue.languages
        )
