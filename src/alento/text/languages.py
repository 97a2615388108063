"""Language codes, and telling a language from its text."""

import re
import unicodedata
from collections import Counter

from alento.errors import InputError
from alento.text.spoken import LANGUAGES

_VIETNAMESE_LETTER = re.compile("[ăđĩũơư\u1ea0-\u1ef9]")  # which the other languages lack
_MIN_WORDS = 3
_SURE_LEAD = 2  # words


def language_code(tag: str) -> str:
    """The language of a tag such as `pt`, `pt-PT` or `en_US`."""
    if isinstance(tag, str) and (match := re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", tag.strip().lower())):
        return match[1]
    raise InputError(f"{tag!r} is not a language code; use one such as en, pt, fr, de or vi")


def is_vietnamese(text: str) -> bool:
    """By its letters, in enough words that a name or two cannot decide it."""
    words = unicodedata.normalize("NFC", text[:2000]).lower().split()
    marked = sum(_VIETNAMESE_LETTER.search(word) is not None for word in words)
    return marked >= max(_MIN_WORDS, len(words) / 4)


class Detector:
    """Counts the words that are common in each language, or spelled in its way.

    A statistical model knows more, but takes a second to load, and a reply must start at once.
    """

    def __init__(self, candidates: tuple[str, ...]) -> None:
        self._votes = Counter(dict.fromkeys(candidates, 0))
        self._words = 0

    def read(self, text: str) -> None:
        for word in re.findall(r"[^\W\d_]+(?:'(?:t|ll|re|m)\b)?", text.lower()):
            self._words += 1
            if _VIETNAMESE_LETTER.search(word):
                found = ["vi"]
            else:
                rules = [(code, LANGUAGES[code]) for code in self._votes if code in LANGUAGES]
                found = [code for code, its in rules if word in its.function_words or word in its.common_words]
                found = found or [code for code, its in rules if re.search(its.spelling, word)]
            self._votes.update(code for code in found if code in self._votes)

    def language(self, sure: bool) -> str | None:
        (best, votes), *others = self._votes.most_common(2)
        lead = votes - sum(count for _, count in others)
        return best if self._words >= _MIN_WORDS and lead >= (_SURE_LEAD if sure else 1) else None
