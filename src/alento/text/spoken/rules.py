"""What rewriting rules are made of: patterns, word lists, and the words around a match."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

Match: TypeAlias = re.Match[str]
Rule: TypeAlias = tuple[str, Callable[[Match], str | None]]  # a result of None leaves the match alone

LETTER = r"[^\W\d_]"
START, END = r"(?<![\w'])", r"(?![\w'])"  # of a word
_REACH = 60  # characters on each side of a match that count as its context
_TOKEN = re.compile(rf"{LETTER}+|\d+|[^\w\s]")


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def table(text: str) -> dict[str, str]:
    """From entries such as `km/h = kilometer(s) per hour`, apart by semicolons or lines. Keys are apart by `|`."""
    entries = (entry.strip().partition(" = ") for entry in re.split(r"[;\n]", text) if entry.strip())
    return {key: value for keys, _, value in entries for key in keys.split("|")}


def any_of(choices: Iterable[str]) -> str:
    """A pattern that prefers the longest."""
    return f"(?:{'|'.join(map(re.escape, sorted(choices, key=lambda choice: (-len(choice), choice))))})"


def inflect(noun: str, plural: bool) -> str:
    """Picks a form from `metre(s)` or `foot/feet`."""
    if "/" in noun:
        return noun.split("/")[plural]
    return re.sub(r"\((\w+)\)", r"\1" if plural else "", noun)


@dataclass(frozen=True)
class Context:
    """The nearest words and marks, nearest first. A missing one is empty."""

    before: tuple[str, ...] = ("", "", "")  # in lower case
    after: tuple[str, ...] = ("", "", "")

    @classmethod
    def of(cls, match: Match) -> "Context":
        left = _TOKEN.findall(match.string[max(0, match.start() - _REACH) : match.start()].lower())
        right = _TOKEN.findall(match.string[match.end() : match.end() + _REACH])
        return cls((*left[::-1], "", "", "")[:3], (*right, "", "", "")[:3])

    def followed_by(self, phrase: str) -> "Context":
        return Context(self.before, (*phrase.split(), *self.after)[:3])


class Rewriter:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self._rules = [(re.compile(pattern), say) for pattern, say in rules]

    def __call__(self, text: str) -> str:
        for pattern, say in self._rules:
            text = pattern.sub(lambda match: _apart(match, say(match)), text)  # noqa: B023
        return text


def _apart(match: Match, said: str | None) -> str:
    """Keeps the new words from running into their neighbours, as in `MP3`."""
    if said is None:
        return match[0]
    before, after = match.string[match.start() - 1 : match.start()], match.string[match.end() : match.end() + 1]
    return " " * (before.isalnum() and said[:1].isalnum()) + said + " " * after.isalnum()
