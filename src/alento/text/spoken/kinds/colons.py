"""Numbers joined by a colon: a time of day, a duration, a ratio or a verse. Also 10.30 and 2h 15m."""

from alento.text.spoken.kinds.kind import Kind
from alento.text.spoken.rules import DASH, END, NUMBER_END, NUMBER_START, Context, Match, Rule, any_of, is_number

_CLOCK = r"\d\d?(?:[:hH]\d\d(?::\d\d)?|h)"
_DOTTED = r"(?:[01]?\d|2[0-4])\.[0-5]\d"


class Colons(Kind):
    trigger = r"\d[:.]\d|\d ?[hHm]"

    def rules(self) -> list[Rule]:
        lexicon, start, to = self.lexicon, NUMBER_START, self.terms["range"]
        marks, units = any_of(lexicon.clock_marks), any_of(lexicon.clock_marks | lexicon.hours | lexicon.minutes)
        return [
            (rf"{start}{_DOTTED}(?=(?:(?:{DASH}| {to} ){_DOTTED})?( ?{marks}{END})?{NUMBER_END})", self._dotted_time),
            (rf"{start}({_CLOCK}){DASH}(?={_CLOCK})", lambda match: f"{match[1]} {to}"),
            (rf"{start}(\d{{1,3}}):([0-5]\d)(?::([0-5]\d))?{NUMBER_END}(?: ?({units}){END})?", self._sexagesimal),
            (r"(?<=\d):(?=(\d+))", self._other),
            (rf"{start}(\d{{1,3}}) ?h ?(\d\d?) ?m(?:in)?(?: ?(\d\d?) ?s)?{END}", self._hours),
            (rf"{start}(\d{{1,3}}) ?m(?:in)? ?(\d\d?) ?s{END}", self._minutes),
        ]

    def _dotted_time(self, match: Match) -> str | None:
        """Without a word such as Uhr after it, the minutes must be round and nothing may suggest a quantity."""
        context, language = self.language.around_range(Context.of(match)), self.language
        is_quantity = language.is_counting(context) or context.follows(self.cues.quantity, 4)
        is_time = context.follows(self.cues.hour) and match[0][-1] in "05" and not is_quantity
        is_marked = match[1] and (match[1].strip() not in self.lexicon.hours or context.follows(self.cues.clock))
        return match[0].replace(".", ":") if is_time or is_marked else None

    def _sexagesimal(self, match: Match) -> str:
        context, cues, unit = Context.of(match), self.cues, match[4]
        first, second, third = (int(part or 0) for part in match.groups()[:3])
        announced = context.follows(cues.clock)
        if not announced and (duration := self._duration(match, context)):
            return duration + self.language.stop(match)
        if not (announced or unit or match[3]):
            if context.follows(cues.verse):
                return self._as_written(match)
            if second and self.language.is_ratio(context):
                return f"{match[1]} {self.terms['ratio']} {match[2]}"
        opens_range = context.next == self.terms["range"] and is_number(context.right[1])
        ends_range = context.previous == self.terms["range"] and is_number(context.left[1])
        has_zero = "0" in (match[1][0], match[2][0])
        is_marked = announced or unit or match[3] or context.precedes(cues.date)
        is_time = is_marked or has_zero or opens_range or ends_range or self.language.has_neutral_times
        if first > 24 or not is_time or (unit and unit not in self.lexicon.clock_marks):
            return self._as_written(match)
        time = self.language.exact_time(first, second, third) if third else self.language.time(first, second)
        return time + self.language.stop(match)

    def _duration(self, match: Match, context: Context) -> str | None:
        lexicon, cues, unit = self.lexicon, self.cues, match[4]
        values = [int(part) for part in match.groups()[:3] if part]
        is_timed = context.follows(cues.duration, 4) or context.precedes(cues.duration)
        in_hours = unit in lexicon.hours and (is_timed or unit not in lexicon.clock_marks)
        if in_hours or (is_timed and len(values) == 3):
            return self.language.duration(*zip(values, ("h", "min", "s"), strict=False))
        if len(values) == 2 and (unit in lexicon.minutes or (is_timed and context.is_near(cues.brief))):
            return self.language.duration(*zip(values, ("min", "s"), strict=True))
        return self._as_written(match) if is_timed and unit not in lexicon.clock_marks else None

    def _hours(self, match: Match) -> str:
        return self.language.duration(*zip(map(int, match.groups("0")), ("h", "min", "s"), strict=True))

    def _minutes(self, match: Match) -> str:
        return self.language.duration((int(match[1]), "min"), (int(match[2]), "s"))

    def _as_written(self, match: Match) -> str:
        """Hours or minutes, a score or a time: the listener knows which."""
        numbers = ", ".join(self.language.read(part) for part in match.groups()[:3] if part)
        return f"{numbers} {match[4] or ''}".strip()

    def _other(self, match: Match) -> str:
        """Such as 16:9 and 1:1000, but not 45:72 or a port's number."""
        around = Context.of(match)
        first, context = around.previous, around.skipping(left=1)
        looks_like_ratio = (len(match[1]) == 1 or first == "1") and not context.follows(self.cues.verse)
        return self.terms["ratio"] if looks_like_ratio or self.language.is_ratio(context) else ", "
