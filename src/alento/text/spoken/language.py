"""What a language's grammar must tell the shared rules."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, ClassVar

from alento.text.spoken.lexicon import Lexicon
from alento.text.spoken.rules import Context, Match, Rule, inflect, is_number

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

_MAX_DIGITS = 15  # of a quantity; more are read one by one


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
    lexicon: ClassVar[Lexicon]
    number: ClassVar[str] = (
        r"[1-9]\d{0,2}(?:(?:(?: \d{3}){1,4}|(?:[.']\d{3}){1,4})(?!\d)(?:,\d+)?|(?:,\d{3}){2,4}(?!\d))|\d+(?:[,.]\d+)?"
    )
    decimal_mark: ClassVar[str] = ","
    month_first: ClassVar[bool] = False  # in a date such as 3/4/2020
    has_dates_like_fractions: ClassVar[bool] = False  # whether its cues for a date are sure enough to decide 1/2
    has_neutral_times: ClassVar[bool] = False  # whether 5:30 is said as its two numbers, whatever it means
    phone: ClassVar[str] = "(?!)"  # national forms that start with neither a zero nor a plus
    plural_endings: ClassVar[tuple[str, ...]] = ("s",)

    def __init__(self) -> None:
        self.terms, self.cues = self.lexicon.terms, self.lexicon.cues

    # Words.

    def is_content_word(self, token: str) -> bool:
        return token.isalpha() and token.lower() not in self.lexicon.function_words

    def is_name(self, token: str) -> bool:
        return token[:1].isupper() and self.is_content_word(token)

    def opens_sentence(self, word: str) -> bool:
        """Whether a full stop before this word is more than an abbreviation's."""
        return not word or word[0].isupper()

    def stop(self, match: Match) -> str:
        """The full stop that a match ends in, if it ends the sentence too."""
        following = next((token for token in Context.of(match).right if token not in "\"'()"), "")
        return "." if match[0].endswith(".") and self.opens_sentence(following) else ""

    def is_measured(self, context: Context) -> bool:
        """Whether a unit follows, in full or abbreviated."""
        noun = context.next
        return context.precedes(self.cues.measures) or noun in self.lexicon.units or noun in self.lexicon.currencies

    def is_quantity(self, context: Context) -> bool:
        """Whether a unit follows, or one of the nouns that the lexicon lists as counted."""
        return self.is_measured(context) or context.precedes(self.cues.counted)

    def is_counting(self, context: Context) -> bool:
        """Whether what follows is something that the number counts."""
        return self.is_quantity(context) or self.is_plural_noun(context.next)

    def is_ratio(self, context: Context) -> bool:
        return context.follows(self.cues.ratio, 5) or context.precedes(self.cues.ratio, 2)

    def is_plural_noun(self, token: str) -> bool:
        return token.islower() and token.endswith(self.plural_endings) and self.is_content_word(token)

    def around_range(self, context: Context) -> Context:
        """The context of a whole such as `from 1 to 2 weeks`, for either of its numbers."""
        joiners = [self.terms[name] for name in ("range", "or", "&")]

        def other_end(tokens: tuple[str, ...]) -> int:
            """Its length in tokens, with the word that joins it."""
            if tokens[0] not in joiners or not is_number(tokens[1]):
                return 0
            return 4 if tokens[2] == "/" and is_number(tokens[3]) else 2

        return context.skipping(other_end(context.left), other_end(context.right))

    # Numbers.

    def spell(self, value: int, ruleset: str = "numbering") -> str:
        return _spell(self.locale, value, ruleset)

    def digits(self, digits: str) -> str:
        return " ".join(self.spell(int(digit)) for digit in digits if digit.isdigit())

    def parse(self, written: str) -> Number | None:
        """Of what `number` matches. None for a string of digits that is no quantity."""
        mark = self.decimal_mark
        if written.count(mark) > 1 or (mark not in written and not re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", written)):
            mark = "."  # which people type in every language
        whole, _, decimals = written.partition(mark)
        plain = re.sub(r"\D", "", whole) or "0"
        return None if len(plain) > _MAX_DIGITS or re.match(r"0\d", plain) else Number(int(plain), decimals)

    def read(self, written: str, context: Context | None = None) -> str:
        """Of what `number` matches, in agreement with what follows."""
        if (number := self.parse(written)) is None:
            return f" {self.terms['decimal']} ".join(map(self.digits, re.split(r"[.,]", written)))
        if number.decimals:
            return f"{self.cardinal(number.whole, Context())} {self.terms['decimal']} {self.decimals(number.decimals)}"
        return self.cardinal(number.whole, context or Context())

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

    def phone_group(self, digits: str) -> str:
        return self.digits(digits)

    @abstractmethod
    def fraction(self, whole: int | None, numerator: int, denominator: int, context: Context) -> str: ...

    @abstractmethod
    def ordinal(self, value: int, context: Context) -> str: ...

    def is_unit(self, letter: str, context: Context) -> bool:
        """Asked of one of the lexicon's unclear letters, after a number."""
        return False

    # Roman numerals.

    def is_pronoun_i(self, dot: str, context: Context) -> bool:
        return False

    def has_title(self, context: Context) -> bool:
        """Whether a monarch's title stands before the name before a numeral."""
        return any(context.skipping(left=1).follows(titles) for titles in (self.cues.king, self.cues.queen))

    def is_queen(self, name: str) -> bool:
        return name in self.lexicon.queens

    def has_regnal_number(self, context: Context, value: int) -> bool:
        """Whether the name before a numeral is one that takes a number, even with no title."""
        return context.left[0] in self.lexicon.kings | self.lexicon.queens

    @abstractmethod
    def regnal(self, value: int, queen: bool, context: Context) -> str:
        """The number in a name such as Henry VIII. The name is the last token before it."""

    def is_ranked(self, noun: str) -> bool:
        """Whether a number and a full stop before this word are an ordinal, and not the number of an item."""
        return False

    # Dates and times.

    def year(self, value: int) -> str:
        return self.spell(value)

    def is_year(self, value: int, context: Context) -> bool:
        """Asked of four bare digits. It matters only where years are read in a way of their own."""
        return False

    @abstractmethod
    def date(self, day: int, month: int, context: Context) -> str: ...

    def dated(self, date: str, year: int) -> str:
        return f"{date} {self.year(year)}"

    def month_of_year(self, month: int, year: int, context: Context) -> str:
        return self.dated(self.lexicon.months[month - 1], year)

    @abstractmethod
    def time(self, hour: int, minute: int) -> str: ...

    def exact_time(self, hour: int, minute: int, second: int) -> str:
        return f"{self.time(hour, minute)} {self.terms['&']} {self.counted(second, self.lexicon.units['s'])}"

    def duration(self, *parts: tuple[int, str]) -> str:
        """Of amounts with their units' symbols, such as (2, "h"), (15, "min"). Those that are zero are left out."""
        *others, last = [self.counted(value, self.lexicon.units[unit]) for value, unit in parts if value] or [
            self.counted(0, self.lexicon.units[parts[-1][1]])
        ]
        return f"{', '.join(others)} {self.terms['&']} {last}" if others else last

    # The language's own rules.

    def word_rules(self) -> list[Rule]:
        """They run before the shared rules for Roman numerals and abbreviations."""
        return []

    def number_rules(self) -> list[Rule]:
        """Such as ordinals. They run after dates, times, codes and dashes, and before slashes and amounts."""
        return []
