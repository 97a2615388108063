"""German. The case of a number is taken from the word or two before it."""

from typing import Literal

from alento.text.spoken.kinds.romans import ROMAN, roman_value
from alento.text.spoken.language import Language
from alento.text.spoken.lexicons import german as tables
from alento.text.spoken.rules import (
    DASH,
    DAY,
    LETTER,
    MONTH,
    NUMBER_START,
    START,
    Context,
    Match,
    Rule,
    any_of,
    is_number,
    words,
)

Gender = Literal["m", "f", "n"]

_GENDERS: dict[str, Gender] = {
    **dict.fromkeys(tables.FEMININE_ENDINGS, "f"),
    **dict.fromkeys(tables.NEUTER_ENDINGS, "n"),
    **dict.fromkeys(tables.MASCULINE_ENDINGS, "m"),
}
_DATIVE = words("in mit nach vor seit von zu bei aus ab an unter hinter neben zwischen binnen")
_ACCUSATIVE = words("für um ohne durch gegen bis über auf")
_GENITIVE = words("innerhalb während wegen trotz")
_NOMINATIVE = words("ist sind war waren fehlt bleibt kam kommt")
_HEDGES = words("nur noch etwa circa ungefähr genau fast knapp gut mindestens höchstens rund")
_WEAK_N = words("dem den des am im vom zum zur beim")
_WEAK_E = words("die das ins ans aufs fürs jede jedes diese dieses")
_POSSESSIVES = words("ein kein mein dein sein ihr unser euer")


def _gender(noun: str) -> Gender:
    noun = noun.lower()
    return next((_GENDERS[noun[start:]] for start in range(len(noun)) if noun[start:] in _GENDERS), "m")


class German(Language):
    locale = "de"
    lexicon = tables.LEXICON

    def opens_sentence(self, word: str) -> bool:
        """Nouns have capitals too, so only a word that is no noun tells."""
        return not word or (word[0].isupper() and not self.is_content_word(word))

    def is_plural_noun(self, token: str) -> bool:
        return self.is_name(token)

    def cardinal(self, value: int, context: Context) -> str:
        if value != 1:
            return self.spell(value)
        if context.next in ("mal", "tausend", "Uhr"):
            return "ein"
        adjective = context.next if self.is_content_word(context.next) and context.next.islower() else ""
        noun = context.right[bool(adjective)]
        if not self.is_name(noun) or (adjective and not adjective.endswith(("e", "en", "er", "es"))):
            return self.spell(value)
        if adjective.endswith(("er", "es")):
            return "ein"
        ending = self._article_ending(_gender(noun), context)
        if adjective.endswith("en"):
            return "ein" + (ending if ending in ("em", "er", "es") else "en")
        return "eine" if adjective else "ein" + ending

    def _article_ending(self, gender: Gender, context: Context) -> str:
        before = next((word for word in map(str.lower, context.left) if word not in _HEDGES), "")
        if before in _DATIVE | _GENITIVE:
            return "er" if gender == "f" else "em" if before in _DATIVE else "es"
        is_object = before.isalpha() and before not in _NOMINATIVE
        return {"m": "en" if is_object else "", "f": "e", "n": ""}[gender]

    def ordinal(self, value: int, context: Context) -> str:
        return self.spell(value, "ordinal") + self._adjective_ending(context)

    def _adjective_ending(self, context: Context) -> str:
        """What follows the e of `dritte`. In `am 3. oder 4. Mai`, the second takes the case of the first."""
        if context.previous in ("oder", "und") and context.left[1] == "." and is_number(context.left[2]):
            context = context.skipping(left=3)
        before, earlier, gender = context.previous, context.left[1].lower(), _gender(context.next)
        if before in ("der", "jeder", "dieser"):
            return "n" if gender == "f" or earlier in _DATIVE | _GENITIVE | {"auf"} else ""
        if before in _WEAK_E or (_possessive(before) and before.endswith("e")):
            return ""
        is_declined = _possessive(before) and before not in _POSSESSIVES
        if is_declined or before in _WEAK_N | _DATIVE | {"bis", "und", "oder", "jeden", "jedem"}:
            return "n"
        return {"m": "r", "f": "", "n": "s"}[gender]

    def price(self, whole: str, cents: int, cent: str) -> str:
        return f"{whole} {self.spell(cents)}" if cents >= 10 else super().price(whole, cents, cent)

    def fraction(self, whole: int | None, numerator: int, denominator: int, context: Context) -> str:
        noun = context.next
        if denominator == 2 and whole is not None:
            return f"{self.spell(whole, 'cardinal-masculine')}einhalb"
        if denominator == 2 and noun[:1].isupper():
            ending = self._article_ending(_gender(noun), context)
            half = {"": "er" if _gender(noun) == "m" else "es", "e": "e"}.get(ending, "en")
            return f"ein{ending} halb{half}"
        part = "halb" if denominator == 2 else f"{self.spell(denominator, 'ordinal').removeprefix('ein')}l".title()
        share = f"{self.spell(numerator, 'cardinal-masculine')} {part}"
        return share if whole is None else f"{self.spell(whole, 'cardinal-masculine')} {share}"

    def is_ranked(self, noun: str) -> bool:
        return noun in tables.RANKED or noun in self.lexicon.months or noun in self.lexicon.short_months

    def is_queen(self, name: str) -> bool:
        return bool({name, name.removesuffix("s")} & self.lexicon.queens)

    def has_regnal_number(self, context: Context, value: int) -> bool:
        return self._is_genitive(context.left[0]) or super().has_regnal_number(context, value)

    def _is_genitive(self, name: str) -> bool:
        return name.endswith("s") and name[:-1] in self.lexicon.kings | self.lexicon.queens

    def regnal(self, value: int, queen: bool, context: Context) -> str:
        ordinal, before = self.spell(value, "ordinal").title(), [word.lower() for word in context.left[1:3]]
        if self._is_genitive(context.left[0]):
            return f"{'der' if queen else 'des'} {ordinal}n"
        if _DATIVE.intersection(before):
            return f"{'der' if queen else 'dem'} {ordinal}n"
        if before[0] in _ACCUSATIVE and not queen:
            return f"den {ordinal}n"
        return f"{'die' if queen else 'der'} {ordinal}"

    def year(self, value: int) -> str:
        return self.spell(value, "numbering-year")

    def is_year(self, value: int, context: Context) -> bool:
        """Any noun may follow a year, as in `Er verließ 1961 Berlin`. Read as a year, a count still means the same."""
        if context.follows(self.cues.year) or context.left[0] in self.lexicon.months:
            return not self.is_measured(context)
        if not 1100 <= value < 2000 or self.is_quantity(context):
            return False
        if self.is_name(context.next):
            return value > 1700 and value % 50 != 0 and not context.follows(self.cues.quantity)
        is_sum = context.follows(self.cues.quantity) or context.follows(self.cues.label)
        return value >= 1900 or not (is_sum or context.previous in ("ist", "sind"))

    def date(self, day: int, month: int, context: Context) -> str:
        name = self.lexicon.months[month - 1]
        return f"{self.ordinal(day, context.followed_by(name))} {name}"

    def time(self, hour: int, minute: int) -> str:
        hours = self.counted(hour, "Uhr")
        return f"{hours} {self.spell(minute)}" if minute else hours

    def word_rules(self) -> list[Rule]:
        day_and_month = rf"{DAY}\.(?: {any_of(self.lexicon.months)}|{MONTH}\.)"
        return [
            (r"(?<=\d)º", lambda _: "°"),
            (rf"({LETTER}{{2,40}})str\.", lambda match: f"{match[1]}straße{self.stop(match)}"),
            (rf"(?<=\d )St\.(?! {any_of(tables.SAINTS)})", lambda match: "Stück" + self.stop(match)),
            (rf"{START}([Ss])og\.(?= \w)", self._so_called),
            (rf"{START}({ROMAN})\.(?= {any_of(tables.RANKED)}\b)", lambda match: f"{roman_value(match[1])}."),
            (rf"(?<=\d\.){DASH}(?={day_and_month})", lambda _: " bis"),
            (rf"{NUMBER_START}(\d\d?)/(?=\d\d?\. {any_of(self.lexicon.months)})", lambda match: f"{match[1]}. und"),
            (r"(?<=\bD-)\d{5}\b", lambda match: self.digits(match[0])),  # a postcode
        ]

    def number_rules(self) -> list[Rule]:
        start = NUMBER_START
        return [
            (rf"{start}({DAY})\.({MONTH})\.(?!\d)", self._day_and_month),
            (rf"{start}(\d{{1,3}})\.(?![\d.])", self._dotted_ordinal),
            (
                rf"{start}(\d{{1,4}})(ern?|fach\w*|-?mal|x|-?(?:jährig|tägig|stündig|köpfig)\w*)\b(?! \d)",
                self._compound,
            ),
            (rf"{start}1(?= (?:bis|oder) \d+ [A-ZÄÖÜ])", self._one_or_more),
            (r"(?<=\d),[-–]+(?!\d)", lambda _: ""),  # 5,- €
        ]

    def _so_called(self, match: Match) -> str | None:
        """`Er sog.` is a verb."""
        context = Context.of(match)
        if (match[1] == "S" and context.previous) or self.opens_sentence(context.next):
            return None
        return f"{match[1]}ogenannte{self._adjective_ending(context)}"

    def _day_and_month(self, match: Match) -> str | None:
        """At the end of a sentence, `Es sind 2.5.` is a decimal."""
        context = Context.of(match)
        is_introduced = context.previous in _WEAK_N | _DATIVE | {"der", "bis", "und", "oder"} or "0" in match[2]
        if self.stop(match) and not is_introduced and not context.follows(self.cues.date, 2):
            return None
        return self.date(int(match[1]), int(match[2]), context) + self.stop(match)

    def _dotted_ordinal(self, match: Match) -> str | None:
        context = Context.of(match)
        before, after = context.previous, context.next
        if self.opens_sentence(after):
            is_ordinal = before in _WEAK_N | {"der"}
        else:
            introduced = before in _WEAK_N | _WEAK_E | {"der", "jeder", "jeden", "jedem"} or _possessive(before)
            is_ordinal = introduced or after.islower() or self.is_ranked(after)
        return self.ordinal(int(match[1]), context) + self.stop(match) if is_ordinal else None

    def _one_or_more(self, match: Match) -> str | None:
        return None if Context.of(match).follows(self.cues.label) else "ein"

    def _compound(self, match: Match) -> str:
        value, ending = int(match[1]), match[2].removeprefix("-").replace("x", "mal")
        if ending.startswith("er"):
            return self.year(value) + ending
        return self.spell(value, "cardinal-masculine") + ending


def _possessive(word: str) -> bool:
    return any(word.removesuffix(ending) in _POSSESSIVES for ending in ("", "e", "em", "en", "er", "es"))
