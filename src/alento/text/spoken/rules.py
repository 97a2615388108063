"""What rewriting rules are made of: patterns, word lists, and the words around a match."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

Match: TypeAlias = re.Match[str]
Rule: TypeAlias = tuple[str, Callable[[Match], str | None]]  # a result of None leaves the match alone

LETTER = r"[^\W\d_]"
START, END = r"(?<![\w'])", r"(?![\w'])"  # of a word
NUMBER_START, NUMBER_END = r"(?<!\d)(?<!\d[.,:/⁄])", r"(?![.,:/⁄]?\d)"  # not in the middle of a number
DAY, MONTH = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])"
DASH = " ?[-–] ?"

REACH = 8  # tokens on each side of a match that count as its context
_REACH_CHARACTERS = 80
_PREFIXES = " −$€£¥₹"  # which need no space after them
_MAX_PHRASE = 3  # tokens
_TOKEN = re.compile(rf"{LETTER}+|\d+(?:[.,]\d+)*|[^\w\s]")


class Words:
    """From a list such as `pin, ending in, *nummer, verdünn*`, in lower case. A star stands for any letters."""

    def __init__(self, text: str = "") -> None:
        entries = {" ".join(entry.split()) for entry in re.split(r"[,\n]", text)} - {""}
        self.whole = frozenset(entry for entry in entries if "*" not in entry)
        self._endings = tuple(entry[1:] for entry in entries if entry[0] == "*")
        self._stems = tuple(entry[:-1] for entry in entries if entry[-1] == "*")

    def __contains__(self, phrase: str) -> bool:
        phrase = phrase.lower()
        is_part = " " not in phrase and (phrase.endswith(self._endings) or phrase.startswith(self._stems))
        return is_part or phrase in self.whole


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def table(text: str) -> dict[str, str]:
    """From entries such as `km/h = kilometer(s) per hour`, apart by semicolons or lines. Keys are apart by `|`."""
    entries = (entry.strip().partition(" = ") for entry in re.split(r"[;\n]", text) if entry.strip())
    return {key: value for keys, _, value in entries for key in keys.split("|")}


def any_of(choices: Iterable[str]) -> str:
    """A pattern that prefers the longest. With no choices it matches nothing."""
    ordered = sorted(choices, key=lambda choice: (-len(choice), choice))
    return f"(?:{'|'.join(map(re.escape, ordered)) or '(?!)'})"


def inflect(noun: str, plural: bool) -> str:
    """Picks a form from `metre(s)` or `foot/feet`."""
    if "/" in noun:
        return noun.split("/")[plural]
    return re.sub(r"\((\w+)\)", r"\1" if plural else "", noun)


def is_number(token: str) -> bool:
    return token[:1].isdigit()


@dataclass(frozen=True)
class Context:
    """The nearest words, numbers and marks as they are written, nearest first. A missing one is empty."""

    left: tuple[str, ...] = ("",) * REACH
    right: tuple[str, ...] = ("",) * REACH

    @classmethod
    def of(cls, match: Match) -> "Context":
        left = _TOKEN.findall(match.string[max(0, match.start() - _REACH_CHARACTERS) : match.start()])
        right = _TOKEN.findall(match.string[match.end() : match.end() + _REACH_CHARACTERS])
        return cls(_padded(left[::-1]), _padded(right))

    @property
    def previous(self) -> str:
        """In lower case, since a capital there may only open the sentence."""
        return self.left[0].lower()

    @property
    def next(self) -> str:
        return self.right[0]

    def follows(self, cues: Words, within: int = 1) -> bool:
        """Whether one of the cues ends among the last `within` tokens."""
        return any(" ".join(phrase[::-1]) in cues for phrase in _phrases(self.left, within))

    def precedes(self, cues: Words, within: int = 1) -> bool:
        """Whether one of the cues starts among the next `within` tokens."""
        return any(" ".join(phrase) in cues for phrase in _phrases(self.right, within))

    def is_near(self, cues: Words) -> bool:
        return self.follows(cues, REACH) or self.precedes(cues, REACH)

    def followed_by(self, phrase: str) -> "Context":
        return Context(self.left, _padded([*phrase.split(), *self.right]))

    def skipping(self, left: int = 0, right: int = 0) -> "Context":
        return Context(_padded(self.left[left:]), _padded(self.right[right:]))


def _padded(tokens: Iterable[str]) -> tuple[str, ...]:
    return (*tokens, *("",) * REACH)[:REACH]


def _phrases(tokens: tuple[str, ...], within: int) -> Iterable[tuple[str, ...]]:
    starts = (start for start in range(within) if tokens[start])
    return (tokens[start : start + length] for start in starts for length in range(1, _MAX_PHRASE + 1))


class Rewriter:
    """Applies rules in order to a text that matches `trigger`. They are compiled only then, as that takes time."""

    def __init__(self, trigger: str, rules: Callable[[], list[Rule]]) -> None:
        self._trigger, self._make_rules = re.compile(trigger), rules

    @cached_property
    def _rules(self) -> list[tuple[re.Pattern[str], Callable[[Match], str | None]]]:
        return [(re.compile(pattern), say) for pattern, say in self._make_rules()]

    def __call__(self, text: str) -> str:
        for pattern, say in self._rules if self._trigger.search(text) else ():
            text = pattern.sub(lambda match: _apart(match, say(match)), text)  # noqa: B023
        return text


def _apart(match: Match, said: str | None) -> str:
    """Keeps the new words from running into their neighbours, as in `MP3`."""
    if said is None:
        return match[0]
    before, after = match.string[match.start() - 1 : match.start()], match.string[match.end() : match.end() + 1]
    return (
        " " * (before.isalnum() and said[:1].isalnum()) + said + " " * (after.isalnum() and said[-1:] not in _PREFIXES)
    )
