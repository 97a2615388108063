"""Dates that have a year, and months that are abbreviated. A day and a month alone are in `slashes.py`."""

from alento.text.spoken.kinds.kind import Kind
from alento.text.spoken.rules import DAY, LETTER, MONTH, NUMBER_START, Context, Match, Rule, any_of

_CENTURY_TURN = 50  # a year of two digits below this is after 2000


class Dates(Kind):
    def rules(self) -> list[Rule]:
        months, start = any_of(self.lexicon.short_months), NUMBER_START
        return [
            (rf"(?<=\d)(\.? (?:de )?)({months})(?!{LETTER})\.?", self._month),
            (rf"\b()({months})\.?(?= (\d+)(st|nd|rd|th|, \d{{4}})?)", self._month_before_number),
            (r"(?<=\dT\d\d:\d\d)(:\d\d(?:\.\d+)?)?(?:Z|([-+])(\d\d):?(\d\d)?)(?!\w)", self._zone),
            (rf"{start}(?P<y>\d{{4}})([-/])(?P<m>{MONTH})\2(?P<d>{DAY})(?!\d)(?:T(?=\d))?", self._date),
            (rf"{start}(?P<d>{DAY})([-/.])(?P<m>{DAY})\2(?P<y>[12]\d{{3}})(?![./-]?\d)", self._date),
            (rf"{start}(?P<d>{DAY})(/|\.(?=\d\d))(?P<m>{DAY})\2(?P<y>\d\d)(?![./]?\d)", self._date),
        ]

    def _month(self, match: Match) -> str:
        return f"{match[1]}{self.lexicon.short_months[match[2]]}{self.language.stop(match)}"

    def _month_before_number(self, match: Match) -> str | None:
        """Jan is also a name, and in Portuguese `dez.` is also ten at the end of a sentence."""
        context = Context.of(match)
        if self.language.is_measured(context.skipping(right=1)):
            return None
        is_marked = match[0].endswith(".") or match[4] or context.follows(self.cues.date)
        return self._month(match) if len(match[3]) == 4 or (self.language.month_first and is_marked) else None

    def _zone(self, match: Match) -> str:
        said, hours, minutes = f"{match[1] or ''} U T C", int(match[3] or 0), int(match[4] or 0)
        if hours or minutes:
            sign = self.terms["+" if match[2] == "+" else "minus"]
            said += f" {sign} {self.language.spell(hours)}" + (f" {self.language.spell(minutes)}" if minutes else "")
        return said

    def _date(self, match: Match) -> str | None:
        language, context = self.language, Context.of(match)
        day, month, year = int(match["d"]), int(match["m"]), match["y"]
        is_day_first = match.start("d") < match.start("m")
        if month > 12 or (language.month_first and is_day_first and day <= 12 and "." not in match[0]):
            day, month = month, day
        if month > 12 or context.follows(self.cues.version):
            return None
        century = 0 if len(year) == 4 else 2000 if int(year) < _CENTURY_TURN else 1900
        return language.dated(language.date(day, month, context), century + int(year))
