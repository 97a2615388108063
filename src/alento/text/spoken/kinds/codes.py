"""Numbers that name something and count nothing: telephone numbers, codes and versions."""

import re

from alento.text.spoken.kinds.kind import Kind
from alento.text.spoken.rules import NUMBER_END, NUMBER_START, REACH, Context, Match, Rule

_MIN_PHONE_DIGITS = 7
_MIN_IDENTIFIER_DIGITS = 5
_MIN_UNMARKED_DIGITS = 6  # a quantity this long would mostly have its thousands marked
_MAX_UNMARKED_DIGITS = 9


class Codes(Kind):
    trigger = r"\d\d"

    def rules(self) -> list[Rule]:
        start, end = rf"{NUMBER_START}(?<![$€£¥₹^⁄])", NUMBER_END
        return [
            (rf"{start}(?:\+\d{{1,3}}[ .-]?\(?\d|\(?0\d)(?:(?:\)? ?|[./-])\d){{5,13}}(?![\d:])", self._phone),
            (rf"{start}(?:{self.language.phone}){end}", self._phone),
            (rf"{start}(?<!\d[ -])\d{{1,8}}(?:[ -]\d{{1,8}}){{1,7}}{end}", self._groups),
            (rf"{start}(?<!\d[ '])\d{{3,}}{end}(?![ ']\d{{3}}\b)", self._code),
        ]

    def _phone(self, match: Match) -> str | None:
        groups, context = re.findall(r"\d+", match[0]), Context.of(match)
        is_round = groups[-1] == "000" and not self._is_called(context)
        if (
            sum(map(len, groups)) < _MIN_PHONE_DIGITS
            or is_round
            or (len(groups) < 3 and self.language.is_measured(context))
        ):
            return None
        plus = f"{self.terms['+']} " if match[0][0] == "+" else ""
        return plus + ", ".join(map(self.language.phone_group, groups))

    def _groups(self, match: Match) -> str | None:
        groups, context = re.findall(r"\d+", match[0]), Context.of(match)
        if self.language.is_counting(context) or sum(map(len, groups)) < _MIN_UNMARKED_DIGITS:
            return None
        if self._is_called(context):
            return ", ".join(map(self.language.phone_group, groups))
        is_card = len(groups) > 2 and {len(group) for group in groups} == {4} and groups[0] > "2100"
        is_code = is_card or (match[0].count("-") > 1 and len(max(groups, key=len)) > 2) or self._is_named(context)
        return ", ".join(map(self.language.digits, groups)) if is_code else None

    def _code(self, match: Match) -> str | None:
        digits, context, cues = match[0], Context.of(match), self.cues
        if self.language.is_quantity(context):
            return None
        is_alone = not context.previous and not context.next.isalnum()
        if digits in cues.emergency and (is_alone or context.is_near(cues.call)):
            return self.language.digits(digits)
        if self.language.is_counting(context) or (len(digits) == 3 and context.precedes(cues.share)):
            return None
        is_long = len(digits) >= _MIN_UNMARKED_DIGITS and not digits.endswith("00")
        is_code = (is_long and not context.follows(cues.quantity, 4)) or len(digits) > _MAX_UNMARKED_DIGITS
        is_dialled = self._is_called(context) and (len(digits) > 3 or bool(cues.emergency.whole))
        if is_code or is_dialled or self._is_named(context, len(digits) >= _MIN_IDENTIFIER_DIGITS):
            return self.language.digits(digits)
        return None

    def _is_called(self, context: Context) -> bool:
        return context.follows(self.cues.call)

    def _is_named(self, context: Context, is_long: bool = True) -> bool:
        """As in `PIN 4821`, `the code for the door is 4821` and `4821 is your code`."""
        cues = self.cues
        names = [cues.code, cues.identifier] if is_long and not context.follows(cues.quantity, 4) else [cues.code]
        before, after = REACH if context.follows(cues.link) else 1, REACH if context.precedes(cues.link) else 0
        return any(context.follows(name, before) or context.precedes(name, after) for name in names)


class Versions(Kind):
    trigger = r"\d\.\d"

    def rules(self) -> list[Rule]:
        return [
            (rf"{NUMBER_START}(?![1-9]\d{{0,2}}(?:\.\d{{3}})+(?!\.?\d))\d+(?:\.\d+){{2,}}", self._dotted),
            (rf"{NUMBER_START}\d{{1,4}}\.\d\d?{NUMBER_END}", self._version),
        ]

    def _dotted(self, match: Match) -> str:
        """A version, or an address on a network."""
        return f" {self.terms['dotted']} ".join(map(self.language.read, match[0].split(".")))

    def _version(self, match: Match) -> str | None:
        context = Context.of(match)
        is_version = context.follows(self.cues.version) and not self.language.is_measured(context)
        return self._dotted(match) if is_version else None
