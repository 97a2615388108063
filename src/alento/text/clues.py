"""What each word of a text says about its language."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from alento.text.common_words import VOCABULARIES

STRONG, WEAK = 2, 1

_MARKUP = re.compile(r"<[^<>]{0,200}>|\[ ?pause[^\]]{0,30}\]", re.IGNORECASE)
_ADDRESS = re.compile(r"[@\\]|://|\w[_.]\w")  # of a page, a mailbox or a file, or a name in a program
# French drops a vowel before the apostrophe, and English after it.
_WORD = re.compile(r"(?:[cdjlmnst]|qu|aujourd)'(?=[aeiouyhà-œ])|[^\W\d_]+(?:'(?:[tsdm]|ll|re|ve)\b)?", re.IGNORECASE)
_ACRONYM = re.compile("[A-Z]{2,4}")
_SENTENCE_END = re.compile(r"""[.!?…:]["'»”)\]*_]*$""")

_TONE = re.compile("[\u0300\u0301\u0303\u0309\u0323]")
_VIETNAMESE_LETTER = re.compile("[ăđĩũơư\u1ea0-\u1ef9]")  # which the other languages lack
_VIETNAMESE_SYLLABLE = re.compile(  # without its tone
    "(?:ngh?|[cgknpt]h|tr|gi|qu|[bcdđghklmnprstvx])?[aăâeêioôơuưy]{1,3}(?:ch|n[gh]|[cmnpt])?"
)


class Clue(NamedTuple):
    languages: frozenset[str]  # that the word may be in; none if it shows nothing
    weight: int


NAME = Clue(frozenset(), 0)  # which is the same in any language


def clues(text: str) -> Iterator[Clue]:
    """Yield a clue for each word that is not part of markup or of an address."""
    text = _MARKUP.sub(" ", unicodedata.normalize("NFC", text)).replace("’", "'")
    for line in (text.lower() if text.isupper() and len(text.split()) > 1 else text).splitlines():
        opens_sentence = True
        for token in line.split():
            for word in () if _ADDRESS.search(token) else _WORD.findall(token):
                yield _clue(word, opens_sentence)
                opens_sentence = False
            opens_sentence = opens_sentence or _SENTENCE_END.search(token) is not None


def _clue(word: str, opens_sentence: bool) -> Clue:
    listed, capital = _listed().get(lower := word.lower()), word[0].isupper()
    if _ACRONYM.fullmatch(word) and not (listed and "en" in listed.languages):
        return NAME
    if capital and not opens_sentence:  # a name, unless it is a German noun or an English word
        languages = listed.languages & {"de", "en"} if listed and listed.weight == STRONG else None
        return Clue(languages, STRONG) if languages else NAME
    if listed:
        return listed
    languages = frozenset(code for code, spelling in _spellings().items() if spelling.search(lower))
    if not lower.isascii() and _is_vietnamese_syllable(lower):
        if _VIETNAMESE_LETTER.search(lower):
            return Clue(frozenset(["vi"]), WEAK if capital else STRONG)  # a name may open a sentence too
        languages |= {"vi"}
    return Clue(languages, WEAK)


def _is_vietnamese_syllable(word: str) -> bool:
    toneless, tones = _TONE.subn("", unicodedata.normalize("NFD", word))
    return tones <= 1 and _VIETNAMESE_SYLLABLE.fullmatch(unicodedata.normalize("NFC", toneless)) is not None


@cache
def _listed() -> dict[str, Clue]:
    found: dict[str, Clue] = {}
    for code, vocabulary in VOCABULARIES.items():
        for words, weight in ((vocabulary.words, STRONG), (vocabulary.particles, WEAK)):
            for word in words.split():
                known = found.get(word, Clue(frozenset(), weight))
                found[word] = Clue(known.languages | {code}, min(known.weight, weight))
    return found


@cache
def _spellings() -> dict[str, re.Pattern[str]]:
    return {code: re.compile(vocabulary.spelling) for code, vocabulary in VOCABULARIES.items() if vocabulary.spelling}
