"""The rules that need no digits: addresses, abbreviations, initials, Roman numerals and symbols."""

import re

from alento.text.spoken.language import Language
from alento.text.spoken.rules import END, LETTER, START, Context, Match, Rewriter, any_of, inflect

ROMAN = r"(?=[IVX])X{0,3}(?:IX|IV|V?I{0,3})"

_ENDINGS = "com|org|net|edu|gov|int|info|io|ai|app|dev|eu|uk|us|ca|pt|br|fr|be|de|at|ch|vn|co|tv"
_HOST = r"(?:[\w-]{1,63}\.){1,8}"
_PATH = r"(?::\d+)?(?:[/?#]\S*[\w/=]|/)?"
_SYMBOLS = "&+=@%°×÷§±≈²³"


def roman_value(numeral: str) -> int:
    values = [{"I": 1, "V": 5, "X": 10}[letter] for letter in numeral]
    return sum(-value if value < later else value for value, later in zip(values, [*values[1:], 0], strict=True))


class Shorthand:
    def __init__(self, language: Language) -> None:
        self._language, terms = language, language.terms
        titles, others, labels = map(_forms, (language.titles, language.abbreviations, language.labels))
        self.expand = Rewriter(
            [
                (rf"(?<![\w.+-])(?:mailto:)?([\w.+-]{{1,64}}@{_HOST}{LETTER}+)", self._address),
                (rf"(?i)\b(?:(?:https?|ftp)://(?:www\.)?|www\.)([\w.-]*\w){_PATH}", self._address),
                (rf"(?<![\w.-])({_HOST}(?:{_ENDINGS}))(?![\w-]){_PATH}", self._address),
                *language.word_rules(),
                (rf"{START}{any_of(labels)}(?= ?\d)", lambda match: labels[match[0]]),
                (rf"{START}{any_of(others)}(?:(?<=\.)|{END})", lambda match: others[match[0]] + language.stop(match)),
                (rf"{START}{any_of(titles)}(?:(?<=\.)|{END})", lambda match: titles[match[0]]),
                (rf"{START}({LETTER}+) ({ROMAN})(?![\w-])(\.?)", self._roman),
            ]
        )
        signs = {sign: name for sign, name in language.currencies.items() if not sign.isalpha()}
        self.finish = Rewriter(
            [
                (rf"(?<![\w'-])((?:{LETTER}\.)*{LETTER})\.(?= )", self._initial),
                (any_of(signs), lambda match: inflect(signs[match[0]].partition(",")[0], plural=True)),
                (rf"[{_SYMBOLS}]|(?<= )[<>](?= )", lambda match: f" {terms[match[0]]} "),
                (rf"(?<={LETTER})#(?!\w)", lambda _: terms["sharp"]),
                (r"</?en>|[<>#~^*\\{}]", lambda _: " "),
            ]
        )

    def _address(self, match: Match) -> str:
        """Of a link, only the site is said."""
        terms, parts = self._language.terms, re.findall(r"[.@_+-]|[^.@_+-]+", match[1])
        return " ".join(terms.get(part, part) if len(part) == 1 else part for part in parts)

    def _roman(self, match: Match) -> str | None:
        language, context, (name, numeral, dot) = self._language, Context.of(match), match.groups()
        value, royal = roman_value(numeral), name in language.kings | language.queens
        numbered = name.lower() in language.numbered
        if numeral == "I" and "i" in language.function_words:
            titled = context.before[0] in ("king", "queen", "pope", "emperor", "world")
            alone = bool(dot) or not context.after[0].isalpha()
            opening = not context.before[0] and context.after[0] in ("was", "ruled", "reigned", "died", "of")
            if not name[0].isupper() or not (titled or opening or (numbered and alone)):
                return None
        if royal:
            return f"{name} {language.regnal(value, name in language.queens, context)}{language.stop(match)}"
        if numbered or (name.istitle() and "II" in numeral):
            return f"{name} {language.spell(value)}{dot}"
        return None

    def _initial(self, match: Match) -> str | None:
        """Drops the full stop of J. R. Webb, so that every one that is left ends a sentence."""
        following, mark = Context.of(match).after[:2]
        opener = following.lower() in self._language.function_words and following[0].isupper() and mark != "."
        if opener or (len(match[1]) == 1 and (match[1].islower() or (match[1] == "I" and mark != "."))):
            return None
        return match[1]


def _forms(abbreviations: dict[str, str]) -> dict[str, str]:
    """Each also with a capital, and without the spaces inside it."""
    forms = {short[0].upper() + short[1:]: full[0].upper() + full[1:] for short, full in abbreviations.items()}
    forms = {short: full for short, full in forms.items() if len(short) > 2} | abbreviations
    return forms | {short.replace(" ", ""): full for short, full in forms.items()}
