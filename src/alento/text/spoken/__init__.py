"""Written forms, such as numbers and abbreviations, as the words that a speaker would say."""

from functools import cache

from alento.text.spoken.english import English
from alento.text.spoken.french import French
from alento.text.spoken.german import German
from alento.text.spoken.language import Language
from alento.text.spoken.numerals import Numerals
from alento.text.spoken.portuguese import Portuguese
from alento.text.spoken.shorthand import Shorthand

LANGUAGES: dict[str, Language] = {"en": English(), "pt": Portuguese(), "fr": French(), "de": German()}


def spell_out(text: str, language: str) -> str:
    """Of a clause of clean text. In a language that has no rules here, it stays as it is."""
    if language == "vi":
        from alento.text.spoken import vietnamese

        return vietnamese.spell_out(text)
    if language not in LANGUAGES:
        return text
    text = _shorthand(language).expand(text)
    if any(map(str.isdigit, text)):
        text = _numerals(language).expand(text)
    return _shorthand(language).finish(text)


@cache
def _shorthand(language: str) -> Shorthand:
    return Shorthand(LANGUAGES[language])


@cache
def _numerals(language: str) -> Numerals:
    return Numerals(LANGUAGES[language])
