"""A number with its scale, currency and unit."""

import re

from alento.text.spoken.kinds.kind import Kind
from alento.text.spoken.language import Number
from alento.text.spoken.rules import END, LETTER, NUMBER_START, Context, Match, Rule, any_of, inflect

_MILLION = 10**6
_SHORT_SCALES = {"k": "k", "K": "k", "m": "M", "M": "M", "b": "bn", "B": "bn", "T": "tn"}  # as in $5m and 3m people


class Letters(Kind):
    """Letters that touch a number, and are not the unit that they look like."""

    trigger = rf"\d ?{LETTER}"

    def rules(self) -> list[Rule]:
        return [
            (r"\b(?=[A-Z\d]{5})(?:[A-Z]+\d+[A-Z]+\d|\d+[A-Z]+\d+[A-Z])[A-Z\d]*\b", self._serial),
            (rf"{NUMBER_START}([12])m(\d\d){END}", self._height),
            (r"(?<=\d)(?<!\b0)x(?=\d)|(?<=\d) x (?=\d)|(?<=\dm) ?x ?(?=\d)", lambda _: " × "),
            (
                rf"(?<![\w$€£¥₹])(?<![$€£¥₹] ){NUMBER_START}({self.language.number})([A-Za-z])(?![\w'/$€£])",
                self._letter,
            ),
        ]

    def _serial(self, match: Match) -> str:
        return " ".join(self.language.digits(character) or character for character in match[0])

    def _height(self, match: Match) -> str:
        return f"{self.language.counted(int(match[1]), self.lexicon.units['m'])} {self.language.read(match[2])}"

    def _letter(self, match: Match) -> str | None:
        context, cues, (number, letter) = Context.of(match), self.cues, match.groups()
        if context.next in self.lexicon.currencies:
            return None
        is_label = context.follows(cues.label) or (letter == "g" and context.is_near(cues.network))
        if not is_label and letter in _SHORT_SCALES and context.precedes(cues.counted):
            return f"{number} {_SHORT_SCALES[letter]}"
        if is_label or (letter in self.lexicon.unclear_letters and not self.language.is_unit(letter, context)):
            return f"{self.language.read(number)} {letter.upper()}"
        return None


class Amounts(Kind):
    def rules(self) -> list[Rule]:
        lexicon, end = self.lexicon, rf"(?!{LETTER}|'{LETTER})"
        currency, unit, scale = map(any_of, (lexicon.currencies, lexicon.units, lexicon.scales))
        long_scale = any_of(name for name in lexicon.scales if len(name) > 2)
        amount = (
            rf"(?:(?P<lead>(?<!{LETTER}){currency}) ?(?P<debt>-)?)?(?P<number>{self.language.number})"
            rf"(?:(?(lead)(?P<short>[kKmMbBT])|(?!)){end}| ?(?P<scale>(?i:{long_scale})|{scale}){end})?"
            rf"(?(lead)|(?: ?(?:de |d')?(?P<currency>{currency})(?!\w)|[ -]?(?!x\d)(?P<unit>{unit})(?:{end}|(?<!\w)))?)"
            rf"(?:(?(lead)|(?:(?<!\d)|(?=/{unit}{end}))) ?/ ?(?P<per>{unit}{end}|{LETTER}+))?"
        )
        return [(amount, self._amount), (r"\d+", lambda match: self.language.digits(match[0]))]

    def _amount(self, match: Match) -> str:
        language, context, written = self.language, Context.of(match), match["number"]
        currency, scale, number = match["lead"] or match["currency"], self._scale(match), language.parse(written)
        noun = self.lexicon.currencies[currency] if currency else self.lexicon.units.get(match["unit"], "")
        noun, _, cent = noun.partition(", ")
        if not noun and not scale:
            runs_on = written.endswith("0") and re.match(r" \d", match.string[match.end() : match.end() + 2])
            said = self._bare(written, context) + "," * bool(runs_on)  # or 20 5 would be heard as 25
        elif cent and not scale and number and len(number.decimals) in (1, 2):
            said = self._price(number, noun, cent, context)
        else:
            tail = self._tail(number, scale, noun, context)
            said = f"{language.read(written, context.followed_by(tail))} {tail}"
        if per := match["per"]:
            per = inflect(self.lexicon.units.get(per, per), plural=False)
            said += f" {self.terms['price per' if currency else 'per']} {per}"
        return f"{self.terms['negative']} " * bool(match["debt"]) + said + language.stop(match)

    def _scale(self, match: Match) -> str:
        scales, written = self.lexicon.scales, match["scale"] or _SHORT_SCALES.get(match["short"], "")
        if not written or written in scales:
            return scales.get(written, "")
        return next(full for name, full in scales.items() if name.casefold() == written.casefold())

    def _bare(self, written: str, context: Context) -> str:
        """A year, a label, or a count of what follows."""
        language, whole = self.language, self.language.around_range(context)
        if re.fullmatch(r"[12]\d{3}", written) and language.is_year(int(written), whole):
            return language.year(int(written))
        if whole.follows(self.cues.label) or whole.follows(self.cues.division):
            return language.read(written)
        if unit := self.lexicon.units.get(whole.next):
            whole = whole.followed_by(inflect(unit, plural=True))
        return language.read(written, whole)

    def _tail(self, number: Number | None, scale: str, noun: str, context: Context) -> str:
        language = self.language
        plural = number is None or language.is_plural(number, context)
        if scale:
            noun, millions = inflect(noun, language.is_plural(Number(2), context)), scale != self.lexicon.scales["k"]
        else:
            noun, millions = inflect(noun, plural), bool(number and number.whole and number.whole % _MILLION == 0)
        countable = noun and noun != inflect(self.lexicon.units["%"], plural)
        return f"{inflect(scale, plural)} {language.of(noun) if countable and millions else noun}".strip()

    def _price(self, number: Number, noun: str, cent: str, context: Context) -> str:
        language, cents = self.language, int(number.decimals.ljust(2, "0"))
        if cents and not number.whole:
            return language.counted(cents, cent, context)
        context = Context() if cents else context
        tail = self._tail(Number(number.whole), "", noun, context)
        whole = f"{language.cardinal(number.whole, context.followed_by(tail))} {tail}"
        return language.price(whole, cents, cent) if cents else whole
