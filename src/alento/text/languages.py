"""Language codes, and telling a language from its text."""

import re
import unicodedata

from alento.errors import InputError


def language_code(tag: str) -> str:
    """The language of a tag such as `pt`, `pt-PT` or `en_US`."""
    if isinstance(tag, str) and (match := re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", tag.strip().lower())):
        return match[1]
    raise InputError(f"{tag!r} is not a language code; use one such as en, pt, fr, de or vi")


def is_vietnamese(text: str) -> bool:
    """By letters that the other languages lack, in enough words that a name or two cannot decide it."""
    words = unicodedata.normalize("NFC", text[:2000]).lower().split()
    marked = sum(re.search("[ăđĩũơư\u1ea0-\u1ef9]", word) is not None for word in words)
    return marked >= max(3, len(words) / 4)
