"""Written forms, such as numbers and abbreviations, as the words that a speaker would say.

A rule gives a form a meaning, such as a date, a score or a unit, only when the words around it decide that. Otherwise
the form is read as it is written, and no digit or sign is left out.
"""

from functools import cache

from alento.text.spoken.grammars.english import English
from alento.text.spoken.grammars.french import French
from alento.text.spoken.grammars.german import German
from alento.text.spoken.grammars.portuguese import Portuguese
from alento.text.spoken.grammars.vietnamese import Vietnamese
from alento.text.spoken.kinds.abbreviations import Abbreviations, Initials
from alento.text.spoken.kinds.addresses import Addresses
from alento.text.spoken.kinds.amounts import Amounts, Letters
from alento.text.spoken.kinds.codes import Codes, Versions
from alento.text.spoken.kinds.colons import Colons
from alento.text.spoken.kinds.dashes import Dashes, Signs
from alento.text.spoken.kinds.dates import Dates
from alento.text.spoken.kinds.kind import Kind
from alento.text.spoken.kinds.romans import Romans
from alento.text.spoken.kinds.say_as import SayAs
from alento.text.spoken.kinds.slashes import Slashes
from alento.text.spoken.kinds.symbols import Operators, Symbols
from alento.text.spoken.language import Language
from alento.text.spoken.rules import Rewriter

LANGUAGES: dict[str, Language] = {
    "en": English(),
    "pt": Portuguese(),
    "fr": French(),
    "de": German(),
    "vi": Vietnamese(),
}


def spell_out(text: str, language: str) -> str:
    """Of a clause of clean text. In a language that has no rules here, it stays as it is."""
    if language == "vi":
        from alento.text.spoken import vietnamese

        return vietnamese.spell_out(text, _rewrite)
    text = text.replace("<en>", " ").replace("</en>", " ")
    return _rewrite(text, language) if language in LANGUAGES else SayAs.unmarked(text)


def _rewrite(text: str, code: str) -> str:
    for rewriter in _rewriters(code):
        text = rewriter(text)
    return text


@cache
def _rewriters(code: str) -> list[Rewriter]:
    """From the most particular forms to the most general."""
    language = LANGUAGES[code]

    def shared(*kinds: type[Kind]) -> list[Rewriter]:
        return [kind(language).rewriter for kind in kinds]

    return [
        *shared(SayAs, Addresses, Signs),
        Rewriter("", language.word_rules),
        *shared(Abbreviations, Romans, Operators, Dates, Colons, Codes, Versions, Dashes),
        Rewriter(r"\d", language.number_rules),
        *shared(Slashes, Letters, Amounts, Initials, Symbols),
    ]
