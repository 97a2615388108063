"""One way to write each letter, digit, quote and space."""

import re
import unicodedata

import regex

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"

_PLAIN = str.maketrans(
    dict.fromkeys("“”„‟«»″", '"')
    | dict.fromkeys("‘’‚‛‹›ʼ´′", "'")
    | dict.fromkeys("‐‑‒", "-")
    | {"μ": "µ", "∕": "/", "⋅": "×", "⩽": "≤", "⩾": "≥"}
)
_MEANINGFUL = SUPERSCRIPTS + "ºªµ…°©®™"  # which compatibility normalisation would flatten
_CHAT_CITATION = re.compile("\ue200[^\ue200\ue201]{0,300}\ue201")  # as ChatGPT marks its sources
_INVISIBLE = regex.compile(r"\x1b\[[\d;]{0,20}m|[\p{Cf}\p{Cs}\p{Co}\p{Me}\p{Variation_Selector}\ufffd©®™]|(?!\s)\p{Cc}")


def plain_characters(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _CHAT_CITATION.sub("", text).replace("\u200b", " ")).translate(_PLAIN)
        text = re.sub(r"[^\x00-\x7f]", _plain, text)
    return _INVISIBLE.sub("", text)


def _plain(match: re.Match[str]) -> str:
    if (character := match[0]) in _MEANINGFUL:
        return character
    flat, category = unicodedata.normalize("NFKC", character).translate(_PLAIN), unicodedata.category(character)
    if category[0] != "N":
        return flat
    if not flat.replace("⁄", "").isascii():
        value = unicodedata.numeric(character, 0.5)
        flat = str(int(value)) if value.is_integer() else " "
    # A fraction or a subscript is no further digit of the number before it.
    follows_digit = category != "Nd" and match.string[match.start() - 1 : match.start()].isdecimal()
    return " " * (follows_digit or "⁄" in flat) + flat
