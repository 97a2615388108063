"""Gathers words into the shortest stretches that can be rewritten without knowing what follows."""

import re
from collections.abc import Collection, Iterable, Iterator

from alento.text.layout import PARAGRAPH
from alento.text.sentences import SENTENCE_MARKS
from alento.text.spoken import LANGUAGES

_ENDING = re.compile(rf"""([{SENTENCE_MARKS},;:])["'”’»)\]*_`]* $""")
_UNCLOSED = re.compile(
    r"\[[^\[\]]{0,300}$|\]\((?:[^()]|\([^()]*\)){0,300}$"  # a link's text, or its target
    r"|<[a-zA-Z][\w:-]{0,24} +[\w:-]{1,30}=[^<>]{0,600}$|<(?:say-as|sub) [^<>]{1,600}>[^<>]{0,600}$"  # a tag
    r"|(?<!\S)\$\$?[^\s\d$][^$]{0,300}$|\\\((?:(?!\\\)).){0,300}$"  # a formula
)
_ABBREVIATED = frozenset(
    part.rstrip(".").lower()
    for lexicon in (language.lexicon for language in LANGUAGES.values())
    for short in (
        *(*lexicon.titles, *lexicon.connectives, *lexicon.abbreviations, *lexicon.labels),
        *(*lexicon.units, *lexicon.scales),
        *(f"{name}." for name in (*lexicon.short_months, *lexicon.weekdays)),
    )
    if "." in short
    for part in short.split()
) | {"no", "est", "sog", "ex", "ths"}  # which the grammars and sea-g2p know
_LONG, _TOO_LONG = 1000, 3000  # characters, past which any plain word ends a clause, and then anything
_MIN_WORDS_BEFORE_COLON = 4  # a label such as "PIN:" says how to read what follows


def clauses(words: Iterable[str], language: str | None, joined: Collection[str] = ()) -> Iterator[str]:
    """No clause ends at a word that is in `joined`, in lower case."""
    clause, count = "", 0
    for word in words:
        clause, count = clause + word, count + 1
        if word == PARAGRAPH or len(clause) > _TOO_LONG:
            ends = True
        elif ending := _ENDING.search(word[-12:]):
            stem = word[: len(word) - len(ending[0])]
            ends = _ends_clause(stem, ending[1], count, language) and not _UNCLOSED.search(clause[-700:])
        else:
            ends = len(clause) > _LONG and len(word) > 5 and word[:-1].isalpha() and word.islower()
        if ends and (word.strip().lower() not in joined or len(clause) > _TOO_LONG):
            yield clause
            clause, count = "", 0
    if clause:
        yield clause


def _ends_clause(stem: str, mark: str, count: int, language: str | None) -> bool:
    """When in doubt it does not, which only costs a wait."""
    if mark in ",;:":
        return not stem[-1:].isdigit() and (mark != ":" or count >= _MIN_WORDS_BEFORE_COLON)
    if mark != "." or stem.endswith("."):
        return True
    if stem[-1:].isdigit():  # which may number an item, or in German be an ordinal
        return count > 1 and language not in (None, "de")
    letters = re.split(r"[\W\d_]", stem[-20:])[-1]
    return not (len(letters) == 1 or letters.isupper() or letters.lower() in _ABBREVIATED or letters.endswith("str"))
