"""A number or a range, with its sign, scale, currency and unit."""

import re

from alento.text.spoken.language import Language, Number
from alento.text.spoken.rules import LETTER, Context, Match, any_of, inflect

_MILLION = 10**6
_MAX_DIGITS, _MAX_BARE_DIGITS = 15, 9  # of a number with its thousands marked, and without; more make a code
_SHORT_SCALES = {"k": "k", "K": "k", "m": "M", "M": "M", "b": "bn", "B": "bn"}  # only in a sum such as $5m


class Amounts:
    def __init__(self, language: Language) -> None:
        self._language = language
        number, currency, unit = language.number, any_of(language.currencies), any_of(language.units)
        end = rf"(?!{LETTER}|'{LETTER})"
        self.pattern = (
            rf"(?P<sign>(?<![\w)%.-])[-–](?=[\d$€£]))?(?:(?P<lead>(?<!{LETTER}){currency}) ?(?P<debt>-)?)?"
            rf"(?P<first>{number})(?:(?:-| ?– ?| - )(?P=lead)?(?P<second>{number})(?!-?\d))?"
            rf"(?:(?(lead)(?P<short>[kKmMbB])|(?!)){end}| ?(?P<scale>{any_of(language.scales)}){end})?"
            rf"(?(lead)|(?: ?(?:de |d')?(?P<currency>{currency})(?![\w])|[ -]?(?P<unit>{unit})(?:{end}|(?<!\w)))?)"
            rf"(?:(?(lead)|(?<!\d))/(?P<per>{unit}{end}|{LETTER}+))?"
        )

    def say(self, match: Match) -> str:
        language, context = self._language, Context.of(match)
        written = [digits for digits in (match["first"], match["second"]) if digits]
        numbers = [self._parse(digits) for digits in written]
        currency = match["lead"] or match["currency"]
        scale = language.scales[match["scale"] or _SHORT_SCALES[match["short"]]] if _scaled(match) else ""
        noun, _, cent = (language.currencies[currency] if currency else self._unit(match)).partition(", ")
        last = numbers[-1]
        if not noun and not scale and (bare := self._bare(written, context)):
            said = bare
        elif cent and not scale and len(numbers) == 1 and last and len(last.decimals) in (1, 2):
            said = self._price(last, noun, cent, context)
        else:
            tail = self._tail(last, scale, noun, context)
            context = context.followed_by(tail)
            parts = [
                language.amount(number, context) if number else self._code(digits)
                for number, digits in zip(numbers, written, strict=True)
            ]
            said = f"{self._joined(parts, context)} {tail}".strip()
        if per := match["per"]:
            said += f" {language.terms['per']} {inflect(language.units.get(per, per), plural=False)}"
        return f"{language.terms['minus']} " * bool(match["sign"] or match["debt"]) + said + language.stop(match)

    def _unit(self, match: Match) -> str:
        return self._language.units[match["unit"]] if match["unit"] else ""

    def _parse(self, digits: str) -> Number | None:
        """None for a string of digits that is no quantity."""
        mark = self._language.decimal_mark
        if mark not in digits and not re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", digits):
            mark = "."  # which people type in every language
        whole, _, decimals = digits.partition(mark)
        plain = re.sub(r"\D", "", whole) or "0"
        if len(plain) > (_MAX_BARE_DIGITS if whole.isdigit() else _MAX_DIGITS) or re.match(r"0\d", plain):
            return None
        return Number(int(plain), decimals)

    def _code(self, digits: str) -> str:
        language = self._language
        return f" {language.terms['decimal']} ".join(map(language.digits, digits.split(language.decimal_mark)))

    def _bare(self, written: list[str], context: Context) -> str | None:
        """A code or a year, if that is what the digits are."""
        language, first = self._language, written[0]
        if not all(map(str.isdigit, written)):
            return None
        is_counted = context.after[0].isalpha() and context.after[0] not in language.function_words
        if len(first) > 2 and not is_counted and language.code_words.intersection(context.before):
            return ", ".join(map(language.digits, written))
        if len(first) != 4 or len(written[-1]) not in (2, 4) or first[0] == "0":
            return None
        if language.is_year(int(first), context):
            return self._joined([language.year(int(digits)) for digits in written], context)
        return None

    def _joined(self, ends: list[str], context: Context) -> str:
        terms = self._language.terms
        return f" {terms['&' if context.before[0] == terms['between'] else 'range']} ".join(ends)

    def _tail(self, number: Number | None, scale: str, noun: str, context: Context) -> str:
        language = self._language
        plural = number is None or language.is_plural(number, context)
        if scale:
            noun, millions = inflect(noun, language.is_plural(Number(2), context)), scale != language.scales["k"]
        else:
            noun, millions = inflect(noun, plural), bool(number and number.whole and number.whole % _MILLION == 0)
        countable = noun and noun != inflect(language.units["%"], plural)
        return f"{inflect(scale, plural)} {language.of(noun) if countable and millions else noun}".strip()

    def _price(self, number: Number, noun: str, cent: str, context: Context) -> str:
        language, cents = self._language, int(number.decimals.ljust(2, "0"))
        if cents and not number.whole:
            return language.counted(cents, cent, context)
        context = Context() if cents else context
        tail = self._tail(Number(number.whole), "", noun, context)
        whole = f"{language.cardinal(number.whole, context.followed_by(tail))} {tail}"
        return language.price(whole, cents, cent) if cents else whole


def _scaled(match: Match) -> bool:
    return bool(match["scale"] or match["short"])
