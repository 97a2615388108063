"""Signs. Those that depend on the numbers beside them go first, and the rest when the numbers are words."""

from alento.text.spoken.kinds.kind import Kind
from alento.text.spoken.rules import END, LETTER, NUMBER_END, START, Context, Match, Rule, any_of, inflect, is_number

_COMPARISONS = {"!=": "≠", "<>": "≠", ">=": "≥", "<=": "≤", "==": "=", "===": "=", "!==": "≠", "+/-": "±", "+-": "±"}
_SYMBOLS = "&+=@%°×÷§±≈²³≠≤≥√∞π‰¬<>✓✗"


class Operators(Kind):
    trigger = r"[-+=<>^*#−♥→]|\d[eE]\d"

    def rules(self) -> list[Rule]:
        terms, blood, variable = self.terms, "(?:AB|[ABO])", rf"{START}{LETTER}{END}"
        return [
            (any_of(_COMPARISONS), lambda match: _COMPARISONS[match[0]]),
            (rf"(?<!\w)<3+{NUMBER_END}", self._typed_heart),
            (r"(?<![\w.,])(\d+(?=[eE][-+])|\d+[.,]\d+)[eE]\+?(?=-?\d+\b)", lambda match: f"{match[1]} × 10^"),
            (r" ?♥ ?", self._heart),
            (r" ?\^ ?([23])(?!\w|[.,]\d)", lambda match: f" {terms['²³'[match[1] == '3']]} "),
            (r"(?<=[\w)]) ?\^ ?(\(?[-−])?(?=[\w(])", self._power),
            (r"[*#]\d{1,15}(?:[*#]\d{0,15}){0,8}|[*#]", self._keys),
            (rf"{START}({blood}|[A-F])([-+−])(?=$|[.,;:!?)]| )", self._grade),
            (rf"(?<=[\w)]) - (?={variable})|(?<={variable}) - (?=[\d(])", self._subtraction),
            (r"(?<=[\w)%])(?:−| − )(?=[\w(√])", lambda _: f" {terms['minus']} "),
            (r" ?→ ?", lambda _: f" {terms['becomes']} "),
        ]

    def _typed_heart(self, match: Match) -> str | None:
        context = Context.of(match)
        is_alone = not context.previous.isalnum() and not context.next.isalnum()
        is_heart = (is_alone or context.is_near(self.cues.affection)) and not self.language.is_counting(context)
        return self.terms["heart"] if is_heart else None

    def _heart(self, match: Match) -> str:
        """Elsewhere than after a subject it is a picture, which parts words as a comma does."""
        context = Context.of(match)
        verb = self.lexicon.hearts.get(context.previous)
        return f" {verb} " if verb and not context.left[1].isalpha() else ", "

    def _power(self, match: Match) -> str:
        return f" {self.terms['power']} " + f"{self.terms['negative']} " * bool(match[1])

    def _keys(self, match: Match) -> str:
        """A star or a hash: a key, a product or the number sign."""
        context, keys, terms = Context.of(match), match[0], self.terms
        touches = match.string[match.start() - 1 : match.start()]
        if context.follows(self.cues.key, 2) or (keys[-1] == "#" and len(keys) > 1):
            return " ".join(self.language.digits(key) or terms["star" if key == "*" else "hash"] for key in keys)
        if keys[0] == "*":
            right = keys[1:] or context.next
            is_product = _is_operand(context.previous, ")") and _is_operand(right, "(")
            return f" {'×' if is_product else terms['star']} {keys[1:].replace('*', ' × ')}"
        if keys == "#" and touches.isalpha():
            return terms["sharp"]
        return f"{terms['#'] if len(keys) > 1 or is_number(context.next) else terms['hash']} {keys[1:]}"

    def _grade(self, match: Match) -> str | None:
        """Not the open hyphen of `A- and B-list`."""
        context, (letters, sign) = Context.of(match), match.groups()
        if context.is_near(self.cues.blood) or letters in ("O", "AB"):
            return f"{letters} {self.terms['rhesus +' if sign == '+' else 'rhesus -']}"
        is_open = context.next in (self.terms["&"], self.terms["or"]) and context.right[2] == "-"
        return None if sign == "+" or (is_open and context.right[3].isalpha()) else f"{letters} {self.terms['minus']}"

    def _subtraction(self, match: Match) -> str | None:
        context = Context.of(match)
        is_sum = any(token and token in "=≠≤≥<>+×÷" for token in (*context.left, *context.right))
        return f" {self.terms['minus']} " if is_sum else None


class Symbols(Kind):
    trigger = r"[^\w ,.?!'\"]|[²³π]"

    def rules(self) -> list[Rule]:
        signs = {sign: name for sign, name in self.lexicon.currencies.items() if not sign.isalpha()}
        return [
            (any_of(signs), lambda match: inflect(signs[match[0]].partition(",")[0], plural=True) + " "),
            (rf"[{_SYMBOLS}]", lambda match: f" {self.terms[match[0]]} "),
            (r"−", lambda _: f" {self.terms['negative']} "),
            (r"[#~^*\\{}]", lambda _: " "),
        ]


def _is_operand(token: str, bracket: str) -> bool:
    return is_number(token) or token == bracket or (len(token) == 1 and token.isalpha())
