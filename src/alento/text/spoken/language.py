"""What a language must tell the shared rules."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, ClassVar

from alento.text.spoken.rules import Context, Match, Rule, inflect

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine


@cache
def _engine(locale: str) -> "RbnfEngine":
    from unicode_rbnf import RbnfEngine

    return RbnfEngine.for_language(locale)


@lru_cache(4096)
def _spell(locale: str, value: int, ruleset: str) -> str:
    return _engine(locale).format_number(value, ruleset_names=[f"spellout-{ruleset}"]).text


@dataclass(frozen=True)
class Number:
    whole: int
    decimals: str = ""


class Language(ABC):
    locale: ClassVar[str]
    number: ClassVar[str] = r"[1-9]\d{0,2}(?:(?: \d{3}){1,4}|(?:[.']\d{3}){1,4})(?!\d)(?:,\d+)?|\d+(?:[,.]\d+)?"
    decimal_mark: ClassVar[str] = ","
    months: ClassVar[list[str]]
    short_months: ClassVar[dict[str, str]]  # read as such only beside a number
    month_first: ClassVar[bool] = False  # in a date such as 3/4/2020
    phone: ClassVar[str] = "(?!)"  # national forms that start with neither a zero nor a plus

    function_words: ClassVar[frozenset[str]]  # never a name or a counted noun
    common_words: ClassVar[frozenset[str]]  # with those and `spelling`, they tell the language
    spelling: ClassVar[str]  # a pattern that marks a word as this language's

    terms: ClassVar[dict[str, str]]  # symbols, and the small words that join numbers
    titles: ClassVar[dict[str, str]]  # abbreviations that never end a sentence
    abbreviations: ClassVar[dict[str, str]]  # those that may
    labels: ClassVar[dict[str, str]]  # those that are abbreviations only before a number
    units: ClassVar[dict[str, str]]
    currencies: ClassVar[dict[str, str]]  # the unit, and after a comma its hundredth
    scales: ClassVar[dict[str, str]]
    code_words: ClassVar[frozenset[str]]  # after which a number is read digit by digit
    date_words: ClassVar[frozenset[str]]  # after which 14/7 is a date
    numbered: ClassVar[frozenset[str]]  # after which a Roman numeral is a plain number
    kings: ClassVar[frozenset[str]]
    queens: ClassVar[frozenset[str]]

    def spell(self, value: int, ruleset: str = "numbering") -> str:
        return _spell(self.locale, value, ruleset)

    def digits(self, digits: str) -> str:
        return " ".join(self.spell(int(digit)) for digit in digits if digit.isdigit())

    def amount(self, number: Number, context: Context) -> str:
        if number.decimals:
            return f"{self.cardinal(number.whole, Context())} {self.terms['decimal']} {self.decimals(number.decimals)}"
        return self.cardinal(number.whole, context)

    def cardinal(self, value: int, context: Context) -> str:
        """In agreement with what follows."""
        return self.spell(value)

    def decimals(self, digits: str) -> str:
        return self.digits(digits)

    def is_plural(self, number: Number, context: Context) -> bool:
        return number != Number(1)

    def of(self, noun: str) -> str:
        """A noun as it follows a round million."""
        return noun

    def price(self, whole: str, cents: int, cent: str) -> str:
        return f"{whole} {self.terms['&']} {self.counted(cents, cent)}"

    def counted(self, value: int, noun: str, context: Context | None = None) -> str:
        context = context or Context()
        noun = inflect(noun, self.is_plural(Number(value), context))
        return f"{self.cardinal(value, context.followed_by(noun))} {noun}"

    def year(self, value: int) -> str:
        return self.spell(value)

    def is_year(self, value: int, context: Context) -> bool:
        """Asked of four bare digits. It matters only where years are read in a way of their own."""
        return False

    def phone_group(self, digits: str) -> str:
        return self.digits(digits)

    def opens_sentence(self, word: str) -> bool:
        """Whether a full stop before this word is more than an abbreviation's."""
        return not word or word[0].isupper()

    def stop(self, match: Match) -> str:
        """The full stop that a match ends in, if it ends the sentence too."""
        following = next((token for token in Context.of(match).after if token not in "\"'()"), "")
        return "." if match[0].endswith(".") and self.opens_sentence(following) else ""

    def word_rules(self) -> list[Rule]:
        """The language's own, which run before the shared rules for abbreviations."""
        return []

    @abstractmethod
    def number_rules(self) -> list[Rule]:
        """The language's own, such as ordinals. They run after dates and times, and before amounts."""

    @abstractmethod
    def date(self, day: int, month: int, context: Context) -> str: ...

    def dated(self, date: str, year: int) -> str:
        return f"{date} {self.year(year)}"

    @abstractmethod
    def time(self, hour: int, minute: int, context: Context) -> str: ...

    @abstractmethod
    def fraction(self, whole: int | None, numerator: int, denominator: int, context: Context) -> str: ...

    @abstractmethod
    def regnal(self, value: int, queen: bool, context: Context) -> str:
        """The number in a name such as Henry VIII."""
