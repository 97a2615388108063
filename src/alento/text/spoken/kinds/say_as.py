"""Text whose reading was named with SSML's `say-as`."""

import re

from alento.text.spoken.kinds.kind import Kind
from alento.text.spoken.rules import Context, Match, Rule

# Characters for private use, which no input can hold, since clean-up takes them out first.
_OPEN, _SPLIT, _CLOSE = "\ue000", "\ue001", "\ue002"
_MARKED = rf"{_OPEN}(\d)(\d){_SPLIT}([^{_OPEN}{_CLOSE}]*){_CLOSE}"
_MARKS = rf"{_OPEN}\d\d{_SPLIT}|[{_OPEN}-{_CLOSE}]"

_READINGS = ("characters", "digits", "cardinal", "ordinal", "fraction", "date")
_SYNONYMS = {"spell-out": "characters", "verbatim": "characters", "telephone": "digits", "number": "cardinal"}
_DATE_ORDERS = ("", "dmy", "mdy", "ymd", "dm", "md")


class SayAs(Kind):
    trigger = _MARKS

    @staticmethod
    def marked(text: str, reading: str, order: str) -> str:
        """Carries the attributes `interpret-as` and `format` through clean-up. An unknown reading changes nothing."""
        if (reading := _SYNONYMS.get(reading, reading)) not in _READINGS:
            return text
        order_index = _DATE_ORDERS.index(order) if order in _DATE_ORDERS else 0
        return f"{_OPEN}{_READINGS.index(reading)}{order_index}{_SPLIT}{text.strip()}{_CLOSE}"

    @staticmethod
    def unmarked(text: str) -> str:
        return re.sub(_MARKS, "", text)

    def rules(self) -> list[Rule]:
        return [(_MARKED, self._say), (_MARKS, lambda _: "")]

    def _say(self, match: Match) -> str:
        """Text that does not fit its reading is left to the other rules."""
        language, context, text = self.language, Context.of(match), match[3]
        match _READINGS[int(match[1])]:
            case "characters":
                return " ".join(map(self._character, text.replace(" ", "")))
            case "digits":
                return re.sub(r"\d+", lambda run: language.digits(run[0]), re.sub(r"(?<=\d)[ ().-]+(?=\d)", ", ", text))
            case "cardinal" if re.fullmatch(language.number, text):
                return language.read(text, context)
            case "ordinal" if re.fullmatch(r"\d{1,9}", text):
                return language.ordinal(int(text), context)
            case "fraction":
                return text.replace("+", " ").replace("/", "⁄")
            case "date":
                return self._date(text, _DATE_ORDERS[int(match[2])], context) or text
        return text

    def _character(self, character: str) -> str:
        if character.isdigit():
            return self.language.digits(character)
        return self.terms.get(character, character.upper())

    def _date(self, text: str, order: str, context: Context) -> str | None:
        fields = re.split(r"[-/. ]", text)
        if len(fields) != len(order) or not all(re.fullmatch(r"\d{1,4}", field) for field in fields):
            return None
        values = dict(zip(order, map(int, fields), strict=True))
        if not (1 <= values["m"] <= 12 and 1 <= values["d"] <= 31):
            return None
        date = self.language.date(values["d"], values["m"], context)
        return self.language.dated(date, values["y"]) if "y" in values else date
