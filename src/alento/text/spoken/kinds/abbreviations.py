"""Abbreviations and initials. Afterwards, every full stop that is left ends a sentence."""

import re
from functools import cached_property

from alento.text.spoken.kinds.kind import Kind
from alento.text.spoken.rules import DASH, END, LETTER, START, Context, Match, Rule, any_of

_NAMES = ("Max.",)  # abbreviations that are names when they have a capital


class Abbreviations(Kind):
    trigger = ""

    def rules(self) -> list[Rule]:
        lexicon, language = self.lexicon, self.language
        connectives, others = _forms(lexicon.connectives), _forms(lexicon.abbreviations)
        day, ending = rf"{START}({any_of(lexicon.weekdays)})(?!\w)\.?", rf"(?:(?<=[.°º])|{END})"
        joiner = rf"{DASH}| ?[/&+] ?|, | {any_of(self.terms[name] for name in ('range', 'or', '&'))} "
        names = any_of([*lexicon.weekdays.values(), *lexicon.months])
        return [
            (rf"{day}(?:(?:{joiner}){day}){{1,6}}", self._weekdays),
            (rf"{day}(?=,? \d\d?(?:[:/.h-]\d|[ap]m|h|\.? {any_of(lexicon.months)}))", self._weekdays),
            (rf"(?i){START}({names}){DASH}(?={names}{END})", lambda match: f"{match[1]} {self.terms['range']}"),
            (rf"{START}{any_of(self._labels)}(?= ?\d| [IVX]{{2}})", self._label),
            (rf"{START}{any_of(others)}{ending}", lambda match: others[match[0]] + language.stop(match)),
            (rf"{START}{any_of(connectives)}{ending}", lambda match: connectives[match[0]]),
            (rf"{START}{any_of(self._titles)}{ending}", self._title),
            (r"^(\d{1,3})([.)]) (?=\S)", self._item_number),
        ]

    @cached_property
    def _labels(self) -> dict[str, str]:
        return _forms(self.lexicon.labels)

    @cached_property
    def _titles(self) -> dict[str, str]:
        return _forms(self.lexicon.titles)

    def _weekdays(self, match: Match) -> str:
        text, weekdays = match[0], self.lexicon.weekdays
        for mark, term in (("-", "range"), ("–", "range"), ("/", "&")):
            text = text.replace(mark, f" {self.terms[term]} ")
        said = re.sub(rf"({any_of(weekdays)})(?!\w)\.?", lambda day: weekdays[day[1]], text)
        return said + self.language.stop(match)

    def _is_homograph(self, match: Match) -> bool:
        return match[0].lower() in self.lexicon.homographs

    def _label(self, match: Match) -> str | None:
        """In `I ate a fig. 2 are left`, the full stop ends a sentence."""
        context = Context.of(match)
        ends_sentence = match[0].islower() and context.left[0].islower() and not context.follows(self.cues.reference)
        return None if ends_sentence and self._is_homograph(match) else self._labels[match[0]]

    def _title(self, match: Match) -> str | None:
        following = Context.of(match).next
        if self.language.is_name(following) or (len(following) == 1 and following.isupper() and following != "I"):
            return self._titles[match[0]]
        return None if self._is_homograph(match) else self._titles[match[0]] + self.language.stop(match)

    def _item_number(self, match: Match) -> str | None:
        is_ordinal = match[2] == "." and self.language.is_ranked(Context.of(match).next)
        return None if is_ordinal else f"{match[1]}, "


class Initials(Kind):
    trigger = r"\. "

    def rules(self) -> list[Rule]:
        return [(rf"(?<![\w'-])((?:{LETTER}\.)*{LETTER})\.(?= )", self._initial)]

    def _initial(self, match: Match) -> str | None:
        """Drops the full stop of J. R. Webb."""
        context = Context.of(match)
        following, mark = context.right[:2]
        opener = following[:1].isupper() and not self.language.is_content_word(following) and mark != "."
        is_letter = match[1].islower() or (match[1] == "I" and mark != ".") or context.follows(self.cues.lettered)
        is_letter = is_letter or f"{context.left[0]} {match[1]}" in ("A M", "P M")
        return None if opener or (len(match[1]) == 1 and is_letter) else match[1]


def _forms(abbreviations: dict[str, str]) -> dict[str, str]:
    """Each also with a capital, and without the spaces inside it."""
    forms = {short[0].upper() + short[1:]: full[0].upper() + full[1:] for short, full in abbreviations.items()}
    forms = {short: full for short, full in forms.items() if len(short) > 2 and short not in _NAMES} | abbreviations
    return forms | {short.replace(" ", ""): full for short, full in forms.items()}
