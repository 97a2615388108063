"""What each table in `lexicons/` is for.

In a noun, `metre(s)` and `foot/feet` give the singular and the plural.
"""

from dataclasses import dataclass, field

from alento.text.spoken.rules import Words


@dataclass(frozen=True, kw_only=True)
class Genders:
    """For a language with two. A noun that is listed goes by its list, and any other by its ending."""

    feminine: frozenset[str]
    masculine: frozenset[str]
    feminine_endings: tuple[str, ...]
    masculine_endings: tuple[str, ...]  # the exceptions to those

    def is_feminine(self, forms: set[str]) -> bool:
        """Of a noun as it is written, and each singular that it may have."""
        if forms & (self.feminine | self.masculine):
            return bool(forms & self.feminine)
        return any(form.endswith(self.feminine_endings) and not form.endswith(self.masculine_endings) for form in forms)


@dataclass(frozen=True, kw_only=True)
class Cues:
    """Words that decide how a number or a sign near them is read. Without one, it is read as it is written."""

    # Quantities, codes and years.
    counted: Words  # nouns that are counted in thousands or millions: 3m residents
    measures: Words  # nouns that make the number before them a quantity: 1250 steps
    quantity: Words  # before a quantity: about 1850
    label: Words  # before a number that names a thing and counts nothing: seat 12L
    code: Words  # near a number that is read digit by digit
    identifier: Words  # the same, if the number has five digits or more
    link: Words  # between such a word and its number
    call: Words  # before a telephone number
    emergency: Words  # the emergency numbers, where they are read digit by digit
    version: Words  # before a number whose dot is no decimal point
    year: Words = field(default_factory=Words)  # before a year
    # Slashes, dashes and colons.
    date: Words  # before a date such as 14/7
    expiry: Words  # before a month and a year such as 12/2027
    rating: Words  # near marks out of a total: 4/5 stars
    step: Words  # before one of several: page 2/5
    pressure: Words  # near a blood pressure
    share: Words  # after a fraction: 4/5 of
    span: Words  # before a range, even one that falls: open 9-5
    arithmetic: Words  # before a subtraction
    ratio: Words  # near a ratio or a score
    verse: Words  # before a chapter and a verse
    clock: Words  # before a time of day
    hour: Words  # those among them that also make 10.30 one
    duration: Words  # near a length of time
    brief: Words  # things that last minutes, not hours
    # Letters and signs.
    network: Words  # after 4g or 5g
    key: Words  # before a key of a telephone: press #
    blood: Words  # near a blood group
    affection: Words  # near a heart that is typed as <3
    site: Words  # before the name of a site
    reference: Words  # before an abbreviation that is also a word: see fig. 2
    # Roman numerals.
    division: Words  # before a numeral of any size: chapter XLII
    series: Words  # before a small one: phase II
    lettered: Words  # before a capital that is a letter: vitamin D
    king: Words  # titles before a man's name that takes a numeral
    queen: Words


@dataclass(frozen=True, kw_only=True)
class Lexicon:
    months: list[str]
    short_months: dict[str, str]  # read as such only beside a number
    weekdays: dict[str, str]  # short forms, read as such in a list or a range, or before a date or a time
    function_words: frozenset[str]  # never a name or a counted noun

    terms: dict[str, str]  # symbols, and the small words that join numbers; every language has the same keys
    hearts: dict[str, str]  # the verb that a heart stands for, after each subject

    titles: dict[str, str]  # abbreviations that stand before a name
    connectives: dict[str, str]  # those that never end a sentence
    abbreviations: dict[str, str]  # those that may
    labels: dict[str, str]  # those that are abbreviations only before a number
    homographs: frozenset[str]  # those among the titles and labels that are also words or names
    word_endings: frozenset[str]  # endings of sites that are also common words

    units: dict[str, str]
    unclear_letters: frozenset[str]  # units and scales that are read as letters when they touch the number: 4k
    currencies: dict[str, str]  # the unit, and after a comma its hundredth
    scales: dict[str, str]
    clock_marks: frozenset[str]  # after a time of day
    hours: frozenset[str]  # the ways to write hours, after a duration such as 2:15
    minutes: frozenset[str]

    kings: frozenset[str]
    queens: frozenset[str]

    cues: Cues
