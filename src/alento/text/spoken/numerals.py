"""The rules for what is written in digits, from the most particular to the most general."""

import re

from alento.text.spoken.amounts import Amounts
from alento.text.spoken.language import Language
from alento.text.spoken.rules import END, LETTER, Context, Match, Rewriter, any_of, inflect

DAY = r"(?:0?[1-9]|[12]\d|3[01])"
ALONE = r"(?<!\d)(?<!\d[.,:/])"  # not in the middle of a number

_MONTH = r"(?:0?[1-9]|1[0-2])"
_CLOCK = r"\d\d?(?:[:h]\d\d|h)"
_CENTURY_TURN = 50  # a year of two digits below this is after 2000
_MIN_PHONE_DIGITS = 7


class Numerals:
    def __init__(self, language: Language) -> None:
        self._language, terms, amounts = language, language.terms, Amounts(language)
        months, units = any_of(language.short_months), any_of(language.units)
        measure = rf" ?(?:{units}|{any_of(language.currencies)}){END}"
        self.expand = Rewriter(
            [
                (rf"(?<=\d)(\.? (?:de )?)({months})(?!{LETTER})\.?", self._month),
                (rf"\b()({months})\.?(?= \d)", self._month),
                (rf"{ALONE}(?P<y>\d{{4}})([-/])(?P<m>{_MONTH})\2(?P<d>{DAY})(?!\d)(?:T(?=\d))?", self._date),
                (rf"{ALONE}(?P<d>{DAY})([-/.])(?P<m>{DAY})\2(?P<y>\d{{4}})(?!\d|\.\d)", self._date),
                (rf"{ALONE}(?P<d>{DAY})(/|\.(?=\d\d))(?P<m>{DAY})\2(?P<y>\d\d)(?!\d|\.\d)", self._date),
                (rf"{ALONE}(?P<d>{DAY})/(?P<m>{DAY})(?![\d/])", self._day_and_month),
                (rf"{ALONE}(?:\+\d{{1,3}}[ .-]?\(?\d|\(?0\d)(?:(?:\)? ?|[./-])\d){{5,13}}(?![\d:])", self._phone),
                (rf"{ALONE}(?:{language.phone})(?![\d,]\d|\d|{measure})", self._phone),
                (rf"{ALONE}({_CLOCK}) ?[-–] ?(?={_CLOCK})", lambda match: f"{match[1]} {terms['range']}"),
                (rf"{ALONE}([01]?\d|2[0-4]):([0-5]\d)(?::([0-5]\d))?(?![\d:]?\d)(?: ?(?:Uhr|h)\b)?", self._time),
                *language.number_rules(),
                (rf"{ALONE}(?:(\d{{1,3}}) )?(\d\d?)/(\d\d?0?)(?![\d/])(?: ?({units}){END})?", self._fraction),
                (rf"{ALONE}(?![1-9]\d{{0,2}}(?:\.\d{{3}})+(?!\.?\d))\d+(?:\.\d+){{2,}}", self._dotted),
                (r"(?<=\d) ?[x*] ?(?=\d)", lambda _: terms["×"]),
                (r"(?<=\d) ?- ?(?=[\d.,]{1,20} ?=)", lambda _: terms["minus"]),
                (r"(?<=\d):(?=\d)", lambda _: terms["ratio"]),
                (r"(?<=\d)/(?=\d)", lambda _: terms["/"]),
                (r"[#~<>](?= ?[\d$€£])", lambda match: terms[match[0]]),
                (amounts.pattern, amounts.say),
                (r"\d+", lambda match: language.digits(match[0])),
            ]
        )

    def _month(self, match: Match) -> str:
        return f"{match[1]}{self._language.short_months[match[2]]}{self._language.stop(match)}"

    def _date(self, match: Match) -> str | None:
        language, day, month, year = self._language, int(match["d"]), int(match["m"]), match.groupdict().get("y")
        day_written_first = match.start("d") < match.start("m")
        if month > 12 or (language.month_first and day_written_first and day <= 12 and "." not in match[0]):
            day, month = month, day
        if month > 12:
            return None
        date = language.date(day, month, Context.of(match))
        if year is None:
            return date
        century = 0 if len(year) == 4 else 2000 if int(year) < _CENTURY_TURN else 1900
        return language.dated(date, century + int(year))

    def _day_and_month(self, match: Match) -> str | None:
        context = Context.of(match)
        introduced = context.before[0] in self._language.date_words and context.after[0] not in ("of", "de", "des")
        return self._date(match) if introduced or "0" in (match["d"][0], match["m"][0]) else None

    def _phone(self, match: Match) -> str | None:
        groups = re.findall(r"\d+", match[0])
        if sum(map(len, groups)) < _MIN_PHONE_DIGITS or groups[-1] == "000":
            return None
        plus = f"{self._language.terms['+']} " if match[0][0] == "+" else ""
        return plus + ", ".join(map(self._language.phone_group, groups))

    def _time(self, match: Match) -> str:
        language = self._language
        time = language.time(int(match[1]), int(match[2]), Context.of(match))
        if seconds := int(match[3] or 0):
            return f"{time} {language.terms['&']} {language.counted(seconds, language.units['s'])}"
        return time

    def _fraction(self, match: Match) -> str | None:
        language, whole, numerator, denominator = self._language, match[1], int(match[2]), int(match[3])
        if not 0 < numerator < denominator:
            return None
        unit = inflect(language.units[match[4]], plural=whole is not None) if match[4] else ""
        context = Context.of(match).followed_by(unit)
        return f"{language.fraction(int(whole) if whole else None, numerator, denominator, context)} {unit}".strip()

    def _dotted(self, match: Match) -> str:
        """A version, or an address on a network. The rule for amounts then reads each part."""
        return f" {self._language.terms['dotted']} ".join(match[0].split("."))
