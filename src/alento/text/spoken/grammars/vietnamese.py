"""Vietnamese, with the northern `nghìn` and the southern `lẻ`, as `sea-g2p` has them."""

from alento.text.spoken.language import Language
from alento.text.spoken.lexicons import vietnamese as tables
from alento.text.spoken.rules import END, NUMBER_END, NUMBER_START, Context, Match, Rule


class Vietnamese(Language):
    locale = "vi"
    lexicon = tables.LEXICON
    phone = r"1[89]00[ .]?\d\d[ .]?\d\d(?:[ .]?\d\d)?"
    has_dates_like_fractions = True
    plural_endings = ()

    def spell(self, value: int, ruleset: str = "numbering") -> str:
        return super().spell(value, ruleset).replace("mươi tư", "mươi bốn")

    def ordinal(self, value: int, context: Context) -> str:
        return self.spell(value, "ordinal").replace("nhì", "hai")

    def fraction(self, whole: int | None, numerator: int, denominator: int, context: Context) -> str:
        share = f"{self.spell(numerator)} phần {'tư' if denominator == 4 else self.spell(denominator)}"
        return share if whole is None else f"{self.spell(whole)} và {share}"

    def regnal(self, value: int, queen: bool, context: Context) -> str:
        return self.spell(value)

    def date(self, day: int, month: int, context: Context) -> str:
        return f"{self.spell(day)} {self.lexicon.months[month - 1]}"

    def dated(self, date: str, year: int) -> str:
        return f"{date} năm {self.year(year)}"

    def month_of_year(self, month: int, year: int, context: Context) -> str:
        said = super().month_of_year(month, year, context)
        return said.removeprefix("tháng ") if context.previous == "tháng" else said

    def time(self, hour: int, minute: int) -> str:
        return f"{self.spell(hour)} giờ" + (f" {self.spell(minute)} phút" if minute else "")

    def word_rules(self) -> list[Rule]:
        return [
            (r"(?<=\d)º", lambda _: "°"),
            (rf"(?<=\b[Tt]hứ )[14]{NUMBER_END}|(?<=\b[Tt]háng )0?4{NUMBER_END}(?![-–])", self._irregular_ordinal),
            (rf"{NUMBER_START}(\d{{1,3}})[-:](\d{{1,3}}){NUMBER_END}", self._score),
        ]

    def number_rules(self) -> list[Rule]:
        return [
            (rf"{NUMBER_START}([01]?\d|2[0-4]) ?[hH] ?([0-5]\d)(?: ?(?:phút|ph|p))?{END}", self._hours),
            (rf"{NUMBER_START}(\d{{1,3}})tr(\d{{1,3}}){END}", lambda match: f"{match[1]} triệu {match[2]}"),
        ]

    def _irregular_ordinal(self, match: Match) -> str:
        return "nhất" if match[0] == "1" else "tư"

    def _score(self, match: Match) -> str | None:
        context = Context.of(match)
        is_score = context.follows(tables.SCORES, 3) and not self.is_counting(context)
        return f"{self.read(match[1])} {self.read(match[2])}" if is_score else None

    def _hours(self, match: Match) -> str:
        return self.time(int(match[1]), int(match[2]))
