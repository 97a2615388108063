"""Numbers joined by a slash: a rating, a date, a season or a fraction."""

from math import gcd

from alento.text.spoken.kinds.kind import Kind
from alento.text.spoken.rules import END, MONTH, NUMBER_END, NUMBER_START, Context, Match, Rule, any_of, inflect

_EVERYDAY_DENOMINATORS = (2, 3, 4, 8)
_MAX_SHARE = 10  # as in 9/10 dentists
_MAX_DENOMINATOR = 100  # past which a fraction is said with "over"


class Slashes(Kind):
    """The fraction slash, U+2044, as in ½ or from LaTeX, always makes a fraction."""

    trigger = r"/ ?\d|⁄"

    def rules(self) -> list[Rule]:
        start, end, units = NUMBER_START, NUMBER_END, any_of(self.lexicon.units)
        return [
            (rf"{start}([12]\d{{3}})/(\d\d|\d{{4}}){end}", self._season),
            (rf"{start}({MONTH})/((?:19|20)\d\d){end}", self._month_and_year),
            (rf"{start}(\d\d?)/(\d\d?)(?=\.? (?:de )?{any_of(self.lexicon.months)})", self._two_days),
            (rf"{start}(?:(\d{{1,3}}) )?(\d{{1,4}})([/⁄])(\d{{1,4}}){end}(?: ?({units}){END})?", self._pair),
            (r"(?<=\w)/(?=\d)|(?<=\d) / (?=\d)", self._other),
            (r"⁄", lambda _: f" {self.terms['over']} "),
        ]

    def _season(self, match: Match) -> str | None:
        year, language = int(match[1]), self.language
        if not str(year + 1).endswith(match[2]):
            return None
        return f"{language.year(year)} {language.year(year + 1) if len(match[2]) == 4 else language.read(match[2])}"

    def _month_and_year(self, match: Match) -> str | None:
        context = Context.of(match)
        if match[1][0] != "0" and not context.follows(self.cues.expiry, 2):
            return None
        return self.language.month_of_year(int(match[1]), int(match[2]), context)

    def _two_days(self, match: Match) -> str | None:
        return f"{match[1]} {self.terms['&']} {match[2]}" if int(match[2]) == int(match[1]) + 1 else None

    def _pair(self, match: Match) -> str | None:
        whole, first, slash, second, unit = match.groups()
        context = Context.of(match)
        if slash == "⁄":
            return self._fraction(match, context)
        context = self.language.around_range(context)
        if unit is None:
            inner = Context((whole, *context.left), context.right) if whole else context
            if said := self._joined(first, second, inner) or self._date(first, second, inner):
                return f"{whole or ''} {said}".strip()
        numerator, denominator, language = int(first), int(second), self.language
        is_share = context.precedes(self.cues.share) or language.is_measured(context)
        is_signed = context.previous == "−"
        may_be_date = context.follows(self.cues.date) and not language.is_content_word(context.next)
        is_fraction = unit or is_share or is_signed or (_is_everyday(numerator, denominator) and not may_be_date)
        is_proper = 0 < numerator < denominator and "0" not in (first[0], second[0])
        return self._fraction(match, context) if is_proper and is_fraction else None

    def _joined(self, first: str, second: str, context: Context) -> str | None:
        """With the word that a cue calls for. The numbers are said here, so that they agree with no noun."""
        cues, is_part = self.cues, int(first) <= int(second)
        if is_part and context.follows(cues.step):
            term = "step of"
        elif not is_part and context.is_near(cues.pressure):
            term = "pressure"
        elif is_part and self._is_rated(int(second), context):
            term = "out of"
        else:
            return None
        return f"{self.language.read(first)} {self.terms[term]} {self.language.read(second)}"

    def _is_rated(self, total: int, context: Context) -> bool:
        if context.precedes(self.cues.share) or self.language.is_measured(context):
            return False
        if context.precedes(self.cues.rating):
            return True
        is_dated = context.follows(self.cues.date) and total % 10
        return context.is_near(self.cues.rating) and not is_dated and total not in _EVERYDAY_DENOMINATORS

    def _date(self, first: str, second: str, context: Context) -> str | None:
        language, day, month = self.language, int(first), int(second)
        is_everyday = _is_everyday(day, month)
        if (language.month_first and day <= 12) or month > 12:
            day, month = month, day
        if not (1 <= month <= 12 and 1 <= day <= 31) or language.is_measured(context):
            return None
        if "0" in (first[0], second[0]) or context.previous in map(str.lower, self.lexicon.weekdays.values()):
            return language.date(day, month, context)
        is_share = context.precedes(self.cues.share) or (is_everyday and not language.has_dates_like_fractions)
        is_share = is_share or (int(first) < int(second) <= _MAX_SHARE and language.is_counting(context))
        return language.date(day, month, context) if context.follows(self.cues.date) and not is_share else None

    def _fraction(self, match: Match, context: Context) -> str | None:
        language, (whole, numerator, _, denominator, symbol) = self.language, match.groups()
        if not 0 < int(numerator) < int(denominator) <= _MAX_DENOMINATOR:
            return match[0].replace("/", "⁄")
        unit = inflect(self.lexicon.units[symbol], plural=whole is not None) if symbol else ""
        parts = int(whole) if whole else None, int(numerator), int(denominator)
        said = language.fraction(*parts, context.followed_by(unit))
        return f"{said} {unit}".strip() + language.stop(match)

    def _other(self, match: Match) -> str:
        context = Context.of(match).skipping(1, 1)
        if "=" in (context.previous, context.next):
            return f" {self.terms['÷']} "
        return f" {self.terms['out of' if context.precedes(self.cues.rating) else '/']} "


def _is_everyday(numerator: int, denominator: int) -> bool:
    """Whether it is a fraction such as 1/2 or 3/8, in its lowest terms."""
    return denominator in _EVERYDAY_DENOMINATORS and numerator < denominator and gcd(numerator, denominator) == 1
