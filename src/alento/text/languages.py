"""Language codes."""

import re

from alento.errors import InputError


def language_code(tag: str) -> str:
    """The language of a tag such as `pt`, `pt-PT` or `en_US`."""
    if isinstance(tag, str) and (match := re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", tag.strip().lower())):
        return match[1]
    raise InputError(f"{tag!r} is not a language code; use one such as en, pt, fr, de or vi")
