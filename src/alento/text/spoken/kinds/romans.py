"""Roman numerals. Many are also words, initials or sizes, so each needs a reason to be read as a number."""

from alento.text.spoken.kinds.kind import Kind
from alento.text.spoken.rules import LETTER, START, Context, Match, Rule

ROMAN = r"(?=[IVX])X{0,3}(?:IX|IV|V?I{0,3})"  # up to 39

_LARGE_ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
_LOOKALIKES = frozenset("XX XXX XL LI LV LX LIV CC CCC CI CL CV CX CLI CIV".split())


def roman_value(numeral: str) -> int:
    values = [_VALUES[letter] for letter in numeral.upper()]
    return sum(-value if value < later else value for value, later in zip(values, [*values[1:], 0], strict=True))


class Romans(Kind):
    trigger = r"\b[IVXLC]+\b"

    def rules(self) -> list[Rule]:
        return [
            (rf"(?<={LETTER} )({_LARGE_ROMAN})(?![\w-]|'(?!s\b))(\.?)", self._after_word),
            (rf"^{START}({_LARGE_ROMAN})(?=\.?$|[.:] \w)", self._heading),
        ]

    def _heading(self, match: Match) -> str | None:
        """Alone, IV is more often a drip than a number."""
        numeral, has_title = match[1], Context.of(match).right[1] != ""
        if len(numeral) == 1 or numeral in _LOOKALIKES or (numeral == "IV" and not has_title):
            return None
        return self.language.spell(roman_value(numeral))

    def _after_word(self, match: Match) -> str | None:
        context, (numeral, dot) = Context.of(match), match.groups()
        if not numeral or (len(numeral) == 1 and not self._is_one_letter_numeral(numeral, dot, context)):
            return None
        value, name = roman_value(numeral), context.left[0]
        if context.follows(self.cues.division):
            return self.language.spell(value) + dot
        if numeral in _LOOKALIKES or (context.follows(self.cues.lettered) and not context.follows(self.cues.series)):
            return None
        if self._is_monarch(context, value):
            queen = self.language.is_queen(name) or context.skipping(left=1).follows(self.cues.queen)
            return self.language.regnal(value, queen, context) + self.language.stop(match)
        # An opening word has a capital whatever it is, as in "Check IV".
        is_title = self.language.is_name(name) and len(numeral) > 1 and (numeral != "IV" or context.left[1].isalpha())
        return self.language.spell(value) + dot if is_title or context.follows(self.cues.series) else None

    def _is_one_letter_numeral(self, numeral: str, dot: str, context: Context) -> bool:
        if numeral in "LC" or context.follows(self.cues.lettered):
            return False
        if numeral == "X":
            return context.follows(self.cues.division) or self._is_monarch(context, _VALUES["X"])
        return numeral == "V" or not self.language.is_pronoun_i(dot, context)

    def _is_monarch(self, context: Context, value: int) -> bool:
        titled = self.language.is_name(context.left[0]) and self.language.has_title(context)
        return titled or self.language.has_regnal_number(context, value)
