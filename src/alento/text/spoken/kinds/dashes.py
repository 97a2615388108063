"""A dash beside a number: a range, a subtraction, a score or a sign."""

import re

from alento.text.spoken.kinds.kind import Kind
from alento.text.spoken.language import Number
from alento.text.spoken.rules import LETTER, NUMBER_END, NUMBER_START, Context, Match, Rule, any_of, is_number

_SUFFIXES = ("s", "st", "nd", "rd", "th", "er", "e", "º", "ª", "°")  # of plurals and ordinals
_OPERATORS = "+×÷="


class Signs(Kind):
    """Marks a hyphen or a tilde that is a sign, so that it outlasts whichever rule says the number after it."""

    trigger = "[-–~]"

    def rules(self) -> list[Rule]:
        after_nothing = rf"(?<![\w)%°$€£])(?<!\w\.)(?<!{LETTER}-)(?<!\d,)"
        amount = r"(?:[$€£¥₹] ?)?[.,]?\d"
        return [
            (rf"{after_nothing}[-–](?={amount})", lambda _: "−"),
            (rf"(?<![\d%] )(?<![\w%])~(?= ?−?{amount})|(?<=[\d%] )~(?=−?{amount})", lambda _: "≈"),
        ]


class Dashes(Kind):
    trigger = r"[-–~]"

    def rules(self) -> list[Rule]:
        lexicon, number = self.lexicon, f"(?:{self.language.number})"
        symbol = any_of(sign for sign in lexicon.currencies if not sign.isalpha())
        unit = any_of([*lexicon.units, *lexicon.currencies, *lexicon.scales, *_SUFFIXES])
        return [
            (rf"{NUMBER_START}(\d\d?)-(?=(?:1/[2348]|2/3|3/4|[357]/8){NUMBER_END})", self._mixed_number),
            (rf"{NUMBER_START}(?<!\d-)\d+(?:-\d+){{2,}}{NUMBER_END}", self._series),
            (
                rf"(?P<lead>{symbol})?{NUMBER_START}(?P<first>(?:\d+ )?\d+[/⁄]\d+|{number})(?P<unit> ?{unit})?"
                rf"(?P<dash> ?– ?| - |-|~| ~ )(?P<again>{symbol})?(?=−?(?P<second>{number}))",
                self._between,
            ),
        ]

    def _mixed_number(self, match: Match) -> str | None:
        """2-1/2 is two and a half, since no range falls to a half. After a cue it is a range of days."""
        return None if match[1] == "0" or Context.of(match).follows(self.cues.date) else f"{match[1]} "

    def _series(self, match: Match) -> str:
        """Such as 1-2-3, which is too short for a code."""
        is_sum = Context.of(match).next == "="
        return match[0].replace("-", f" {self.terms['minus']} " if is_sum else ", ")

    def _between(self, match: Match) -> str:
        lead, first, unit, again = (match[name] or "" for name in ("lead", "first", "unit", "again"))
        joiner = self._joiner(match)
        has_cents = re.search(r"[.,](?!00)\d\d?$", first) or re.search(r"[.,](?!00)\d\d?$", match["second"])
        is_range = joiner in (self.terms["range"], self.terms["&"])
        if lead and again in ("", lead) and is_range and not unit and not has_cents:  # the currency is said once
            return f"{re.sub(r'[.,]00$', '', first)} {joiner} {lead}"
        return f"{lead}{first}{unit}{'' if joiner == ',' else ' '}{joiner} {again or lead * is_range}"

    def _joiner(self, match: Match) -> str:
        context, cues, terms = Context.of(match).skipping(right=1), self.cues, self.terms
        first, second = (self.language.parse(re.split("[/⁄]", match[name])[0]) for name in ("first", "second"))
        has_slash = re.search("[/⁄]", match["first"]) is not None
        rises = has_slash or context.previous == "−" or _rises(first, second)
        is_spaced = match["dash"] == " - "
        if self._is_subtraction(match, context, rises):
            return terms["minus"]
        if context.previous == terms["between"]:
            return terms["&"]
        if is_spaced and context.follows(cues.division):
            return ","
        if not has_slash and not match["unit"] and not self.language.is_counting(context):
            if self.language.is_ratio(context):
                return terms["ratio"]
            if first == second and not is_spaced:
                return ""
            if context.follows(cues.date) and not self.language.month_first and not context.follows(cues.span):
                return terms["-"]  # a range of days, or a day and a month
        is_short_year = len(match["first"]) == 4 and len(match["second"]) == 2 and match["second"] > match["first"][2:]
        has_unit = match["unit"] or match["lead"] or self.language.is_measured(context)
        if rises or is_short_year or (match["dash"] != "-" and not is_spaced) or context.follows(cues.span, 3):
            return terms["range"]
        return terms["range"] if has_unit and not is_spaced else terms["-"]

    def _is_subtraction(self, match: Match, context: Context, rises: bool) -> bool:
        if match["dash"].strip() == "~":
            return False
        has_result = context.precedes(self.cues.link) and is_number(context.right[1]) and not rises
        in_sum = any(token and token in _OPERATORS for token in (context.previous, context.next))
        return has_result or in_sum or context.follows(self.cues.arithmetic)


def _rises(first: Number | None, second: Number | None) -> bool:
    """A number with a leading zero, such as an hour, is taken to be in order."""
    return not first or not second or (first.whole, first.decimals) < (second.whole, second.decimals)
