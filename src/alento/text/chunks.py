"""Packs sentences into chunks of even size, cutting where a speaker would breathe."""

import heapq
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate

PARAGRAPH_PAUSE, SENTENCE_PAUSE, MINOR_PAUSE = 0.70, 0.50, 0.30  # seconds

_OPENERS, _CLOSERS = "([{“‘«‹「『", ")]}”’»›」』"
_END = rf"[.!?…]+[{re.escape(_CLOSERS)}\"']*"
_SENTENCE_END = re.compile(_END)
_END_OR_QUOTE = re.compile(rf"[.!?…\"{re.escape(_OPENERS + _CLOSERS)}]")
_CLAUSE_BREAK = re.compile(r"(?<=[,;:\-–—])\s+")
_MAX_SLACK = 15  # characters by which a short tail may overshoot the limit, so as not to stand alone


@dataclass(frozen=True)
class Grammar:
    """What a language tells us about where to cut between words."""

    word: re.Pattern[str]  # what is never cut
    connectives: frozenset[str]  # best cut before
    connective_pairs: frozenset[tuple[str, str]]  # best cut before, and never cut apart
    number_words: frozenset[str]  # never cut apart


@dataclass(frozen=True)
class Chunk:
    text: str
    pause: float  # the least silence before it


def sentences_outside_quotes(paragraph: str) -> list[str]:
    """A quotation or a bracket stays whole, unless they do not balance."""
    ends: list[int] = []
    depth, quoted, position = 0, False, 0
    while mark := _END_OR_QUOTE.search(paragraph, position):
        position = mark.end()
        if mark[0] == '"':
            quoted = not quoted
        elif mark[0] in _OPENERS + _CLOSERS:
            depth = depth + 1 if mark[0] in _OPENERS else max(0, depth - 1)
        elif not depth and not quoted and (end := _SENTENCE_END.match(paragraph, mark.start())):
            ends.append(position := end.end())
    if depth or quoted:
        ends = [end.end() for end in _SENTENCE_END.finditer(paragraph)]
    cuts = [end for end in ends if paragraph[end : end + 1].isspace()]
    parts = (paragraph[start:stop].strip() for start, stop in zip([0, *cuts], [*cuts, None], strict=True))
    return [part for part in parts if part]


def pack(sentences: Iterable[str], limit: int, grammar: Grammar) -> Iterator[str]:
    """Whole sentences while they fit. A longer one starts a chunk, and is cut at clauses and then between words."""
    chunk = ""
    for sentence in filter(None, map(str.strip, sentences)):
        long = len(sentence) > limit
        for index, part in enumerate(_CLAUSE_BREAK.split(sentence) if long else [sentence]):
            if chunk and not (long and index == 0) and _fits(len(chunk), len(part), limit):
                chunk += " " + part
                continue
            *whole, last = _cut_between_words(part, limit, grammar) if len(part) > limit else [part]
            yield from filter(None, [chunk, *whole])
            chunk = last
    if chunk:
        yield chunk


def _fits(length: int, extra: int, limit: int) -> bool:
    slack = min(_MAX_SLACK, limit // 8)
    return length + 1 + extra <= limit + (slack if extra <= slack else 0)


def _cut_between_words(text: str, limit: int, grammar: Grammar) -> Iterator[str]:
    words = grammar.word.findall(text)
    keys = [*(word.strip("\"'“”‘’()[]«»…").lower() for word in words), ""]
    offsets = [0, *accumulate(len(word) + 1 for word in words)]
    start = 0

    def length(stop: int) -> int:
        return offsets[stop] - offsets[start] - 1

    def rank(cut: int, target: float) -> tuple[int, float]:
        before, after, following = keys[cut - 1 : cut + 2]
        connective = after in grammar.connectives or (after, following) in grammar.connective_pairs
        if (before, after) in grammar.connective_pairs:
            return 3, -cut
        if connective and before not in grammar.connectives and length(cut) >= limit // 3:
            return 0, abs(length(cut) - target)
        if all(key in grammar.number_words or key.isdigit() for key in (before, after)):
            return 2, -cut
        return 1, abs(length(cut) - target)

    while (rest := length(len(words))) > limit:
        full = max(start + 1, bisect_right(offsets, offsets[start] + limit + 1) - 1)
        if full == len(words) or _fits(length(full), rest - length(full) - 1, limit):
            break
        even_share = rest / -(-rest // limit)
        _, cut = min((rank(cut, even_share), cut) for cut in range(start + 1, full + 1))
        yield " ".join(words[start:cut])
        start = cut
    yield " ".join(words[start:])


def join_short(chunks: list[Chunk], least: int, length: Callable[[str], int]) -> list[Chunk]:
    """Alone, a very short chunk sounds like a stutter. The shortest joins a neighbour first.

    It prefers the neighbour in its own paragraph, then the shorter one, then the one after it.
    """
    alive = dict(enumerate(chunks))
    before, after = list(range(-1, len(chunks))), list(range(1, len(chunks) + 1))
    queue = sorted((length(chunk.text), index) for index, chunk in alive.items())
    while len(alive) > 1 and queue[0][0] < least:
        size, index = heapq.heappop(queue)
        if index not in alive or length(alive[index].text) != size:
            continue
        sides = [(index, after[index], after[index]), (before[index], index, before[index])]
        left, right, _ = min(
            (side for side in sides if side[2] in alive),
            key=lambda side: (alive[side[1]].pause == PARAGRAPH_PAUSE, len(alive[side[2]].text)),
        )
        alive[left] = Chunk(f"{alive[left].text} {alive.pop(right).text}", alive[left].pause)
        after[left], before[after[right]] = after[right], left
        heapq.heappush(queue, (length(alive[left].text), left))
    return list(alive.values())
