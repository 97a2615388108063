"""English. Dates in digits are read month first, unless that is impossible."""

import re

from alento.text.spoken.language import Language, Number
from alento.text.spoken.lexicons import english as tables
from alento.text.spoken.rules import (
    DASH,
    DAY,
    END,
    NUMBER_END,
    NUMBER_START,
    START,
    Context,
    Match,
    Rule,
    any_of,
    is_number,
)

_MERIDIEM = r" ?([ap])(?:\. ?m\b\.?|m\b)"
_DECADE = r"'?(\d{1,3}0)'?s\b"
_FIRST_LIKELY_YEAR = 1500  # an earlier one needs a word such as "in" before it
_ROUND_PLURALS = {"10": "tens", "100": "hundreds", "1000": "thousands"}


class English(Language):
    locale = "en"
    lexicon = tables.LEXICON
    number = (
        r"[1-9]\d{0,2}(?:(?:,\d{3}){1,4}|(?: \d00)(?: 000){0,3}(?<=000))(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|(?<![\w.])\.\d+"
    )
    decimal_mark = "."
    month_first = has_neutral_times = True
    # Seven digits that could be two round numbers, as in 500-1000, are a range.
    phone = r"(?:1[-. ])?(?:\(\d{3}\) ?|\d{3}[-. ])\d{3}[-. ]\d{4}|\d\d[1-9]-\d{4}|\d\d0-\d{3}[1-9]"

    def is_plural(self, number: Number, context: Context) -> bool:
        """Not where the amount describes a noun, as in a five dollar bill."""
        is_determined = context.follows(tables.DETERMINERS) or is_number(context.previous)
        return number != Number(1) and not (is_determined and self.is_content_word(context.next))

    def ordinal(self, value: int, context: Context | None = None) -> str:
        return self.spell(value, "ordinal")

    def fraction(self, whole: int | None, numerator: int, denominator: int, context: Context) -> str:
        part = {2: "half", 4: "quarter"}.get(denominator) or self.ordinal(denominator).removeprefix("one ")
        if numerator > 1:
            share = f"{self.spell(numerator)} {part}s"
        else:
            share = f"{'one' if whole is None else 'an' if part[0] == 'e' else 'a'} {part}"
        return share if whole is None else f"{self.spell(whole)} and {share}"

    def is_unit(self, letter: str, context: Context) -> bool:
        """An m is also minutes and millions, and an s a plural."""
        if letter == "s":
            return context.follows(tables.WAITING, 3) or context.precedes(tables.WAITING)
        return letter == "m" and context.is_near(tables.LENGTH)

    def is_pronoun_i(self, dot: str, context: Context) -> bool:
        if not self.is_name(context.left[0]):
            return True
        is_titled = self.has_title(context) or context.left[1].lower() == "world"
        is_divided = context.follows(self.cues.division) or context.follows(self.cues.series)
        is_heading = is_divided and (bool(dot) or not context.next.islower())
        is_subject = not context.left[1] and context.next in ("was", "died")
        return not (is_titled or is_heading or is_subject or context.precedes(tables.NOT_AFTER_PRONOUN))

    def has_regnal_number(self, context: Context, value: int) -> bool:
        is_heir = 1 < value < 5 and self.is_name(context.left[0]) and context.left[1] in tables.GIVEN_NAMES
        return is_heir or super().has_regnal_number(context, value)

    def regnal(self, value: int, queen: bool, context: Context) -> str:
        return f"the {self.ordinal(value).title()}"

    def year(self, value: int) -> str:
        return self.spell(value, "numbering-year")

    def is_year(self, value: int, context: Context) -> bool:
        if not 1000 < value < 2100 or self.is_measured(context) or context.previous == "−":
            return False
        if context.left[0] in self.lexicon.months or context.next in ("AD", "BC", "BCE", "CE"):
            return True
        if self.is_counting(context):  # as in "By 1914 things had changed"
            return value >= _FIRST_LIKELY_YEAR and context.previous in ("in", "since", "by", "the")
        if context.follows(self.cues.year) or context.previous in ("", "(", ","):
            return True
        return value >= _FIRST_LIKELY_YEAR and not context.follows(self.cues.quantity, 2)

    def date(self, day: int, month: int, context: Context) -> str:
        return f"{self.lexicon.months[month - 1]} {self.ordinal(day)}"

    def dated(self, date: str, year: int) -> str:
        return f"{date}, {self.year(year)}"

    def month_of_year(self, month: int, year: int, context: Context) -> str:
        return f"{self.lexicon.months[month - 1]} {self.year(year)}"

    def time(self, hour: int, minute: int) -> str:
        if minute:
            return f"{self.spell(hour)} {'oh ' * (minute < 10)}{self.spell(minute)}"
        return "midnight" if hour % 24 == 0 else self.spell(hour) + (" o'clock" if hour <= 12 else " hundred")

    def word_rules(self) -> list[Rule]:
        phrases, meridiem = tables.SET_PHRASES, f"(?i:{_MERIDIEM})"
        return [
            (r"(?<=\d)º", lambda _: "°"),
            (rf"{START}(St|Dr){END}\.?", self._saint_or_street),
            (rf"{START}(?<=\w )Ave{END}(?!\.| Maria)", self._avenue),
            (rf"{START}[Nn]o\. ?(?=\d)", self._number_sign),
            (rf"{START}[Ee]st\.(?= ?[$€£]?(\d+))", self._established_or_estimated),
            (rf"{START}{any_of(tables.COMPASS)}{END}", self._compass_point),
            (rf"{START}{NUMBER_START}{any_of(phrases)}{NUMBER_END}", self._set_phrase),
            (rf"({meridiem}|:\d\d){DASH}(?=\d\d?(?:[.:]\d\d)?{meridiem})", lambda match: f"{match[1]} to"),
            (rf"{NUMBER_START}(\d\d?){DASH}(?=\d\d?(?:[.:]\d\d)?{meridiem})", lambda match: f"{match[1]} to"),
            (rf"{NUMBER_START}(\d\d?)(?:[.:]([0-5]\d))?{meridiem}", self._twelve_hour_time),
            (rf"\b({any_of(tables.US_STATES)}) (\d{{5}})(?:-(\d{{4}}))?{NUMBER_END}", self._zip_code),
            (rf"{NUMBER_START}(\d\d?)s\.? (\d\d?)d\b\.?", self._shillings),
            (r"(?<=\d)° ?(\d\d?)'(?: ?(\d\d?(?:\.\d+)?)\")?", self._angle),
            (r"(?<![\d.])(\d\d?)' ?(\d\d?)(?:\"|'')", lambda match: f"{match[1]} foot {match[2]}"),
            (r"""(?<=\d)(["'])(?= (?:[a-z]|TV))""", self._feet_or_inches),
            (r"(?<=[$€£])(\d[\d.]{0,6}) ?([mb])il\b", lambda match: f"{match[1]} {match[2]}illion"),
        ]

    def number_rules(self) -> list[Rule]:
        month, day, start = any_of(self.lexicon.months), rf"({DAY})(?:st|nd|rd|th)?", NUMBER_START
        return [
            (rf"\b({month}) {day}(?: to {day})?(?![\w%]|[.,:/]\d)", self._month_then_day),
            (rf"(\b[Tt]he )?{start}{day}(?: (to|and) {day})? (?:of )?({month})\b", self._day_then_month),
            (rf"{start}(\d\d?)/(\d{{1,3}})(?:st|nd|rd|th)s?\b", lambda match: f"{match[1]}⁄{match[2]}"),
            (rf"(?i){start}(\d{{1,3}}(?:,?\d{{3}})?)(?:st|nd|rd|th)\b", lambda match: self._ordinal(match[1])),
            (rf"(?<![$€£]){start}{_DECADE}", self._decade),
            (rf"{start}(\d\d?)'?s\b", self._plural_number),
            (rf"{start}(\d+\.\d+)s\b", lambda match: f"{match[1]} sec"),
            (rf"(?<![\w$€£]){start}911{NUMBER_END}", self._emergency_number),
        ]

    def _saint_or_street(self, match: Match) -> str:
        context = Context.of(match)
        name, earlier = context.left[:2]
        is_dated = name in self.lexicon.months or name in self.lexicon.weekdays.values()
        is_numbered = name in ("st", "nd", "rd", "th") and is_number(earlier)
        follows_name = is_numbered or (self.is_name(name) and earlier.isalnum() and not is_dated)
        if match[1] == "St":
            is_street = context.next not in tables.SAINTS and (follows_name or not self.is_name(context.next))
        else:
            is_street = follows_name and (is_number(earlier) or not self.is_name(context.next))
        if not is_street:
            return "Saint" if match[1] == "St" else match[0]
        ends_sentence = self.stop(match) and not self.is_name(context.next)
        return {"St": "Street", "Dr": "Drive"}[match[1]] + "." * bool(ends_sentence)

    def _avenue(self, match: Match) -> str | None:
        context = Context.of(match)
        return "Avenue" if self.is_name(context.left[0]) or is_number(context.left[1]) else None

    def _number_sign(self, match: Match) -> str:
        """A refusal must never turn into "number"."""
        context = Context.of(match)
        names_thing = context.follows(self.cues.label) or context.follows(tables.NUMBERED_THINGS)
        looks_like_sign = match[0] == "No." or (match[0] == "No. " and context.previous.isalpha())
        may_refuse = context.follows(tables.SAYING) or self.is_counting(context.skipping(right=1))
        is_sign = names_thing or (looks_like_sign and not may_refuse)
        return f"{match[0][0]}umber " if is_sign else f"{match[0].strip()} "

    def _established_or_estimated(self, match: Match) -> str:
        context = Context.of(match)
        is_year = re.fullmatch(r"1[5-9]\d\d|20[0-4]\d", match[1]) and is_number(context.next)
        return "established" if is_year and not self.is_counting(context.skipping(right=1)) else "estimated"

    def _compass_point(self, match: Match) -> str | None:
        return tables.COMPASS[match[0]] if Context.of(match).is_near(tables.WEATHER) else None

    def _set_phrase(self, match: Match) -> str | None:
        context = Context.of(match)
        is_other = (
            context.is_near(self.cues.rating) or context.follows(self.cues.date) or context.follows(self.cues.step)
        )
        return None if is_other else tables.SET_PHRASES[match[0]]

    def _twelve_hour_time(self, match: Match) -> str:
        hour, minute = int(match[1]), int(match[2] or 0)
        return f"{self.time(hour, minute) if minute else self.spell(hour)} {match[3].upper()} M{self.stop(match)}"

    def _zip_code(self, match: Match) -> str | None:
        if self.is_counting(Context.of(match)):
            return None
        return f"{' '.join(match[1])} {', '.join(self.digits(part) for part in match.groups()[1:] if part)}"

    def _shillings(self, match: Match) -> str:
        shillings, pence = self.counted(int(match[1]), "shilling(s)"), self.counted(int(match[2]), "penny/pence")
        return f"{shillings} {pence}{self.stop(match)}"

    def _angle(self, match: Match) -> str:
        return f"° {match[1]} min" + (f" {match[2]} sec" if match[2] else "")

    def _feet_or_inches(self, match: Match) -> str | None:
        """Unless the mark closes a quotation."""
        context = Context.of(match)
        is_quoted = re.search(rf"(?<!\w){match[1]}", match.string[max(0, match.start() - 300) : match.start()])
        if is_quoted or not self.is_content_word(context.next) or context.precedes(tables.SAYING):
            return None
        is_plural = self.is_plural(self.parse(context.previous) or Number(2), context.skipping(left=1))
        return " " + {"'": ("foot", "feet"), '"': ("inch", "inches")}[match[1]][is_plural]

    def _ordinal(self, digits: str) -> str:
        return self.ordinal(int(digits.replace(",", "")))

    def _month_then_day(self, match: Match) -> str | None:
        """In "In March 20 people left", the number counts people."""
        context = Context.of(match)
        is_counting = self.is_counting(context) and not context.follows(self.cues.date)
        if match[0][-1].isdigit() and (is_counting or self.is_measured(context)):
            return None
        return f"{match[1]} {' to '.join(self._ordinal(day) for day in match.groups()[1:] if day)}"

    def _day_then_month(self, match: Match) -> str:
        days = f" {match[3]} the ".join(self._ordinal(day) for day in (match[2], match[4]) if day)
        return f"{match[1] or 'the '}{days} of {match[5]}"

    def _decade(self, match: Match) -> str | None:
        context = Context.of(match)
        if match[1] in _ROUND_PLURALS and context.next == "of":
            return _ROUND_PLURALS[match[1]]
        is_seconds = context.follows(tables.WAITING) or (context.precedes(tables.WAITING) and context.next != "in")
        is_plain = match[0] == f"{match[1]}s" and len(match[1]) < 4 and not context.follows(tables.DETERMINERS)
        if match[1][0] == "0" or (is_plain and (is_seconds or len(match[1]) == 3 or match[1] == "10")):
            return None
        century, decade = divmod(int(match[1]), 100)
        said = (
            f"{self.spell(century)} {self.spell(decade)}" if 0 < century < 10 and decade else self.year(int(match[1]))
        )
        return _plural(said)

    def _plural_number(self, match: Match) -> str | None:
        context = Context.of(match)
        is_plural = "'" in match[0] or (context.follows(tables.DETERMINERS) and not self.is_unit("s", context))
        return _plural(self.spell(int(match[1]))) if is_plural and context.previous not in ("a", "an") else None

    def _emergency_number(self, match: Match) -> str | None:
        return None if self.is_quantity(Context.of(match)) else self.digits(match[0])


def _plural(number: str) -> str:
    return re.sub("y$", "ie", number) + ("es" if number.endswith("x") else "s")
