"""European Portuguese."""

from alento.text.spoken.kinds.romans import ROMAN, roman_value
from alento.text.spoken.language import Language
from alento.text.spoken.lexicons import portuguese as tables
from alento.text.spoken.rules import DAY, END, LETTER, NUMBER_END, NUMBER_START, START, Context, Match, Rule, any_of

_PLURALS = [("ões", "ão"), ("ns", "m"), ("ais", "al"), ("res", "r"), ("zes", "z"), ("s", "")]
_BILLION = 10**9


class Portuguese(Language):
    locale = "pt_PT"
    lexicon = tables.LEXICON
    has_dates_like_fractions = True
    phone = r"(?:2\d|9[1236]|80|70)(?:\d ?\d{3} ?\d{3}| \d{3} \d\d \d\d)"

    def cardinal(self, value: int, context: Context) -> str:
        return self._gendered(value, self._is_feminine(value, context))

    def _gendered(self, value: int, feminine: bool) -> str:
        if value < _BILLION:
            return self.spell(value, "cardinal-feminine" if feminine else "cardinal-masculine")
        # The long scale counts up to 999,999 millions, which the number library does not.
        size, one, many = (10**12, "bilião", "biliões") if value >= 10**12 else (10**6, "milhão", "milhões")
        count, rest = divmod(value, size)
        said = f"{self._gendered(count, False)} {one if count == 1 else many}"
        if not rest:
            return said
        groups = [int(group) for group in f"{rest:,}".split(",") if int(group)]
        joined = len(groups) == 1 and (groups[0] < 100 or groups[0] % 100 == 0)
        return f"{said}{' e' * joined} {self._gendered(rest, feminine)}"

    def _is_feminine(self, value: int, context: Context) -> bool:
        if value <= 24 and (context.previous in ("à", "às") or context.precedes(tables.PARTS_OF_DAY)):  # the hour
            return True
        thousands = context.next == "mil" and context.right[1] != "milhões"
        noun = context.right[thousands or context.next in tables.ADJECTIVES].lower()
        if not self.is_content_word(noun) or ((value != 1 or thousands) and not noun.endswith("s")):
            return False
        forms = {noun, *(noun.removesuffix(many) + one for many, one in _PLURALS if noun.endswith(many))}
        return tables.GENDERS.is_feminine(forms)

    def ordinal(self, value: int, context: Context) -> str:
        return self._ordinal(value, self._is_feminine(1, Context(right=context.right)))

    def _ordinal(self, value: int, feminine: bool) -> str:
        return self.spell(value, "ordinal-feminine" if feminine else "ordinal-masculine")

    def decimals(self, digits: str) -> str:
        return self.digits(digits) if len(digits) > 2 or digits[0] == "0" else self.spell(int(digits))

    def of(self, noun: str) -> str:
        return f"de {noun}"

    def fraction(self, whole: int | None, numerator: int, denominator: int, context: Context) -> str:
        if denominator == 2:
            share = "meia" if self._is_feminine(2 if whole else 1, context) else "meio"
            share = share if whole or self.is_content_word(context.next) else "um meio"
        elif denominator <= 10 or denominator == 100:
            part = "terço" if denominator == 3 else self.spell(denominator, "ordinal-masculine")
            share = f"{self.spell(numerator)} {part}{'s' * (numerator > 1)}"
        else:
            share = f"{self.spell(numerator)} {self.spell(denominator)} avos"
        return share if whole is None else f"{self.cardinal(whole, context)} e {share}"

    def regnal(self, value: int, queen: bool, context: Context) -> str:
        return self._ordinal(value, queen) if value <= 10 else self.spell(value)

    def date(self, day: int, month: int, context: Context) -> str:
        return f"{self.spell(day)} de {self.lexicon.months[month - 1]}"

    def dated(self, date: str, year: int) -> str:
        return f"{date} de {self.year(year)}"

    def time(self, hour: int, minute: int) -> str:
        hours = self.counted(hour, self.lexicon.units["h"])
        return f"{hours} e {self.spell(minute)}" if minute else hours

    def exact_time(self, hour: int, minute: int, second: int) -> str:
        return f"{self.counted(hour, self.lexicon.units['h'])}, {self.duration((minute, 'min'), (second, 's'))}"

    def word_rules(self) -> list[Rule]:
        phrases = tables.SET_PHRASES
        return [
            (rf"{START}D\.(?= [A-Z]{LETTER})", self._dom_or_dona),
            (rf"{START}S\.(?= {any_of(tables.SAINTS)}\b)", lambda _: "São"),
            (rf"(?:^|(?<=\b[nd]a )|(?<=, ))R\.(?= (?:d[aeo]s? )?[A-Z]{LETTER})", lambda _: "Rua"),
            (r"(?<=\()ex\.|\b[Ee]x\.(?= ?:)", lambda _: "por exemplo"),
            (rf"{NUMBER_START}{any_of(phrases)}{NUMBER_END}", self._set_phrase),
            (rf"{START}({ROMAN})(?= [A-Z])", self._roman_ordinal),
            (rf"{NUMBER_START}(\d+(?:[,.]\d+)?)[°º](?! ?[CF]\b|s\b)", self._degree_or_ordinal),
            (r"(?<![\d-])(\d{4})-(\d{3})(?= [A-Z])", lambda match: f"{match[1]}, {match[2]}"),  # a postcode
        ]

    def number_rules(self) -> list[Rule]:
        start = NUMBER_START
        return [
            (rf"{start}([01]?\d|2[0-4]) ?[hH] ?([0-5]\d)?(?: ?min|m)?{END}", self._hours),
            (rf"{start}(\d{{1,4}})(?:\.?([ºª])(?![CF]\b)|\.([oa°]))(s?)(?!\w)", self._marked_ordinal),
            (rf"{start}(?=0){DAY}(?= de )", lambda match: self.spell(int(match[0]))),
        ]

    def _dom_or_dona(self, match: Match) -> str | None:
        """Not the D of `vitamina D.`, nor an initial."""
        context = Context.of(match)
        if context.follows(self.cues.lettered) or context.previous == ".":
            return None
        if context.next in self.lexicon.kings or context.previous in ("o", "do", "ao"):
            return "Dom"
        is_woman = self.is_queen(context.next) or context.previous in ("a", "da", "à")
        return "Dona" if is_woman or (context.next.endswith("a") and not self.is_name(context.left[0])) else None

    def _set_phrase(self, match: Match) -> str | None:
        return None if Context.of(match).follows(self.cues.date) else tables.SET_PHRASES[match[0]]

    def _roman_ordinal(self, match: Match) -> str | None:
        context = Context.of(match)
        is_ordinal = context.precedes(tables.RANKED) and not context.follows(self.cues.division)
        return self.ordinal(roman_value(match[1]), context) if is_ordinal else None

    def _degree_or_ordinal(self, match: Match) -> str | None:
        """People type either sign for either meaning."""
        context = Context.of(match)
        if context.precedes(tables.RANKED) or context.previous in ("o", "no", "do", "ao"):
            return f"{match[1]}º"
        is_degrees = context.is_near(tables.WARMTH) or context.previous == "−" or not match[1].isdigit()
        return f"{match[1]}°" if is_degrees else None

    def _hours(self, match: Match) -> str:
        return self.time(int(match[1]), int(match[2] or 0))

    def _marked_ordinal(self, match: Match) -> str:
        ordinal = self._ordinal(int(match[1]), (match[2] or match[3]) in "ªa")
        return " ".join(word + match[4] for word in ordinal.split())
