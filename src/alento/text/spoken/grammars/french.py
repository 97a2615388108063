"""French, as in France."""

import re

from alento.text.spoken.kinds.romans import ROMAN, roman_value
from alento.text.spoken.language import Language, Number
from alento.text.spoken.lexicons import french as tables
from alento.text.spoken.rules import DAY, END, NUMBER_END, NUMBER_START, START, Context, Match, Rule, any_of

_ORDINAL_MARK = r"(i?er|re|i?[èe]re|nde?|i?[èe]me|è|e)(s?)"


class French(Language):
    locale = "fr"
    lexicon = tables.LEXICON
    plural_endings = ("s", "x")

    def cardinal(self, value: int, context: Context) -> str:
        feminine = self._is_feminine(context)
        said = self.spell(value, "cardinal-feminine" if feminine else "cardinal-masculine")
        return re.sub(r"(quatre-vingt|(?<=\w )cent)(?= milli)", r"\1s", said)  # these are nouns, so the plural stays

    def _is_feminine(self, context: Context) -> bool:
        noun = context.right[context.next in tables.ADJECTIVES].lower()
        if not self.is_content_word(noun) or noun in self.lexicon.months or noun == "mille":
            return False
        return tables.GENDERS.is_feminine({noun, noun.removesuffix("s")})

    def ordinal(self, value: int, context: Context) -> str:
        return self.spell(value, "ordinal-feminine" if self._is_feminine(context) else "ordinal-masculine")

    def decimals(self, digits: str) -> str:
        return self.digits(digits) if len(digits) > 3 else self._with_zeros(digits)

    def is_plural(self, number: Number, context: Context) -> bool:
        return number.whole >= 2

    def of(self, noun: str) -> str:
        return f"d'{noun}" if noun[0] in "aeiouéh" else f"de {noun}"

    def price(self, whole: str, cents: int, cent: str) -> str:
        return f"{whole} {self.spell(cents)}" if cents >= 10 else super().price(whole, cents, cent)

    def phone_group(self, digits: str) -> str:
        return ", ".join(map(self._with_zeros, re.findall(r"^\d{3}$|^\d(?=(?:\d\d)*$)|\d\d", digits)))

    def _with_zeros(self, digits: str) -> str:
        rest = digits.lstrip("0")
        return " ".join(["zéro"] * (len(digits) - len(rest)) + ([self.spell(int(rest))] if rest else []))

    def fraction(self, whole: int | None, numerator: int, denominator: int, context: Context) -> str:
        feminine = self._is_feminine(context)
        if denominator == 2:
            if whole is not None:
                return f"{self.cardinal(whole, context)} et demi{'e' * feminine}"
            return "une demi" if feminine else "un demi"
        part = {3: "tiers", 4: "quart"}.get(denominator) or self.spell(denominator, "ordinal-masculine")
        share = f"{self.spell(numerator)} {part}{'s' * (numerator > 1 and denominator != 3)}"
        return share if whole is None else f"{self.spell(whole)} et {share}"

    def regnal(self, value: int, queen: bool, context: Context) -> str:
        return self.spell(value) if value > 1 else "première" if queen else "premier"

    def date(self, day: int, month: int, context: Context) -> str:
        return f"{self._day(day)} {self.lexicon.months[month - 1]}"

    def time(self, hour: int, minute: int) -> str:
        hours = self.counted(hour, self.lexicon.units["h"])
        return f"{hours} {self.spell(minute, 'cardinal-feminine')}" if minute else hours

    def word_rules(self) -> list[Rule]:
        phrases = tables.SET_PHRASES
        return [
            (rf"{START}M\.(?= \w)", self._monsieur),
            (r"(?<=\()ex\.|\b[Ee]x\.(?= ?:)", lambda _: "par exemple"),
            (rf"{NUMBER_START}{any_of(phrases)}{NUMBER_END}", lambda match: phrases[match[0]]),
            (rf"{START}({ROMAN.lower()})[eè°º](?:me)?(?= siècle)", lambda match: f"{match[1].upper()}e"),
            (rf"({NUMBER_START}\d+|{START}{ROMAN})[°º]", self._degree_or_ordinal),
            (rf"{START}({ROMAN}){_ORDINAL_MARK}{END}", self._roman_ordinal),
        ]

    def number_rules(self) -> list[Rule]:
        start, months = NUMBER_START, any_of(self.lexicon.months)
        return [
            (rf"{start}([01]?\d|2[0-4]) ?[hH] ?([0-5]\d)(?: ?min)?{END}", self._hours),
            (rf"{start}(0\d|(?<=à )\d\d?(?=H))() ?[hH]{END}", self._hours),
            (rf"{start}(\d{{1,4}}){_ORDINAL_MARK}{END}", lambda match: self._marked_ordinal(int(match[1]), match)),
            (rf"{start}0?1(?= {months}\b)|{start}(?=0){DAY}(?= {months}\b)", self._day_before_month),
            (r"(?<![\d,])(\d{1,6}) ?€ ?(\d\d)(?![\d,])", lambda match: f"{match[1]},{match[2]} €"),
            (r"(?<![\d,.])(\d*[2-68]1|1) ?£", self._pounds),
        ]

    def _monsieur(self, match: Match) -> str | None:
        context = Context.of(match)
        is_title = self.is_name(context.next) or context.next in ("le", "l", "de", "et")
        return "monsieur" if is_title and not context.follows(self.cues.lettered) else None

    def _degree_or_ordinal(self, match: Match) -> str:
        return match[1] + ("e" if Context.of(match).precedes(tables.RANKED) else "°")

    def _day(self, day: int) -> str:
        return "premier" if day == 1 else self.spell(day)

    def _day_before_month(self, match: Match) -> str:
        return self._day(int(match[0]))

    def _hours(self, match: Match) -> str:
        return self.time(int(match[1]), int(match[2] or 0))

    def _pounds(self, match: Match) -> str | None:
        """A book is masculine, and the money feminine."""
        if len(match[1]) > 6:
            return None
        return f"{self.spell(int(match[1]), 'cardinal-feminine')} livre{'s' * (match[1] != '1')}"

    def _roman_ordinal(self, match: Match) -> str | None:
        value = roman_value(match[1])
        is_a_word = (value == 1) != (match[2] in ("er", "re", "ère")) or match[0] == "Ire"  # such as Ver and Inde
        is_a_word = is_a_word or match[2].startswith(("nd", "ier", "ere", "iere", "ière"))
        return None if is_a_word else self._marked_ordinal(value, match)

    def _marked_ordinal(self, value: int, match: Match) -> str:
        mark, plural = match[2], match[3]
        if mark.startswith("nd") and value == 2:
            return f"seco{mark}{plural}"
        return self.spell(value, "ordinal-feminine" if mark.endswith("re") else "ordinal-masculine") + plural
